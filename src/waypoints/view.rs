//! A waypoint graph as one profile and size of traveller meets it, in the flat arrays that searches read.

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;

use super::{clearance::RadiusClass, graph::CHUNK, surface::GraphSurface};
use crate::{
    index::{SparseGraph, prefetch},
    model::{CostChange, NavProfile, Obstacles, Revision, Surface, WaypointId},
    search::Node,
    task::yield_now,
};

/// Lowers an estimate by more than rounding in distances and in costs can have raised it.
pub(super) const ROUNDING_MARGIN: f32 = 0.999_996;

/// What the edges that start in one chunk of waypoints add up to.
#[derive(Clone, Copy, Debug)]
struct Summary {
    total: f64,
    /// How many edges cost anything, and the sum of their costs' logarithms.
    count: usize,
    magnitude: f64,
    min_positive: f32,
    min_cost_per_length: f32,
}

impl Summary {
    const NO_EDGES: Self = Self {
        total: 0.0,
        count: 0,
        magnitude: 0.0,
        min_positive: f32::INFINITY,
        min_cost_per_length: f32::INFINITY,
    };

    fn of_edge(cost: f32, length: f32) -> Self {
        let unless_zero = |value, test: f32| if test > 0.0 { value } else { f32::INFINITY };
        Self {
            total: cost.into(),
            count: usize::from(cost > 0.0),
            // The exponent is near enough, and the same on every machine.
            magnitude: if cost > 0.0 {
                f64::from(cost.to_bits() >> 23) - 127.0
            } else {
                0.0
            },
            min_positive: unless_zero(cost, cost),
            min_cost_per_length: unless_zero(cost / length, length),
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            count: self.count + other.count,
            magnitude: self.magnitude + other.magnitude,
            min_positive: self.min_positive.min(other.min_positive),
            min_cost_per_length: self.min_cost_per_length.min(other.min_cost_per_length),
        }
    }
}

#[derive(Clone)]
struct Chunk {
    /// The revisions of its waypoints and of [`GraphView::obstacles`] when it was copied.
    revisions: [Revision; 2],
    summary: Summary,
    /// Its part of each direction's arcs.
    arc_range: [Range<usize>; 2],
}

/// Enough of a view to tell later where it has changed.
#[derive(Clone)]
pub(super) struct Edition {
    profile: NavProfile,
    revisions: Vec<[Revision; 2]>,
}

/// The edges in one direction, grouped by node.
#[derive(Clone, Default)]
struct EditableAdjacency {
    spans: Vec<[u32; 2]>,
    arcs: Vec<(Node, f32)>,
}

#[derive(Clone)]
pub(super) struct GraphView {
    profile: NavProfile,
    /// Forward, then backward.
    directions: [EditableAdjacency; 2],
    /// By node. They lie together, since a path needs both.
    pub waypoints: Vec<(Vec3, WaypointId)>,
    chunks: Vec<Chunk>,
    /// Those that its edges keep clear of, unless it is for points. An edit marks only the waypoints whose
    /// edges an obstacle crosses, so those that it comes near are found by comparing.
    obstacles: Arc<Obstacles>,
    summary: Summary,
}

impl GraphView {
    /// An empty view, for [`Self::catch_up`] to fill.
    pub fn blank(surface: &GraphSurface) -> Self {
        Self {
            profile: surface.profile.clone(),
            directions: default(),
            waypoints: Vec::new(),
            chunks: Vec::new(),
            obstacles: default(),
            summary: Summary::NO_EDGES,
        }
    }

    /// Whether [`Self::catch_up`] can turn this into the view of `surface`.
    pub fn can_become(&self, surface: &GraphSurface) -> bool {
        self.profile == *surface.profile
            && self.chunks.len() <= surface.graph.chunk_revisions().len()
    }

    pub fn nodes(&self) -> usize {
        self.waypoints.len()
    }

    pub fn bytes(&self) -> usize {
        let arcs: usize = self.directions.iter().map(|edges| edges.arcs.len()).sum();
        self.nodes() * 36 + arcs * 8
    }

    /// The far end and the cost of each edge out of `node`, or into it.
    #[inline(always)]
    pub fn edges(&self, node: Node, backward: bool) -> &[(Node, f32)] {
        let adjacency = &self.directions[usize::from(backward)];
        let [start, end] = adjacency.spans[node as usize];
        &adjacency.arcs[start as usize..end as usize]
    }

    /// Asks for what a search will read of a node that it is about to open.
    #[inline(always)]
    pub fn prefetch(&self, node: Node, backward: bool) {
        let adjacency = &self.directions[usize::from(backward)];
        prefetch(&self.waypoints, node as usize);
        prefetch(&adjacency.arcs, adjacency.spans[node as usize][0] as usize);
    }

    #[inline(always)]
    pub fn position(&self, node: Node) -> Vec3 {
        self.waypoints[node as usize].0
    }

    /// The cost of the edge from one node to another, found in the shorter of the lists that hold it.
    #[inline]
    pub fn cost(&self, from: Node, to: Node) -> Option<f32> {
        let (out, into) = (self.edges(from, false), self.edges(to, true));
        let (edges, other) = if out.len() <= into.len() {
            (out, to)
        } else {
            (into, from)
        };
        edges.iter().find(|edge| edge.0 == other).map(|edge| edge.1)
    }

    /// Whether every edge at `node` has a reverse edge of the same cost.
    pub fn is_two_way(&self, node: Node) -> bool {
        let out = self.edges(node, false);
        out.len() == self.edges(node, true).len()
            && out
                .iter()
                .all(|&(to, cost)| self.cost(to, node) == Some(cost))
    }

    pub fn edition(&self) -> Edition {
        Edition {
            profile: self.profile.clone(),
            revisions: self.chunks.iter().map(|chunk| chunk.revisions).collect(),
        }
    }

    /// The nodes whose edges may differ from those of another edition. `None` if it had another profile.
    pub fn changed_since(&self, other: &Edition) -> Option<Vec<Node>> {
        let is_edited =
            |&chunk: &usize| other.revisions.get(chunk) != Some(&self.chunks[chunk].revisions);
        let edited = (0..self.chunks.len()).filter(is_edited);
        let nodes = edited.flat_map(|chunk| (chunk * CHUNK) as Node..((chunk + 1) * CHUNK) as Node);
        (self.profile == other.profile).then(|| nodes.collect())
    }

    /// Whether every edge has a reverse edge of the same cost.
    pub async fn is_symmetric(&self) -> bool {
        for first in (0..self.nodes() as Node).step_by(CHUNK) {
            if !(first..first + CHUNK as Node).all(|node| self.is_two_way(node)) {
                return false;
            }
            yield_now().await;
        }
        true
    }

    /// In time proportional to the chunks that have been edited.
    pub fn cost_change_since(&self, indexed_view: &Self) -> CostChange {
        if self.nodes() != indexed_view.nodes() {
            return CostChange::Decreased;
        }
        let is_same_profile = self.profile == indexed_view.profile;
        let is_edited = |&chunk: &usize| {
            !is_same_profile || self.chunks[chunk].revisions != indexed_view.chunks[chunk].revisions
        };
        let nodes = (0..self.chunks.len())
            .filter(is_edited)
            .flat_map(|chunk| (chunk * CHUNK) as Node..((chunk + 1) * CHUNK) as Node);
        CostChange::worst(
            nodes
                .filter(|&from| self.edges(from, false) != indexed_view.edges(from, false))
                .flat_map(|from| {
                    let ends = self
                        .edges(from, false)
                        .iter()
                        .chain(indexed_view.edges(from, false));
                    ends.map(move |&(to, _)| {
                        CostChange::of(indexed_view.cost(from, to), self.cost(from, to))
                    })
                }),
        )
    }

    /// No path costs less than this for each world unit between its ends.
    pub fn min_cost_per_length(&self) -> f32 {
        let min = self.summary.min_cost_per_length;
        if min.is_finite() {
            min * ROUNDING_MARGIN
        } else {
            0.0
        }
    }

    /// Brings the view in line with `surface`, which must override no edge. Returns whether
    /// any waypoint or edge may have changed.
    pub async fn catch_up(&mut self, surface: &GraphSurface<'_>) -> bool {
        let chunks = surface.graph.chunk_revisions();
        let unread = Chunk {
            revisions: default(),
            summary: Summary::NO_EDGES,
            arc_range: [0..0, 0..0],
        };
        self.take_up_obstacles(surface);
        self.chunks.resize(chunks.len(), unread);
        self.waypoints
            .resize(chunks.len() * CHUNK, (Vec3::ZERO, WaypointId::VACANT));
        let mut changed = false;
        for (index, revision) in chunks.enumerate() {
            if self.chunks[index].revisions[0] != revision {
                self.chunks[index].revisions = [revision, self.obstacles.revision];
                self.copy_chunk(surface, index);
                changed = true;
                yield_now().await;
            }
        }
        self.summary = self
            .chunks
            .iter()
            .fold(Summary::NO_EDGES, |all, chunk| all.and(chunk.summary));
        changed
    }

    /// Marks as unread the chunks whose edges or links may have opened or closed to a body since the
    /// view's obstacles were the graph's.
    fn take_up_obstacles(&mut self, surface: &GraphSurface) {
        let graph = surface.graph;
        if surface.class == RadiusClass::POINT
            || self.obstacles.revision == graph.obstacles.revision
        {
            return;
        }
        if !self.chunks.is_empty() {
            let changed = graph.obstacles.differences(&self.obstacles);
            let near =
                changed.flat_map(|obstacle| graph.nodes_around(obstacle, surface.class.radius()));
            for node in near.flat_map(|node| graph.links.neighbours(node).into_iter().chain([node]))
            {
                if let Some(chunk) = self.chunks.get_mut(node as usize / CHUNK) {
                    chunk.revisions = default();
                }
            }
        }
        self.obstacles = graph.obstacles.clone();
    }

    fn copy_chunk(&mut self, surface: &GraphSurface, index: usize) {
        let nodes = (index * CHUNK) as Node..((index + 1) * CHUNK) as Node;
        let chunk = &mut self.chunks[index];
        for (direction, (adjacency, arc_range)) in self
            .directions
            .iter_mut()
            .zip(&mut chunk.arc_range)
            .enumerate()
        {
            adjacency.spans.resize(self.waypoints.len(), [0; 2]);
            let needed: usize = nodes
                .clone()
                .map(|node| {
                    surface.graph.slot(node).edges[direction].len()
                        + surface.graph.links.neighbours(node).len()
                })
                .sum();
            if needed > arc_range.len() {
                // Doubling bounds the unused space that a growing chunk leaves behind.
                *arc_range =
                    adjacency.arcs.len()..adjacency.arcs.len() + needed.max(arc_range.len() * 2);
                adjacency.arcs.resize(arc_range.end, (0, 0.0));
            }
            let mut next = arc_range.start;
            for node in nodes.clone() {
                let start = next;
                for arc in surface.edges(node, direction == 1) {
                    adjacency.arcs[next] = arc;
                    next += 1;
                }
                adjacency.spans[node as usize] = [start as u32, next as u32];
            }
        }
        chunk.summary = Summary::NO_EDGES;
        for node in nodes {
            let position = surface.position(node);
            self.waypoints[node as usize] = (position, surface.graph.id(node));
            for (to, cost) in surface.edges(node, false) {
                let edge = Summary::of_edge(cost, position.distance(surface.position(to)));
                chunk.summary = chunk.summary.and(edge);
            }
        }
    }

    /// The number of integer units in a cost of 1: a power of two, high enough to keep the cheapest
    /// edge to 1 part in 10⁶ and low enough that all edges together fit a
    /// [`Cost`](crate::search::Cost). `extra` lists the costs of edges that a traveller sees
    /// differently.
    pub fn unit(&self, extra: impl IntoIterator<Item = f32>) -> f32 {
        let extra = extra.into_iter().map(|cost| Summary::of_edge(cost, 0.0));
        let all = extra.fold(self.summary, Summary::and);
        let wanted = (1 << 21) as f32 / all.min_positive.min(1e12);
        let allowed = (1u64 << 56) as f64 / all.total.max(1e-12);
        f32::from_bits(wanted.min(allowed as f32).to_bits() & f32::INFINITY.to_bits())
    }

    /// About what a typical edge costs: the geometric mean, which outliers hardly move.
    pub(super) fn typical_cost(&self) -> f32 {
        let Summary {
            magnitude, count, ..
        } = self.summary;
        let exponent = (magnitude / count.max(1) as f64).round() as i32;
        f32::from_bits((exponent + 127).cast_unsigned() << 23)
    }
}

impl SparseGraph for GraphView {
    fn nodes(&self) -> usize {
        self.nodes()
    }

    #[inline(always)]
    fn edges(&self, node: Node, backward: bool) -> &[(Node, f32)] {
        self.edges(node, backward)
    }
}
