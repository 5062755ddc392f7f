//! Each object's mask as if it stood alone.

use std::sync::Arc;

use super::effects::Effects;
use super::effects::splats::ScreenSplats;
use super::frame::Frame;
use super::geometry::Pass;
use super::outputs::{Output, OutputSet, OutputSlice};
use super::workers::Workers;
use crate::error::Result;

/// There is a layer for each object of the whole scene, or none at all.
pub(super) fn draw(workers: &mut Workers, frame: Frame<'_>, layers: &mut [OutputSlice<'_>]) -> Result<()> {
    if layers.is_empty() {
        return Ok(());
    }
    let mut of_objects = Vec::from_iter(layers.iter().map(|_| Vec::new()));
    for (nth, instance) in frame.data_pass.instances.iter().enumerate() {
        // A section makes several parts of an object.
        of_objects[frame.parts.get(nth).map_or(nth, |part| part.source as usize)].push(instance.silhouette());
    }
    for (instances, layer) in of_objects.into_iter().zip(layers) {
        let pass = &Pass { instances: Arc::new(instances), ..frame.data_pass.clone() };
        let alone = Frame { outputs: OutputSet::from_iter([Output::Mask]), pass, data_pass: pass, parts: &[], ..frame };
        let splats = ScreenSplats::project(workers.cpu, &alone, 1)?;
        let alone = Frame { effects: Effects::of_splats(&splats), ..alone };
        workers.draw_picture(&alone, vec![OutputSlice { output: Output::Mask, ..layer.reborrow() }]);
    }
    Ok(())
}
