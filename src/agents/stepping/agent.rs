//! One stepping agent: the node that it holds, and its slide there.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{Stepping, node_path::NodePath};
use crate::{
    agents::{
        AgentMode, Arrival,
        data::AgentData,
        motion::{Milestone, Motion, PlannedMotion},
        state::Locomotion,
        stuck::StuckDetector,
        traversal::TraversalKind,
    },
    model::Surface,
    nav_graph::NavGraph,
    search::Node,
};

/// The plugin's side of [`Stepping`].
#[derive(Component, Clone, Debug, Default)]
#[require(PlannedMotion, StuckDetector)]
pub(crate) struct StepState {
    /// The first version of the map that its place is on.
    map_first_version: u64,
    /// Who was moving it when it took its place. A slide means something else to each.
    mode: AgentMode,
    slide_from: Vec3,
    slide_to: Vec3,
    /// The point that it goes by half way, to keep off a wall.
    slide_bend: Option<Vec3>,
    /// What is left of its path, from its node, if it has one.
    pub(super) node_path: Option<NodePath>,
    pub(super) goal_group: u64,
    /// The end of its last path on this map.
    pub(super) home: Option<Node>,
    /// The steps since it was last idle, which are its urgency in PIBT.
    pub(super) steps_under_way: u32,
    /// The steps that it has yet to sit out.
    pub(super) steps_to_rest: u32,
    /// How it has arrived on this frame's step, if it has.
    pub(super) arrival: Option<Arrival>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::agents) struct SteppingAgent {
    pub(super) agent: AgentData,
    pub(super) stepping: &'static mut Stepping,
    pub(super) state: &'static mut StepState,
    pub(super) stuck: &'static mut StuckDetector,
    planned: &'static mut PlannedMotion,
    transform: &'static Transform,
}

impl SteppingAgentItem<'_, '_> {
    fn is_external(&self) -> bool {
        self.agent.locomotion() == Locomotion::External
    }

    /// Whether no step will move it.
    pub(super) fn is_fixed(&self) -> bool {
        self.is_external()
            || self.agent.settings.speed == 0.0
            || self.agent.settings.fault().is_some()
    }

    /// The nodes that it has yet to pass, last first.
    pub(super) fn nodes_ahead(&self) -> &[Node] {
        self.state.node_path.as_ref().map_or(&[], NodePath::nodes)
    }

    /// Whether the game has brought it near enough its node, where the game moves it.
    pub(super) fn has_caught_up(&self, nav: &NavGraph) -> bool {
        !self.agent.is_moved_by_game()
            || self.agent.follower.position.distance(self.state.slide_to)
                <= self.step_length(nav) / 4.0
    }

    /// The size of a cell or, on a network, the length of its last step.
    fn step_length(&self, nav: &NavGraph) -> f32 {
        let last_step = || {
            self.state
                .slide_from
                .distance(self.state.slide_to)
                .max(self.agent.settings.speed * 0.1)
        };
        nav.resolution().unwrap_or_else(last_step)
    }

    /// The node that it holds, unless the game or the map has put it off that.
    pub(super) fn held_node(
        &mut self,
        surface: &dyn Surface,
        nav: &NavGraph,
        map_first_version: u64,
    ) -> Option<Node> {
        let is_current = self.state.map_first_version == map_first_version
            && self.state.mode == self.agent.settings.mode;
        let node = surface
            .node_of(self.stepping.place?)
            .filter(|_| is_current)?;
        if self.is_external() {
            return Some(node);
        }
        self.agent.notice_displacement(self.transform, nav);
        let (position, from, to) = (
            self.agent.follower.position,
            self.state.slide_from,
            self.state.slide_to,
        );
        let is_in_place = match self.agent.settings.mode {
            AgentMode::Transform => position == to,
            AgentMode::Velocity => {
                position.distance(from.midpoint(to))
                    <= from.distance(to) / 2.0 + self.step_length(nav)
            }
        };
        // Syncing finds a wall where it is, but not one where the game has yet to take it.
        let is_known_open = self.agent.state.traversal.is_none() && self.has_caught_up(nav);
        let is_open = || is_known_open || surface.anchor(to.into()) == Some(node);
        (is_in_place && surface.position(node) == to && is_open()).then_some(node)
    }

    /// The node that it would take if that were free.
    pub(super) fn wanted_node(&mut self, surface: &dyn Surface, nav: &NavGraph) -> Option<Node> {
        let position = self.agent.read_position(self.transform, nav);
        let way_out = self
            .agent
            .state
            .traversal
            .map(|traversal| traversal.to.point);
        surface.anchor(way_out.unwrap_or(position).into())
    }

    /// Gives it `node` at once, or none.
    pub(super) fn take_node(
        &mut self,
        surface: &dyn Surface,
        node: Option<Node>,
        map_first_version: u64,
    ) {
        let place = node.map(|node| surface.place_of(node));
        if self.stepping.place != place {
            self.stepping.place = place;
        }
        let Some(point) = node.map(|node| surface.position(node)) else {
            return;
        };
        let state = &mut *self.state;
        state.map_first_version = map_first_version;
        state.mode = self.agent.settings.mode;
        state.node_path = None;
        state.home = None;
        state.slide_bend = None;
        state.slide_from = if self.agent.is_moved_by_game() {
            self.agent.follower.position
        } else {
            point
        };
        state.slide_to = point;
    }

    /// Takes up a new path from `node`, or drops one that has gone.
    pub(super) fn notice_path(&mut self, surface: &dyn Surface, nav: &NavGraph, node: Node) {
        let state = &mut *self.state;
        match self.agent.path() {
            Some(path) if self.agent.has_new_path() || state.node_path.is_none() => {
                let node_path = state.node_path.insert(NodePath::new(surface, path, node));
                state.home = node_path.nodes().first().copied();
                state.goal_group = self.agent.goal_group(nav);
                if state.steps_under_way == 0 {
                    self.stuck
                        .restart(state.slide_to, node_path.nodes().len() as f32);
                }
            }
            Some(_) => {}
            None => {
                state.node_path = None;
                state.steps_under_way = 0;
            }
        }
    }

    /// Sets it sliding to `node`.
    pub(super) fn step_to(&mut self, surface: &dyn Surface, node: Node, teleports: bool) {
        let (point, state) = (surface.position(node), &mut *self.state);
        state.slide_from = if teleports { point } else { state.slide_to };
        state.slide_to = point;
        let left = self.stepping.place.and_then(|place| surface.node_of(place));
        state.slide_bend = left.and_then(|left| surface.bend_in_step(left, node));
        state.steps_to_rest = self.stepping.rest;
        self.stepping.place = Some(surface.place_of(node));
        if teleports {
            self.jump();
        }
    }

    /// Takes one that the game moves to its node at once, where it could not go straight there.
    pub(super) fn jump(&mut self) {
        if self.agent.is_moved_by_game() {
            self.state.slide_from = self.state.slide_to;
            self.agent.follower.position = self.state.slide_to;
            self.agent.follower.is_displaced = true;
        }
    }

    /// Ends its slide, so that a new step does not play it again.
    pub(super) fn end_slide(&mut self, nav: &NavGraph) {
        if self.has_caught_up(nav) {
            self.state.slide_from = self.state.slide_to;
        }
    }

    /// How it has arrived, if it has come to the end of its path.
    pub(super) fn arrival(&self, nav: &NavGraph) -> Option<Arrival> {
        let has_ended = self.state.node_path.is_some() && self.nodes_ahead().is_empty();
        self.agent
            .arrival()
            .filter(|_| has_ended && !self.is_external() && self.has_caught_up(nav))
    }

    /// Plans its move to `share` of the way along its slide.
    pub(super) fn slide(&mut self, nav: &NavGraph, share: f32, seconds: f32) {
        if self.is_external() {
            return;
        }
        let (from, to) = (self.state.slide_from, self.state.slide_to);
        let per_second = if seconds > 0.0 { seconds.recip() } else { 0.0 };
        let (position, velocity) = if self.agent.is_moved_by_game() {
            let position = self.agent.follower.position;
            (
                position,
                ((to - position) * per_second).clamp_length_max(self.agent.settings.speed.max(0.0)),
            )
        } else {
            let position = match self.state.slide_bend.filter(|_| from != to) {
                _ if share >= 1.0 => to,
                Some(bend) if share < 0.5 => from + (bend - from) * (share * 2.0),
                Some(bend) => to + (bend - to) * (2.0 - share * 2.0),
                None => from + (to - from) * share,
            };
            // Its paths start from the node that it holds.
            self.agent.follower.position = to;
            (
                position,
                (position - self.agent.state.transform.on_map()) * per_second,
            )
        };
        // Until the game has moved it out of a wall, its paths must go on starting outside.
        let way_out = self.agent.state.traversal.filter(|traversal| {
            traversal.kind == TraversalKind::StepOut && self.agent.is_moved_by_game()
        });
        self.agent.state.traversal = way_out;
        self.agent.follower.committed_to = way_out.map(|traversal| traversal.to.place);
        if let (Some(path), Some(node_path)) = (self.agent.path(), &self.state.node_path) {
            self.agent.follower.cursor.next = node_path.next_point(path);
        }
        let is_sliding = share < 1.0 && from != to;
        let arrival = self
            .state
            .arrival
            .take()
            .or_else(|| self.arrival(nav).filter(|_| !is_sliding));
        self.planned.0 = Some(Motion {
            position,
            velocity,
            milestone: arrival.map(Milestone::End),
        });
    }
}
