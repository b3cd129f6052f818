//! Where an agent may stand and count as at its goal.

use bevy::prelude::*;

use super::data::AgentDataItem;
use crate::{
    model::{GoalArea, Surface},
    nav_graph::NavGraph,
    plan::TurnRules,
    search::Node,
};

/// How many nodes an agent expands in search of one that it may end on.
pub(super) const RETREAT_BUDGET: u32 = 256;

/// The end of an agent's path, and the other points that would do as well. It outlasts the request.
#[derive(Clone, Debug)]
pub(super) struct Destination {
    pub end: Vec3,
    pub area: Option<GoalArea>,
}

impl Destination {
    /// Whether no other place would do.
    pub fn is_single_point(&self) -> bool {
        self.area.is_none()
    }

    /// Whether `point` meets the goal, or is within `tolerance` of the path's end.
    pub fn contains(&self, nav: &NavGraph, point: Vec3, tolerance: f32) -> bool {
        nav.separation(point, self.end) <= (0, tolerance)
            || self
                .area
                .as_ref()
                .is_some_and(|area| nav.is_in_range_of(area, point))
    }
}

impl AgentDataItem<'_, '_> {
    /// Whether its goal is a range, and is not met from where it is. A body that the game moves stops
    /// a little short of its end, and may still be out of range there, or behind a corner.
    pub fn is_short_of_range(&self, nav: &NavGraph) -> bool {
        let area = self.path().and_then(|path| path.goal_area.as_deref());
        area.is_some_and(|area| {
            area.is_range() && !nav.is_in_range_of(area, self.follower.position)
        })
    }

    /// Its request's rules, if they forbid it to end on `node`.
    pub fn rules_against_ending_on(&self, surface: &dyn Surface, node: Node) -> Option<TurnRules> {
        let traveller = &self.request_on_map()?.traveller;
        (self.request_state?.turn_rules(surface, traveller)).filter(|rules| !rules.may_end_on(node))
    }

    pub fn destination(&self) -> Option<Destination> {
        Some(Destination {
            end: self.path_end()?,
            area: self.path()?.goal_area.as_deref().cloned(),
        })
    }
}
