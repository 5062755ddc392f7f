//! Sixteen lanes at every CPU level, with the same bits at each.
//!
//! Only operations that IEEE 754 defines exactly are used: add, multiply, fused multiply-add,
//! divide, square root and rounding. `pow` and the sRGB curve are built from those.
//!
//! A function marked `#[simd]` is compiled once per level and is a real call. Everything that it
//! uses on lanes must be `#[inline(always)]`, or that code is compiled for the baseline CPU.

mod atan;
mod columns;
mod interleaved;
mod lanes;
mod level;
mod permute;
mod pow;
pub(crate) mod precise;
mod prefetch;
mod sine;
mod srgb;
mod table;
mod transpose;
mod vector;

pub use atan::atan2;
pub(crate) use columns::Columns;
pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd_macros::simd;
pub(crate) use interleaved::{Interleaved, InterleavedVec3, unrolled};
pub(crate) use lanes::{
    Bits, F32s, Floats, I32s, Integers, LANES, Mask, MaskBits, Stored, U32s, is_one_register, lanes_of, set_bits,
};
pub use level::SimdLevel;
pub(crate) use level::{Cpu, dispatch};
pub(crate) use permute::permute;
pub(crate) use pow::{Exponent, exp2, log2, polynomial};
pub(crate) use prefetch::{prefetch_all, prefetch_at};
pub(crate) use sine::sin_cos;
pub(crate) use srgb::{decode_srgb8, encode_srgb8, levels_from_linear, linear_from_srgb};
pub(crate) use table::{PointTable, Triple};
pub use transpose::Float4;
pub(crate) use transpose::{
    add_float4s, gather, gather_float4s, gather_several, gather_with, interleave, join, look_up, scatter, scatter_with,
    splat_float4, transpose,
};
pub(crate) use vector::{StoredVec3, Vec3s};
