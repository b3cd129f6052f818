//! Choosing the nodes that a formation stands on.

use bevy::{math::I64Vec2, prelude::*};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{assignment::assign, mean};
use crate::{
    model::{MapGeometry, NavPlane, PathError, Sight, SteppingSurface, Surface, TacticalSurface},
    plan::{Edges, End, Planner},
    search::{Cost, Graph, Neighbours, NoGoal, Node, OpenListKind, Outcome, Search, Via},
};

/// The length of a typical step, in the units that walks are measured in.
const STEP: Cost = 1024;
/// What a link adds to a walk, so that all the ground on this side of it is used first.
const LINK: Cost = STEP << 26;
/// A walk that is more than this many times the straight line goes round something. On a network that is
/// the only sign of a wall. On a grid a raycast tells, and steps may zigzag a long way.
const DETOUR_ON_NETWORK: f32 = 1.45;
const DETOUR_ON_GROUND: f32 = 4.0;
/// Places in sight of the goal are sought among this many times the nodes that the group needs, and a few
/// more. Otherwise a group in a wood would be strung out along every line of sight.
const SIGHT_SURPLUS: f32 = 4.0;
const MIN_SIGHT_NODES: f32 = 512.0;
/// The nodes that the walk from the goal is extended by at a time.
const BATCH: u32 = 32;

/// The nodes that have been given out, and the room that they take.
pub(super) struct Slots<'a, P> {
    planner: &'a P,
    plane: NavPlane,
    taken: FxHashSet<Node>,
    /// The least distance between two units, if their being on different nodes does not see to it.
    min_gap: Option<f32>,
    /// The positions taken, in squares that are `min_gap` wide.
    by_square: FxHashMap<I64Vec2, SmallVec<[Vec3; 2]>>,
}

impl<'a, P: Planner> Slots<'a, P> {
    pub fn new(planner: &'a P, plane: NavPlane) -> Self {
        let context = planner.context();
        // Bodies that just touch must not be parted by rounding.
        let gap = context.traveller.radius * 2.0 * 0.999;
        Self {
            planner,
            plane,
            taken: default(),
            min_gap: (gap > context.map.resolution().unwrap_or(0.0)).then_some(gap),
            by_square: default(),
        }
    }

    /// A node round `centre` for each of `units`, which are where they stand now, as the map is drawn.
    /// `leader` is the one in their middle.
    pub fn choose(
        &mut self,
        centre: End,
        units: &[Vec2],
        leader: Vec2,
    ) -> Result<Vec<Node>, PathError> {
        let (planner, step) = (self.planner, self.step_length(centre.node));
        let spacing = step.max(self.min_gap.unwrap_or(0.0));
        let mut search = planner.context().cache.searches.lease();
        let mut around = Surroundings::new(planner, &mut search, centre, step);
        let mut nodes = Vec::with_capacity(units.len());
        for point in self.shape(centre, units, leader, spacing) {
            let node = self.node_near(point, spacing);
            let node = node.filter(|&node| self.is_free(node) && around.is_on_goals_side(node));
            nodes.extend(node.inspect(|&node| self.take(node)));
        }
        if nodes.len() == units.len() {
            return Ok(nodes);
        }
        let needed = units.len() as f32 * (spacing / step).powi(2);
        let sight_nodes = (needed * SIGHT_SURPLUS + MIN_SIGHT_NODES) as usize;
        for (limit, needs_sight) in [(sight_nodes, true), (usize::MAX, false)] {
            for rank in 0..limit {
                let node = around
                    .nth_nearest(rank)
                    .filter(|_| nodes.len() < units.len());
                let Some(node) = node else { break };
                if self.is_free(node) && (!needs_sight || around.is_on_goals_side(node)) {
                    self.take(node);
                    nodes.push(node);
                }
            }
        }
        if nodes.len() < units.len() {
            return Err(PathError::NoRoom {
                units: units.len() as u32,
                places: nodes.len() as u32,
            });
        }
        let slots: Vec<_> = nodes.iter().map(|&node| self.flat(node)).collect();
        let assigned = assign(units, &slots).into_iter();
        Ok(assigned.map(|slot| nodes[slot]).collect())
    }

    fn flat(&self, node: Node) -> Vec2 {
        self.plane.to_map(self.planner.position(node)).0
    }

    /// The size of a cell or, on a network, the mean length of the edges from `node`.
    fn step_length(&self, node: Node) -> f32 {
        let planner = self.planner;
        let mean_edge = || {
            let exits = planner.surface().exits(node);
            let length = |&to: &Node| planner.position(node).distance(planner.position(to));
            let mean = exits.iter().map(length).sum::<f32>() / exits.len() as f32;
            if mean.is_normal() { mean } else { 1.0 }
        };
        planner.context().map.resolution().unwrap_or_else(mean_edge)
    }

    /// Where each unit would stand in the open. Units that are too scattered to be one group have no
    /// shape, and gather round the goal.
    fn shape(&self, centre: End, units: &[Vec2], leader: Vec2, spacing: f32) -> Vec<Vec3> {
        let (middle, count) = (mean(units.iter().copied()), units.len() as f32);
        // Room for a loose block, or for a line of a size that a player would draw.
        let reach = spacing * (2.0 * count.sqrt() + 6.0).max(count.min(64.0) * 1.5);
        if units.iter().any(|unit| unit.distance(middle) > reach) {
            return Vec::new();
        }
        let (goal, height) = self.plane.to_map(self.planner.position(centre.node));
        // Moving the group by whole cells has every unit round the same way.
        let ideal = goal + (leader - middle);
        let snapped = self.node_near(self.plane.to_world(ideal, height), spacing);
        let moved_leader = snapped.map_or(ideal, |node| self.flat(node));
        let moved = |&unit: &Vec2| self.plane.to_world(moved_leader + (unit - leader), height);
        units.iter().map(moved).collect()
    }

    fn node_near(&self, point: Vec3, spacing: f32) -> Option<Node> {
        let node = self.planner.surface().anchor(point.into())?;
        let is_near = self.planner.context().map.resolution().is_some()
            || self.flat(node).distance(self.plane.to_map(point).0) <= spacing;
        is_near.then_some(node)
    }

    fn square(&self, node: Node, gap: f32) -> I64Vec2 {
        let square = (self.flat(node).as_dvec2() / f64::from(gap)).floor();
        square.as_i64vec2()
    }

    fn is_free(&self, node: Node) -> bool {
        let context = self.planner.context();
        let has_room = |gap| {
            let (square, position) = (self.square(node, gap), self.planner.position(node));
            let around = (0..9).map(|at| square.wrapping_add(I64Vec2::new(at % 3, at / 3) - 1));
            let mut others = around
                .filter_map(|near| self.by_square.get(&near))
                .flatten();
            others.all(|&other| context.map.separation(position, other) >= (0, gap))
        };
        !self.taken.contains(&node)
            && context.rules.may_end_on(node)
            && self.min_gap.is_none_or(has_room)
    }

    fn take(&mut self, node: Node) {
        self.taken.insert(node);
        if let Some(gap) = self.min_gap {
            let (square, position) = (self.square(node, gap), self.planner.position(node));
            self.by_square.entry(square).or_default().push(position);
        }
    }
}

/// The nodes that can be reached from a formation's centre, found nearest first as they are asked for.
struct Surroundings<'a, P> {
    planner: &'a P,
    search: &'a mut Search,
    centre: End,
    /// The units of a walk in one of the world's.
    scale: f32,
    sight: Sight<'a>,
}

impl<'a, P: Planner> Surroundings<'a, P> {
    fn new(planner: &'a P, search: &'a mut Search, centre: End, step: f32) -> Self {
        let nodes = planner.edges(false).nodes();
        search.reset(nodes, OpenListKind::dijkstra(STEP / 8));
        search.keep_explored();
        search.start_at(centre.node, 0);
        let traveller = planner.context().traveller;
        Self {
            planner,
            search,
            centre,
            scale: STEP as f32 / step,
            sight: planner.surface().sight_of(traveller, centre.point),
        }
    }

    /// Returns whether there are more nodes to find.
    fn extend(&mut self) -> bool {
        let mut graph = self.planner.context().rules.restrict(Walks {
            planner: self.planner,
            edges: self.planner.edges(false),
            scale: self.scale,
        });
        self.search.run(&mut graph, &NoGoal, BATCH) == Outcome::Paused
    }

    fn nth_nearest(&mut self, rank: usize) -> Option<Node> {
        while self.search.explored().len() <= rank && self.extend() {}
        self.search.explored().get(rank).copied()
    }

    /// Whether `node` sees the goal, and is reached from it without going round anything.
    fn is_on_goals_side(&mut self, node: Node) -> bool {
        let [from, to] = [self.centre.node, node].map(|node| self.planner.position(node));
        let detour = match self.planner.context().map.resolution() {
            Some(_) => DETOUR_ON_GROUND,
            None => DETOUR_ON_NETWORK,
        };
        let limit = (from.distance(to) * detour * self.scale) as Cost + STEP / 2;
        let is_near = |search: &Search, node| {
            (search.records().cost(node)).is_some_and(|length| length <= limit)
        };
        if node != self.centre.node && !(self.sight)(to) {
            return false;
        }
        while !is_near(self.search, node)
            && (self.search.explored().last()).is_none_or(|&last| is_near(self.search, last))
            && self.extend()
        {}
        is_near(self.search, node)
    }
}

/// A graph in which a hop costs its length, whatever the ground.
struct Walks<'a, P, E> {
    planner: &'a P,
    edges: E,
    scale: f32,
}

impl<P: Planner, E: Edges> Graph for Walks<'_, P, E> {
    fn expand(&mut self, node: Node, walked: Cost, _: Via, neighbours: &mut impl Neighbours) {
        let (surface, here) = (self.planner.surface(), self.planner.position(node));
        self.edges.for_each(node, |next, _, via| {
            if neighbours.records().improves(next, walked + 1) {
                let is_link = via == Via::EDGE
                    && !surface.has_edge(surface.place_of(node), surface.place_of(next));
                let length = match is_link {
                    true => LINK,
                    false => (here.distance(self.planner.position(next)) * self.scale) as Cost,
                };
                neighbours.offer(next, walked + length.clamp(1, LINK), via, node);
            }
        });
    }
}
