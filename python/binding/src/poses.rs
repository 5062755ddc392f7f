//! The transforms and vertices that each view of a job has.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use softshade::{NormalOptions, Scene, Transform, Weighting};

use crate::mesh::rows;

/// Each array with the places of the objects that it is for.
pub type GivenPoses<'py> = [Vec<(Vec<usize>, PyReadonlyArray1<'py, f64>)>; 2];

pub struct Poses<'a> {
    /// Three rows for each view.
    transforms: Vec<(&'a [usize], &'a [[f64; 4]])>,
    /// All of a mesh's for each view.
    vertices: Vec<(&'a [usize], &'a [[f64; 3]])>,
    views: usize,
}

impl<'a> Poses<'a> {
    pub fn new([transforms, vertices]: &'a GivenPoses<'_>, views: usize) -> PyResult<Self> {
        Ok(Self {
            transforms: transforms
                .iter()
                .map(|(objects, array)| Ok((&objects[..], rows(array)?)))
                .collect::<PyResult<_>>()?,
            vertices: vertices
                .iter()
                .map(|(objects, array)| Ok((&objects[..], rows(array)?)))
                .collect::<PyResult<_>>()?,
            views,
        })
    }

    /// Does to a copy of the scene what setting `transform` and `vertices` would.
    pub fn apply(&self, view: usize, at_rest: &Scene, posed: &mut Scene) -> softshade::Result<()> {
        for &(objects, rows) in &self.transforms {
            let transform = Transform::from_rows([0, 1, 2].map(|row| rows[3 * view + row]));
            objects.iter().for_each(|&nth| posed.objects[nth].transform = transform);
        }
        for &(objects, all) in &self.vertices {
            let count = all.len() / self.views;
            let mesh = at_rest.objects[objects[0]].mesh.deform(&all[view * count..][..count]).build()?;
            for &nth in objects {
                let object = &mut posed.objects[nth];
                if object.normals == NormalOptions::default() && mesh.triangle_count() > 0 {
                    object.normals.weighting = Some(Weighting::default());
                }
                object.mesh = mesh.clone();
            }
        }
        Ok(())
    }
}
