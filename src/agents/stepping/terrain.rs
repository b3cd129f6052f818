//! What the terrain does to a step: slow ground makes it last longer, and the game hears of a border first.

use bevy::prelude::*;

use super::{agent::SteppingAgentItem, occupancy::Occupancy};
use crate::{nav_graph::NavGraph, search::Node};

/// So that a number of steps which should be whole is, whatever rounding did.
const ROUNDING: f32 = 1e-2;

/// How slow ground holds a stepping agent up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slowdown {
    /// The part of a step that it has yet to sit out.
    owed: f32,
    /// The pace of its last step or, in a queue, that of whoever is at the head. It is at most 1.
    pub pace: f32,
}

impl Default for Slowdown {
    fn default() -> Self {
        Self {
            owed: 0.0,
            pace: 1.0,
        }
    }
}

impl SteppingAgentItem<'_, '_> {
    /// Has it sit out as many steps as the move between `ends` takes beyond one.
    pub(super) fn rest_after(&mut self, nav: &NavGraph, ends: [Vec3; 2], is_link: bool) {
        let pace = match is_link {
            true => 1.0,
            false => self.agent.take_step(nav, ends),
        };
        let state = &mut *self.state;
        state.slowdown.pace = pace.min(1.0);
        state.steps_to_rest = self.stepping.rest;
        if pace != 1.0 {
            let steps = (self.stepping.rest as f32 + 1.0) / pace + state.slowdown.owed;
            let whole = (steps + ROUNDING).floor().max(1.0);
            state.steps_to_rest = whole as u32 - 1;
            state.slowdown.owed = (steps - whole).max(0.0);
        }
    }
}

impl Occupancy<'_, '_, '_> {
    /// Announces the borders on an agent's move to `to`. Returns whether the game has yet to hear of any.
    pub(super) fn announce_move(&mut self, index: usize, to: Node, is_link: bool) -> bool {
        let (agent, from) = (&mut self.steppers[index].agent, self.nodes[index]);
        from != to && agent.state.ground.is_some() && {
            let ends = [from, to].map(|node| self.surfaces[index].position(node));
            agent.announce_step(self.nav, ends, is_link)
        }
    }

    /// Gives an agent that wants to move, but cannot, the pace of the one in its way.
    pub(super) fn join_queue(&mut self, index: usize) {
        if self.steppers[index].agent.state.ground.is_some() {
            let next = self.steppers[index].nodes_ahead().last();
            let ahead = next.and_then(|&next| self.occupant(next));
            let moving = ahead.filter(|other| !other.is_fixed() && other.agent.path().is_some());
            self.steppers[index].state.slowdown.pace =
                moving.map_or(1.0, |other| other.state.slowdown.pace);
        }
    }
}
