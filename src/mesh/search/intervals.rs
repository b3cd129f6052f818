//! The search that needs nothing built: A* over the beams of each corner, so that none is spread farther
//! than it has to be (Polyanya: Cui, Harabor and Grastien, 2017).

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::math::DVec2;

use super::{CornerBounds, Targets, Trail, Turn, estimate::Estimate};
use crate::{
    mesh::{
        tiling::{Corner, PolygonId, Spot},
        view::{Beam, Cone, MeshView, Observer},
    },
    model::{Method, PathError, Place},
    search::{Node, SearchSettings},
    task::yield_now,
};

/// The beams that are crossed between yields.
const SLICE: u32 = 512;

/// Stands for no node, and for no root.
const NONE: u32 = u32::MAX;

/// A point at which a path turns.
#[derive(Clone, Copy)]
struct Root {
    spot: Spot,
    cost: f64,
    node: Node,
    parent: u32,
}

/// A beam of a root that is yet to be crossed or, if it has no polygon, the root's whole cone.
#[derive(Clone, Copy)]
struct Open {
    beam: Beam,
    root: u32,
}

/// Memory that searches reuse.
#[derive(Default)]
pub(in crate::mesh) struct IntervalScratch {
    roots: Vec<Root>,
    open: Vec<Open>,
    /// The bits of a priority, above a position in `open`.
    heap: BinaryHeap<Reverse<u64>>,
    /// By node, the least cost at which it has been seen. It is infinite for all but `seen`.
    costs: Vec<f64>,
    seen: Vec<Node>,
    /// What the beam that is being crossed has split into.
    onward: Vec<Beam>,
    /// The beams of one root that are to be crossed at once.
    pending: Vec<Beam>,
}

/// The bits of a heap's key that are a position.
const POSITION_BITS: u32 = 28;

struct IntervalSearch<'a> {
    view: &'a MeshView,
    targets: &'a Targets<'a>,
    landmarks: Option<CornerBounds<'a>>,
    estimate: Estimate,
    scratch: &'a mut IntervalScratch,
    /// The root that is being spread, and its number.
    root: (Root, u32),
    /// The cost, root, target and end of the cheapest path so far.
    best: (f64, u32, u32, Spot),
}

impl Observer for IntervalSearch<'_> {
    #[inline(always)]
    fn corner(&mut self, node: Node, corner: &Corner, tile: u32, offset: DVec2, cost: f64) {
        let cost = self.root.0.cost + offset.length() * cost;
        let frame = &self.view.tiling.frame;
        match corner.onward(offset, frame.tolerance) {
            Some(cone) if self.improves(node, cost) => {
                self.add_root(corner.spot(tile), cost, node, cone)
            }
            Some(_) => {}
            // Even a path that cannot go on from here shows that longer ones are of no use. One that is as
            // short to within rounding may be able to.
            None => _ = self.improves(node, cost + frame.slack * f64::from(self.view.costs[1])),
        }
    }

    #[inline(always)]
    fn may_enter(&self, from: PolygonId, beyond: PolygonId) -> bool {
        self.view.tiling.polygon(beyond).way_out != from
            || self.targets.approaches.contains(beyond)
            || self.view.ways.approaches.contains(beyond)
    }

    #[inline(always)]
    fn beam(&mut self, beam: Beam) {
        self.scratch.onward.push(beam);
    }
}

impl IntervalSearch<'_> {
    #[inline(always)]
    fn improves(&mut self, node: Node, cost: f64) -> bool {
        let least = &mut self.scratch.costs[node as usize];
        let is_better = cost < *least;
        if is_better && std::mem::replace(least, cost).is_infinite() {
            self.scratch.seen.push(node);
        }
        is_better
    }

    #[inline(always)]
    fn push(&mut self, priority: f64, beam: Beam, root: u32) {
        if priority < self.best.0 {
            // The sign and the top of the exponent say nothing, in the range that costs have.
            let bits = (priority + 1e-18).to_bits() - 1e-19f64.to_bits();
            let key =
                (bits << 4 >> POSITION_BITS << POSITION_BITS) | self.scratch.open.len() as u64;
            self.scratch.open.push(Open { beam, root });
            self.scratch.heap.push(Reverse(key));
        }
    }

    /// A little below what [`Self::push`] was given.
    #[inline(always)]
    fn priority_of(key: u64) -> f64 {
        f64::from_bits((key >> POSITION_BITS << POSITION_BITS >> 4) + 1e-19f64.to_bits()) - 1e-18
    }

    #[inline]
    fn add_root(&mut self, spot: Spot, cost: f64, node: Node, cone: Cone) {
        let whole = Beam {
            polygon: PolygonId::WALL,
            from: PolygonId::WALL,
            cone,
        };
        let by_landmarks = (self.landmarks.as_ref())
            .filter(|_| node != NONE)
            .map_or(0.0, |bounds| bounds.at(node));
        let priority = (cost + self.estimate.at(spot.at).max(by_landmarks)).min(1e50);
        self.push(priority, whole, self.scratch.roots.len() as u32);
        self.scratch.roots.push(Root {
            spot,
            cost,
            node,
            parent: self.root.1,
        });
    }

    #[inline(always)]
    fn cross(&mut self, beam: &Beam) {
        let (view, (root, number)) = (self.view, self.root);
        let cost_of = |offset: DVec2| {
            root.cost + offset.length() * f64::from(view.tiling.polygon(beam.polygon).cost)
        };
        self.targets
            .lit_by(view, root.spot.at, beam, |target, offset| {
                let end = Spot {
                    polygon: beam.polygon,
                    at: root.spot.at + offset,
                };
                if cost_of(offset) < self.best.0 && self.targets.admits(view, target, end) {
                    self.best = (cost_of(offset), number, target, end);
                }
            });
        if !view.ways.list.is_empty() {
            for (way, offset) in
                view.ways
                    .lit_by(0, root.spot.at, beam, view.tiling.frame.tolerance)
            {
                let (exit, way) = (view.way_node(way, 1), &view.ways.list[way as usize]);
                let cost = cost_of(offset) + f64::from(way.cost);
                if self.improves(exit, cost) {
                    self.add_root(way.ends[1], cost, exit, Cone::ALL);
                }
            }
        }
        view.cross(root.spot.at, beam, self);
    }

    /// Returns how many polygons it crossed.
    #[inline(always)]
    fn expand(&mut self, beam: Beam) -> u32 {
        let ((root, number), mut crossed) = (self.root, 0);
        let (view, tile) = (self.view, root.spot.polygon.tile);
        let mut pending = std::mem::take(&mut self.scratch.pending);
        if beam.polygon != PolygonId::WALL {
            pending.push(beam);
        } else if let Some(sectors) = view
            .corner_in(tile, root.node)
            .and_then(|corner| view.sectors_in(corner, tile, beam.cone))
        {
            pending.extend(sectors.iter().map(|sector| Beam {
                polygon: PolygonId::new(tile, sector.polygon),
                ..beam
            }));
        } else {
            pending.extend(view.first_beams(root.spot, beam.cone));
        }
        // A beam that has not split would only come straight back off the heap.
        while let Some(beam) = pending.pop().or_else(|| {
            (self.scratch.onward.len() == 1)
                .then(|| self.scratch.onward.pop())
                .flatten()
        }) {
            self.cross(&beam);
            crossed += 1;
        }
        self.scratch.pending = pending;
        while let Some(beam) = self.scratch.onward.pop() {
            let priority = root.cost + self.estimate.through(root.spot.at, beam.cone);
            self.push(priority.min(1e50), beam, number);
        }
        crossed
    }

    fn trail(&self) -> Trail {
        let (_, mut number, target, end) = self.best;
        let mut trail = Trail {
            target,
            method: Method::AStar,
            ..Trail::default()
        };
        trail.turns.push(end.into());
        while let Some(root) = self.scratch.roots.get(number as usize) {
            let way = self.view.way_at(root.node).map(|(way, _)| way);
            trail
                .turns
                .push(Turn::new(root.spot, way.map(|way| way.id)));
            trail.turns.extend(way.map(|way| Turn::from(way.ends[0])));
            number = root.parent;
        }
        trail.turns.reverse();
        trail
    }
}

impl IntervalScratch {
    /// The cheapest trail to any of `targets`, which have been placed. It counts each corner that it turns at
    /// as a node expanded.
    pub async fn search(
        &mut self,
        view: &MeshView,
        start: Spot,
        targets: &Targets<'_>,
        landmarks: Option<CornerBounds<'_>>,
        settings: &SearchSettings,
    ) -> Result<Trail, PathError> {
        self.reset(view.node_count() as usize);
        let origin = Root {
            spot: start,
            cost: 0.0,
            node: NONE,
            parent: NONE,
        };
        let mut search = IntervalSearch {
            view,
            targets,
            landmarks,
            // A lower weight could only make it slower.
            estimate: Estimate::new(view, targets, settings.weight.max(1.0)),
            scratch: self,
            root: (origin, NONE),
            best: (f64::INFINITY, NONE, 0, start),
        };
        search.add_root(start, 0.0, NONE, Cone::ALL);
        let budget = settings.node_budget.unwrap_or(u32::MAX);
        let (mut expanded, mut explored, mut since_yield) = (0, Vec::new(), 0);
        while let Some(Reverse(key)) = search.scratch.heap.pop()
            && IntervalSearch::priority_of(key) < search.best.0
        {
            let Open { beam, root: number } =
                search.scratch.open[key as usize & ((1 << POSITION_BITS) - 1)];
            let root = search.scratch.roots[number as usize];
            if (search.scratch.costs.get(root.node as usize))
                .is_some_and(|&least| least < root.cost)
            {
                continue;
            }
            if beam.polygon == PolygonId::WALL {
                if expanded == budget {
                    return Err(PathError::BudgetSpent(budget));
                }
                expanded += 1;
                explored.extend(
                    settings
                        .record_explored
                        .then(|| Place::from(view.point(root.spot))),
                );
            }
            search.root = (root, number);
            since_yield += search.expand(beam);
            if since_yield >= SLICE {
                since_yield = 0;
                yield_now().await;
            }
        }
        let found = search.best.0.is_finite().then(|| Trail {
            expanded,
            explored,
            ..search.trail()
        });
        found.ok_or(PathError::Unreachable)
    }

    fn reset(&mut self, nodes: usize) {
        for node in self.seen.drain(..) {
            self.costs[node as usize] = f64::INFINITY;
        }
        self.costs
            .resize(nodes.max(self.costs.len()), f64::INFINITY);
        self.roots.clear();
        self.open.clear();
        self.heap.clear();
        self.onward.clear();
    }
}
