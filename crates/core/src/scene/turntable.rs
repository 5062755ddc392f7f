//! Numbered views around a scene.

use crate::error::Result;
use crate::scene::{Scene, View, framing};

impl Scene {
    /// So many [numbered](View::numbered_name) views of the scene's size, evenly spaced counter-clockwise about the up
    /// axis, from the scene's own bearing.
    ///
    /// They share a target and a distance, from which nothing is cropped on the way round. A position
    /// that the scene's camera gives is kept, and swung about the target.
    ///
    /// # Errors
    /// If the scene is not [valid](Self::validate).
    pub fn turntable_views(&self, count: usize) -> Result<Vec<View>> {
        self.validate()?;
        let view = |(nth, camera)| View { name: View::numbered_name(nth, count), camera, size: self.size };
        Ok(framing::turntable(self, count).into_iter().enumerate().map(view).collect())
    }
}

impl View {
    /// The name of the nth of so many views: `000`, `001` and so on, padded so that names sort as numbers do.
    pub fn numbered_name(nth: usize, count: usize) -> String {
        format!("{nth:0digits$}", digits = count.saturating_sub(1).to_string().len().max(3))
    }
}
