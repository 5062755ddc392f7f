//! What lies under a pixel.

use glam::DVec2;

use super::hit::{Hit, Surface};
use super::lens::FaceTile;
use super::outputs::{Output, OutputSet};
use super::screen::{Grid, SUBPIXELS, block_and_lane};
use super::setup::{Request, Setup};
use super::workers::Workers;
use crate::error::Result;
use crate::simd::LANES;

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
    let Setup { eye, pass, warp, materials, .. } = Setup::new(Request { face, ..request }, OutputSet::default())?;
    let (pass, (block, lane)) =
        (warp.map_or_else(|| pass.clone(), |warp| pass.through(warp)), block_and_lane(column, row));
    let centre = match pass.face_tile(tile) {
        Some(on_face) => on_face.centre_of(block * LANES + lane).as_dvec2() / f64::from(SUBPIXELS),
        None => DVec2::from(pixel.map(f64::from)) + 0.5,
    };
    let seen = workers.one_tile(&pass, &materials, tile).primitive_at(column as u16, row as u16);
    let Some(seen) = seen else { return Ok(None) };
    let triangle = seen.file_triangle(&pass.instances);
    let object = (seen.instance as usize, &request.prepared.scene.objects[seen.instance as usize]);
    let surface = Surface::of(object.1, object.1.vertex_normals()?);
    let hit = Hit::new(object, &surface, eye.ray(centre).into(), triangle, Some(seen.id.is_back()));
    Ok(Some(hit.in_source(request.prepared.parts, triangle)))
}
