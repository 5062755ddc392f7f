//! Drawing one group of views while the group before it is encoded.

use super::error::Result;
use softshade_core::parallel;

/// What a group of small views may take, divided among the inputs in hand.
const GROUP_BYTES: u64 = 1 << 25;
/// Views that take more are in hand one at a time.
const LARGEST_OVERLAPPED: u64 = 1 << 28;

pub(super) struct Pipeline {
    /// The views in a group.
    pub group: usize,
    overlaps: bool,
}

impl Pipeline {
    /// For views whose outputs take up to so many bytes each.
    pub fn new(view_bytes: u64, inputs_in_hand: usize) -> Self {
        let threads = parallel::threads();
        let fitting = (GROUP_BYTES / inputs_in_hand as u64 / view_bytes.max(1)) as usize;
        Self { group: fitting.clamp(1, largest_group()), overlaps: threads > 1 && view_bytes <= LARGEST_OVERLAPPED }
    }

    /// Groups are stored in their order, and all that were drawn are stored before an error in drawing is given.
    pub fn run<Group: Send, Drawn: Send>(
        &self,
        groups: impl IntoIterator<Item = Group>,
        mut draw: impl FnMut(Group) -> Result<Drawn> + Send,
        mut store: impl FnMut(Drawn) -> Result<()> + Send,
    ) -> Result<()> {
        let mut waiting = None;
        for group in groups {
            let mut store_waiting = || waiting.take().map_or(Ok(()), &mut store);
            let drawn = if self.overlaps {
                let (stored, drawn) = parallel::join(store_waiting, || draw(group));
                stored.and(drawn)
            } else {
                store_waiting().and_then(|()| draw(group))
            };
            waiting = Some(drawn?);
        }
        waiting.map_or(Ok(()), store)
    }
}

/// The renderer draws a group's views side by side.
pub(super) fn largest_group() -> usize {
    let threads = parallel::threads();
    if threads == 1 { 1 } else { 4 * threads }
}
