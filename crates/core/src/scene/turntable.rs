//! Numbered views around a scene.

use crate::error::Result;
use crate::scene::{Scene, View};

impl Scene {
    /// The [turntable's](Self::turntable) cameras, as [numbered](View::numbered_name) views of the scene's size.
    ///
    /// # Errors
    /// If the scene is not [valid](Self::validate).
    pub fn turntable_views(&self, count: usize) -> Result<Vec<View>> {
        let view = |(nth, camera)| View { name: View::numbered_name(nth, count), camera, size: self.size };
        Ok(self.turntable(count)?.into_iter().enumerate().map(view).collect())
    }
}

impl View {
    /// The name of the nth of so many views: `000`, `001` and so on, padded so that names sort as numbers do.
    pub fn numbered_name(nth: usize, count: usize) -> String {
        format!("{nth:0digits$}", digits = count.saturating_sub(1).to_string().len().max(3))
    }
}
