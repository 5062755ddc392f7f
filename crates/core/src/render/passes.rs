//! One picture, from a prepared scene to the caller's memory. This is the place to start following a frame.

use super::effects::edges::Lines;
use super::effects::shadows::{Casters, ShadowMaps};
use super::finish::{colorbar, sheet};
use super::frame::Frame;
use super::outputs::{Output, OutputSet, OutputSlice};
use super::setup::{Request, Setup};
use super::surface::Lighting;
use super::workers::Workers;
use super::{amodal, effects, limits, supersample};
use crate::error::Result;
use crate::picture::Canvas;
use crate::scene::Scene;

/// The targets must be in the order of their outputs.
pub(super) fn draw(workers: &mut Workers, request: Request<'_>, mut targets: Vec<OutputSlice<'_>>) -> Result<()> {
    let (whole, all) = (request.prepared.whole, targets.iter_mut().map(OutputSlice::reborrow).collect());
    if whole.sheet {
        sheet::draw(request, all, |panel, targets| draw_view(workers, panel, targets))?;
    } else {
        draw_view(workers, request, all)?;
    }
    if let Some(OutputSlice { output: Output::Color, bytes, row_bytes }) = targets.into_iter().next() {
        colorbar::draw(
            &mut Canvas { bytes, size: request.view.size, row_bytes, format: request.format },
            whole,
            &request.view.camera,
        );
    }
    Ok(())
}

/// Makes what a view will share with others like it, on all threads. Gives the texels of its own shadow maps.
pub(super) fn prepare(workers: &Workers, request: Request<'_>, outputs: OutputSet) -> Result<u64> {
    request.faces(workers.cpu)?;
    let (scene, Setup { eye, lights, .. }) = (&*request.prepared.scene, Setup::new(request, outputs)?);
    if !outputs.has_color() {
        return Ok(0);
    }
    Lines::prepare(scene)?;
    // A sheet's panels see less detail than this view would.
    if let Some(baked) = request.prepared.baked.filter(|_| !scene.sheet) {
        baked.ground(&eye, 1, false);
        baked.occlusion(&eye, 1)?;
    }
    let lights = if request.prepared.shadows.is_some() { Vec::new() } else { Scene::shadow_lights(&lights) };
    Ok(ShadowMaps::fit(workers, scene, &lights, &eye)?.texels)
}

fn draw_view(workers: &mut Workers, request: Request<'_>, mut targets: Vec<OutputSlice<'_>>) -> Result<()> {
    if let Some(moved) =
        request.prepared.moved(workers.cpu, request.view, targets.iter().map(|it| it.output).collect())?
    {
        return draw_view(workers, Request { prepared: &request.prepared.as_moved(&moved), ..request }, targets);
    }
    let scene = &*request.prepared.scene;
    // Radiance is a frame of its own. So is data, where the colour has more pixels, or aids that change the geometry.
    let factor = if request.supersample == 1 { scene.supersample_for(request.view.size) } else { 1 };
    let has_own_colors = factor > 1 || scene.aids.normals || scene.aids.backfaces;
    let colors = targets.partition_point(|target| target.output.is_color());
    let radiance = targets.iter().position(|target| target.output == Output::Radiance);
    if let Some(split) =
        radiance.filter(|&nth| nth > 0).or((has_own_colors && (1..targets.len()).contains(&colors)).then_some(colors))
    {
        let rest = targets.split_off(split);
        return draw_view(workers, request, targets).and_then(|()| draw_view(workers, request, rest));
    }
    if factor > 1 && colors > 0 {
        return supersample::draw(workers.cpu, request, factor, targets, |large, targets| {
            draw_view(workers, large, targets)
        });
    }

    limits::reserve_memory(scene)?;
    let mut layers = targets.split_off(targets.partition_point(|target| target.output != Output::Amodal));
    let (outputs, faces) = (targets.iter().map(|target| target.output).collect(), request.faces(workers.cpu)?);
    let faces = faces.as_deref().map_or(vec![None], |faces| faces.iter().map(Some).collect());
    let mut shared_maps = None;
    for request in faces.into_iter().map(|face| Request { face, ..request }) {
        let setup = Setup::new(request, outputs)?;
        limits::check_overdraw(workers.cpu, &setup.pass, &setup.materials)?;

        let shadow_maps = match (shared_maps, request.prepared.shadows.filter(|_| colors > 0)) {
            (Some(shared), _) => shared,
            (None, Some(kept)) => kept.get(workers, &scene.objects, &setup.eye)?,
            (None, None) => ShadowMaps::fit(workers, scene, &Scene::shadow_lights(&setup.lights), &setup.eye)?,
        };
        shared_maps = Some(shadow_maps.clone());
        let casters = Casters { objects: &scene.objects, materials: &setup.materials };
        let shadows = shadow_maps.seen_from(&setup.eye, workers, casters, request.threads);
        let lighting = Lighting::new(&setup.lights, shadows, &setup.ambience, &setup.eye);
        let frame = Frame::new(request, &setup, &lighting);
        if !targets.is_empty() {
            effects::draw(
                workers,
                request,
                frame,
                &shadow_maps,
                targets.iter_mut().map(OutputSlice::reborrow).collect(),
            )?;
        }
        amodal::draw(workers, frame, &mut layers)?;
        setup.materials.check()?;
    }
    Ok(())
}
