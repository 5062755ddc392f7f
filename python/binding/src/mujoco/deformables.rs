//! Flexes and skins, whose vertices MuJoCo gives anew for each frame.

use std::collections::HashMap;

use pyo3::prelude::*;
use softshade::Mesh;

use super::arrays::Rows;
use super::records::Geom;

/// What is not to be drawn is empty.
#[derive(FromPyObject)]
pub struct Flex {
    pub balls: Rows<[f32; 3]>,
    pub rods: Rows<[[f32; 3]; 2]>,
    /// Three to a triangle.
    corners: Rows<[f32; 3]>,
    normals: Rows<[f32; 3]>,
    uvs: Rows<[f32; 2]>,
}

/// Its positions and normals.
#[derive(FromPyObject)]
pub struct Skin(Rows<[f32; 3]>, Rows<[f32; 3]>);

/// Each one's first mesh, which later frames deform: by whether it is a skin's, its number, and its first corner.
#[derive(Default)]
pub struct RestPoses(HashMap<(bool, i32, usize), Mesh>);

impl RestPoses {
    /// A geom with a `dataid` has the faces of one of several materials.
    pub fn flex(&mut self, geom: &Geom, Flex { corners, normals, uvs, .. }: &Flex) -> Option<Mesh> {
        let [_, first, count] = geom.size.map(|faces| 3 * faces as usize);
        let own = if geom.dataid >= 0 { first..first + count } else { 0..corners.0.len() };
        let (key, positions, normals) =
            ((false, geom.objid, own.start), corners.0.get(own.clone())?, normals.0.get(own.clone())?);
        let faces = (0..positions.len() as u32 / 3).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
        self.posed(key, positions, normals, || (faces.collect(), uvs.0.get(own).filter(|_| geom.texcoord != 0)))
    }

    pub fn skin(&mut self, geom: &Geom, Skin(positions, normals): &Skin, (faces, uvs): &SkinFaces) -> Option<Mesh> {
        let uvs = Some(&uvs.0[..]).filter(|uvs| !uvs.is_empty());
        self.posed((true, geom.objid, 0), &positions.0, &normals.0, || (faces.0.clone(), uvs))
    }

    fn posed<'a>(
        &mut self,
        key: (bool, i32, usize),
        positions: &[[f32; 3]],
        normals: &[[f32; 3]],
        faces: impl FnOnce() -> (Vec<[u32; 3]>, Option<&'a [[f32; 2]]>),
    ) -> Option<Mesh> {
        if let Some(rest) = self.0.get(&key).filter(|rest| rest.positions().len() == positions.len()) {
            return rest
                .deform(&Vec::from_iter(positions.iter().map(|at| at.map(f64::from))))
                .normals(normals)
                .build_pose()
                .ok();
        }
        let (faces, uvs) = faces();
        let builder = Mesh::builder(positions).faces(faces).normals(normals).trust_normals(true);
        let mesh = uvs.into_iter().fold(builder, softshade::MeshBuilder::uvs).build().ok()?;
        self.0.insert(key, mesh.clone());
        Some(mesh)
    }
}

/// A skin's triangles, and its texture coordinates if it has any.
pub type SkinFaces = (Rows<[u32; 3]>, Rows<[f32; 2]>);
