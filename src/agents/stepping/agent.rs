//! One stepping agent.

use bevy::{
    ecs::{lifecycle::HookContext, query::QueryData, world::DeferredWorld},
    prelude::*,
};

use super::{
    graph::{node_of, place_of},
    node_path::NodePath,
};
use crate::{
    agents::{
        AgentMode, Arrival, DesiredVelocity, Held, NavAgent, RouteProgress,
        request_ref::RequestRef,
        sync::notice_displacement,
        transform_sync::{TransformSync, Traversal, TraversalKind},
    },
    model::Place,
    nav_graph::{MapSurface, NavGraph},
    requests::{OnMap, PathFollower},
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
#[require(StepState)]
#[component(on_remove = walk_on)]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::agents::stepping::piece"]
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
    if let Some(mut body) = world.get_mut::<TransformSync>(context.entity) {
        body.was_held = true;
    }
}

/// The plugin's side of [`Stepping`].
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct StepState {
    /// The birth of the map that its place is on.
    first_version: u64,
    /// Who was moving it when it took its place. A slide means something else to each.
    mode: AgentMode,
    /// The ends of its slide, and the point of it that its `Transform` was last given.
    from: Vec3,
    to: Vec3,
    shown: Vec3,
    pub(super) node_path: NodePath,
    /// Whether the trail is that of its route, from its place.
    pub(super) has_node_path: bool,
    pub(super) goal_group: u64,
    /// The end of its last route on this map.
    pub(super) home: Option<Node>,
    /// The steps since it was last idle, since it last moved, and that it has yet to sit out.
    pub(super) journey: u32,
    pub(super) waits: u32,
    pub(super) resting: u32,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct SteppingAgent {
    pub(super) entity: Entity,
    agent: &'static NavAgent,
    pub(super) stepping: &'static mut Stepping,
    pub(super) step_state: &'static mut StepState,
    transform: &'static mut Transform,
    pub(super) body: &'static mut TransformSync,
    pub(super) follower: &'static mut PathFollower,
    pub(super) velocity: &'static mut DesiredVelocity,
    progress: &'static mut RouteProgress,
    pub(super) request_ref: RequestRef,
    pub(super) on_map: Option<&'static OnMap>,
    is_held: Has<Held>,
}

impl SteppingAgentItem<'_, '_> {
    pub(super) fn surface<'a>(&self, nav: &'a NavGraph) -> Option<MapSurface<'a>> {
        self.request_ref
            .surface(self.entity, &self.follower, &self.body, nav)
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
            || self.follower.position.distance(self.step_state.to) <= scale / 4.0
    }

    /// The size of a cell, or the length of its last step on a waypoint graph.
    pub(super) fn scale(&self, nav: &NavGraph) -> f32 {
        let cell = nav.grid().map(|grid| grid.geometry.least_scale() as f32);
        cell.unwrap_or_else(|| {
            self.step_state
                .from
                .distance(self.step_state.to)
                .max(self.agent.speed * 0.1)
        })
    }

    /// The node that it holds, unless the game or the map has put it off that.
    pub(super) fn held_node(
        &mut self,
        surface: &MapSurface,
        nav: &NavGraph,
        first_version: u64,
    ) -> Option<Node> {
        let is_current = (self.step_state.first_version, self.step_state.mode)
            == (first_version, self.agent.mode);
        let node = node_of(surface, self.stepping.place?).filter(|_| is_current)?;
        if self.is_held() {
            return Some(node);
        }
        notice_displacement(&self.transform, &mut self.body, &mut self.follower, nav);
        let (position, StepState { from, to, .. }) = (self.follower.position, &*self.step_state);
        let is_in_place = match self.agent.mode {
            AgentMode::Transform => position == *to,
            AgentMode::Velocity => {
                position.distance(from.midpoint(*to)) <= from.distance(*to) / 2.0 + self.scale(nav)
            }
        };
        let is_open = || surface.anchor((*to).into()) == Some(node);
        let is_sound = is_in_place && surface.position(node) == *to;
        // Its bearings tell of a wall where it is, but not of one where the game has yet to take it.
        let is_known_open = self.body.traversal.is_none() && self.has_caught_up(self.scale(nav));
        (is_sound && (is_known_open || is_open())).then_some(node)
    }

    /// The node that it would take if that were free.
    pub(super) fn wanted_node(&mut self, surface: &MapSurface, nav: &NavGraph) -> Option<Node> {
        self.follower.position = self.body.read(&self.transform, nav);
        self.step_state.shown = self.follower.position;
        let way_out = self.body.traversal.map(|traversal| traversal.point);
        surface.anchor(way_out.unwrap_or(self.follower.position).into())
    }

    /// Puts it on `node` at once, or on none.
    pub(super) fn take_node(
        &mut self,
        surface: &MapSurface,
        node: Option<Node>,
        first_version: u64,
    ) {
        let place = node.map(|node| place_of(surface, node));
        if self.stepping.place != place {
            self.stepping.place = place;
        }
        if let Some(point) = node.map(|node| surface.position(node)) {
            (
                self.step_state.first_version,
                self.step_state.has_node_path,
                self.step_state.home,
            ) = (first_version, false, None);
            (
                self.step_state.from,
                self.step_state.to,
                self.step_state.mode,
            ) = (point, point, self.agent.mode);
            if self.agent.mode == AgentMode::Velocity {
                self.step_state.from = self.follower.position;
            }
        }
    }

    /// Sets it sliding to `node`.
    pub(super) fn step_to(
        &mut self,
        surface: &MapSurface,
        nav: &NavGraph,
        node: Node,
        jumps: bool,
    ) {
        let (point, step_state) = (surface.position(node), &mut *self.step_state);
        (step_state.from, step_state.to) = (if jumps { point } else { step_state.to }, point);
        (step_state.waits, step_state.resting) = (0, self.stepping.rest);
        self.stepping.place = Some(place_of(surface, node));
        if jumps {
            self.jump(nav);
        }
    }

    /// Takes one that the game moves to its node at once, where it could not go straight there.
    pub(super) fn jump(&mut self, nav: &NavGraph) {
        if self.agent.mode == AgentMode::Velocity {
            let (from, to) = (self.follower.position, self.step_state.to);
            self.body.write(&mut self.transform, nav.plane(), from, to);
            (
                self.follower.position,
                self.follower.is_displaced,
                self.step_state.from,
            ) = (to, true, to);
        }
    }

    /// Ends its slide, so that a new step does not play it again.
    pub(super) fn end_slide(&mut self, nav: &NavGraph) {
        if self.agent.mode == AgentMode::Transform || self.has_caught_up(self.scale(nav)) {
            self.step_state.from = self.step_state.to;
        }
    }

    /// How it has arrived, if it has come to the end of its route.
    pub(super) fn arrival(&self, nav: &NavGraph) -> Option<Arrival> {
        let has_ended = self.step_state.has_node_path
            && self.step_state.node_path.nodes.is_empty()
            && !self.is_held();
        self.request_ref
            .arrival()
            .filter(|_| has_ended && self.has_caught_up(self.scale(nav)))
    }

    pub(super) fn is_sliding(&self, share: f32) -> bool {
        share < 1.0 && self.step_state.from != self.step_state.to
    }

    /// Moves it to `share` of the way along its slide.
    pub(super) fn show(&mut self, nav: &NavGraph, share: f32, seconds: f32) {
        if self.is_held() {
            return;
        }
        let (step_state, follower) = (&mut *self.step_state, &mut *self.follower);
        let per_second = if seconds > 0.0 { seconds.recip() } else { 0.0 };
        let velocity = if self.agent.mode == AgentMode::Velocity {
            step_state.shown = follower.position;
            ((step_state.to - follower.position) * per_second)
                .clamp_length_max(self.agent.speed.max(0.0))
        } else {
            let point = match share < 1.0 {
                true => step_state.from + (step_state.to - step_state.from) * share,
                false => step_state.to,
            };
            let before = std::mem::replace(&mut step_state.shown, point);
            if point != before {
                (self.body).write(&mut self.transform, nav.plane(), before, point);
            }
            follower.position = step_state.to;
            (point - before) * per_second
        };
        // Until the game has moved it out of a wall, its routes must go on starting outside.
        let is_leaving = |way: &Traversal| {
            self.agent.mode == AgentMode::Velocity && way.kind == TraversalKind::StepOut
        };
        self.body.traversal = self.body.traversal.filter(is_leaving);
        follower.committed_to = self.body.traversal.map(|way| way.place);
        if let Some(path) = self
            .request_ref
            .path
            .as_deref()
            .filter(|_| step_state.has_node_path)
        {
            follower.cursor.next = step_state.node_path.point(path);
        }
        self.velocity.set_if_neq(DesiredVelocity(velocity));
        self.progress.set_if_neq(RouteProgress {
            position: step_state.shown,
            next: follower.cursor.next,
        });
    }
}
