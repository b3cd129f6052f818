//! Getting agents out from under edits, as many as a frame has time for.
//!
//! One edit can land on every agent, and the way out of a large wall takes a search. An agent that
//! waits for its turn starts no search of its own, and cannot walk on through the wall.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{
    data::AgentDataItem,
    unstuck::{Depenetration, depenetrate},
};
use crate::{nav_graph::NavGraph, world::SpawnOrder};

// Work is counted in rough nanoseconds of a desktop's time, so that lockstep needs no clock.
const WORK_PER_FRAME: f32 = 1_000_000.0;
const WORK_PER_AGENT: f32 = 500.0;
/// For each place that the search for a way out reads.
const WORK_PER_CELL: f32 = 5.0;
const WORK_PER_WAYPOINT: f32 = 200.0;
/// For a search that reaches its limit.
const WORK_IN_VAIN: f32 = 300_000.0;

/// The agents whose `PathFollower::may_be_buried` is set. It is refilled only once it is empty, so that
/// each gets its turn.
#[derive(Default)]
pub(super) struct Burials {
    queue: VecDeque<(SpawnOrder, Entity)>,
    is_refilling: bool,
    work: f32,
}

impl Burials {
    pub fn begin_frame(&mut self) {
        self.is_refilling = self.queue.is_empty();
        self.work = 0.0;
    }

    #[inline]
    pub fn list(&mut self, order: SpawnOrder, agent: Entity) {
        if self.is_refilling {
            self.queue.push_back((order, agent));
        }
    }

    /// The agent whose turn it is, if the frame has time for another.
    pub fn next(&mut self) -> Option<Entity> {
        if std::mem::take(&mut self.is_refilling) {
            self.queue.make_contiguous().sort();
        }
        let has_time = self.work < WORK_PER_FRAME;
        self.queue
            .pop_front_if(|_| has_time)
            .map(|(_, agent)| agent)
    }

    pub fn free(&mut self, agent: &mut AgentDataItem, nav: &NavGraph) {
        agent.follower.may_be_buried = false;
        self.work += WORK_PER_AGENT;
        if !agent.is_held && depenetrate(agent, nav, true) == Depenetration::Buried {
            self.work += work_of_way_out(agent, nav)
                .unwrap_or(WORK_IN_VAIN)
                .min(WORK_IN_VAIN);
        }
    }
}

/// By the area within the distance of the way out that was found.
fn work_of_way_out(agent: &AgentDataItem, nav: &NavGraph) -> Option<f32> {
    let end = agent.state.traversal?.to;
    let (spacing, work) = match nav.resolution() {
        Some(cell) => (cell, WORK_PER_CELL),
        None => {
            let surface = agent.surface(nav)?;
            let exit = *surface.exits(surface.node_of(end.place)?).first()?;
            (
                surface.position(exit).distance(end.point),
                WORK_PER_WAYPOINT,
            )
        }
    };
    Some((2.0 * agent.follower.position.distance(end.point) / spacing + 4.0).powi(2) * work)
}
