//! The operations on lanes. One definition serves for running a shader, folding its constants and working out its uniforms.
//!
//! A lane holds 32 bits, of any type. True is all ones.

use std::cell::Cell;

use crate::simd::*;

/// So many vectors go through each instruction together, so that choosing the instruction costs little.
pub(crate) const WIDTH: usize = 8;
/// A bit for each of those.
pub(crate) const ALL_VECTORS: Bits = (1 << WIDTH) - 1;

/// A register. An instruction may write the one that it reads.
pub(crate) type Row = [Cell<Stored<u32>>; WIDTH];

/// With the numbers of its rows.
#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub op: Op,
    pub result: u32,
    pub operands: [u32; 3],
}

macro_rules! ops {
    ($($(#[$doc:meta])* $name:ident($($operand:ident: $lanes:ident),*) => $result:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[doc(hidden)]
        pub enum Op {
            $($(#[$doc])* $name),*
        }

        impl Op {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn operand_count(self) -> usize {
                [$([$(stringify!($operand)),*].len()),*][self as usize]
            }
        }

        /// Only the vectors whose bits are set in `active` are read or written.
        #[simd]
        pub(crate) fn run<S: Simd>(simd: S, instructions: &[Instruction], rows: &[Row], active: Bits) {
            for instruction in instructions {
                let result = &rows[instruction.result as usize];
                match instruction.op {
                    $(Op::$name => {
                        let [$($operand,)* ..] = instruction.operands;
                        $(let $operand = &rows[$operand as usize];)*
                        for_vectors(active, #[inline(always)] |vector| {
                            $(let $operand = $operand[vector].get().load(simd).bitcast::<$lanes<S>>();)*
                            let lanes: U32s<S> = ($result).bitcast();
 result[vector].set(Stored::from(lanes));
                        });
                    })*
                }
            }
        }
    };
}

ops! {
    Copy(a: U32s) => a;
    /// Bit by bit.
    Select(mask: U32s, yes: U32s, no: U32s) => (mask & yes) | (!mask & no);

    Add(a: F32s, b: F32s) => a + b;
    Subtract(a: F32s, b: F32s) => a - b;
    Multiply(a: F32s, b: F32s) => a * b;
    Divide(a: F32s, b: F32s) => a / b;
    MultiplyAdd(a: F32s, b: F32s, c: F32s) => a.fma(b, c);
    MultiplySubtract(a: F32s, b: F32s, c: F32s) => a.fma(b, -c);
    SubtractProduct(a: F32s, b: F32s, c: F32s) => (-a).fma(b, c);
    Min(a: F32s, b: F32s) => a.at_most(b);
    Max(a: F32s, b: F32s) => a.at_least(b);
    Sqrt(a: F32s) => a.sqrt();
    Floor(a: F32s) => a.floor();
    Ceil(a: F32s) => a.ceil();
    Truncate(a: F32s) => a.trunc();
    Round(a: F32s) => a.round_ties_even();
    Exp2(a: F32s) => precise::exp2(a);
    Log2(a: F32s) => precise::log2(a);
    Sin(a: F32s) => precise::sin(a);
    Cos(a: F32s) => precise::cos(a);
    Atan2(y: F32s, x: F32s) => precise::atan2(y, x);
    Less(a: F32s, b: F32s) => a.simd_lt(b).to_vector();
    LessOrEqual(a: F32s, b: F32s) => a.simd_le(b).to_vector();
    Equal(a: F32s, b: F32s) => a.simd_eq(b).to_vector();

    /// CPUs differ in what they make of a float that is out of range, and in the bits of a NaN.
    ToInt(a: F32s) => a.at_least(-2_147_483_648.0).at_most(2_147_483_520.0).to_int::<I32s<S>>();
    ToUint(a: F32s) => to_uint(a);
    ToBits(a: F32s) => a.simd_eq(a).select(a, F32s::splat(a.token(), f32::from_bits(0x7fc0_0000)));
    FromInt(a: I32s) => a.to_float::<F32s<S>>();
    FromUint(a: U32s) => (a >> 16).bitcast::<I32s<S>>().to_float::<F32s<S>>().fma(65536.0, (a & 0xffff).bitcast::<I32s<S>>().to_float::<F32s<S>>());

    IntAdd(a: U32s, b: U32s) => a + b;
    IntSubtract(a: U32s, b: U32s) => a - b;
    IntMultiply(a: U32s, b: U32s) => a * b;
    /// 0 where the divisor is.
    IntDivide(a: U32s, b: U32s) => by_lane(a, b, |a, b| a.cast_signed().checked_div(b.cast_signed()).unwrap_or(0).cast_unsigned());
    UintDivide(a: U32s, b: U32s) => by_lane(a, b, |a, b| a.checked_div(b).unwrap_or(0));
    And(a: U32s, b: U32s) => a & b;
    Or(a: U32s, b: U32s) => a | b;
    Xor(a: U32s, b: U32s) => a ^ b;
    ShiftLeft(a: U32s, by: U32s) => a << (by & 31);
    ShiftRight(a: U32s, by: U32s) => a >> (by & 31);
    SignedShiftRight(a: I32s, by: I32s) => a >> (by & 31);
    IntLess(a: I32s, b: I32s) => a.simd_lt(b).to_vector();
    UintLess(a: U32s, b: U32s) => a.simd_lt(b).to_vector();
    IntEqual(a: U32s, b: U32s) => a.simd_eq(b).to_vector();
}

impl Op {
    /// Of one lane.
    pub(crate) fn of(self, operands: &[u32]) -> u32 {
        let rows: [Row; 3] = Default::default();
        rows.iter().zip(operands).for_each(|(row, &bits)| row[0].set(Stored([bits; LANES])));
        dispatch!(Cpu::widest(), simd => run(simd, &[Instruction { op: self, result: 0, operands: [0, 1, 2] }], &rows, 1));
        rows[0][0].get().0[0]
    }

    /// Roughly, in additions.
    pub(super) fn cost(self) -> usize {
        match self {
            Self::Divide | Self::Sqrt => 3,
            Self::Exp2 | Self::Log2 | Self::Sin | Self::Cos | Self::Atan2 | Self::IntDivide | Self::UintDivide => 8,
            _ => 1,
        }
    }
}

#[inline(always)]
fn for_vectors(active: Bits, mut visit: impl FnMut(usize)) {
    if active == ALL_VECTORS {
        for vector in 0..WIDTH {
            visit(vector);
        }
    } else {
        for vector in set_bits(active) {
            visit(vector % WIDTH);
        }
    }
}

/// A negative number wraps round, as on GPUs.
#[inline(always)]
fn to_uint<S: Simd>(a: F32s<S>) -> I32s<S> {
    let wrapped = a.simd_ge(2_147_483_648.0).select(a - 4_294_967_296.0, a);
    wrapped.at_least(-2_147_483_648.0).at_most(2_147_483_520.0).to_int()
}

#[inline(always)]
fn by_lane<S: Simd>(a: U32s<S>, b: U32s<S>, of: impl Fn(u32, u32) -> u32) -> U32s<S> {
    let (mut lanes, others) = (a.to_array(), b.to_array());
    for (lane, other) in lanes.iter_mut().zip(others) {
        *lane = of(*lane, other);
    }
    U32s::load_array(a.token(), lanes)
}
