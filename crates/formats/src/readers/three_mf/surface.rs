//! From an object's triangles, as its part lists them, to a mesh and its materials' keys.

use std::ops::Range;

use foldhash::HashMap;
use glam::{DVec3, Vec2, Vec3};
use softshade_core::mesh::{ABSENT, Faces, blend};
use softshade_core::picture::Color;
use softshade_core::sort;

use super::layers::Rgba;
use super::negative::{Carver, Cutter};
use super::normals::uncut_normals;
use super::paint::{self, Dialect, Node, Piece, Subdivider};
use super::properties::Property;
use crate::asset::RawMesh;
use crate::readers::vertex_colors::color_corners_by_key;

/// What one of a mesh's materials is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum MaterialKey {
    /// From 1. With 0 it is the filament of whatever places the mesh.
    Filament(u16),
    Color(Rgba),
    /// A place in the part's textures.
    Texture(u32),
    /// The mesh's vertex colours.
    Shaded,
}

#[derive(Clone)]
pub(super) struct Triangle {
    pub vertices: [u32; 3],
    pub material_key: MaterialKey,
    /// Tells apart the solids that PrusaSlicer has joined into one mesh.
    pub volume: u32,
    /// Where its three colours or texture coordinates begin, if it is shaded or textured.
    corners: u32,
    paint: Range<u32>,
}

#[derive(Clone, Default)]
pub(super) struct Surface {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
    pub paint: Vec<Node>,
    colors: Vec<Rgba>,
    uvs: Vec<Vec2>,
}

impl Surface {
    /// Its paint is all that was added since the last triangle. Gives whether its corners could be drawn as they
    /// are; if not, the first stands for all.
    pub fn push(&mut self, vertices: [u32; 3], properties: Option<[Property; 3]>) -> bool {
        use Property::{Base, Color, Texel};
        let opaque = |[red, green, blue, _]: Rgba| [red, green, blue, u8::MAX];
        let (mut corners, mut is_whole) = (0, true);
        let material_key = match properties {
            None => MaterialKey::Filament(0),
            Some([Color(a), Color(b), Color(c)]) if [b, c].map(opaque) != [opaque(a); 2] => {
                corners = self.colors.len() as u32;
                self.colors.extend([a, b, c]);
                MaterialKey::Shaded
            }
            Some(all @ [Texel { texture, uv }, ..]) => {
                corners = self.uvs.len() as u32;
                self.uvs.extend(all.map(|corner| if let Texel { uv, .. } = corner { uv } else { uv }));
                MaterialKey::Texture(texture)
            }
            Some([Color(color), ..]) => MaterialKey::Color(opaque(color)),
            Some(all @ [Base(color), ..]) => {
                is_whole = all == [Base(color); 3];
                // Several CAD programs write an alpha of zero on solid parts.
                MaterialKey::Color(if color[3] == 0 { opaque(color) } else { color })
            }
        };
        let paint = self.triangles.last().map_or(0, |last| last.paint.end)..self.paint.len() as u32;
        self.triangles.push(Triangle { vertices, material_key, volume: 0, corners, paint });
        is_whole
    }

    /// From a list beside the model. Gives whether the triangle is there and the code is sound.
    pub fn add_paint(&mut self, triangle: usize, code: &str) -> bool {
        let (Some(triangle), start) = (self.triangles.get_mut(triangle), self.paint.len() as u32) else { return false };
        // A file for several slicers says it twice.
        if !triangle.paint.is_empty() {
            return true;
        }
        let is_sound = paint::decode(code, Dialect::Prusa, &mut self.paint);
        triangle.paint = start..self.paint.len() as u32;
        is_sound
    }

    /// What a copy costs, in triangles.
    pub fn weight(&self) -> usize {
        self.triangles.len().max(self.positions.len()).max(self.paint.len())
    }

    /// How many triangles the paint adds, before any cracks are closed.
    pub fn added_by_paint(&self) -> u64 {
        let added =
            |node: &Node| if let Node::Split { halved_sides, .. } = node { u64::from(*halved_sides) } else { 0 };
        self.paint.iter().map(added).sum()
    }

    /// The mesh less the cutters, and the key of each of its material numbers. `faults` tells what could not be cut.
    pub fn into_raw_mesh(mut self, cutters: &[Cutter], faults: &mut Vec<String>) -> (RawMesh, Vec<MaterialKey>) {
        let is_cut = self.added_by_paint() > 0 || !cutters.is_empty();
        let normals = if is_cut {
            uncut_normals(&self.positions, self.triangles.iter().map(|it| it.vertices))
        } else {
            Vec::new()
        };
        let (positions, mut pieces) = self.painted_pieces();
        let mut carver = Carver { positions, walls: Vec::new(), faults };
        if !cutters.is_empty() {
            let volume = |piece: &Piece| self.triangles[piece.triangle as usize].volume;
            sort::by_key(&mut pieces, volume);
            let parts = pieces.chunk_by(|a, b| volume(a) == volume(b));
            pieces = parts.flat_map(|part| carver.carve(part, cutters)).collect();
        }
        let Carver { mut positions, walls, .. } = carver;

        let mut faces = Faces { default_crease_angle: Faces::CAD_CREASE_ANGLE, ..Faces::new(vec![0], Vec::new()) };
        let (mut material_keys, mut numbers, mut colors) = (Vec::new(), HashMap::default(), Vec::new());
        for Piece { triangle: nth, corners, filament, wall } in pieces {
            let (triangle, weights) = (&self.triangles[nth as usize], corners.map(|corner| corner.weights));
            let mut material_key = if filament > 0 { MaterialKey::Filament(filament) } else { triangle.material_key };
            faces.vertex_of_corner.extend(corners.map(|corner| corner.vertex));
            faces.starts.push(faces.vertex_of_corner.len() as u32);
            if let Some(&own) = normals.get(nth as usize) {
                let of_part = || weights.map(|weights| blend(own, weights.into()));
                faces.normals.values.extend(wall.map_or_else(of_part, |wall| walls[wall as usize]));
            }
            if !self.uvs.is_empty() {
                self.push_uvs(triangle, weights, &mut faces);
            }
            if !self.colors.is_empty() {
                colors.extend(self.shade(triangle, weights, &mut material_key));
            }
            faces.materials.push(*numbers.entry(material_key).or_insert_with(|| {
                material_keys.push(material_key);
                material_keys.len() as u32 - 1
            }));
        }
        faces.normals.of_corner = (0..faces.normals.values.len() as u32).collect();
        if !colors.is_empty() {
            color_corners_by_key(&mut positions, &mut faces, colors, |[red, green, blue]| {
                let [red, green, blue] = Color::srgb(red, green, blue).into();
                [red, green, blue, 1.0]
            });
        }
        (RawMesh::new(positions, faces), material_keys)
    }

    /// Takes the positions, and gives them back with those that the paint adds.
    fn painted_pieces(&mut self) -> (Vec<DVec3>, Vec<Piece>) {
        let (positions, mut pieces) = (std::mem::take(&mut self.positions), Vec::with_capacity(self.triangles.len()));
        let tree = |triangle: &Triangle| &self.paint[triangle.paint.start as usize..triangle.paint.end as usize];
        let mut subdivider =
            Subdivider::new(positions, self.triangles.iter().map(|triangle| (triangle.vertices, tree(triangle))));
        for (nth, triangle) in (0..).zip(&self.triangles) {
            subdivider.cut(triangle.vertices, tree(triangle), |corners, filament| {
                pieces.push(Piece { triangle: nth, corners, filament, wall: None });
            });
        }
        (subdivider.positions, pieces)
    }

    fn push_uvs(&self, triangle: &Triangle, weights: [Vec3; 3], faces: &mut Faces) {
        let MaterialKey::Texture(_) = triangle.material_key else { return faces.uvs.of_corner.extend([ABSENT; 3]) };
        let own = &self.uvs[triangle.corners as usize..];
        for weights in weights {
            faces.uvs.of_corner.push(faces.uvs.values.len() as u32);
            faces.uvs.values.push(own[0] * weights.x + own[1] * weights.y + own[2] * weights.z);
        }
    }

    /// A piece's vertex colours. A scan has millions of colours, so those of plain triangles are no materials either.
    fn shade(&self, triangle: &Triangle, weights: [Vec3; 3], material_key: &mut MaterialKey) -> [[u8; 3]; 3] {
        match *material_key {
            MaterialKey::Shaded => {
                let own = &self.colors[triangle.corners as usize..];
                let part = |nth: usize| Vec3::from([0, 1, 2].map(|corner| f32::from(own[corner][nth])));
                weights.map(|weights| [0, 1, 2].map(|nth| (part(nth).dot(weights) + 0.5) as u8))
            }
            MaterialKey::Color([red, green, blue, u8::MAX]) => {
                *material_key = MaterialKey::Shaded;
                [[red, green, blue]; 3]
            }
            _ => [[u8::MAX; 3]; 3],
        }
    }
}
