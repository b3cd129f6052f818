//! Getting agents out from under edits, as many as a frame has time for.
//!
//! One edit can land on every agent, and the way out of a large wall takes a search. An agent that
//! waits for its turn starts no search of its own, and cannot walk on through the wall.

use std::collections::VecDeque;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    data::AgentDataItem,
    unstuck::{Depenetration, depenetrate},
};
use crate::{
    nav_graph::NavGraph,
    world::{FrameBudget, SpawnOrder, StageBudget},
};

// See `StageBudget` for the unit of work.
const LOCKSTEP_WORK: u64 = 1_000_000;
const WORK_PER_AGENT: u64 = 500;
/// For each place that the search for a way out reads.
const WORK_PER_CELL: f32 = 5.0;
const WORK_PER_WAYPOINT: f32 = 200.0;
const WORK_PER_SITE: f32 = 300.0;
/// For a search that reaches its limit.
const WORK_IN_VAIN: f32 = 300_000.0;

/// The agents whose `PathFollower::may_be_buried` is set. It is refilled only once it is empty, so that
/// each gets its turn.
#[derive(Default)]
pub(super) struct BurialQueue {
    agents: VecDeque<(SpawnOrder, Entity)>,
    is_refilling: bool,
    /// Set while agents are having their turns.
    budget: Option<StageBudget>,
}

#[derive(SystemParam)]
pub(super) struct Burials<'w, 's> {
    queue: Local<'s, BurialQueue>,
    frame: FrameBudget<'w>,
}

impl Burials<'_, '_> {
    pub fn begin_frame(&mut self) {
        self.queue.is_refilling = self.queue.agents.is_empty();
    }

    #[inline]
    pub fn list(&mut self, order: SpawnOrder, agent: Entity) {
        if self.queue.is_refilling {
            self.queue.agents.push_back((order, agent));
        }
    }

    /// The agent whose turn it is, if the frame has time for another.
    pub fn next(&mut self) -> Option<Entity> {
        let (queue, frame) = (&mut *self.queue, &mut self.frame);
        if std::mem::take(&mut queue.is_refilling) && frame.settings.execution.is_deterministic() {
            queue.agents.make_contiguous().sort();
        }
        let budget = (queue.budget).get_or_insert_with(|| frame.begin(LOCKSTEP_WORK));
        let next = queue.agents.pop_front_if(|_| budget.has_time());
        if let Some(budget) = queue.budget.take_if(|_| next.is_none()) {
            frame.end(&budget);
        }
        next.map(|(_, agent)| agent)
    }

    pub fn free(&mut self, agent: &mut AgentDataItem, nav: &NavGraph) {
        agent.follower.may_be_buried = false;
        let mut work = WORK_PER_AGENT;
        if !agent.is_held && depenetrate(agent, nav, true) == Depenetration::Buried {
            work += work_of_way_out(agent, nav).map_or(WORK_IN_VAIN, |work| work.min(WORK_IN_VAIN))
                as u64;
        }
        if let Some(budget) = &mut self.queue.budget {
            budget.spend(work);
        }
    }
}

/// By the area within the distance of the way out that was found.
fn work_of_way_out(agent: &AgentDataItem, nav: &NavGraph) -> Option<f32> {
    let end = agent.state.traversal?.to;
    let (spacing, work) = match nav.resolution() {
        Some(cell) if nav.paths_keep_to_nodes() => (cell, WORK_PER_CELL),
        Some(spacing) => (spacing, WORK_PER_SITE),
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
