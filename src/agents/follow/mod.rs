//! Following a path: advancing the cursor, and choosing the point to head for.
//!
//! There is one cursor and one loop that advances it, [`pass_points`]. What counts as passing a point
//! depends on how closely the agent can keep to the line: [`exact`] walks it to the letter, [`velocity`]
//! leaves the move to the game, and [`steered`] goes beside it.

mod exact;
mod steered;
mod velocity;
mod walker;

use bevy::prelude::*;

use super::data::AgentDataItem;
use crate::model::{NavPath, Segment};
pub(super) use steered::{Aim, CorridorState, SteeredFollower, nearest_from_above};
pub(super) use velocity::arrival_slack;
pub(super) use walker::follow_exactly;

/// The segment of its path that an agent is on.
#[derive(Clone, Copy)]
struct CurrentSegment {
    /// The index of the point `to`.
    index: usize,
    from: Vec3,
    to: Vec3,
    kind: Segment,
}

impl CurrentSegment {
    #[inline]
    fn of(path: &NavPath, index: usize) -> Option<Self> {
        let kind = path.corridor.get(index)?.segment;
        let [from, to] = path.segment_ends(index);
        Some(Self {
            index,
            from,
            to,
            kind,
        })
    }

    fn is_link(self) -> bool {
        matches!(self.kind, Segment::Link(_))
    }

    /// Whether `point` is level with the segment's end, or beyond it.
    fn is_behind(self, point: Vec3) -> bool {
        (point - self.to).dot(self.to - self.from) >= 0.0
    }
}

/// Advances the cursor while `has_passed` the end of its segment, stopping at any link. Returns the
/// segment that the agent is then on, or `None` at the end of the path.
#[inline]
fn pass_points<'w, 's>(
    agent: &mut AgentDataItem<'w, 's>,
    path: &NavPath,
    mut has_passed: impl FnMut(&mut AgentDataItem<'w, 's>, CurrentSegment) -> bool,
) -> Option<CurrentSegment> {
    loop {
        let segment = CurrentSegment::of(path, agent.follower.cursor.next)?;
        if segment.is_link() || !has_passed(agent, segment) {
            return Some(segment);
        }
        agent.follower.cursor.next += 1;
    }
}

/// On a network, commits the agent to the far end of the edge that it is on. That outlasts its path.
pub(super) fn commit_to_edge(agent: &mut AgentDataItem) {
    let cursor = agent.follower.cursor;
    let Some(path) = agent
        .path()
        .filter(|_| cursor.is_on_path() && agent.state.traversal.is_none())
    else {
        return;
    };
    let edge = match CurrentSegment::of(path, cursor.next) {
        Some(segment) if segment.kind == Segment::Forced => return,
        Some(segment)
            if segment.kind == Segment::Steps && agent.follower.position != segment.from =>
        {
            Some(path.segment_places(segment.index))
        }
        _ => None,
    };
    agent.state.edge_start = edge.map(|[start, _]| start);
    agent.follower.committed_to = edge.map(|[_, end]| end);
}
