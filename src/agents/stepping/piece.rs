//! One stepping agent.

use bevy::{
    ecs::{lifecycle::HookContext, query::QueryData, world::DeferredWorld},
    prelude::*,
};

use super::{
    board::{node_of, place_of},
    trail::Trail,
};
use crate::{
    agents::{
        AgentMode, Arrival, DesiredVelocity, Held, NavAgent, RouteProgress,
        bearings::notice_displacement,
        body::{Body, Commitment, Means},
        order::Order,
    },
    map::Place,
    requests::{OnMap, Rider},
    route::{Footing, NavGraph},
    search::Node,
};

/// Makes a [`NavAgent`] move one cell, or one waypoint, on each step of the
/// [`StepClock`](super::StepClock). No two agents that have it ever share a cell or pass through each
/// other: they wait, step aside, or push.
///
/// An agent put on a cell that is taken jumps to the nearest free one. The clock sets the pace and
/// not the agent's speed, except that one with no speed stays where it is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
#[require(Gait)]
#[component(on_remove = walk_on)]
pub struct Stepping {
    /// An agent chooses before those of lower priority, who never push it. The default is 0.
    pub priority: i16,
    /// How many steps it sits out after each move, to be slower than the rest. The default is 0.
    pub rest: u32,
    /// How many steps it fails to move before it sends [`Stuck`](crate::agents::Stuck). The default
    /// is 12.
    pub patience: u32,
    #[reflect(ignore)]
    place: Option<Place>,
}

impl Default for Stepping {
    fn default() -> Self {
        Self {
            priority: 0,
            rest: 0,
            patience: 12,
            place: None,
        }
    }
}

impl Stepping {
    /// Sets [`Self::priority`].
    pub fn with_priority(mut self, priority: i16) -> Self {
        self.priority = priority;
        self
    }

    /// Sets [`Self::rest`].
    pub fn with_rest(mut self, rest: u32) -> Self {
        self.rest = rest;
        self
    }

    /// The cell or waypoint that it holds, from the moment that it sets off there. `None` until it
    /// is on a map, and while there is no room for it.
    pub fn place(&self) -> Option<Place> {
        self.place
    }
}

/// Has the agent re-plan from where it seems to be, which may be between two cells.
fn walk_on(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut body) = world.get_mut::<Body>(context.entity) {
        body.was_held = true;
    }
}

/// The plugin's side of [`Stepping`].
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Gait {
    /// The birth of the map that its place is on.
    born: u64,
    /// Who was moving it when it took its place. A slide means something else to each.
    mode: AgentMode,
    /// The ends of its slide, and the point of it that its `Transform` was last given.
    from: Vec3,
    to: Vec3,
    shown: Vec3,
    pub(super) trail: Trail,
    /// Whether the trail is that of its route, from its place.
    pub(super) has_trail: bool,
    pub(super) party: u64,
    /// The end of its last route on this map.
    pub(super) home: Option<Node>,
    /// The steps since it was last idle, since it last moved, and that it has yet to sit out.
    pub(super) journey: u32,
    pub(super) waits: u32,
    pub(super) resting: u32,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Piece {
    pub(super) entity: Entity,
    agent: &'static NavAgent,
    pub(super) stepping: &'static mut Stepping,
    pub(super) gait: &'static mut Gait,
    transform: &'static mut Transform,
    pub(super) body: &'static mut Body,
    pub(super) rider: &'static mut Rider,
    pub(super) velocity: &'static mut DesiredVelocity,
    progress: &'static mut RouteProgress,
    pub(super) order: Order,
    pub(super) on_map: Option<&'static OnMap>,
    is_held: Has<Held>,
}

impl PieceItem<'_, '_> {
    pub(super) fn footing<'a>(&self, nav: &'a NavGraph) -> Option<Footing<'a>> {
        self.order
            .footing(self.entity, &self.rider, &self.body, nav)
    }

    fn is_held(&self) -> bool {
        self.is_held || self.body.was_held
    }

    /// Whether no step will move it.
    pub(super) fn is_fixed(&self) -> bool {
        self.is_held() || self.agent.speed == 0.0 || self.agent.fault().is_some()
    }

    /// Whether the game has brought it near enough its cell, where the game moves it.
    pub(super) fn has_caught_up(&self, scale: f32) -> bool {
        self.agent.mode != AgentMode::Velocity
            || self.rider.position.distance(self.gait.to) <= scale / 4.0
    }

    /// The size of a cell, or the length of its last step on a waypoint graph.
    pub(super) fn scale(&self, nav: &NavGraph) -> f32 {
        let cell = nav.grid().map(|grid| grid.geometry.least_scale() as f32);
        cell.unwrap_or_else(|| {
            self.gait
                .from
                .distance(self.gait.to)
                .max(self.agent.speed * 0.1)
        })
    }

    /// The node that it holds, unless the game or the map has put it off that.
    pub(super) fn seat(&mut self, footing: &Footing, nav: &NavGraph, born: u64) -> Option<Node> {
        let is_current = (self.gait.born, self.gait.mode) == (born, self.agent.mode);
        let node = node_of(footing, self.stepping.place?).filter(|_| is_current)?;
        if self.is_held() {
            return Some(node);
        }
        notice_displacement(&self.transform, &mut self.body, &mut self.rider, nav);
        let (position, Gait { from, to, .. }) = (self.rider.position, &*self.gait);
        let is_in_place = match self.agent.mode {
            AgentMode::Transform => position == *to,
            AgentMode::Velocity => {
                position.distance(from.midpoint(*to)) <= from.distance(*to) / 2.0 + self.scale(nav)
            }
        };
        let is_open = || footing.anchor((*to).into()) == Some(node);
        let is_sound = is_in_place && footing.position(node) == *to;
        // Its bearings tell of a wall where it is, but not of one where the game has yet to take it.
        let is_known_open = self.body.commitment.is_none() && self.has_caught_up(self.scale(nav));
        (is_sound && (is_known_open || is_open())).then_some(node)
    }

    /// The node that it would take if that were free.
    pub(super) fn wanted_seat(&mut self, footing: &Footing, nav: &NavGraph) -> Option<Node> {
        self.rider.position = self.body.read(&self.transform, nav);
        self.gait.shown = self.rider.position;
        let way_out = self.body.commitment.map(|commitment| commitment.point);
        footing.anchor(way_out.unwrap_or(self.rider.position).into())
    }

    /// Puts it on `node` at once, or on none.
    pub(super) fn take_seat(&mut self, footing: &Footing, node: Option<Node>, born: u64) {
        let place = node.map(|node| place_of(footing, node));
        if self.stepping.place != place {
            self.stepping.place = place;
        }
        if let Some(point) = node.map(|node| footing.position(node)) {
            (self.gait.born, self.gait.has_trail, self.gait.home) = (born, false, None);
            (self.gait.from, self.gait.to, self.gait.mode) = (point, point, self.agent.mode);
            if self.agent.mode == AgentMode::Velocity {
                self.gait.from = self.rider.position;
            }
        }
    }

    /// Sets it sliding to `node`.
    pub(super) fn step_to(&mut self, footing: &Footing, nav: &NavGraph, node: Node, jumps: bool) {
        let (point, gait) = (footing.position(node), &mut *self.gait);
        (gait.from, gait.to) = (if jumps { point } else { gait.to }, point);
        (gait.waits, gait.resting) = (0, self.stepping.rest);
        self.stepping.place = Some(place_of(footing, node));
        if jumps {
            self.jump(nav);
        }
    }

    /// Takes one that the game moves to its node at once, where it could not go straight there.
    pub(super) fn jump(&mut self, nav: &NavGraph) {
        if self.agent.mode == AgentMode::Velocity {
            let (from, to) = (self.rider.position, self.gait.to);
            self.body.write(&mut self.transform, nav.plane(), from, to);
            (self.rider.position, self.rider.is_displaced, self.gait.from) = (to, true, to);
        }
    }

    /// Ends its slide, so that a new step does not play it again.
    pub(super) fn end_slide(&mut self, nav: &NavGraph) {
        if self.agent.mode == AgentMode::Transform || self.has_caught_up(self.scale(nav)) {
            self.gait.from = self.gait.to;
        }
    }

    /// How it has arrived, if it has come to the end of its route.
    pub(super) fn arrival(&self, nav: &NavGraph) -> Option<Arrival> {
        let has_ended = self.gait.has_trail && self.gait.trail.nodes.is_empty() && !self.is_held();
        self.order
            .arrival()
            .filter(|_| has_ended && self.has_caught_up(self.scale(nav)))
    }

    pub(super) fn is_sliding(&self, share: f32) -> bool {
        share < 1.0 && self.gait.from != self.gait.to
    }

    /// Moves it to `share` of the way along its slide.
    pub(super) fn show(&mut self, nav: &NavGraph, share: f32, seconds: f32) {
        if self.is_held() {
            return;
        }
        let (gait, rider) = (&mut *self.gait, &mut *self.rider);
        let per_second = if seconds > 0.0 { seconds.recip() } else { 0.0 };
        let velocity = if self.agent.mode == AgentMode::Velocity {
            gait.shown = rider.position;
            ((gait.to - rider.position) * per_second).clamp_length_max(self.agent.speed.max(0.0))
        } else {
            let point = match share < 1.0 {
                true => gait.from + (gait.to - gait.from) * share,
                false => gait.to,
            };
            let before = std::mem::replace(&mut gait.shown, point);
            if point != before {
                (self.body).write(&mut self.transform, nav.plane(), before, point);
            }
            rider.position = gait.to;
            (point - before) * per_second
        };
        // Until the game has moved it out of a wall, its routes must go on starting outside.
        let is_leaving = |way: &Commitment| {
            self.agent.mode == AgentMode::Velocity && way.means == Means::StepOut
        };
        self.body.commitment = self.body.commitment.filter(is_leaving);
        rider.bound_for = self.body.commitment.map(|way| way.place);
        if let Some(path) = self.order.path.as_deref().filter(|_| gait.has_trail) {
            rider.next = gait.trail.point(path);
        }
        self.velocity.set_if_neq(DesiredVelocity(velocity));
        self.progress.set_if_neq(RouteProgress {
            position: gait.shown,
            next: rider.next,
        });
    }
}
