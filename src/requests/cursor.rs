//! How far an agent has come along its path.

use bevy::prelude::*;

/// An agent's place on its `NavPath`. Every way of moving advances this one cursor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PathCursor {
    /// The index of the point that the agent is heading for.
    pub next: usize,
    pub adherence: Adherence,
    /// Whether a segment ahead may be blocked, so that each move must be checked. A repath is then
    /// under way.
    pub may_be_blocked: bool,
}

/// How an agent stands to its path, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Adherence {
    #[default]
    OnPath,
    /// It has left the line, and goes on only while it has a clear way to the next point.
    OffPath,
    /// The path is no use from where it is. It stands still until another comes.
    Waiting,
}

impl PathCursor {
    /// At the first point of a path.
    pub const START: Self = Self {
        next: 1,
        adherence: Adherence::OnPath,
        may_be_blocked: false,
    };

    pub fn is_on_path(self) -> bool {
        self.adherence == Adherence::OnPath
    }

    pub fn is_waiting(self) -> bool {
        self.adherence == Adherence::Waiting
    }

    /// Makes the agent stand still until it has a new path.
    pub fn wait(&mut self) {
        self.adherence = Adherence::Waiting;
    }
}

/// The way just ahead of an agent whose path is in doubt, as it last found it. It need not look again
/// until it has walked that far, or an edit comes near.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CheckedStretch {
    /// The index of the point that ends the segment which it is part of.
    pub segment: usize,
    pub ends: [Vec3; 2],
    pub map_version: u64,
    pub is_open: bool,
}

impl CheckedStretch {
    /// Whether a move along a segment stays within it.
    #[inline]
    pub fn covers(&self, segment: usize, [from, to]: [Vec3; 2]) -> bool {
        let [start, end] = self.ends;
        let length = start.distance_squared(end);
        segment == self.segment
            && from.distance_squared(end) <= length
            && start.distance_squared(to) <= length
    }
}
