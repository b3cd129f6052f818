//! One stepping agent: the node that it holds, and its path from there.

use std::hash::{Hash, Hasher};

use bevy::{ecs::query::QueryData, prelude::*};
use rustc_hash::FxHasher;

use super::{
    Stepping,
    home::Home,
    node_path::{LinkAhead, NodePath},
    settling::Settling,
    terrain::Slowdown,
};
use crate::{
    agents::{
        AgentMode, Arrival, LinkReached, data::AgentData, motion::PlannedMotion, state::Locomotion,
        stuck::StuckDetector,
    },
    model::{Numbering, Surface},
    nav_graph::NavGraph,
    requests::Cause,
    search::Node,
    world::SpawnOrder,
};

/// The plugin's side of [`Stepping`].
#[derive(Component, Clone, Debug, Default)]
#[require(PlannedMotion, StuckDetector)]
pub(crate) struct StepState {
    /// The first version of the map that its place is on.
    map_first_version: u64,
    /// That of the nodes below.
    numbering: Numbering,
    /// Who was moving it when it took its place. A slide means something else to each.
    mode: AgentMode,
    pub(super) slide_from: Vec3,
    pub(super) slide_to: Vec3,
    /// The point that it goes by half way, to keep off a wall.
    pub(super) slide_bend: Option<Vec3>,
    /// The index of the point of its path that its slide leads to or towards.
    pub(super) slide_point: Option<usize>,
    /// Whether it has been put on its node on this frame, which is no part of its velocity.
    pub(super) has_jumped: bool,
    /// The link that it has stepped onto on this frame.
    pub(super) reached_link: Option<LinkReached>,
    /// What is left of its path, from its node, if it has one.
    pub(super) node_path: Option<NodePath>,
    pub(super) goal_group: u64,
    /// The goal of its last path on this map.
    pub(super) home: Option<Home>,
    pub(super) settling: Settling,
    /// The steps since it was last idle, which are its urgency in PIBT.
    pub(super) steps_under_way: u32,
    /// The steps that it has yet to sit out.
    pub(super) steps_to_rest: u32,
    pub(super) slowdown: Slowdown,
    /// How it has arrived on this frame's step, if it has.
    pub(super) arrival: Option<Arrival>,
}

impl StepState {
    /// Keeps its way and its goal on a map that has grown or slid.
    fn renumber(&mut self, nav: &NavGraph, map_first_version: u64) {
        if self.map_first_version == map_first_version {
            nav.renumber(self.numbering, &mut self.settling.way);
            if let Some(node_path) = &mut self.node_path {
                nav.renumber(self.numbering, node_path.nodes_mut());
            }
            if let Some(home) = &mut self.home {
                nav.renumber(self.numbering, [&mut home.node]);
                home.area = home.area.take().map(|area| nav.renumbered(area));
            }
        }
        self.numbering = nav.numbering();
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::agents) struct SteppingAgent {
    pub(super) agent: AgentData,
    pub(super) stepping: &'static mut Stepping,
    pub(super) state: &'static mut StepState,
    pub(super) stuck: &'static mut StuckDetector,
    pub(super) planned: &'static mut PlannedMotion,
    transform: &'static Transform,
    pub(super) order: &'static SpawnOrder,
}

impl SteppingAgentItem<'_, '_> {
    pub(super) fn is_external(&self) -> bool {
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

    /// The link that its next step from `at` crosses, if there is one and it is open.
    pub(super) fn link_ahead(&self, surface: &dyn Surface, at: Node) -> Option<LinkAhead> {
        self.state
            .node_path
            .as_ref()?
            .link_ahead(surface, self.agent.path()?, at)
    }

    /// Whether the game has brought it near enough its node, where the game moves it.
    pub(super) fn has_caught_up(&self, nav: &NavGraph) -> bool {
        if !self.agent.is_moved_by_game() {
            return true;
        }
        let (offset, climb) = nav
            .plane()
            .to_map(self.state.slide_to - self.agent.follower.position);
        climb == 0.0 && offset.length() <= self.step_length(nav) / 4.0
    }

    /// The steps to the end of its path, counting what a body has yet to make of the last.
    pub(super) fn steps_left(&self) -> f32 {
        let (from, to) = (self.state.slide_from, self.state.slide_to);
        let lag = match from != to {
            true => (self.agent.follower.position.distance(to) / from.distance(to)).min(1.0),
            false => 0.0,
        };
        self.nodes_ahead().len() as f32
            + if self.agent.is_moved_by_game() {
                lag
            } else {
                0.0
            }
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
        if self.state.numbering != nav.numbering() {
            self.state.renumber(nav, map_first_version);
        }
        let is_current = self.state.map_first_version == map_first_version
            && self.state.mode == self.agent.settings.mode;
        let node = surface
            .node_of(self.stepping.place?)
            .filter(|_| is_current)?;
        if self.is_external() {
            self.state.slide_from = self.state.slide_to;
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
        let is_known_open = self.agent.state.traversal.is_none()
            && !self.agent.follower.may_be_buried
            && self.has_caught_up(nav);
        let is_open = || is_known_open || surface.anchor(to.into()) == Some(node);
        let is_cut_off = || self.is_fenced_off(surface) || self.has_lost_bend(surface);
        (is_in_place && surface.position(node) == to && is_open() && !is_cut_off()).then_some(node)
    }

    /// Whether the place that its slide goes by, to get round a thin wall, has closed.
    fn has_lost_bend(&self, surface: &dyn Surface) -> bool {
        self.state.slide_bend.is_some_and(|bend| {
            self.agent.state.transform.on_map() != self.state.slide_to && !surface.is_passable(bend)
        })
    }

    /// Whether a thin wall or a ledge has come between the entity and the node that it is sliding to.
    fn is_fenced_off(&self, surface: &dyn Surface) -> bool {
        let (here, to) = (self.agent.state.transform.on_map(), self.state.slide_to);
        let is_fenced_by =
            |bend| surface.is_fenced_off(here, bend) || surface.is_fenced_off(bend, to);
        here != to
            && surface.is_fenced_off(here, to)
            && self.agent.state.traversal.is_none()
            && self.state.slide_bend.is_none_or(is_fenced_by)
    }

    /// The node that it would take if that were free.
    pub(super) fn wanted_node(&mut self, surface: &dyn Surface, nav: &NavGraph) -> Option<Node> {
        let position = self.agent.read_position(self.transform, nav);
        // It has been taken off the link that it was crossing.
        if self.link().is_some() {
            self.agent.drop_traversal();
            self.agent.follower.is_displaced = true;
        }
        // The way out is from the node that it was sliding to, which may lie beyond a thin wall.
        surface.anchor(position.into()).or_else(|| {
            let way_out = self.agent.state.traversal?;
            surface.anchor(way_out.to.point.into())
        })
    }

    /// Gives it `node` at once, or none. `share` is how far the last step's slides had got.
    pub(super) fn take_node(
        &mut self,
        surface: &dyn Surface,
        node: Option<Node>,
        map_first_version: u64,
        share: f32,
    ) {
        let is_on_new_map =
            self.stepping.place.is_some() && self.state.map_first_version != map_first_version;
        // Its last search may have started where its waypoint was, and gone the other way from there.
        let is_removed = |place| surface.node_of(place).is_none();
        if !is_on_new_map && self.stepping.place.is_some_and(is_removed) {
            self.agent.follower.leave_path(Cause::AgentDisplaced);
        }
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
        state.slide_point = None;
        let last_step = state.slide_from.distance(state.slide_to);
        state.slide_to = point;
        let position = self.agent.follower.position;
        let is_sliding_there =
            is_on_new_map && share < 1.0 && position.distance(point) <= last_step;
        state.slide_from = if self.agent.is_moved_by_game() {
            position
        } else if is_sliding_there {
            // So that the rest of the slide takes it there from where it is.
            point + (position - point) / (1.0 - share)
        } else {
            state.has_jumped = true;
            point
        };
    }

    /// Takes up a new path from `node`, or drops one that has gone.
    pub(super) fn notice_path(&mut self, surface: &dyn Surface, nav: &NavGraph, node: Node) {
        let state = &mut *self.state;
        match self.agent.path() {
            Some(path) if self.agent.has_new_path() || state.node_path.is_none() => {
                let node_path = state.node_path.insert(NodePath::new(surface, path, node));
                state.home = self.agent.destination().map(|destination| Home {
                    node: node_path.nodes().first().copied().unwrap_or(node),
                    area: destination.area.map(|area| nav.renumbered(area)),
                });
                // The path of one that the plugin moves starts on the node that it is sliding to.
                state.slide_point = (!self.agent.is_moved_by_game()).then_some(0);
                // Those who head for different places of one list still compete for all of them.
                let has_target = self.agent.target().is_some();
                state.goal_group = match state.home.as_ref().and_then(Home::listed_nodes) {
                    Some(nodes) if nodes.len() > 1 && !has_target => hash_of_places(surface, nodes),
                    _ => self.agent.goal_group(nav),
                };
                let steps_left = node_path.nodes().len() as f32;
                if state.steps_under_way == 0 {
                    self.stuck.restart(state.slide_to, steps_left);
                }
                self.stuck.note_new_path(
                    self.agent.goal_version(),
                    path.points()[path.points().len() - 1],
                    steps_left,
                    0.0,
                );
            }
            Some(_) => {
                if state.node_path.as_ref().is_some_and(NodePath::is_at_gap) {
                    self.agent.follower.report_blockage(Cause::PathBlocked);
                }
            }
            None => {
                state.node_path = None;
                state.slide_point = None;
                state.steps_under_way = 0;
            }
        }
    }

    /// How it has arrived, if it has come to the end of its path.
    pub(super) fn arrival(&self, nav: &NavGraph) -> Option<Arrival> {
        let has_ended = (self.state.node_path.as_ref()).is_some_and(NodePath::is_at_end);
        let is_short = || {
            let lag = self.agent.follower.position.distance(self.state.slide_to);
            self.agent.is_moved_by_game()
                && lag > self.step_length(nav) * 0.01
                && self.agent.is_short_of_range(nav)
        };
        let is_there =
            || has_ended && !self.is_external() && self.has_caught_up(nav) && !is_short();
        let arrival = self.agent.arrival().filter(|_| is_there())?;
        let is_retreat = (self.state.node_path.as_ref()).is_some_and(NodePath::is_retreat);
        Some(if is_retreat { Arrival::Crowd } else { arrival })
    }

    /// How it has arrived on this frame, if it has.
    pub(super) fn take_arrival(&mut self, nav: &NavGraph, is_sliding: bool) -> Option<Arrival> {
        let on_step = self.state.arrival.take();
        let arrival = on_step.or_else(|| self.arrival(nav).filter(|_| !is_sliding))?;
        self.state.settling = Settling::after(arrival);
        Some(arrival)
    }
}

/// By where the nodes are, since those who share a goal may have come to it under different numberings.
fn hash_of_places(surface: &dyn Surface, nodes: &[Node]) -> u64 {
    let mut hasher = FxHasher::default();
    for &node in nodes {
        surface
            .position(node)
            .to_array()
            .map(f32::to_bits)
            .hash(&mut hasher);
    }
    hasher.finish()
}
