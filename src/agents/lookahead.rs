//! Fetching agents' paths a little before they are read.
//!
//! Each path is somewhere else in memory, so a pass over a large crowd would mostly wait for them.

use std::collections::VecDeque;

use super::data::AgentDataItem;
use crate::index::prefetch;

/// How many agents ahead a path is asked for.
const DEPTH: usize = 6;

/// The same items, each of which `prepare` has seen a few items earlier.
#[inline]
pub(super) fn looking_ahead<T>(
    items: impl IntoIterator<Item = T>,
    prepare: impl Fn(&T),
) -> impl Iterator<Item = T> {
    let (mut items, mut ahead) = (items.into_iter().inspect(prepare).fuse(), VecDeque::new());
    std::iter::from_fn(move || {
        ahead.extend(items.by_ref().take(DEPTH - ahead.len()));
        ahead.pop_front()
    })
}

impl AgentDataItem<'_, '_> {
    /// Hints that the segment of its path that it is on will be read soon.
    #[inline]
    pub(super) fn prefetch_segment(&self) {
        let (Some(path), next) = (self.path(), self.follower.cursor.next) else {
            return;
        };
        for index in [next.saturating_sub(1), next] {
            prefetch(path.points(), index);
            prefetch(&path.corridor, index);
        }
    }
}
