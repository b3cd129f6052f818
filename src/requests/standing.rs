//! What the plugin remembers about a request, and what an agent tells it.

use std::{borrow::Cow, sync::Arc};

use bevy::prelude::*;

use super::{PathRequest, pursuit::Pursuit, ticket::Claim};
use crate::{
    map::{InvalidValue, Place, Traveller},
    route::{Foothold, NavGraph},
};

/// The plugin's side of a [`PathRequest`].
#[derive(Component, Default)]
pub(crate) struct Standing {
    pub(super) asked: Option<Arc<PathRequest>>,
    pub(super) map: Option<Entity>,
    /// The version of that map that the route was last held against, or zero.
    pub(super) seen: u64,
    /// Whether the route was last held against edits that no version has recorded.
    pub(super) needs_survey: bool,
    /// The search for the newest question.
    pub(super) search: Option<Claim>,
    /// An older search, kept so that an agent whose goal never rests still gets routes.
    pub(super) superseded: Option<Claim>,
    /// Whether the last question was replaced before its answer came.
    pub(super) is_restless: bool,
    /// Whether the answer must be found again as soon as may be.
    pub(super) is_outdated: bool,
    /// Whether there may be a better answer by now.
    pub(super) is_doubtful: bool,
    /// The tick before which it is not checked for one.
    pub(super) next_recheck: u64,
    /// Whether the last answer was out of date by the time it came.
    pub(super) has_missed: bool,
    /// Whether this request has had a route.
    pub(super) has_had_route: bool,
    /// Whether the entity's route is this request's.
    pub(super) is_route_current: bool,
    /// Where the last search started.
    pub(super) planned_start: Option<Place>,
    pub(super) pursuit: Option<Pursuit>,
    /// Names the goal of the field that it follows, or is zero.
    pub field_stamp: u64,
    /// Set as the plugin removes the request of an agent that has arrived, whose status stays.
    pub is_fulfilled: bool,
}

impl Standing {
    /// Whether `request` is the one that the plugin last took in.
    pub fn is_for(&self, request: &PathRequest) -> bool {
        self.asked.as_deref().is_some_and(|asked| {
            // A request that holds a NaN is not equal even to itself.
            let has_nan = |request: &PathRequest| !request.eq(request);
            asked == request || has_nan(asked) && format!("{asked:?}") == format!("{request:?}")
        })
    }

    /// Whether the end of the entity's route meets its request.
    pub fn may_arrive(&self) -> bool {
        self.is_route_current && self.pursuit.as_ref().is_none_or(Pursuit::is_caught)
    }

    /// Asks again, unless an answer is on its way. A mere check for a better one is too slow to wait for.
    pub(super) fn outdate(&mut self) {
        self.is_outdated |= !self.is_searching();
    }

    /// Whether an answer is on its way that is more than a check for a cheaper route.
    pub fn is_searching(&self) -> bool {
        self.search
            .as_ref()
            .is_some_and(|search| !search.is_recheck)
    }

    /// Forgets any search for the route that an agent has just finished.
    pub fn rest(&mut self) {
        (self.search, self.superseded, self.is_outdated) = (None, None, false);
    }
}

/// An agent, as its request sees it.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Rider {
    /// The version of the map that it last took its bearings on. On any other, the rest is stale.
    pub seen: u64,
    /// At the map's own height.
    pub position: Vec3,
    /// See [`Foothold::bound_for`].
    pub bound_for: Option<Place>,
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
    pub needs_route: bool,
    /// Whether it must look again at whether it can stay where it is.
    pub is_displaced: bool,
    /// Whether a leg of its route may be blocked, so that each move must be checked.
    pub is_wary: bool,
    /// Whether it has left the line of its route.
    pub is_adrift: bool,
    /// Whether it must stand still until a route comes, having outrun the last.
    pub must_wait: bool,
    /// Whether company or momentum keeps it off any route, so that none stays quite the cheapest.
    pub is_jostled: bool,
}

impl Rider {
    pub fn foothold(&self) -> Foothold {
        Foothold {
            position: self.position,
            bound_for: self.bound_for,
        }
    }

    /// How far along its route it is.
    pub fn progress(&self) -> (usize, Foothold) {
        (self.next, self.foothold())
    }

    /// Sets off along a route that starts here.
    pub fn begin_route(&mut self) {
        (self.next, self.is_wary, self.is_adrift, self.must_wait) = (1, false, false, false);
    }

    /// Leaves its route, and asks for one from where it is.
    pub fn stray(&mut self) {
        (self.needs_route, self.is_adrift) = (true, true);
    }
}

/// The traveller that `entity` is: as its request says, with its radius and without its own obstacle.
pub(crate) fn traveller_of<'a>(
    entity: Entity,
    request: Option<&'a PathRequest>,
    rider: Option<&Rider>,
    nav: &NavGraph,
) -> Cow<'a, Traveller> {
    let mut traveller =
        Cow::Borrowed(request.map_or(Traveller::point(), |request| &request.traveller));
    // A bad radius is kept, to be reported.
    if let Some(rider) = rider.filter(|rider| (0.0..rider.radius).contains(&traveller.radius)) {
        traveller.to_mut().radius = rider.radius;
    }
    if traveller.ignored.is_none() {
        let is_obstacle = nav.obstacle_table().get(entity.into()).is_some();
        let carried = rider.and_then(|rider| rider.carried);
        if let Some(own) = is_obstacle.then_some(entity).or(carried) {
            traveller.to_mut().ignored = Some(own.into());
        }
    }
    traveller
}
