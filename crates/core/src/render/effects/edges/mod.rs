//! Lines along creases, borders and silhouettes, and around a section's caps.
//!
//! A line is not a strip that fights the surface for depth. Whether it shows is decided on its centre line, and
//! where it does, it is inked at full width over the finished picture:
//!
//! 1. [`spans`]: find this view's lines, cut them into spans of up to sixteen *probes* a pixel apart, and bin those.
//! 2. [`probes`]: while a tile's visibility buffer is in cache, hold each probe against the triangles around it.
//! 3. [`ink`]: after the frame, draw each run of probes that nothing hid, with coverage from the distance to it.
//!    Or [`paths`]: join those runs, for a drawing in vectors.

mod ink;
mod paths;
mod probes;
mod spans;

use glam::Vec3;

pub(in crate::render) use paths::{Path, Stroke};
use spans::{Line, Span, SpanBins, SpanCutter};

use crate::error::Result;
use crate::mesh::{Eye, Normals};
use crate::parallel;
use crate::render::frame::Frame;
use crate::render::geometry::{ClusterInstance, cluster_in_view};
use crate::render::screen::{Grid, Rect};
use crate::render::workers::{EmptyTiles, Workers};
use crate::scene::Scene;
use crate::simd::dispatch;

/// One view's lines.
pub(in crate::render) struct Lines {
    /// One for each thread that found them.
    bins: Vec<SpanBins>,
    grid: Grid,
    color: Vec3,
    /// In pixels.
    width: f32,
    shows_hidden: bool,
}

impl Lines {
    /// Makes the edges of each object's mesh, if they are not there yet, and gives the normals that hold them.
    pub fn prepare(scene: &Scene) -> Result<Vec<Normals>> {
        let objects = scene.objects.iter().filter(|_| scene.edges);
        objects.map(|object| object.mesh.normals(object.normals).inspect(|it| _ = it.edges(&object.mesh.0))).collect()
    }

    /// `None` if the frame has none.
    pub fn find(scene: &Scene, frame: &Frame<'_>) -> Result<Option<Self>> {
        let outlines = || {
            (0..)
                .zip(frame.parts)
                .filter_map(|(instance, part)| Some((part.outline()?, Line { instance, is_tangent: false })))
        };
        if !scene.edges && outlines().next().is_none() {
            return Ok(None);
        }
        let (normals, grid) = (Self::prepare(scene)?, frame.pass.grid);
        let find_share = |thread: usize| {
            let mut cutter = SpanCutter::new(frame.pass, scene.edge_width);
            // Caps come last, and have their outlines for edges.
            for (instance, normals) in normals.iter().enumerate().take(normals.len().saturating_sub(outlines().count()))
            {
                add_edges(scene, frame, (instance, normals), thread, &mut cutter);
            }
            for (outline, cap) in
                outlines().filter(|(_, cap)| !frame.pass.instances[cap.instance as usize].clusters().is_empty())
            {
                outline.iter().skip(thread).step_by(grid.threads).for_each(|&ends| cutter.add(cap, ends));
            }
            cutter.into_bins()
        };
        let bins = parallel::map(0..grid.threads, find_share);
        Ok(Some(Self {
            bins,
            grid,
            color: scene.edge_color.0.min(Vec3::ONE),
            width: scene.edge_width,
            shows_hidden: scene.hidden_lines,
        }))
    }

    /// Rasterizes a pass only to find what it hides.
    pub fn probe(&self, workers: &mut Workers, frame: &Frame<'_>) {
        let cpu = workers.cpu;
        workers.run(frame.pass, Vec::new(), EmptyTiles::Cleared, &|scratch, tile, _| {
            dispatch!(cpu, simd => scratch.rasterizer.draw_opaque(simd, frame.pass, frame.materials, tile));
            self.hide_behind(frame.pass, &scratch.rasterizer.visibility);
        });
    }

    fn spans_in(&self, tile: Rect) -> impl Iterator<Item = &Span> {
        self.grid.indices_under(tile).flat_map(|index| self.bins.iter().flat_map(move |bins| bins.of_tile(index)))
    }
}

/// Adds one thread's share of an object's edges.
fn add_edges(
    scene: &Scene,
    frame: &Frame<'_>,
    (instance, normals): (usize, &Normals),
    thread: usize,
    cutter: &mut SpanCutter<'_>,
) {
    const CLUSTERS_IN_A_ROW: usize = 16;
    let (pass, placed) = (frame.pass, &frame.pass.instances[instance]);
    let rows = (0..placed.clusters().len()).step_by(CLUSTERS_IN_A_ROW);
    let mut rows = rows.skip((thread + instance) % pass.grid.threads).step_by(pass.grid.threads).peekable();
    if rows.peek().is_none() {
        return;
    }
    let to_mesh = frame.eye.to_eye(&scene.objects[instance].transform.0, placed.mesh.origin).inverse();
    let eye = match frame.eye.perspective {
        true => Eye { position: to_mesh.translation.as_vec3(), weight: 1.0 },
        false => Eye { position: to_mesh.matrix3.z_axis.normalize_or_zero().as_vec3(), weight: 0.0 },
    };
    let edges = normals.edges(placed.mesh);
    for cluster in rows.flat_map(|first| first..placed.clusters().len().min(first + CLUSTERS_IN_A_ROW)) {
        let item = ClusterInstance { instance: instance as u32, cluster: cluster as u32 };
        // Where a map cuts the shape, as it does a leaf's, the mesh's edges are not the shape's.
        let alpha = &frame.materials.get(frame.materials.number(pass, item)).alpha;
        if !alpha.reads_uvs() && alpha.opacity > 0.0 && cluster_in_view(pass, item, scene.edge_width) {
            let (line, culls) =
                (Line { instance: item.instance, is_tangent: false }, placed.cull_back && !scene.hidden_lines);
            edges.for_each_line(placed.mesh, cluster, (eye, culls), |ends| cutter.add(line, ends));
            if scene.tangent_edges {
                edges
                    .tangent(placed.mesh, cluster)
                    .for_each(|ends| cutter.add(Line { is_tangent: true, ..line }, ends));
            }
        }
    }
}
