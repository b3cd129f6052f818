//! The frame of an agent that keeps to the line of its path, whoever moves it.

use bevy::prelude::*;

use super::{CurrentSegment, commit_to_edge};
use crate::{
    agents::{
        LinkReached,
        data::AgentDataItem,
        motion::{Milestone, Motion},
        traversal::{Traversal, TraversalEnd, TraversalKind},
    },
    model::{NavPath, Segment},
    nav_graph::NavGraph,
    requests::{Cause, CheckedStretch},
    world::MapHistory,
};

/// An agent whose path is in doubt checks this many of its moves at once, and at least a cell.
const MOVES_CHECKED: f32 = 8.0;

/// The map that one agent walks on one frame.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub nav: &'a NavGraph,
    map: &'a MapHistory,
    /// Whether the map has been edited since its last snapshot.
    has_new_edits: bool,
    pub seconds: f32,
}

/// The agent's move along its traversal and its path, unless it has neither or cannot move.
#[inline]
pub(in crate::agents) fn follow_exactly(
    agent: &mut AgentDataItem,
    transform: &Transform,
    nav: &NavGraph,
    map: &MapHistory,
    seconds: f32,
) -> Option<Motion> {
    if agent.path().is_none() && agent.state.traversal.is_none() || agent.settings.fault().is_some()
    {
        return None;
    }
    let has_new_edits = nav.revision() != map.nav().revision();
    // What has happened since it was synced must wait for the next sync.
    if agent.follower.map_version != map.version()
        || has_new_edits && has_traversal_end_changed(agent, [map.nav(), nav])
    {
        return None;
    }
    agent.notice_displacement(transform, nav);
    // An edit that is undone before the next snapshot would otherwise go unnoticed.
    agent.follower.is_displaced |= has_new_edits;
    if let Some(Traversal {
        kind: TraversalKind::Teleport,
        to,
        ..
    }) = agent.state.traversal
        && agent.settings.speed * seconds > 0.0
    {
        agent.follower.position = to.point;
        end_traversal(agent);
    }
    let walker = Walker {
        nav,
        map,
        has_new_edits,
        seconds,
    };
    let (velocity, milestone) = if agent.is_moved_by_game() {
        walker.desired_velocity(agent)
    } else {
        walker.walk(agent)
    };
    if nav.is_network() {
        commit_to_edge(agent);
    }
    Some(Motion {
        position: agent.follower.position,
        velocity,
        milestone,
    })
}

/// Whether the far end of the agent's traversal is open on only one of two revisions of a map.
fn has_traversal_end_changed(agent: &AgentDataItem, revisions: [&NavGraph; 2]) -> bool {
    agent.state.traversal.is_some_and(|traversal| {
        let [was_open, is_open] = revisions.map(|nav| {
            agent.surface(nav).is_some_and(|surface| {
                surface.anchor(traversal.to.place).is_some()
                    && (traversal.is_link()
                        || !surface.is_fenced_off(agent.follower.position, traversal.to.point))
            })
        });
        was_open != is_open
    })
}

pub(super) fn end_traversal(agent: &mut AgentDataItem) {
    // Both ends of a link may have been blocked while it was on it.
    if agent
        .state
        .traversal
        .is_some_and(|traversal| traversal.kind == TraversalKind::Link)
    {
        agent.follower.is_displaced = true;
    }
    agent.drop_traversal();
}

impl Walker<'_> {
    /// Whether it is safe to go on along `segment` as far as `point`. If not, the agent asks for a new
    /// path. A path that is known to be valid costs nothing here.
    #[inline]
    pub fn may_advance(
        self,
        agent: &mut AgentDataItem,
        path: &NavPath,
        segment: CurrentSegment,
        point: Vec3,
    ) -> bool {
        let cursor = agent.follower.cursor;
        // An edge is open or closed as a whole.
        let end = if self.nav.is_network() {
            segment.to
        } else {
            point
        };
        let line = [agent.follower.position, end];
        let is_safe =
            if !cursor.is_on_path() || self.has_new_edits || segment.kind == Segment::Forced {
                self.is_way_open(agent, path, segment, point)
            } else if !cursor.may_be_blocked && !agent.follower.is_unvalidated() {
                true
            } else if let Some(is_open) = agent.recall_check(self.map, segment.index, line) {
                is_open
            } else {
                !cursor.may_be_blocked && !agent.may_have_closed(self.map, line)
                    || self.check_ahead(agent, path, segment, point)
            };
        if !is_safe && cursor.is_on_path() {
            agent.follower.report_blockage(Cause::PathBlocked);
        }
        is_safe
    }

    /// As [`Self::is_way_open`], but it looks farther than `point` and remembers what it finds.
    fn check_ahead(
        self,
        agent: &mut AgentDataItem,
        path: &NavPath,
        segment: CurrentSegment,
        point: Vec3,
    ) -> bool {
        // A body that the game moves is never quite where it was.
        if agent.is_moved_by_game() || segment.is_link() {
            return self.is_way_open(agent, path, segment, point);
        }
        let position = agent.follower.position;
        let (end, is_open) = if self.nav.is_network() {
            (segment.to, self.is_way_open(agent, path, segment, point))
        } else {
            let reach = (position.distance(point) * MOVES_CHECKED)
                .max(self.nav.resolution().unwrap_or(0.0));
            let end = position.move_towards(segment.to, reach);
            if !(agent.surface(self.nav)).is_some_and(|surface| surface.is_clear(position, end)) {
                return self.is_way_open(agent, path, segment, point);
            }
            (end, true)
        };
        let checked = CheckedStretch {
            segment: segment.index,
            ends: [position, end],
            map_version: self.map.version(),
            is_open,
        };
        match &mut agent.follower.checked {
            Some(old) => **old = checked,
            none => *none = Some(Box::new(checked)),
        }
        is_open
    }

    fn is_way_open(
        self,
        agent: &AgentDataItem,
        path: &NavPath,
        segment: CurrentSegment,
        point: Vec3,
    ) -> bool {
        let Some(surface) = agent.surface(self.nav) else {
            return false;
        };
        let (position, is_on_path) = (agent.follower.position, agent.follower.cursor.is_on_path());
        let is_forced = segment.kind == Segment::Forced;
        let is_valid = || surface.segment_cost(path, segment.index).is_some();
        if self.nav.is_network() {
            // Off its edge there is nothing to walk on.
            is_on_path
                && if is_forced {
                    surface.can_steer_to(position, point, f32::MAX)
                } else {
                    is_valid()
                }
        } else if is_forced && position == point {
            // Its traversal has already taken it there.
            true
        } else if is_forced || !is_on_path {
            surface.is_clear(position, segment.to)
        } else {
            // It may walk up to whatever blocks the segment.
            !segment.is_link() && surface.is_clear(position, point) || is_valid()
        }
    }

    /// If `segment` is a link, commits the agent to it. It waits out this frame, so that the game can
    /// take over.
    pub fn enter_link(
        self,
        agent: &mut AgentDataItem,
        path: &NavPath,
        segment: CurrentSegment,
    ) -> Option<Milestone> {
        let CurrentSegment {
            kind: Segment::Link(link),
            from,
            to,
            index,
        } = segment
        else {
            return None;
        };
        if !agent.follower.cursor.is_on_path() || !self.may_advance(agent, path, segment, to) {
            return None;
        }
        let surface = agent.surface(self.nav)?;
        let teleports = surface.link_teleports(link)?;
        let [entrance, exit] = path
            .segment_places(index)
            .map(|place| surface.exact_place(place));
        agent.state.traversal = Some(Traversal {
            kind: if teleports {
                TraversalKind::Teleport
            } else {
                TraversalKind::Link
            },
            from: TraversalEnd {
                place: entrance,
                point: from,
            },
            to: TraversalEnd {
                place: exit,
                point: to,
            },
        });
        agent.state.edge_start = None;
        agent.follower.committed_to = Some(exit);
        agent.follower.cursor.next += 1;
        Some(Milestone::Link(LinkReached {
            entity: agent.entity,
            link,
            tag: self.nav.link_tag(link),
            from,
            to,
        }))
    }
}
