//! softshade's meshes, scenes and rasterizer. It reads no model file.
//!
//! Programs use it through the crate `softshade`. Items that are hidden from these pages are for that crate and for
//! `softshade-formats`, and change without notice.

#![allow(rustdoc::private_intra_doc_links, reason = "the modules' pages are for `--document-private-items`")]

pub mod angle;
mod cut;
pub mod environment;
pub mod error;
pub mod interrupt;
pub mod lazy;
pub mod memory;
pub mod mesh;
pub mod names;
pub mod output;
pub mod parallel;
pub mod picture;
pub mod render;
pub mod scene;
pub mod shader;
pub mod simd;
pub mod snapshot;
pub mod sort;
