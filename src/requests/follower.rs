//! What an agent and its request tell each other.

use std::borrow::Cow;

use bevy::prelude::*;

use super::PathRequest;
use crate::{
    model::{InvalidValue, Place, Traveller},
    nav_graph::NavGraph,
    plan::AgentLocation,
};

/// An agent, as its request sees it.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct PathFollower {
    /// The version of the map that it last took its bearings on. On any other, the rest is stale.
    pub seen: u64,
    /// At the map's own height.
    pub position: Vec3,
    /// See [`AgentLocation::committed_to`].
    pub committed_to: Option<Place>,
    pub radius: f32,
    /// How far from a place it may be and still count as there.
    pub slack: f32,
    /// An obstacle among its descendants.
    pub carried: Option<Entity>,
    /// A bad setting of the agent's, for its request to report.
    pub fault: Option<InvalidValue>,
    /// The index of the route's point that it is heading for.
    pub next: usize,
    /// Whether it has asked for a new route from where it is.
    pub needs_repath: bool,
    /// Whether it must look again at whether it can stay where it is.
    pub is_displaced: bool,
    /// Whether a leg of its route may be blocked, so that each move must be checked.
    pub may_be_blocked: bool,
    /// Whether it has left the line of its route.
    pub is_off_path: bool,
    /// Whether it must stand still until a route comes, having outrun the last.
    pub must_wait: bool,
    /// Whether company or momentum keeps it off any route, so that none stays quite the cheapest.
    pub is_steered: bool,
}

impl PathFollower {
    pub fn location(&self) -> AgentLocation {
        AgentLocation {
            position: self.position,
            committed_to: self.committed_to,
        }
    }

    /// How far along its route it is.
    pub fn progress(&self) -> (usize, AgentLocation) {
        (self.next, self.location())
    }

    /// Sets off along a route that starts here.
    pub fn begin_path(&mut self) {
        (
            self.next,
            self.may_be_blocked,
            self.is_off_path,
            self.must_wait,
        ) = (1, false, false, false);
    }

    /// Leaves its route, and asks for one from where it is.
    pub fn stray(&mut self) {
        (self.needs_repath, self.is_off_path) = (true, true);
    }
}

/// The traveller that `entity` is: as its request says, with its radius and without its own obstacle.
pub(crate) fn traveller_of<'a>(
    entity: Entity,
    request: Option<&'a PathRequest>,
    follower: Option<&PathFollower>,
    nav: &NavGraph,
) -> Cow<'a, Traveller> {
    let mut traveller =
        Cow::Borrowed(request.map_or(Traveller::point(), |request| &request.traveller));
    // A bad radius is kept, to be reported.
    if let Some(follower) =
        follower.filter(|follower| (0.0..follower.radius).contains(&traveller.radius))
    {
        traveller.to_mut().radius = follower.radius;
    }
    if traveller.ignored.is_none() {
        let is_obstacle = nav.obstacle_table().get(entity.into()).is_some();
        let carried = follower.and_then(|follower| follower.carried);
        if let Some(own) = is_obstacle.then_some(entity).or(carried) {
            traveller.to_mut().ignored = Some(own.into());
        }
    }
    traveller
}
