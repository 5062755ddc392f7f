//! A primitive's attributes, from accessors or from Draco data alike.

use glam::DVec3;

use super::accessors;
use super::buffers::Buffers;
use super::document::{Checked, Document, Primitive, pick};
#[cfg(feature = "draco")]
use super::draco::DracoMesh;

pub(super) struct Reader<'a> {
    pub document: &'a Document,
    pub buffers: &'a Buffers<'a>,
    pub primitive: &'a Primitive,
    #[cfg(feature = "draco")]
    draco: Option<DracoMesh>,
    pub vertex_count: usize,
    /// The attributes that were left out for having fewer values than there are vertices.
    pub too_short: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Also gives the positions. `elements` is what the primitive's accessors state in all.
    #[cfg_attr(not(feature = "draco"), expect(unused_variables, reason = "`elements` bounds Draco's decoder"))]
    pub fn new(
        document: &'a Document,
        buffers: &'a Buffers<'a>,
        primitive: &'a Primitive,
        elements: u64,
    ) -> Checked<(Self, Vec<DVec3>)> {
        #[cfg(feature = "draco")]
        let draco = match &primitive.extensions.draco {
            Some(draco) => Some(DracoMesh::decode(buffers.view(draco.buffer_view)?, elements)?),
            None => None,
        };
        let mut reader = Self {
            document,
            buffers,
            primitive,
            #[cfg(feature = "draco")]
            draco,
            vertex_count: 0,
            too_short: Vec::new(),
        };
        let positions = reader.attribute("POSITION", DVec3::from)?;
        reader.vertex_count = positions.len();
        Ok((reader, positions))
    }

    /// At least a value for each vertex, or none at all.
    pub fn attribute<const N: usize, T>(&mut self, name: &str, convert: impl Fn([f64; N]) -> T) -> Checked<Vec<T>> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        let values = self.values(name, accessor, convert)?;
        if values.len() < self.vertex_count {
            self.too_short.push(name.into());
            return Ok(Vec::new());
        }
        Ok(values)
    }

    #[cfg_attr(not(feature = "draco"), expect(unused_variables, reason = "Draco finds an attribute by `name`"))]
    fn values<const N: usize, T>(
        &self,
        name: &str,
        accessor: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Checked<Vec<T>> {
        #[cfg(feature = "draco")]
        if let Some((mesh, written)) = self.draco.as_ref().zip(self.primitive.extensions.draco.as_ref())
            && let Some(&id) = written.attributes.get(name)
        {
            return mesh.read(id, pick(&self.document.accessors, accessor, "accessor")?, convert);
        }
        accessors::read(self.document, self.buffers, accessor, convert)
    }

    pub fn indices(&self) -> Checked<Vec<u32>> {
        let count = self.vertex_count;
        let indices = match self.primitive.indices {
            #[cfg(feature = "draco")]
            _ if self.draco.is_some() => self.draco.as_ref().map(DracoMesh::indices).unwrap_or_default(),
            Some(accessor) => accessors::read(self.document, self.buffers, accessor, |[index]| index as u32)?,
            None => (0..count as u32).collect(),
        };
        match indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(format!("has a primitive that names vertex {index}, but there are {count}")),
            None => Ok(indices),
        }
    }
}
