//! A safe estimate on a grid with several goals, floors or links.
//!
//! A route ends at a goal or enters a link. Each such place is a *beacon*, with a lower bound on the
//! cost from there on, and the estimate is the least over the beacons of a node's floor. Crowds of
//! beacons are merged into boxes, which keeps the estimate quick, and consistent too.

use std::ops::Range;

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    map::{GridView, Lattice, Layout, Movement, Rate, STRAIGHT},
    search::{Cost, Graph, Heuristic, Neighbours, Node, Nowhere, Order, Search, Via},
};

/// The most boxes that one floor's goals, or its link ends, are merged into.
const BOXES_A_FLOOR: usize = 8;

/// The estimate where no goal can be reached.
const HOPELESS: Cost = 1 << 57;

/// The least that it can cost to cover given distances along the axes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Metric {
    /// So much for each cell of the longest distance, and so much for each of the shorter.
    Steps {
        long: Cost,
        short: Cost,
    },
    Straight {
        per_cell: f64,
    },
}

impl Metric {
    pub fn new(heuristic: Heuristic, movement: Movement, rate: Rate) -> Self {
        let long = Cost::from(rate) * Cost::from(STRAIGHT);
        let is_hex = movement.layout.is_hex();
        let short = match heuristic {
            Heuristic::Euclidean => {
                let scale = if is_hex {
                    std::f64::consts::FRAC_1_SQRT_2
                } else {
                    1.0
                };
                return Self::Straight {
                    per_cell: long as f64 * scale,
                };
            }
            _ if is_hex => 0,
            Heuristic::Auto if movement.has_diagonals() => {
                Cost::from(rate) * Cost::from(movement.diagonal_length()) - long
            }
            Heuristic::Auto | Heuristic::Manhattan => long,
        };
        Self::Steps { long, short }
    }

    /// The third axis is that of hexagons' cube coordinates, and zero for squares.
    #[inline(always)]
    pub fn cost(self, apart: UVec3) -> Cost {
        match self {
            Self::Steps { long, short } => {
                long * Cost::from(apart.max_element()) + short * Cost::from(apart.x.min(apart.y))
            }
            Self::Straight { per_cell } => (apart.as_dvec3().length() * per_cell) as i64 as Cost,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Zone {
    floor: i32,
    min: IVec3,
    max: IVec3,
}

impl Zone {
    #[inline(always)]
    fn of(lattice: &Lattice, layout: Layout, node: Node) -> Self {
        let cell = lattice.cell(node);
        let axial = layout.to_axial(cell.xy());
        let point = axial.extend(if layout.is_hex() {
            axial.element_sum()
        } else {
            0
        });
        Self {
            floor: cell.floor,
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
) -> Vec<Zone> {
    let zone = |node| (Zone::of(&view.lattice, view.movement.layout, node), node);
    let mut points: Vec<_> = nodes.map(zone).collect();
    points.sort_unstable_by_key(|&(_, node)| node);
    points.dedup_by_key(|&mut (_, node)| node);
    let mut zones = Vec::new();
    for floor in points.chunk_by_mut(|a, b| a.0.floor == b.0.floor) {
        let mut pending = vec![(floor, BOXES_A_FLOOR)];
        while let Some((points, boxes)) = pending.pop() {
            let bounds = points.iter().fold(points[0].0, |all, (point, _)| Zone {
                min: all.min.min(point.min),
                max: all.max.max(point.max),
                ..all
            });
            if boxes == 1 || points.len() == 1 {
                points
                    .iter()
                    .for_each(|&(_, node)| assign(node, zones.len()));
                zones.push(bounds);
            } else {
                let axis = (bounds.max - bounds.min).max_position();
                let middle = points.len() / 2;
                points.select_nth_unstable_by_key(middle, |&(point, node)| (point.min[axis], node));
                let (low, high) = points.split_at_mut(middle);
                pending.extend([(low, boxes / 2), (high, boxes / 2)]);
            }
        }
    }
    zones
}

/// A view's links, as the cheapest from each box of link ends to each other.
#[derive(Default)]
pub(crate) struct LinkGroups {
    zones: Vec<Zone>,
    /// For each zone, the zones that a link leads to it from, with its cost.
    arrivals: Vec<FxHashMap<usize, Cost>>,
}

impl LinkGroups {
    pub fn of(view: &GridView) -> Self {
        let links = &view.crossings;
        let ends = links
            .forward
            .iter()
            .chain(links.backward.iter())
            .map(|(node, _)| node);
        let mut zone_of = FxHashMap::default();
        let zones = cluster(view, ends, |node, zone| _ = zone_of.insert(node, zone));
        let mut arrivals = vec![FxHashMap::default(); zones.len()];
        for (from, ways) in links.forward.iter() {
            for way in ways {
                let cost = arrivals[zone_of[&way.to]]
                    .entry(zone_of[&from])
                    .or_insert(way.cost);
                *cost = way.cost.min(*cost);
            }
        }
        Self { zones, arrivals }
    }

    fn on_floor(&self, floor: i32) -> Range<usize> {
        self.zones.partition_point(|zone| zone.floor < floor)
            ..self.zones.partition_point(|zone| zone.floor <= floor)
    }
}

/// The relaxed problem, searched backwards from the goals. Node `2z` enters a link in zone `z`, and
/// node `2z + 1` has just left one there.
struct Relaxed<'a> {
    groups: &'a LinkGroups,
    metric: Metric,
}

impl Relaxed<'_> {
    /// The nodes from which `beacon` can be walked to, and the least that costs.
    fn walks_to(&self, beacon: Zone) -> impl Iterator<Item = (Node, Cost)> {
        let walk = move |zone: usize| self.metric.cost(self.groups.zones[zone].gap(&beacon));
        self.groups
            .on_floor(beacon.floor)
            .map(move |zone| (zone as Node * 2 + 1, walk(zone)))
    }
}

impl Graph for Relaxed<'_> {
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        let zone = node as usize / 2;
        if node.is_multiple_of(2) {
            for (from, walk) in self.walks_to(self.groups.zones[zone]) {
                neighbours.offer(from, cost + walk, Via::EDGE, node);
            }
        } else {
            for (&from, &link) in &self.groups.arrivals[zone] {
                neighbours.offer(from as Node * 2, cost + link, Via::EDGE, node);
            }
        }
    }
}

pub(crate) struct Beacons {
    lattice: Lattice,
    layout: Layout,
    metric: Metric,
    /// For each floor.
    beacons: Vec<Vec<(Zone, Cost)>>,
}

impl Beacons {
    /// `search` is only borrowed as working memory.
    pub fn new(
        view: &GridView,
        groups: &LinkGroups,
        goals: impl Iterator<Item = Node>,
        metric: Metric,
        search: &mut Search,
    ) -> Self {
        let mut beacons = vec![Vec::new(); view.lattice.floors as usize];
        let mut relaxed = Relaxed { groups, metric };
        search.reset(groups.zones.len() * 2, Order::EXACT);
        for goal in cluster(view, goals, |_, _| ()) {
            beacons[goal.floor as usize].push((goal, 0));
            relaxed
                .walks_to(goal)
                .for_each(|(node, cost)| search.start_at(node, cost));
        }
        search.run(&mut relaxed, &Nowhere, u32::MAX);
        let onward =
            |(&zone, index): (&Zone, Node)| Some((zone, search.records().cost(index * 2)?));
        let mut entrances: Vec<_> = groups.zones.iter().zip(0..).filter_map(onward).collect();
        entrances.sort_by_key(|&(_, cost)| cost);
        for (zone, cost) in entrances {
            let floor = &mut beacons[zone.floor as usize];
            let is_no_better =
                |(other, rest): &(Zone, Cost)| metric.cost(zone.gap(other)) + rest <= cost;
            if zone.min != zone.max || !floor.iter().any(is_no_better) {
                floor.push((zone, cost));
            }
        }
        Self {
            lattice: view.lattice,
            layout: view.movement.layout,
            metric,
            beacons,
        }
    }

    #[inline(always)]
    pub fn estimate(&self, node: Node) -> Cost {
        let here = Zone::of(&self.lattice, self.layout, node);
        let beacons = self.beacons[here.floor as usize].iter();
        beacons.fold(HOPELESS, |least, (zone, rest)| {
            least.min(self.metric.cost(here.gap(zone)) + rest)
        })
    }
}
