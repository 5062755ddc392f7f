//! Primitives that Draco has compressed.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessors;
use super::document::{Accessor, Checked};

pub(super) struct DracoMesh(draco_core::Mesh);

impl DracoMesh {
    /// `stated` is what the document's accessors say it comes to, in vertices and indices, and has been
    /// held against the limits. Decoding may split vertices, so it is a bound only within a factor.
    pub fn decode(bytes: &[u8], stated: u64) -> Checked<Self> {
        let mut limits = DecodeLimits::permissive();
        let most = stated.saturating_mul(4).saturating_add(1024);
        (limits.max_points, limits.max_faces, limits.max_decoded_bytes) = (most, most, most.saturating_mul(256));
        let mut mesh = draco_core::Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
        decoded.map(|_| Self(mesh)).map_err(|cause| format!("has broken Draco data: {cause}"))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// Like [`accessors::read`].
    pub fn read<const N: usize, T>(
        &self,
        id: usize,
        accessor: &Accessor,
        convert: impl Fn([f64; N]) -> T,
    ) -> Checked<Vec<T>> {
        let attribute = self
            .0
            .attribute_by_unique_id(id as u32)
            .ok_or_else(|| format!("has Draco data that lacks attribute {id}"))?;
        let width = accessors::width(accessor)?;
        let element = |values: &[f32]| {
            convert(std::array::from_fn(|part| {
                values.get(part).map_or(1.0, |&value| accessors::normalized(accessor, value.into()))
            }))
        };
        Ok(attribute.read_f32s(self.0.num_points(), width).chunks(width).map(element).collect())
    }
}
