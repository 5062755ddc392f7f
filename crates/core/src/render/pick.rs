//! What lies under a pixel.

use glam::DVec2;

use super::effects::splats::{ScreenSplats, SplatLayer};
use super::frame::Frame;
use super::hit::{Hit, Surface};
use super::lens::FaceTile;
use super::outputs::{Output, OutputSet};
use super::screen::{Grid, SUBPIXELS, block_and_lane};
use super::setup::{Request, Setup};
use super::surface::Lighting;
use super::workers::Workers;
use crate::error::Result;
use crate::mesh::Topology;
use crate::simd::{LANES, dispatch};

/// Rasterizes the pixel's tile to learn which triangle it shows, and then casts its ray at that one in `f64`.
pub(super) fn pick(workers: &mut Workers, request: Request<'_>, pixel @ [x, y]: [u32; 2]) -> Result<Option<Hit>> {
    if let Some(moved) = request.prepared.moved(workers.cpu, request.view, [Output::Normals].into_iter().collect())? {
        return pick(workers, Request { prepared: &request.prepared.as_moved(&moved), ..request }, pixel);
    }
    let (size, faces) = (request.view.size, request.faces(workers.cpu)?);
    if x >= size[0] || y >= size[1] {
        return Ok(None);
    }
    let grid = Grid::new(size, request.threads);
    let tile = grid.tile(x as usize / grid.tile_side(), y as usize / grid.tile_side());
    let (column, row) = (usize::from(x as u16 - tile.left), usize::from(y as u16 - tile.top));
    let face = faces.iter().flat_map(|faces| &**faces).find(|face| FaceTile::new(face, tile).owns(column, row));
    if faces.is_some() && face.is_none() {
        return Ok(None);
    }
    let request = Request { face, ..request };
    let setup @ Setup { eye, pass, warp, materials, .. } = &Setup::new(request, OutputSet::default())?;
    let (pass, (block, lane)) =
        (warp.map_or_else(|| pass.clone(), |warp| pass.through(warp)), block_and_lane(column, row));
    let centre = match pass.face_tile(tile) {
        Some(on_face) => on_face.centre_of(block * LANES + lane).as_dvec2() / f64::from(SUBPIXELS),
        None => DVec2::from(pixel.map(f64::from)) + 0.5,
    };
    let lighting = Lighting::new(&setup.lights, Vec::new(), &setup.ambience, eye);
    let (cpu, frame) = (workers.cpu, Frame { pass: &pass, ..Frame::new(request, setup, &lighting) });
    let visibility = workers.one_tile(&pass, materials, tile);
    let splat = ScreenSplats::project(cpu, &frame, 1)?.and_then(|splats| {
        let mut layer = SplatLayer::default();
        layer.clear();
        dispatch!(cpu, simd => layer.composite(simd, &frame, &splats, tile));
        let (nth, vertex) = layer.shown_at(&splats, visibility, [column, row])?;
        let Topology { faces, triangles, .. } = &*pass.instances[nth].mesh.topology;
        let point =
            triangles.iter().position(|point| faces.vertex_of_corner[point.corners[0] as usize] as usize == vertex)?;
        Some((nth, point as u32, false))
    });
    let seen = visibility.primitive_at(column as u16, row as u16);
    let seen = seen.map(|seen| (seen.instance as usize, seen.file_triangle(&pass.instances), seen.id.is_back()));
    let Some((nth, triangle, is_back)) = splat.or(seen) else { return Ok(None) };
    let object = (nth, &request.prepared.scene.objects[nth]);
    let surface = Surface::of(object.1, object.1.vertex_normals()?);
    let hit = Hit::new(object, &surface, eye.ray(centre).into(), triangle, Some(is_back));
    Ok(Some(hit.in_source(request.prepared.parts, triangle)))
}
