//! An admissible heuristic on a grid with several goals, floors or off-mesh links.
//!
//! A path ends at a goal or enters a link. Each such place is a *portal*, with a lower bound on the
//! cost from there on, and the estimate is the least over the portals of a node's floor. Many
//! portals are merged into a few boxes, which keeps the heuristic fast, and consistent too.

use std::ops::Range;

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    lattice::Lattice,
    metric::{DistanceHeuristic, Metric, coordinates},
    view::GridView,
};
use crate::{
    model::Layout,
    search::{Cost, Graph, Neighbours, NoGoal, Node, OpenListKind, Search, Via},
};

/// The most boxes that one floor's goals, or its link ends, are merged into.
const MAX_BOXES_PER_FLOOR: usize = 8;

/// The estimate where no goal can be reached.
const UNREACHABLE: f32 = (1u64 << 57) as f32;

/// Sums in `f32` are raised by this much, so that rounding never leaves a tie just short, to be
/// explored. A path may then cost as much more than the cheapest.
const ROUNDING: f32 = 1.0 + 1e-6;

#[derive(Clone, Copy, Debug)]
struct Aabb {
    floor: i32,
    min: IVec3,
    max: IVec3,
}

impl Aabb {
    #[inline(always)]
    fn of(lattice: &Lattice, layout: Layout, node: Node) -> Self {
        let (floor, point) = coordinates(lattice, layout, node);
        Self {
            floor,
            min: point,
            max: point,
        }
    }

    #[inline(always)]
    fn gap(&self, other: &Self) -> UVec3 {
        (self.min - other.max)
            .max(other.min - self.max)
            .max(IVec3::ZERO)
            .as_uvec3()
    }
}

/// Merges nodes into boxes, in order of floor, and tells `assign` which box each went to.
fn cluster(
    view: &GridView,
    nodes: impl Iterator<Item = Node>,
    mut assign: impl FnMut(Node, usize),
) -> Vec<Aabb> {
    let aabb = |node| (Aabb::of(&view.lattice, view.movement.layout, node), node);
    let mut points: Vec<_> = nodes.map(aabb).collect();
    points.sort_unstable_by_key(|&(_, node)| node);
    points.dedup_by_key(|&mut (_, node)| node);
    let mut boxes = Vec::new();
    for floor in points.chunk_by_mut(|a, b| a.0.floor == b.0.floor) {
        let mut pending = vec![(floor, MAX_BOXES_PER_FLOOR)];
        while let Some((points, allowed)) = pending.pop() {
            let bounds = points.iter().fold(points[0].0, |all, (point, _)| Aabb {
                min: all.min.min(point.min),
                max: all.max.max(point.max),
                ..all
            });
            if allowed == 1 || points.len() == 1 {
                points
                    .iter()
                    .for_each(|&(_, node)| assign(node, boxes.len()));
                boxes.push(bounds);
            } else {
                let axis = (bounds.max - bounds.min).max_position();
                let middle = points.len() / 2;
                points.select_nth_unstable_by_key(middle, |&(point, node)| (point.min[axis], node));
                let (low, high) = points.split_at_mut(middle);
                pending.extend([(low, allowed / 2), (high, allowed / 2)]);
            }
        }
    }
    boxes
}

/// A view's links, as the cheapest from each box of link ends to each other.
#[derive(Default)]
pub(super) struct LinkGroups {
    boxes: Vec<Aabb>,
    /// For each box, the boxes that a link leads to it from, with its cost.
    arrivals: Vec<FxHashMap<usize, Cost>>,
    /// Whether any box holds more than one cell.
    is_merged: bool,
    /// How far links reach along each axis and in floors, and the least that such a link costs.
    spans: FxHashMap<(UVec3, u32), Cost>,
}

impl LinkGroups {
    pub fn of(view: &GridView) -> Self {
        let links = &view.link_edges;
        let ends = links
            .forward
            .iter()
            .chain(links.backward.iter())
            .map(|(node, _)| node);
        let mut box_of = FxHashMap::default();
        let boxes = cluster(view, ends, |node, aabb| _ = box_of.insert(node, aabb));
        let mut arrivals = vec![FxHashMap::default(); boxes.len()];
        let mut spans = FxHashMap::default();
        for (from, outgoing) in links.forward.iter() {
            for link in outgoing {
                let [start, end] =
                    [from, link.to].map(|node| Aabb::of(&view.lattice, view.movement.layout, node));
                let least = spans
                    .entry((start.gap(&end), start.floor.abs_diff(end.floor)))
                    .or_insert(link.cost);
                *least = link.cost.min(*least);
                let cost = arrivals[box_of[&link.to]]
                    .entry(box_of[&from])
                    .or_insert(link.cost);
                *cost = link.cost.min(*cost);
            }
        }
        let is_merged = boxes.iter().any(|aabb| aabb.min != aabb.max);
        Self {
            boxes,
            arrivals,
            is_merged,
            spans,
        }
    }

    /// Whether the heuristic knows where each link is, and not only roughly.
    pub fn is_exact(&self) -> bool {
        !self.boxes.is_empty() && !self.is_merged
    }

    /// The heuristic that ignores where links are, unless one is cheaper than the ground it passes
    /// over.
    pub fn distance_heuristic(
        &self,
        view: &GridView,
        metric: Metric,
        goal: Node,
    ) -> Option<DistanceHeuristic> {
        let mut cost_per_floor = None;
        for (&(apart, floors), &cost) in &self.spans {
            let surplus = cost.checked_sub(metric.cost(apart))?;
            cost_per_floor = cost_per_floor
                .into_iter()
                .chain(surplus.checked_div(floors.into()))
                .min();
        }
        Some(DistanceHeuristic::new(
            view.lattice,
            view.movement.layout,
            metric,
            goal,
            cost_per_floor.unwrap_or(0),
        ))
    }

    fn on_floor(&self, floor: i32) -> Range<usize> {
        self.boxes.partition_point(|aabb| aabb.floor < floor)
            ..self.boxes.partition_point(|aabb| aabb.floor <= floor)
    }
}

/// The relaxed problem, searched backwards from the goals. Node `2b` enters a link in box `b`, and
/// node `2b + 1` has just left one there.
struct Relaxed<'a> {
    groups: &'a LinkGroups,
    metric: Metric,
}

impl Relaxed<'_> {
    /// The nodes from which `portal` can be walked to, and the least that costs.
    fn walks_to(&self, portal: Aabb) -> impl Iterator<Item = (Node, Cost)> {
        let walk = move |aabb: usize| self.metric.cost(self.groups.boxes[aabb].gap(&portal));
        self.groups
            .on_floor(portal.floor)
            .map(move |aabb| (aabb as Node * 2 + 1, walk(aabb)))
    }
}

impl Graph for Relaxed<'_> {
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        let aabb = node as usize / 2;
        if node.is_multiple_of(2) {
            for (from, walk) in self.walks_to(self.groups.boxes[aabb]) {
                neighbours.offer(from, cost + walk, Via::EDGE, node);
            }
        } else {
            for (&from, &link) in &self.groups.arrivals[aabb] {
                neighbours.offer(from as Node * 2, cost + link, Via::EDGE, node);
            }
        }
    }
}

pub(super) struct PortalHeuristic {
    lattice: Lattice,
    layout: Layout,
    metric: Metric,
    /// For each floor.
    portals: Vec<Vec<AabbX4>>,
}

/// Four portals, one in each SIMD lane.
struct AabbX4 {
    min: [Vec4; 3],
    max: [Vec4; 3],
    onward: Vec4,
}

impl AabbX4 {
    fn of(portals: &[(Aabb, Cost)]) -> Self {
        let lanes = |part: &dyn Fn(&(Aabb, Cost)) -> f32| {
            Vec4::from_array(std::array::from_fn(|lane| {
                part(&portals[lane % portals.len()])
            }))
        };
        Self {
            min: std::array::from_fn(|axis| lanes(&|(aabb, _)| aabb.min[axis] as f32)),
            max: std::array::from_fn(|axis| lanes(&|(aabb, _)| aabb.max[axis] as f32)),
            onward: lanes(&|&(_, cost)| cost as f32),
        }
    }
}

impl PortalHeuristic {
    /// `search` is only borrowed as working memory.
    pub fn new(
        view: &GridView,
        groups: &LinkGroups,
        goals: impl Iterator<Item = Node>,
        metric: Metric,
        search: &mut Search,
    ) -> Self {
        let mut portals = vec![Vec::new(); view.lattice.floors as usize];
        let mut relaxed = Relaxed { groups, metric };
        search.reset(groups.boxes.len() * 2, OpenListKind::EXACT);
        for goal in cluster(view, goals, |_, _| ()) {
            portals[goal.floor as usize].push((goal, 0));
            relaxed
                .walks_to(goal)
                .for_each(|(node, cost)| search.start_at(node, cost));
        }
        search.run(&mut relaxed, &NoGoal, u32::MAX);
        let onward =
            |(&aabb, index): (&Aabb, Node)| Some((aabb, search.records().cost(index * 2)?));
        let mut entrances: Vec<_> = groups.boxes.iter().zip(0..).filter_map(onward).collect();
        entrances.sort_by_key(|&(_, cost)| cost);
        for (aabb, cost) in entrances {
            let floor = &mut portals[aabb.floor as usize];
            let is_no_better =
                |(other, rest): &(Aabb, Cost)| metric.cost(aabb.gap(other)) + rest <= cost;
            if aabb.min != aabb.max || !floor.iter().any(is_no_better) {
                floor.push((aabb, cost));
            }
        }
        Self {
            lattice: view.lattice,
            layout: view.movement.layout,
            metric,
            portals: portals
                .iter()
                .map(|floor| floor.chunks(4).map(AabbX4::of).collect())
                .collect(),
        }
    }

    #[inline(always)]
    pub fn estimate(&self, node: Node) -> Cost {
        let (floor, here) = coordinates(&self.lattice, self.layout, node);
        let here = here.as_vec3().to_array().map(Vec4::splat);
        let least =
            self.portals[floor as usize]
                .iter()
                .fold(Vec4::splat(UNREACHABLE), |least, four| {
                    let gaps = std::array::from_fn(|axis| {
                        (four.min[axis] - here[axis])
                            .max(here[axis] - four.max[axis])
                            .max(Vec4::ZERO)
                    });
                    least.min(self.metric.costs(gaps) + four.onward)
                });
        (least.min_element() * ROUNDING) as i64 as Cost
    }
}
