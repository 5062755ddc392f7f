//! In place of `draco.rs`, in a build that refuses such a file before it gets here.

use super::document::{Accessor, Checked};

pub(super) enum DracoMesh {}

impl DracoMesh {
    pub fn decode(_: &[u8], _: u64) -> Checked<Self> {
        Err("needs the feature `draco`".into())
    }

    pub fn indices(&self) -> Vec<u32> {
        match *self {}
    }

    pub fn read<const N: usize, T>(&self, _: usize, _: &Accessor, _: impl Fn([f64; N]) -> T) -> Checked<Vec<T>> {
        match *self {}
    }
}
