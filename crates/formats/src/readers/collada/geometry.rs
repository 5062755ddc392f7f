//! From a `<mesh>` to a raw mesh.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, Vec2};
use softshade_core::error::Result;
use softshade_core::mesh::{ABSENT, CornerAttribute, Faces};
use softshade_core::simd::Float4;
use softshade_core::sort;

use super::arrays::Arrays;
use super::controllers::Pose;
use super::polygons::{KINDS, Polygons};
use crate::animation::BindPose;
use crate::asset::RawMesh;
use crate::files::Files;
use crate::readers::vertex_colors::{color_corners, into_linear};
use crate::readers::xml::Element;
use crate::text::{excerpt, short_name};

pub(super) struct Geometry {
    pub raw_mesh: RawMesh,
    /// For each material number, the name under which an instance binds a material to it.
    pub symbols: Vec<String>,
    pub triangles: u64,
}

/// `uv_set` gives the set of coordinates that a symbol's material wants.
pub(super) fn read<'a>(
    files: &mut Files,
    arrays: &mut Arrays,
    mesh: Element<'a>,
    pose: Option<Pose>,
    uv_set: impl Fn(&str) -> Option<usize>,
) -> Result<Geometry> {
    let path = mesh.document.path;
    // Exporters use the same ids in every mesh.
    let own: HashMap<_, _> = mesh.all("source").map(|source| (source.attribute("id"), source)).collect();
    let find = |input: Element<'a>| {
        let url = input.attribute("source");
        own.get(url.trim_start_matches('#')).copied().or_else(|| mesh.document.find("source", &url))
    };
    let vertices = mesh.child("vertices");
    let of_vertex = ["NORMAL", "TEXCOORD", "COLOR"].map(|semantic| input(vertices?, semantic, None).map(find));
    let mut positions = positions(files, arrays, mesh)?;

    let mut normals = Attribute::new(0.0, |[x, y, z, _]| DVec3::new(x, y, z).as_vec3());
    let mut uvs = Attribute::new(0.0, |[u, v, ..]| Vec2::new(u as f32, v as f32));
    let mut colors = Attribute::new(1.0, |color| color.map(|part| part as f32));
    let (mut faces, mut symbols, mut triangles) = (Faces::new(vec![0], Vec::new()), HashMap::new(), 0);
    for primitive in mesh.children().filter(|child| KINDS.contains(&child.name())) {
        let offset = |input: Element<'_>| input.count("offset").map(Option::unwrap_or_default);
        let stride =
            1 + primitive.all("input").map(offset).try_fold(0, |most, offset| offset.map(|offset| offset.max(most)))?;
        let vertex = input(primitive, "VERTEX", None).map_or(Ok(0), offset)?;
        let position = |corner: &[u32]| positions.get(corner[vertex] as usize).copied().unwrap_or(DVec3::NAN);
        let polygons = Polygons::read(primitive, stride, position)?;
        files.warn(path, "filled a hole in a polygon that is huge or has no plane", polygons.filled_holes);
        if polygons.triangle_count() == 0 {
            continue;
        }
        triangles += polygons.triangle_count();
        files.admit_triangles(path, triangles)?;

        let (symbol, next, first_corner) =
            (short_name(&primitive.attribute("material")), symbols.len() as u32, faces.vertex_of_corner.len());
        let feed = |semantic, set, shared: Option<Option<Element<'a>>>| match input(primitive, semantic, set) {
            Some(input) => Ok(Some((offset(input)?, find(input)))),
            None => Result::Ok(shared.map(|source| (vertex, source))),
        };
        let [normal, uv, color] = of_vertex;
        normals.add(files, arrays, feed("NORMAL", None, normal)?, &polygons, first_corner)?;
        uvs.add(files, arrays, feed("TEXCOORD", uv_set(&symbol), uv)?, &polygons, first_corner)?;
        colors.add(files, arrays, feed("COLOR", None, color)?, &polygons, first_corner)?;

        for corners in polygons.faces() {
            faces.vertex_of_corner.extend(corners.map(|corner| corner[vertex]));
            faces.starts.push(faces.vertex_of_corner.len() as u32);
        }
        if let Some(index) =
            faces.vertex_of_corner[first_corner..].iter().find(|&&index| index as usize >= positions.len())
        {
            return Err(primitive.fault(format_args!("names vertex {index}, but there are {}", positions.len())));
        }
        faces.materials.resize(faces.len(), *symbols.entry(symbol).or_insert(next));
    }

    let corners = faces.vertex_of_corner.len();
    faces.normals = normals.finish(files, mesh, corners, "normal");
    faces.uvs = uvs.finish(files, mesh, corners, "texture coordinate");
    let mut colors: CornerAttribute<Float4> = colors.finish(files, mesh, corners, "colour");
    colors.values = into_linear(colors.values, false);
    let colors = Vec::from_iter((0..colors.of_corner.len()).map(|corner| colors.get(corner).unwrap_or([1.0; 4])));
    faces.default_crease_angle = Faces::CAD_CREASE_ANGLE;
    let raw_mesh = if let Some(pose) = pose {
        let (bind_pose, originals) = BindPose::from_corners(&positions, faces, &colors);
        pose.apply(bind_pose, &originals)
    } else {
        if !colors.is_empty() {
            color_corners(&mut positions, &mut faces, colors);
        }
        RawMesh::new(positions, faces)
    };
    let mut symbols = Vec::from_iter(symbols);
    sort::by_key(&mut symbols, |&(_, number)| number);
    let symbols = symbols.into_iter().map(|(symbol, _)| symbol).collect();
    Ok(Geometry { raw_mesh, symbols, triangles })
}

pub(super) fn positions(files: &mut Files, arrays: &mut Arrays, mesh: Element<'_>) -> Result<Vec<DVec3>> {
    let Some(input) = mesh.child("vertices").and_then(|vertices| input(vertices, "POSITION", None)) else {
        return Ok(Vec::new());
    };
    let url = input.attribute("source");
    let lost = || input.fault(format_args!("names {}, which is not there", excerpt(&url)));
    arrays.items(files, mesh.source(&url).ok_or_else(lost)?, 0.0, |[x, y, z, _]| DVec3::new(x, y, z))
}

/// That of the wanted set, or else the first.
pub(super) fn input<'a>(parent: Element<'a>, semantic: &str, set: Option<usize>) -> Option<Element<'a>> {
    let all = || parent.all("input").filter(|input| input.attribute("semantic") == semantic);
    all().find(|input| set.is_some() && input.attribute("set").parse().ok() == set).or_else(|| all().next())
}

/// One attribute of a mesh, gathered from the sources that its primitives name.
struct Attribute<T> {
    gathered: CornerAttribute<T>,
    /// By source, where its values lie.
    ranges: HashMap<usize, Range<usize>>,
    fill: f64,
    item: fn([f64; 4]) -> T,
    lost: usize,
}

impl<T> Attribute<T> {
    fn new(fill: f64, item: fn([f64; 4]) -> T) -> Self {
        let gathered = CornerAttribute { values: Vec::new(), of_corner: Vec::new() };
        Self { gathered, ranges: HashMap::new(), fill, item, lost: 0 }
    }

    /// `feed` is the offset of its index within a corner, and its source if that was found.
    fn add(
        &mut self,
        files: &mut Files,
        arrays: &mut Arrays,
        feed: Option<(usize, Option<Element<'_>>)>,
        polygons: &Polygons,
        first_corner: usize,
    ) -> Result<()> {
        let Some((offset, source)) = feed else { return Ok(()) };
        let CornerAttribute { values, of_corner } = &mut self.gathered;
        if let Some(source) = source.filter(|source| !self.ranges.contains_key(&source.place)) {
            let start = values.len();
            values.extend(arrays.items(files, source, self.fill, self.item)?);
            self.ranges.insert(source.place, start..values.len());
        }
        let range = source.map_or(0..0, |source| self.ranges[&source.place].clone());
        of_corner.resize(first_corner, ABSENT);
        for index in polygons.faces().flatten().map(|corner| corner[offset]) {
            let place = range.clone().nth(index as usize);
            self.lost += usize::from(place.is_none() && index != u32::MAX);
            of_corner.push(place.map_or(ABSENT, |place| place as u32));
        }
        Ok(())
    }

    fn finish(mut self, files: &mut Files, mesh: Element<'_>, corners: usize, kind: &str) -> CornerAttribute<T> {
        files.warn(mesh.document.path, format!("cannot find a corner's {kind}"), self.lost);
        self.gathered.of_corner.resize(if self.gathered.values.is_empty() { 0 } else { corners }, ABSENT);
        self.gathered
    }
}
