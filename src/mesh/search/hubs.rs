//! A view's corners as the reduction that hub labels are built on.
//!
//! Each polygon lists the nodes that see into it, and the wedge that each sees. An end of a query is
//! connected to those whose wedges hold it. A corner's label is sorted by the way that its entries leave,
//! so that a wedge need read only those that a taut path from it can go on to.

use std::ops::Range;

use bevy::{math::DVec2, prelude::*};

use super::{
    Trail, Turn,
    intervals::IntervalScratch,
    wedges::{Wedge, Wedges},
};
use crate::{
    index::{Adjacency, EdgeLists, Entrance, HubLabels, PathKind, QueryEnds, Reduction, Side},
    mesh::{
        tiling::{PolygonId, Spot},
        view::{Beam, Cone, MeshView},
    },
    model::Method,
    search::{Cost, Node},
    task::yield_now,
};

/// A turn counts as taut if it misses that by less than this angle, which rounding can explain.
const TAUT_TOLERANCE: f64 = 1e-4;

/// A wedge whose labels are not yet built.
#[derive(Clone, Copy)]
struct Sighting {
    node: Node,
    /// Which of the node's cones it is part of.
    side: u8,
    sides: [Vec2; 2],
}

impl Sighting {
    /// Widens it by a wedge that lies against it. Returns whether that does.
    fn absorb(&mut self, [right, left]: [Vec2; 2]) -> bool {
        let joined = match (self.sides[1] == right, self.sides[0] == left) {
            (true, _) => [self.sides[0], left],
            (_, true) => [right, self.sides[1]],
            _ => return false,
        };
        let is_convex = joined[0].perp_dot(joined[1]) > 0.0;
        if is_convex {
            self.sides = joined;
        }
        is_convex
    }
}

pub(crate) struct CornerGraph {
    /// By tile, the number of its first polygon among all.
    first_polygons: Vec<u32>,
    /// By polygon: for starts, and then for goals unless the graph is symmetric.
    wedges: Vec<Wedges>,
    /// By node.
    turns: Vec<Turn>,
    /// These two are emptied once the labels are built.
    sightings: Vec<Vec<Sighting>>,
    edges: Adjacency<(Node, Cost)>,
    unit: f64,
}

#[derive(Default)]
pub(crate) struct MeshScratch {
    pub(in crate::mesh) intervals: IntervalScratch,
    /// The nodes of a query are positions in this list.
    pub(in crate::mesh) ends: Vec<Spot>,
    /// Whether it is known that the start sees no goal.
    pub(in crate::mesh) is_hidden: bool,
}

impl CornerGraph {
    #[inline]
    fn polygon_number(&self, polygon: PolygonId) -> u32 {
        self.first_polygons[polygon.tile as usize] + polygon.index
    }

    #[inline]
    fn wedges_for(&self, side: Side) -> &Wedges {
        &self.wedges[if side == Side::Start {
            0
        } else {
            self.wedges.len() - 1
        }]
    }

    /// Spreads a node's cones. Returns how many polygons they reach.
    fn add_node(&mut self, view: &MeshView, node: Node, edges: &mut [Vec<(Node, Cost)>]) -> usize {
        let (unit, way, mut reached) = (self.unit, view.way_at(node), 0);
        let mut join = |other: Node, cost: f64| {
            let cost = (cost * unit) as Cost;
            edges[node as usize].push((other, cost));
            // Rounding may let only one of two corners see the other.
            if node.max(other) < view.corner_count() {
                edges[other as usize].push((node, cost));
            }
        };
        let is_entrance = matches!(way, Some((_, 0)));
        for (side, cone) in (0..).zip(view.cones_at(node)) {
            let lit = |beam: &Beam| {
                let sides = beam.cone.unit_sides();
                let polygon = self.polygon_number(beam.polygon) as usize;
                // A vertex in open ground splits a beam, and both parts may come to one polygon.
                let list = &mut self.sightings[polygon];
                let mut own = list
                    .iter_mut()
                    .rev()
                    .take_while(|it| (it.node, it.side) == (node, side));
                if !own.any(|other| other.absorb(sides)) {
                    list.push(Sighting { node, side, sides });
                    reached += 1;
                }
            };
            view.seen_from(view.turn_at(node).spot, cone, lit, |other, cost| {
                if !is_entrance {
                    join(other, cost);
                }
            });
        }
        if let Some((way, 0)) = way {
            join(node + 1, way.cost.into());
        }
        reached
    }

    /// The direction in which an entry of a node's label leaves it. Zero if it does not.
    fn heading(&self, node: Node, next: Node) -> DVec2 {
        (self.turns[next as usize].spot.at - self.turns[node as usize].spot.at).normalize_or_zero()
    }

    /// Sorts a corner's label: the entries that leave by its first cone, the nearest its wall last; its own;
    /// and those that leave by the second, the nearest its wall first. Returns their keys and headings.
    fn sort_label(
        &self,
        view: &MeshView,
        labels: &mut HubLabels,
        side: Side,
        node: Node,
    ) -> Vec<(f64, DVec2)> {
        let walls = view.corner(node).0.walls;
        let key = |next| match self.heading(node, next) {
            DVec2::ZERO => 0.0,
            heading => match walls.map(|wall| wall.dot(heading)) {
                [first, last] if first > last => first - 2.0,
                [_, last] => 2.0 - last,
            },
        };
        let nexts = labels.sort_label(side, node, key).into_iter();
        nexts
            .map(|next| (key(next), self.heading(node, next)))
            .collect()
    }
}

/// The entries of a sorted label that a taut path can go on to, if it comes from within a wedge.
fn taut_entries(label: &[(f64, DVec2)], Sighting { side, sides, .. }: Sighting) -> Range<usize> {
    let Cone([right, left]) = Cone(sides.map(|side| side.as_dvec2()));
    let own = label.partition_point(|it| it.0 < 0.0)..label.partition_point(|it| it.0 <= 0.0);
    if side == 0 {
        let is_taut = |&(_, heading): &(f64, DVec2)| heading.perp_dot(right) >= -TAUT_TOLERANCE;
        own.start..own.end + label[own.end..].partition_point(is_taut)
    } else {
        let is_slack = |&(_, heading): &(f64, DVec2)| left.perp_dot(heading) < -TAUT_TOLERANCE;
        label[..own.start].partition_point(is_slack)..own.end
    }
}

impl Reduction for CornerGraph {
    type View = MeshView;
    type Scratch = MeshScratch;
    type Direct = ();
    type Steps<'a> = Trail;

    async fn of(view: &MeshView, budget: usize) -> Option<Self> {
        let nodes = view.node_count();
        if nodes == 0 || !HubLabels::may_fit(nodes as usize, budget) {
            return None;
        }
        let mut first_polygons = vec![0];
        for tile in &view.tiling.tiles {
            first_polygons
                .push(first_polygons[first_polygons.len() - 1] + tile.polygons.len() as u32);
        }
        let mut graph = Self {
            sightings: vec![Vec::new(); first_polygons.pop()? as usize],
            first_polygons,
            wedges: Vec::new(),
            turns: Vec::with_capacity(nodes as usize),
            edges: Adjacency::default(),
            unit: view.unit(),
        };
        let (mut edges, mut bytes) = (vec![Vec::new(); nodes as usize], 0);
        for node in 0..nodes {
            graph.turns.push(view.turn_at(node).with_height(view));
            bytes += graph.add_node(view, node, &mut edges) * size_of::<Wedge>();
            bytes += size_of_val(&*edges[node as usize]);
            // The first nodes show what the rest will take.
            let expected = bytes / (node as usize + 256).min(nodes as usize) * nodes as usize;
            if bytes > budget * 3 / 4 || expected > budget * 2 {
                return None;
            }
            yield_now().await;
        }
        for (node, mut list) in edges.into_iter().enumerate() {
            list.sort_unstable();
            list.dedup_by_key(|edge| edge.0);
            graph.edges.push(list);
            if node % 32 == 0 {
                yield_now().await;
            }
        }
        Some(graph)
    }

    async fn network(&self, view: &MeshView) -> EdgeLists {
        EdgeLists::of(self.edges.clone(), view.ways.list.is_empty()).await
    }

    async fn tune(&mut self, view: &MeshView, labels: &mut HubLabels, _: usize) -> bool {
        let sightings = std::mem::take(&mut self.sightings);
        self.edges = Adjacency::default();
        let directions = if view.ways.list.is_empty() { 1 } else { 2 };
        for (end, side) in [Side::Start, Side::Goals]
            .into_iter()
            .enumerate()
            .take(directions)
        {
            let mut sorted = Vec::new();
            for node in 0..view.corner_count() {
                let has_cones = !view.corner(node).0.is_on_border();
                sorted.push(has_cones.then(|| self.sort_label(view, labels, side, node)));
                if node % 16 == 0 {
                    yield_now().await;
                }
            }
            let wedge = |&sighting: &Sighting| {
                let Sighting { node, sides, .. } = sighting;
                let whole = labels.span(side, node);
                let entries = match sorted.get(node as usize) {
                    Some(Some(label)) => taut_entries(label, sighting),
                    _ => 0..whole.len(),
                };
                // A start can only enter a link, and a goal only be reached from its exit.
                view.way_at(node)
                    .is_none_or(|way| way.1 == end)
                    .then(|| Wedge {
                        apex: (self.turns[node as usize].spot.at - view.tiling.frame.centre)
                            .as_vec2(),
                        sides,
                        entries: [entries.start, entries.end].map(|at| (whole.start + at) as u32),
                    })
            };
            let mut wedges = Wedges::default();
            for polygons in sightings.chunks(8) {
                polygons
                    .iter()
                    .for_each(|list| wedges.push(&Vec::from_iter(list.iter().filter_map(wedge))));
                yield_now().await;
            }
            wedges.shrink_to_fit();
            self.wedges.push(wedges);
        }
        true
    }

    fn bytes(&self) -> usize {
        let sightings: usize = self.sightings.iter().map(Vec::len).sum();
        sightings * size_of::<Wedge>()
            + self.wedges.iter().map(Wedges::bytes).sum::<usize>()
            + size_of_val(&*self.turns)
    }

    fn connects_goals_singly(&self) -> bool {
        true
    }

    /// An entrance is the number of a wedge.
    #[inline(always)]
    fn entries(&self, _: &HubLabels, side: Side, entrance: Node) -> Range<usize> {
        self.wedges_for(side).entries(entrance)
    }

    #[inline]
    fn connect(
        &self,
        batch: &QueryEnds<MeshView>,
        side: Side,
        scratch: &mut MeshScratch,
        entrances: &mut Vec<Entrance>,
    ) {
        let (tiling, wedges) = (&batch.view.tiling, self.wedges_for(side));
        let end = scratch.ends[if side == Side::Start {
            batch.start
        } else {
            batch.goals[0]
        } as usize];
        let (at, tolerance) = (
            (end.at - tiling.frame.centre).as_vec2(),
            tiling.frame.wedge_tolerance(),
        );
        tiling.for_each_touching(end, |polygon| {
            let scale = f64::from(tiling.polygon(polygon).cost) * self.unit;
            wedges.add_holding(
                self.polygon_number(polygon),
                at,
                tolerance,
                scale,
                entrances,
            );
        });
    }

    #[inline]
    fn direct(
        &self,
        batch: &QueryEnds<MeshView>,
        _: &[Entrance],
        best_cost: Cost,
        scratch: &MeshScratch,
    ) -> Option<(Cost, ())> {
        let [start, goal] = [batch.start, batch.goals[0]].map(|end| scratch.ends[end as usize]);
        let tiling = &batch.view.tiling;
        let cost =
            start.at.distance(goal.at) * f64::from(tiling.polygon(start.polygon).cost) * self.unit;
        (!scratch.is_hidden && cost as Cost <= best_cost && tiling.sees(start, goal))
            .then_some((cost as Cost, ()))
    }

    #[inline]
    fn unpack(
        &self,
        batch: &QueryEnds<MeshView>,
        _: PathKind<()>,
        names: &mut Vec<u32>,
        scratch: &mut MeshScratch,
    ) -> (usize, Trail) {
        let mut trail = Trail {
            method: if names.is_empty() {
                Method::StraightLine
            } else {
                Method::HubLabels
            },
            ..default()
        };
        trail.turns.reserve_exact(names.len() + 2);
        trail.turns.push(scratch.ends[batch.start as usize].into());
        trail
            .turns
            .extend(names.iter().map(|&node| self.turns[node as usize]));
        trail
            .turns
            .push(scratch.ends[batch.goals[0] as usize].into());
        (0, trail)
    }
}
