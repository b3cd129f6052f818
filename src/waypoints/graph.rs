//! The waypoint graph that a game builds and edits.

use std::{any::Any, sync::Arc};

use bevy::prelude::*;

use smallvec::SmallVec;

use crate::{
    model::{
        Bounds, MapError, NavPlane, NavTerrain, Obstacles, Profiles, Quantity, Revision, SharedMap,
        SharedTree, SharedVec, WaypointId,
    },
    search::Node,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edge {
    pub other: Node,
    pub cost: f32,
    /// What the obstacles that cross it make of it.
    pub terrain: NavTerrain,
    /// Whether they are of several terrains, so that profiles may differ on which is the worst.
    pub is_mixed: bool,
}

pub(super) const OUT: usize = 0;
pub(super) const IN: usize = 1;
/// A view follows edits this many waypoints at a time.
pub(super) const CHUNK: usize = 128;
/// An edit copies this many, if a snapshot shares them.
const STORED_CHUNK: usize = 32;
const STORED_PER_CHUNK: usize = CHUNK / STORED_CHUNK;

#[derive(Debug, Default)]
pub(super) struct Slot {
    pub position: Vec3,
    /// Odd while the slot holds a waypoint.
    generation: u32,
    /// Indexed by [`OUT`] and [`IN`]. Each edge is listed at both of its ends.
    pub edges: [SmallVec<[Edge; 4]>; 2],
}

// The derived one would copy edges one at a time.
impl Clone for Slot {
    #[inline]
    fn clone(&self) -> Self {
        Self {
            edges: [OUT, IN].map(|side| SmallVec::from_slice(&self.edges[side])),
            ..*self
        }
    }
}

/// A sparse directed graph of points in 3D. Clones are cheap, and share what neither edits.
///
/// An edge costs what it is given, whatever its length. A path to or from a world point goes by the
/// nearest waypoint that no obstacle hides; that segment is free.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let mut roads = WaypointGraph::new();
/// let (home, mill) = (roads.add(Vec3::ZERO)?, roads.add(Vec3::X)?);
/// roads.connect_one_way(home, mill, 2.0)?;
///
/// let nav = NavGraph::from(roads);
/// assert_eq!(nav.find_path(home, mill, &default())?.cost(), 2.0);
/// assert_eq!(nav.find_path(mill, home, &default()).err(), Some(PathError::Unreachable));
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Debug)]
pub struct WaypointGraph {
    pub(super) slots: SharedVec<Slot, STORED_CHUNK>,
    vacant: Arc<Vec<Node>>,
    pub(super) links: Arc<super::links::GraphLinks>,
    pub(super) tree: SharedTree<Node>,
    data: SharedMap<WaypointId, Arc<dyn Any + Send + Sync>>,
    plane: NavPlane,
    /// The box round every position that a waypoint has had.
    pub(super) extent: (Vec3, Vec3),
    /// The length of the longest edge that there has been.
    pub(super) longest_edge: f32,
    pub(crate) obstacles: Arc<Obstacles>,
    pub(crate) profiles: Profiles,
    pub(crate) revision: Revision,
    /// Shared by a graph and its edited clones, whose ids mean the same waypoints.
    pub(crate) lineage: Revision,
}

impl Default for WaypointGraph {
    fn default() -> Self {
        Self::new()
    }
}

impl WaypointGraph {
    /// The most waypoints that a graph holds.
    pub const MAX_WAYPOINTS: usize = 1 << 24;

    /// An empty graph.
    pub fn new() -> Self {
        Self {
            slots: default(),
            vacant: default(),
            links: default(),
            tree: default(),
            data: default(),
            plane: default(),
            extent: (Vec3::MAX, Vec3::MIN),
            longest_edge: 0.0,
            obstacles: default(),
            profiles: default(),
            revision: Revision::fresh(),
            lineage: Revision::fresh(),
        }
    }

    /// Sets the plane that obstacles and `Vec2` points lie in. While all waypoints are at one height
    /// above it, agents keep their own height.
    pub fn with_plane(mut self, plane: NavPlane) -> Self {
        self.plane = plane;
        self.revision = Revision::fresh();
        self.restamp_edges_of((0..self.slots.len() as Node).collect(), None, None);
        self
    }

    /// See [`Self::with_plane`].
    pub fn plane(&self) -> NavPlane {
        self.plane
    }

    /// Adds a waypoint.
    pub fn add(&mut self, position: Vec3) -> Result<WaypointId, MapError> {
        check_position(position)?;
        check_count(self.len() + 1)?;
        self.revision = Revision::fresh();
        let node = Arc::make_mut(&mut self.vacant).pop().unwrap_or_else(|| {
            self.slots
                .push(Slot::default(), STORED_PER_CHUNK, self.revision);
            self.slots.len() as Node - 1
        });
        self.slot_mut(node).generation += 1;
        self.place(node, position);
        Ok(self.id(node))
    }

    /// Removes a waypoint, with its edges, its links and its data.
    pub fn remove(&mut self, id: WaypointId) -> Result<(), MapError> {
        let node = self.node(id)?;
        self.remove_links_at(node)?;
        self.revision = Revision::fresh();
        self.unplace(node);
        let slot = self.slot_mut(node);
        slot.generation += 1;
        for (side, edges) in std::mem::take(&mut slot.edges).into_iter().enumerate() {
            for edge in edges {
                self.slot_mut(edge.other).edges[1 - side].retain(|back| back.other != node);
            }
        }
        Arc::make_mut(&mut self.vacant).push(node);
        self.detach(id);
        Ok(())
    }

    /// Moves a waypoint. Its edges keep their costs.
    pub fn set_position(&mut self, id: WaypointId, position: Vec3) -> Result<(), MapError> {
        let node = self.node(id)?;
        check_position(position)?;
        self.revision = Revision::fresh();
        self.unplace(node);
        self.place(node, position);
        self.refresh_links_at(node);
        for (side, edges) in self.slot(node).edges.clone().into_iter().enumerate() {
            for edge in edges {
                let [from, to] = if side == OUT {
                    [node, edge.other]
                } else {
                    [edge.other, node]
                };
                self.write_edge(from, to, edge.cost);
            }
        }
        Ok(())
    }

    /// Joins two waypoints both ways, or changes what that costs. A cost runs from 0 to 10¹².
    pub fn connect(&mut self, a: WaypointId, b: WaypointId, cost: f32) -> Result<(), MapError> {
        self.connect_one_way(a, b, cost)?;
        self.connect_one_way(b, a, cost)
    }

    /// Adds the edge from one waypoint to another, or changes its cost. The way back is untouched.
    pub fn connect_one_way(
        &mut self,
        from: WaypointId,
        to: WaypointId,
        cost: f32,
    ) -> Result<(), MapError> {
        let (start, end) = (self.node(from)?, self.node(to)?);
        Quantity::EdgeCost
            .check(cost)
            .map_err(|cause| MapError::EdgeCost { from, to, cause })?;
        if self.edge(start, end).is_none_or(|edge| edge.cost != cost) {
            self.revision = Revision::fresh();
            self.write_edge(start, end, cost);
        }
        Ok(())
    }

    /// Removes any edges between two waypoints.
    pub fn disconnect(&mut self, a: WaypointId, b: WaypointId) -> Result<(), MapError> {
        self.disconnect_one_way(a, b)?;
        self.disconnect_one_way(b, a)
    }

    /// Removes any edge from one waypoint to another.
    pub fn disconnect_one_way(&mut self, from: WaypointId, to: WaypointId) -> Result<(), MapError> {
        let (from, to) = (self.node(from)?, self.node(to)?);
        if self.edge(from, to).is_some() {
            self.revision = Revision::fresh();
            self.slot_mut(from).edges[OUT].retain(|edge| edge.other != to);
            self.slot_mut(to).edges[IN].retain(|edge| edge.other != from);
        }
        Ok(())
    }

    /// The number of waypoints.
    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    /// Whether there are no waypoints.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A waypoint's position, unless it has been removed.
    pub fn position(&self, id: WaypointId) -> Option<Vec3> {
        Some(self.slot(self.node(id).ok()?).position)
    }

    /// Every waypoint, with its position.
    pub fn waypoints(&self) -> impl Iterator<Item = (WaypointId, Vec3)> {
        let present =
            (0..self.slots.len() as Node).filter(|&node| self.slot(node).generation % 2 == 1);
        present.map(|node| (self.id(node), self.slot(node).position))
    }

    /// Where the edges from a waypoint lead, and what they were given as cost.
    pub fn edges(&self, from: WaypointId) -> impl Iterator<Item = (WaypointId, f32)> {
        let edges = self
            .node(from)
            .into_iter()
            .flat_map(|node| &self.slot(node).edges[OUT]);
        edges.map(|edge| (self.id(edge.other), edge.cost))
    }

    /// The cost given to the edge from one waypoint to another, if there is one.
    pub fn edge_cost(&self, from: WaypointId, to: WaypointId) -> Option<f32> {
        Some(self.edge(self.node(from).ok()?, self.node(to).ok()?)?.cost)
    }

    /// What obstacles make of an edge: `NavTerrain::OPEN` if none crosses it.
    pub fn edge_terrain(&self, from: WaypointId, to: WaypointId) -> Option<NavTerrain> {
        Some(
            self.edge(self.node(from).ok()?, self.node(to).ok()?)?
                .terrain,
        )
    }

    /// The waypoint nearest a point in a straight line.
    pub fn nearest(&self, point: Vec3) -> Option<WaypointId> {
        self.nearest_first(point).next().map(|node| self.id(node))
    }

    /// Gives a waypoint a value of the game's own, in place of any that it had.
    pub fn attach(
        &mut self,
        id: WaypointId,
        value: impl Any + Send + Sync,
    ) -> Result<(), MapError> {
        self.node(id)?;
        self.data.insert(id, Arc::new(value));
        Ok(())
    }

    /// Takes away a waypoint's value, if it has one.
    pub fn detach(&mut self, id: WaypointId) {
        self.data.remove(id);
    }

    /// A waypoint's value, if it has one of this type.
    pub fn data<T: Any>(&self, id: WaypointId) -> Option<&T> {
        self.data.get(id)?.downcast_ref()
    }

    /// The waypoints whose value is a `T` that passes `test`. As a goal, they give the nearest by
    /// walking cost.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// struct Pickup { health: u32 }
    ///
    /// let mut graph = WaypointGraph::new();
    /// let (hall, cellar, tower) = (graph.add(Vec3::ZERO)?, graph.add(Vec3::X)?, graph.add(Vec3::Y * 9.0)?);
    /// graph.connect(hall, cellar, 20.0)?;
    /// graph.connect(hall, tower, 9.0)?;
    /// graph.attach(cellar, Pickup { health: 50 })?;
    /// graph.attach(tower, Pickup { health: 30 })?;
    ///
    /// let goal = Goal::any_of(graph.matching(|pickup: &Pickup| pickup.health >= 25));
    /// let path = NavGraph::from(graph).find_path(hall, goal, &default())?;
    /// assert_eq!(path.waypoints().last(), Some(tower));
    /// # Ok::<(), BevyError>(())
    /// ```
    pub fn matching<T: Any>(
        &self,
        mut test: impl FnMut(&T) -> bool,
    ) -> impl Iterator<Item = WaypointId> {
        let passing = self
            .data
            .iter()
            .filter(move |(_, value)| value.downcast_ref().is_some_and(&mut test));
        passing.map(|(id, _)| id)
    }

    #[inline]
    pub(crate) fn node(&self, id: WaypointId) -> Result<Node, MapError> {
        let is_present = id.index() < self.slots.len() && self.id(id.node) == id;
        is_present
            .then_some(id.node)
            .ok_or(MapError::UnknownWaypoint(id))
    }

    #[inline]
    pub(crate) fn id(&self, node: Node) -> WaypointId {
        WaypointId {
            node,
            generation: self.slot(node).generation,
        }
    }

    #[inline]
    pub(super) fn slot(&self, node: Node) -> &Slot {
        self.slots.get(node as usize)
    }

    /// For each [`CHUNK`] of waypoints, the last edit that changed any of them.
    pub(super) fn chunk_revisions(&self) -> impl ExactSizeIterator<Item = Revision> {
        self.slots.latest_revisions(STORED_PER_CHUNK)
    }

    fn slot_mut(&mut self, node: Node) -> &mut Slot {
        self.slots.get_mut(node as usize, self.revision)
    }

    /// Looks in the shorter of the two lists that hold it, since one end may be a great hub.
    pub(super) fn edge(&self, from: Node, to: Node) -> Option<&Edge> {
        let (out, into) = (&self.slot(from).edges[OUT], &self.slot(to).edges[IN]);
        let (edges, other) = if out.len() <= into.len() {
            (out, to)
        } else {
            (into, from)
        };
        edges.iter().find(|edge| edge.other == other)
    }

    pub(super) fn write_edge(&mut self, from: Node, to: Node, cost: f32) {
        let (start, end) = (self.slot(from).position, self.slot(to).position);
        self.longest_edge = self.longest_edge.max(start.distance(end));
        let (terrain, is_mixed) = self.terrain_between(start, end);
        let is_new = self.edge(from, to).is_none();
        for (node, side, other) in [(from, OUT, to), (to, IN, from)] {
            let edges = &mut self.slot_mut(node).edges[side];
            let edge = Edge {
                other,
                cost,
                terrain,
                is_mixed,
            };
            if is_new {
                edges.push(edge);
            } else if let Some(old) = edges.iter_mut().find(|old| old.other == other) {
                *old = edge;
            }
        }
    }

    /// Changes only what obstacles make of an edge that exists.
    pub(super) fn stamp_edge(
        &mut self,
        from: Node,
        to: Node,
        (terrain, is_mixed): (NavTerrain, bool),
    ) {
        for (node, side, other) in [(from, OUT, to), (to, IN, from)] {
            let edges = &mut self.slot_mut(node).edges[side];
            if let Some(edge) = edges.iter_mut().find(|edge| edge.other == other) {
                edge.terrain = terrain;
                edge.is_mixed = is_mixed;
            }
        }
    }

    fn place(&mut self, node: Node, position: Vec3) {
        self.slot_mut(node).position = position;
        self.extent = (self.extent.0.min(position), self.extent.1.max(position));
        self.tree
            .insert(Bounds::from_corners(position, position), node);
    }

    fn unplace(&mut self, node: Node) {
        let position = self.slot(node).position;
        self.tree
            .remove(Bounds::from_corners(position, position), |&each| {
                each == node
            });
    }
}

/// What a saved graph needs for its ids to survive.
impl WaypointGraph {
    /// An empty graph that gives these ids, in order, to the waypoints that are added. They must have
    /// odd generations, and hold each node from 0 up once.
    pub(crate) fn with_next_ids(ids: &[WaypointId]) -> Result<Self, MapError> {
        check_count(ids.len())?;
        let mut graph = Self::new();
        for _ in ids {
            graph
                .slots
                .push(Slot::default(), STORED_PER_CHUNK, graph.revision);
        }
        for id in ids {
            graph.slot_mut(id.node).generation = id.generation - 1;
        }
        graph.vacant = Arc::new(ids.iter().rev().map(|id| id.node).collect());
        Ok(graph)
    }

    /// The ids that waypoints added from now on get, until every vacant slot is filled.
    pub(crate) fn next_ids(&self) -> impl Iterator<Item = WaypointId> {
        self.vacant.iter().rev().map(|&node| WaypointId {
            node,
            generation: self.slot(node).generation + 1,
        })
    }
}

fn check_count(waypoints: usize) -> Result<(), MapError> {
    if waypoints > WaypointGraph::MAX_WAYPOINTS {
        return Err(MapError::TooMany {
            things: "waypoints",
            limit: WaypointGraph::MAX_WAYPOINTS,
        });
    }
    Ok(())
}

fn check_position(position: Vec3) -> Result<(), MapError> {
    Quantity::Origin
        .check_all(&position.to_array())
        .map_err(|_| MapError::Position(position))
}
