//! The scene's geometry from one viewpoint, and the screen that it falls on.

use std::sync::Arc;

use super::instance::{ClusterInstance, Instance};
use super::projection::ScreenProjection;
use crate::mesh::Cluster;
use crate::render::eye_space::{EyeSpace, HalfSpace};
use crate::render::lens::{Face, FaceTile};
use crate::render::screen::{Grid, Rect, SUBPIXELS, SamplePattern, TILE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PassKind {
    Color,
    Data,
    /// What takes less of the light than the threshold is left out.
    Shadow {
        threshold: f32,
    },
}

/// Which transmitting surfaces are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Glass {
    Whole,
    /// At each sample, those behind the nearest so many.
    Peeled(usize),
    Hidden,
}

#[derive(Clone)]
pub(crate) struct Pass<'a> {
    pub kind: PassKind,
    pub glass: Glass,
    /// In the order of the scene's objects.
    pub instances: Arc<Vec<Instance<'a>>>,
    pub projection: ScreenProjection,
    pub sample_pattern: SamplePattern,
    /// That of the bins, which without a lens is also the picture's.
    pub grid: Grid,
    pub warp: Option<Warp<'a>>,
    /// Triangles are clipped to this.
    pub clip: Option<HalfSpace>,
}

/// What makes a pass draw the pixels of a lens that lie on one face.
#[derive(Clone, Copy)]
pub(crate) struct Warp<'a> {
    pub face: &'a Face,
    /// The camera's near and far in eye space, if it has either and the face [applies them](Face::limits).
    pub limits: Option<[f32; 2]>,
}

impl<'a> Pass<'a> {
    /// With one sample, at each pixel's centre.
    pub fn new(kind: PassKind, eye: &EyeSpace, instances: Vec<Instance<'a>>, threads: usize) -> Self {
        Self {
            kind,
            glass: Glass::Whole,
            instances: Arc::new(instances),
            projection: ScreenProjection::new(eye),
            sample_pattern: SamplePattern::new(1),
            grid: Grid::new(eye.size, threads),
            warp: None,
            clip: None,
        }
    }

    /// The colour pass over the same geometry.
    pub fn in_color(&self, samples: u32) -> Self {
        Self { kind: PassKind::Color, sample_pattern: SamplePattern::new(samples), ..self.clone() }
    }

    /// This pass of a face, drawn to the picture.
    pub fn through(&self, warp: Warp<'a>) -> Self {
        let grid = Grid::of_largest_tiles(self.grid.size(), self.grid.threads);
        Self { warp: Some(warp), sample_pattern: self.sample_pattern.scattered(), grid, ..self.clone() }
    }

    /// The tiles that are drawn.
    pub fn tiles(&self) -> Grid {
        self.warp.map_or(self.grid, |warp| Grid::new(warp.face.picture, self.grid.threads))
    }

    pub fn face_tile(&self, tile: Rect) -> Option<FaceTile<'a>> {
        self.warp.map(|warp| FaceTile::new(warp.face, tile))
    }

    /// The numbers of the bins' tiles that hold all that one of those may show.
    pub fn bins_under(&self, tile: Rect) -> impl Iterator<Item = usize> {
        let rect = self.face_tile(tile).map_or(Some(tile), |on_face| on_face.footprint(self.grid.picture));
        rect.into_iter().flat_map(|rect| self.grid.indices_under(rect))
    }

    /// The screen position from which a tile's planes are measured: near, for precision, and the same whatever the
    /// size of tiles.
    pub fn plane_origin(&self, tile: Rect) -> [f32; 2] {
        let middle = |edge: u16| ((usize::from(edge) / TILE * TILE + TILE / 2) * SUBPIXELS as usize) as f32;
        self.warp.map_or([middle(tile.left), middle(tile.top)], |warp| FaceTile::plane_origin(warp.face, tile))
    }

    #[inline(always)]
    pub fn cluster(&self, item: ClusterInstance) -> (&Instance<'a>, &'a Cluster) {
        let instance = &self.instances[item.instance as usize];
        (instance, &instance.clusters()[item.cluster as usize])
    }

    pub fn clusters(&self) -> impl Iterator<Item = ClusterInstance> {
        (0..).zip(&*self.instances).flat_map(|(instance, placed)| {
            (0..placed.clusters().len() as u32).map(move |cluster| ClusterInstance { instance, cluster })
        })
    }
}
