//! The scene's geometry from one viewpoint, and the screen that it falls on.

use std::sync::Arc;

use super::instance::{ClusterInstance, Instance};
use super::projection::ScreenProjection;
use crate::mesh::Cluster;
use crate::render::eye_space::EyeSpace;
use crate::render::screen::{Grid, SamplePattern};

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
    pub grid: Grid,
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
        }
    }

    /// The colour pass over the same geometry.
    pub fn in_color(&self, samples: u32) -> Self {
        Self { kind: PassKind::Color, sample_pattern: SamplePattern::new(samples), ..self.clone() }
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
