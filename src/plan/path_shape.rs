//! What may be done to a path's shape once it has been found.

use bevy::prelude::*;

/// A hop that a path must share with the Dijkstra map that it is read from, so that the two agree
/// on the parent of the place that was asked about.
#[derive(Clone, Copy, Debug)]
pub(crate) enum KeptHop {
    First,
    Last,
}

/// The limits on straightening a path.
#[derive(Clone, Copy, Default)]
pub(crate) struct PathShape<'a> {
    /// Whether it may run at any angle.
    pub smooth: bool,
    /// It does not bind smoothing.
    pub kept_hop: Option<KeptHop>,
    /// Whether it may be moved onto the node at a point. `None` allows every node.
    pub may_pass: Option<&'a dyn Fn(Vec3) -> bool>,
}

impl PathShape<'_> {
    /// Whether [`Self::may_pass`] allows a point, which is worked out only if that matters.
    #[inline]
    pub fn allows(&self, point: impl FnOnce() -> Vec3) -> bool {
        self.may_pass.is_none_or(|may_pass| may_pass(point()))
    }
}
