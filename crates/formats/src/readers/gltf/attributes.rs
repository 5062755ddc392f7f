//! A primitive's attributes, from accessors or from Draco data alike.

use glam::DVec3;

use super::accessors;
use super::buffers::Buffers;
use super::document::{Checked, Document, Primitive, pick};
use super::draco::DracoMesh;

pub(super) struct Reader<'a> {
    pub document: &'a Document,
    pub buffers: &'a Buffers<'a>,
    pub primitive: &'a Primitive,
    draco: Option<DracoMesh>,
    pub vertex_count: usize,
    /// The attributes that were left out for having fewer values than there are vertices.
    pub too_short: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Also gives the positions. `elements` is what the primitive's accessors state in all.
    pub fn new(
        document: &'a Document,
        buffers: &'a Buffers<'a>,
        primitive: &'a Primitive,
        elements: u64,
    ) -> Checked<(Self, Vec<DVec3>)> {
        let draco = primitive.extensions.draco.as_ref();
        let draco = draco.map(|draco| DracoMesh::decode(buffers.view(draco.buffer_view)?, elements)).transpose()?;
        let mut reader = Self { document, buffers, primitive, draco, vertex_count: 0, too_short: Vec::new() };
        let positions = reader.attribute("POSITION", DVec3::from)?;
        reader.vertex_count = positions.len();
        Ok((reader, positions))
    }

    /// At least a value for each vertex, or none at all.
    pub fn attribute<const N: usize, T>(&mut self, name: &str, convert: impl Fn([f64; N]) -> T) -> Checked<Vec<T>> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        let draco_id = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        let values = match self.draco.as_ref().zip(draco_id) {
            Some((draco, &id)) => draco.read(id, pick(&self.document.accessors, accessor, "accessor")?, convert)?,
            None => accessors::read(self.document, self.buffers, accessor, convert)?,
        };
        if values.len() < self.vertex_count {
            self.too_short.push(name.into());
            return Ok(Vec::new());
        }
        Ok(values)
    }

    pub fn indices(&self) -> Checked<Vec<u32>> {
        let count = self.vertex_count;
        let indices = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => draco.indices(),
            (None, Some(accessor)) => accessors::read(self.document, self.buffers, accessor, |[index]| index as u32)?,
            (None, None) => (0..count as u32).collect(),
        };
        match indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(format!("has a primitive that names vertex {index}, but there are {count}")),
            None => Ok(indices),
        }
    }
}
