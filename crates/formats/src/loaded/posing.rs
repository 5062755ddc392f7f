//! Posing what was loaded.

use softshade_core::error::Result;

use super::Loaded;
use crate::animation::{Animator, Clip, PoseChange, PoseTargets};

impl Loaded {
    /// Puts the scene in the pose that a clip has at so many seconds. Before its first key and after its last, it
    /// holds still. No file is read again.
    ///
    /// ```no_run
    /// let mut fox = softshade::load("fox.glb")?;
    /// fox.pose("Run", 0.4)?;
    /// softshade::Renderer::new().render(&fox.scene)?.save("running.png")?;
    /// # Ok::<(), softshade::Error>(())
    /// ```
    ///
    /// It changes the objects' transforms and meshes, and moves the file's own [cameras](Self::cameras) and
    /// [lights](Self::lights), in the scene too if they are in use there. An object that you have moved goes on from
    /// where you put it, and you may add objects after the loaded ones. Of several models, each that has the clip
    /// is posed. Channels that cannot be played join the [warnings](Self::warnings).
    ///
    /// # Errors
    /// If no model has the clip, its data is broken or past a [limit](crate::load::Limits), or loaded objects were removed
    /// or reordered. Nothing has then changed.
    pub fn pose(&mut self, clip: impl Into<Clip>, seconds: f64) -> Result<()> {
        self.animate(|animator, targets| {
            animator.pose(&PoseChange { clip: Some(clip.into()), seconds: Some(seconds) }, targets)
        })
    }

    /// Shows the scene so many seconds after its chosen [pose](Self::pose), with each clip going round and round.
    /// A model that was given no pose plays its first clip from the start, or [all](Clip::All) of them if no two move
    /// the same thing.
    ///
    /// Shaders' [`time`](softshade_core::scene::Scene::time) goes on too, and never round. Each call counts from the chosen pose, and not from the call before.
    ///
    /// # Errors
    /// As for `pose`. A scene without animation stays as it is.
    pub fn play(&mut self, seconds: f64) -> Result<()> {
        self.animate(|animator, targets| animator.play(seconds, targets))
    }

    /// The seconds that it takes to [play](Self::play) the longest of the chosen clips, if anything is animated.
    pub fn duration(&self) -> Option<f64> {
        self.animator.duration()
    }

    /// Whether [playing](Self::play) changes anything: it has a clip, or a shader that goes by the time.
    pub fn is_animated(&self) -> bool {
        self.duration().is_some() || self.scene.reads_time()
    }

    /// The clip that shows, by its number or as all, and the seconds into it; or `None` in the file's own pose.
    /// Of several animated models, it is the first one's.
    pub fn shown_pose(&self) -> Option<(Clip, f64)> {
        self.animator.shown()
    }

    /// A URDF's joints that can be set, with their values: radians or, for one that slides, metres. All begin at 0.
    pub fn joints(&self) -> Vec<(&str, f64)> {
        self.animator.joints().collect()
    }

    /// Sets some of those, and moves the links' objects. The other joints keep their values, and mimics follow.
    ///
    /// # Errors
    /// If there is no such joint, an angle looks like degrees, or loaded objects were removed or reordered. Nothing has
    /// then changed.
    pub fn set_joints(&mut self, joints: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Result<()> {
        let joints = Vec::from_iter(joints.into_iter().map(|(name, value)| (name.into(), value)));
        self.animator.set_joints(&joints, &mut self.scene.objects)
    }

    fn animate(&mut self, work: impl FnOnce(&mut Animator, &mut PoseTargets<'_>) -> Result<()>) -> Result<()> {
        let Self { scene, cameras, lights, animator, .. } = self;
        work(animator, &mut PoseTargets { scene, cameras, lights })?;
        self.note_skipped_channels();
        Ok(())
    }

    #[doc(hidden)]
    pub fn note_skipped_channels(&mut self) {
        for warning in self.animator.warnings() {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
    }
}
