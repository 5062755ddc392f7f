//! Reading a model's deformers and clips when they are first needed.

use std::collections::{HashMap, HashSet};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use softshade_core::error::{Error, Result, Warning};

use super::clip::Selection;
use super::hierarchy::{Channel, Hierarchy};
use super::scene_graph::{Deformers, ModelPose, SceneGraph};

/// What a reader keeps of an animated file.
pub(crate) trait AnimationSource: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn deformers(&self, hierarchy: &Hierarchy) -> Result<Deformers>;

    fn channels(&self, clip: usize) -> Result<Channels>;

    /// A number for each thing that a clip changes, found without reading its keys. A node's morph weights are one
    /// thing, and the rest of it another.
    fn subjects(&self, clip: usize) -> Vec<usize>;
}

pub(crate) struct Channels {
    pub list: Vec<Channel>,
    /// Of those that were left out.
    pub warnings: Vec<Warning>,
}

pub(super) struct AnimatedModel {
    /// Each one's name and length. There is at least one.
    pub clips: Vec<(String, f64)>,
    /// The number of triangles in each of its objects, to know them by.
    pub triangle_counts: Vec<usize>,
    pub graph: SceneGraph,
    source: Box<dyn AnimationSource>,
    deformers: OnceLock<Deformers>,
    channels: Vec<OnceLock<Channels>>,
    all_channels: OnceLock<Vec<Channel>>,
    /// With its clip and time. A scene file poses a crowd one by one.
    latest: Mutex<Option<(Selection, f64, Arc<ModelPose>)>>,
}

impl AnimatedModel {
    pub fn new(
        clips: Vec<(String, f64)>,
        triangle_counts: Vec<usize>,
        graph: SceneGraph,
        source: Box<dyn AnimationSource>,
    ) -> Self {
        let channels = clips.iter().map(|_| OnceLock::new()).collect();
        let (deformers, all_channels, latest) = Default::default();
        Self { clips, triangle_counts, graph, source, deformers, channels, all_channels, latest }
    }

    /// Clips that move the same thing are alternatives, such as a walk and a run. Where none do, they are the parts of
    /// one motion, which Blender writes as a clip for each object.
    pub fn default_selection(&self) -> Selection {
        let mut owners = HashMap::new();
        let mut stands_apart =
            |clip| self.source.subjects(clip).iter().all(|&id| *owners.entry(id).or_insert(clip) == clip);
        if self.clips.len() > 1 && (0..self.clips.len()).all(&mut stands_apart) {
            Selection::All
        } else {
            Selection::One(0)
        }
    }

    /// In seconds.
    pub fn length(&self, selection: Selection) -> f64 {
        match selection {
            Selection::One(clip) => self.clips[clip].1,
            Selection::All => self.clips.iter().map(|&(_, seconds)| seconds).fold(0.0, f64::max),
        }
    }

    /// The source is then asked only for what is missing.
    pub fn with_read(self, deformers: Option<Deformers>, channels: Vec<Option<Channels>>) -> Self {
        let channels = channels.into_iter().map(|read| read.map(OnceLock::from).unwrap_or_default()).collect();
        Self { deformers: deformers.map(OnceLock::from).unwrap_or_default(), channels, ..self }
    }

    pub fn clip(&self, clip: usize) -> Result<&Channels> {
        read_once(&self.channels[clip], || self.source.channels(clip))
    }

    pub fn deformers(&self) -> Result<&Deformers> {
        read_once(&self.deformers, || self.source.deformers(&self.graph.hierarchy))
    }

    pub fn channels(&self, selection: Selection) -> Result<&[Channel]> {
        Ok(match selection {
            Selection::One(clip) => &self.clip(clip)?.list,
            Selection::All => read_once(&self.all_channels, || self.merge_clips())?,
        })
    }

    fn merge_clips(&self) -> Result<Vec<Channel>> {
        let (mut merged, mut taken) = (Vec::new(), HashSet::new());
        for clip in 0..self.clips.len() {
            let channels = self.channels(Selection::One(clip))?.iter();
            merged.extend(channels.filter(|channel| taken.insert((channel.node, channel.property))).cloned());
        }
        Ok(merged)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.channels.iter().filter_map(OnceLock::get).flat_map(|channels| &channels.warnings)
    }

    pub fn pose_bytes(&self) -> u64 {
        self.deformers.get().iter().flat_map(|deformers| &deformers.meshes).map(|mesh| mesh.deformer.pose_bytes()).sum()
    }

    pub fn pose(&self, clip: Selection, seconds: f64) -> Result<Arc<ModelPose>> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., pose)) = latest().as_ref().filter(|known| (known.0, known.1) == (clip, seconds)) {
            return Ok(pose.clone());
        }
        let pose = self.graph.pose(self.deformers()?, self.channels(clip)?, seconds).ok_or_else(|| {
            Error::invalid("animation", format_args!("puts a part at no finite position, at {seconds} s"))
        })?;
        Ok(latest().insert((clip, seconds, Arc::new(pose))).2.clone())
    }
}

/// As [`made_once`](softshade_core::lazy::made_once), for what can fail.
fn read_once<T>(place: &OnceLock<T>, read: impl FnOnce() -> Result<T>) -> Result<&T> {
    place.get().map_or_else(|| read().map(|value| place.get_or_init(|| value)), Ok)
}
