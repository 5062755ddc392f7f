//! From an object's triangles, as its part lists them, to a mesh and what coats it.

use std::ops::Range;

use foldhash::HashMap;
use glam::{DVec3, Vec2, Vec3};

use super::paint::{Node, Subdivider};
use super::properties::{Property, Rgba};
use crate::load::model::Draft;
use crate::load::vertex_colors::color_corners_by_key;
use crate::mesh::{ABSENT, Faces, NormalOptions, blend};
use crate::picture::Color;

/// What one of a mesh's materials is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Coat {
    /// From 1. With 0 it is the filament of whatever places the mesh.
    Filament(u16),
    Color(Rgba),
    /// A place in the part's textures.
    Texture(u32),
    /// The mesh's vertex colours.
    Shaded,
}

pub(super) struct Triangle {
    pub vertices: [u32; 3],
    pub coat: Coat,
    /// Where its three colours or texture coordinates begin, if it is shaded or textured.
    corners: u32,
    paint: Range<u32>,
}

#[derive(Default)]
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
        let coat = match properties {
            None => Coat::Filament(0),
            Some([Color(a), Color(b), Color(c)]) if [b, c].map(opaque) != [opaque(a); 2] => {
                corners = self.colors.len() as u32;
                self.colors.extend([a, b, c]);
                Coat::Shaded
            }
            Some(all @ [Texel { texture, uv }, ..]) => {
                corners = self.uvs.len() as u32;
                self.uvs.extend(all.map(|corner| if let Texel { uv, .. } = corner { uv } else { uv }));
                Coat::Texture(texture)
            }
            Some([Color(color), ..]) => Coat::Color(opaque(color)),
            Some(all @ [Base(color), ..]) => {
                is_whole = all == [Base(color); 3];
                // Several CAD programs write an alpha of zero on solid parts.
                Coat::Color(if color[3] == 0 { opaque(color) } else { color })
            }
        };
        let paint = self.triangles.last().map_or(0, |last| last.paint.end)..self.paint.len() as u32;
        self.triangles.push(Triangle { vertices, coat, corners, paint });
        is_whole
    }

    /// How many triangles the paint adds, before any cracks are closed.
    pub fn added_by_paint(&self) -> u64 {
        let added =
            |node: &Node| if let Node::Split { halved_sides, .. } = node { u64::from(*halved_sides) } else { 0 };
        self.paint.iter().map(added).sum()
    }

    /// The mesh, and the coat of each of its material numbers.
    pub fn into_draft(mut self) -> (Draft, Vec<Coat>) {
        let normals = if self.added_by_paint() > 0 { self.unpainted_normals() } else { Vec::new() };
        let positions = std::mem::take(&mut self.positions);
        let tree = |triangle: &Triangle| &self.paint[triangle.paint.start as usize..triangle.paint.end as usize];
        let mut subdivider =
            Subdivider::new(positions, self.triangles.iter().map(|triangle| (triangle.vertices, tree(triangle))));

        let mut faces = Faces { default_crease_angle: Faces::CAD_CREASE_ANGLE, ..Faces::new(vec![0], Vec::new()) };
        let (mut coats, mut numbers, mut colors) = (Vec::new(), HashMap::default(), Vec::new());
        for (nth, triangle) in self.triangles.iter().enumerate() {
            subdivider.cut(triangle.vertices, tree(triangle), |corners, filament| {
                let (mut coat, weights) = (triangle.coat, corners.map(|corner| corner.weights));
                if filament > 0 {
                    coat = Coat::Filament(filament);
                }
                faces.vertex_of_corner.extend(corners.map(|corner| corner.vertex));
                faces.starts.push(faces.vertex_of_corner.len() as u32);
                if let Some(&own) = normals.get(nth) {
                    faces.normals.values.extend(weights.map(|weights| blend(own, weights.into())));
                }
                if !self.uvs.is_empty() {
                    self.push_uvs(triangle, weights, &mut faces);
                }
                if !self.colors.is_empty() {
                    colors.extend(self.shade(triangle, weights, &mut coat));
                }
                faces.materials.push(*numbers.entry(coat).or_insert_with(|| {
                    coats.push(coat);
                    coats.len() as u32 - 1
                }));
            });
        }
        faces.normals.of_corner = (0..faces.normals.values.len() as u32).collect();
        if !colors.is_empty() {
            color_corners_by_key(&mut subdivider.positions, &mut faces, colors, |[red, green, blue]| {
                let [red, green, blue] = Color::srgb(red, green, blue).into();
                [red, green, blue, 1.0]
            });
        }
        (Draft::new(subdivider.positions, faces), coats)
    }

    /// By triangle. Normals made from the pieces would be flat within each triangle, and show facets under the paint.
    fn unpainted_normals(&self) -> Vec<[Vec3; 3]> {
        let faces = Faces::from_polygons(self.triangles.iter().map(|triangle| triangle.vertices));
        let mesh = Draft::new(self.positions.clone(), Faces { default_crease_angle: Faces::CAD_CREASE_ANGLE, ..faces })
            .build();
        let mut of_triangle = vec![[Vec3::Z; 3]; self.triangles.len()];
        if let Some((normals, mesh)) = mesh.and_then(|mesh| Some((mesh.normals(NormalOptions::default()).ok()?, mesh)))
        {
            mesh.triangles().enumerate().for_each(|(nth, drawn)| of_triangle[drawn.face] = normals.at_corners(nth));
        }
        of_triangle
    }

    fn push_uvs(&self, triangle: &Triangle, weights: [Vec3; 3], faces: &mut Faces) {
        let Coat::Texture(_) = triangle.coat else { return faces.uvs.of_corner.extend([ABSENT; 3]) };
        let own = &self.uvs[triangle.corners as usize..];
        for weights in weights {
            faces.uvs.of_corner.push(faces.uvs.values.len() as u32);
            faces.uvs.values.push(own[0] * weights.x + own[1] * weights.y + own[2] * weights.z);
        }
    }

    /// A piece's vertex colours. A scan has millions of colours, so those of plain triangles are no materials either.
    fn shade(&self, triangle: &Triangle, weights: [Vec3; 3], coat: &mut Coat) -> [[u8; 3]; 3] {
        match *coat {
            Coat::Shaded => {
                let own = &self.colors[triangle.corners as usize..];
                let part = |nth: usize| Vec3::from([0, 1, 2].map(|corner| f32::from(own[corner][nth])));
                weights.map(|weights| [0, 1, 2].map(|nth| (part(nth).dot(weights) + 0.5) as u8))
            }
            Coat::Color([red, green, blue, u8::MAX]) => {
                *coat = Coat::Shaded;
                [[red, green, blue]; 3]
            }
            _ => [[u8::MAX; 3]; 3],
        }
    }
}
