//! The answers of a field or a range on a map whose paths keep to no nodes. Its nodes are only a sample of
//! its places, so a place that is asked about gets a search of its own.

use bevy::prelude::*;

use super::navigator::Navigator;
use crate::{
    model::{Goal, NavPath, Place, check_range},
    task::block_on,
};

impl Navigator<'_> {
    /// The path, if it costs at most `budget`. It is the same whatever has been built.
    pub(super) fn path_within(self, start: Place, goal: &Goal, budget: f32) -> Option<NavPath> {
        let path = block_on(self.deterministic(true).plan(start, goal, &default())).ok()?;
        check_range(path.cost, budget).is_ok().then_some(path)
    }
}
