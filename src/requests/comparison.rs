//! How a search's result compares with the path that an agent is on.

use bevy::prelude::*;

use super::odometer::{Progress, share_left};
use crate::{
    model::{NavPath, Segment},
    nav_graph::Navigator,
};

/// Two costs differ clearly if one is this many times the other.
const CLEAR_RATIO: f32 = 1.25;

#[derive(Clone, Copy, Debug)]
pub(super) struct Comparison {
    /// What the new path costs. `None` if there is no way.
    pub cost: Option<f32>,
    /// What the agent has paid of the old path, and has yet to, at the costs that it was found with.
    pub old_cost_walked: f32,
    pub old_cost_left: f32,
    /// Whether the new path sets off back the way that the agent came.
    pub turns_round: bool,
}

impl Comparison {
    /// `new` starts where the agent is. Bends within `resolution` of there say nothing of its heading.
    pub fn new(
        old: &NavPath,
        (next, location): Progress,
        new: Option<&NavPath>,
        resolution: f32,
    ) -> Self {
        let position = location.position;
        // A path that stops short, where the old one did not, is no way to the goal.
        let new = new.filter(|new| !new.is_partial() || old.is_partial());
        // Nor is one to a place that is taken, where the old one led to a free place.
        let led_to_free_end = old.is_detour && !old.has_no_free_end;
        let new = new.filter(|new| !(new.has_no_free_end && led_to_free_end));
        let cost = |index: usize| match index == next {
            true => old.corridor[index].cost * share_left(old, index, position),
            false => old.corridor[index].cost,
        };
        let old_cost_left: f32 = (next..old.points().len()).map(cost).sum();
        let heading = |path: &NavPath, first: usize| {
            (first..path.points().len())
                .filter(|&index| path.corridor[index].segment != Segment::Forced)
                .map(|index| path.points()[index] - position)
                .find(|offset| offset.length() > resolution.max(position.length() * 1e-5))
                .unwrap_or(Vec3::ZERO)
        };
        Self {
            cost: new.map(NavPath::cost),
            // Momentum may have carried it back past the start.
            old_cost_walked: (old.cost() - old_cost_left).max(0.0),
            old_cost_left,
            turns_round: new.is_some_and(|new| heading(new, 1).dot(heading(old, next)) < 0.0),
        }
    }

    /// Whether the result would stop the agent, turn it round or send it a long way round.
    pub fn is_setback(self) -> bool {
        self.turns_round
            || self
                .cost
                .is_none_or(|cost| cost > self.old_cost_left * CLEAR_RATIO)
    }

    pub fn is_clear_gain(self) -> bool {
        self.cost
            .is_some_and(|cost| cost * CLEAR_RATIO < self.old_cost_left)
    }
}

/// What a path that was found earlier costs on the map as it now is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Repricing {
    /// Whether any of what is left costs less than it did.
    pub is_cheaper: bool,
    /// `None` if it is blocked.
    pub cost_left: Option<f32>,
}

impl Repricing {
    /// It reads all of the path after `progress`.
    pub fn of(path: &NavPath, progress: Option<Progress>, navigator: Navigator) -> Self {
        Self {
            is_cheaper: navigator.validate(path, progress, None).is_cheaper,
            cost_left: navigator.cost_left(path, progress),
        }
    }
}
