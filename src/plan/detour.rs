//! Short searches that read the map's surface. They need no view and their work is bounded, so the
//! main thread can run them.

use std::{cell::Cell, cmp::Reverse, collections::BinaryHeap};

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    dijkstra_map::Hop, map_kind::MapKind, path_shape::PathShape, threats::Threats,
    turn_rules::TurnRules,
};
use crate::{
    model::{
        Goal, NavPath, PathPoint, PathSurface, Place, Reach, Segment, SteppingSurface, Surface,
        Traveller,
    },
    search::Node,
};

/// A detour rejoins a long segment about this far along, in the map's resolution.
const REJOIN_DISTANCE: f32 = 12.0;

/// A straight way keeps this share of a flight's gap. Any line between two points that are equally far from a
/// threat comes a little nearer it.
const SHARE_OF_GAP: f32 = 0.99;

/// What the detours of one path must keep to.
#[derive(Clone, Copy)]
pub(crate) struct DetourLimits<'a> {
    pub traveller: &'a Traveller,
    /// What the path was found for.
    pub goal: &'a Goal,
    pub smooth: bool,
    /// How many steps they may try in all.
    pub steps: u32,
}

/// Finds the detours for one path, out of one budget.
pub(crate) struct Detours<'a, K: MapKind> {
    map: &'a K,
    pub(super) surface: &'a K::Surface<'a>,
    traveller: &'a Traveller,
    pub(super) smooth: bool,
    /// What the path flees from, and how near it comes. No detour comes nearer.
    threats: Option<(Threats, f32)>,
    /// How many more steps may be tried.
    budget: Cell<u32>,
}

impl<'a, K: MapKind> Detours<'a, K> {
    pub fn new(
        map: &'a K,
        surface: &'a K::Surface<'a>,
        path: &NavPath,
        limits: DetourLimits<'a>,
    ) -> Self {
        let DetourLimits {
            traveller,
            goal,
            smooth,
            steps,
        } = limits;
        let threats = matches!(goal.reach, Reach::Beyond(_)).then(|| {
            let points = goal
                .places()
                .iter()
                .filter_map(|&place| surface.locate(place));
            let threats = Threats::at(points.collect());
            let gaps = (0..path.points.len()).map(|index| match path.corridor[index].is_link() {
                true => threats.gap(map, path.points[index]),
                false => threats.line_gap(map, path.segment_ends(index)),
            });
            let gap = gaps.fold(f32::INFINITY, f32::min);
            (threats, gap)
        });
        Self {
            map,
            surface,
            traveller,
            smooth,
            threats,
            budget: steps.into(),
        }
    }

    /// A cheap way between two places that takes no link, if the budget allows one to be found.
    pub(super) fn find(&self, from: Place, to: Place) -> Option<NavPath> {
        let (map, surface) = (self.map, self.surface);
        let points = [surface.start_point(from)?, surface.start_point(to)?];
        let starts = surface.anchors(from);
        let rules = TurnRules::new(surface, self.traveller, Some(from)).ok()?;
        // A traveller that is nearer already may go no nearer still.
        let limit = self.threats.as_ref().map(|(threats, gap)| {
            let own = starts
                .iter()
                .map(|&node| threats.gap(map, surface.position(node)));
            (threats, threats.loosened(own.fold(*gap, f32::min)))
        });
        let keeps_gap =
            |line| limit.is_none_or(|(threats, least)| threats.line_gap(map, line) >= least);
        let (first, hops) = self.search(&starts, &surface.anchors(to), |node, exit| {
            rules.may_leave(node, starts.contains(&node))
                && keeps_gap([node, exit].map(|end| surface.position(end)))
        })?;
        let last = hops.last().map_or(first, |hop| hop.to);
        let may_pass = |point| keeps_gap([point; 2]) && rules.lets_pass(surface, last, point);
        let shape = PathShape {
            smooth: self.smooth,
            may_pass: (limit.is_some() || rules.has_stops()).then_some(&may_pass),
            ..default()
        };
        Some(map.build_path(surface, first, hops, points, shape))
    }

    /// The straight way to a path's point, on a map whose paths run between points at any angle. A
    /// search of its nodes would not find the corners that such a path turns on.
    pub(super) fn straight(&self, from: Place, path: &NavPath, index: usize) -> Option<NavPath> {
        let is_any_angle = matches!(path.corridor[index].place, Place::Point(_));
        if !is_any_angle || !self.traveller.zones.is_empty() {
            return None;
        }
        let (surface, first) = (self.surface, self.surface.anchor(from)?);
        let points = [surface.start_point(from)?, path.points[index]];
        let keeps_gap = self.threats.as_ref().is_none_or(|(threats, gap)| {
            let least = gap.min(threats.gap(self.map, points[0]));
            threats.line_gap(self.map, points) >= least * SHARE_OF_GAP
        });
        if !keeps_gap || !surface.is_clear(points[0], points[1]) {
            return None;
        }
        let line = self
            .map
            .build_path(surface, first, Vec::new(), points, default());
        let is_walkable =
            (1..line.points.len()).all(|end| surface.segment_cost(&line, end).is_some());
        is_walkable.then_some(line)
    }

    /// A*, which takes the ground ahead to cost what the cheapest step from the start does.
    fn search(
        &self,
        starts: &[Node],
        ends: &[Node],
        allows: impl Fn(Node, Node) -> bool,
    ) -> Option<(Node, Vec<Hop>)> {
        let surface = self.surface;
        let (start, goal) = (*starts.first()?, surface.position(*ends.first()?));
        let rates = surface
            .exit_costs(start)
            .into_iter()
            .map(|(exit, cost)| cost / surface.position(start).distance(surface.position(exit)));
        let rate = rates
            .filter(|rate| rate.is_finite())
            .reduce(f32::min)
            .unwrap_or(0.0);
        // No cost is negative, so their bits are in their order.
        let entry = |node, cost: f32, point: Vec3| {
            Reverse((
                (cost + rate * point.distance(goal)).to_bits(),
                node,
                cost.to_bits(),
            ))
        };
        let mut reached: FxHashMap<_, _> = starts.iter().map(|&node| (node, (0.0, node))).collect();
        let mut open: BinaryHeap<_> = starts
            .iter()
            .map(|&node| entry(node, 0.0, surface.position(node)))
            .collect();
        let mut last = loop {
            let Reverse((_, node, cost)) = open.pop()?;
            let cost = f32::from_bits(cost);
            if ends.contains(&node) {
                break node;
            }
            if cost > reached[&node].0 {
                continue;
            }
            for (exit, step_cost) in surface.exit_costs(node) {
                self.budget.set(self.budget.get().checked_sub(1)?);
                let (cost, there) = (cost + step_cost, surface.position(exit));
                if reached.get(&exit).is_none_or(|&(known, _)| cost < known) && allows(node, exit) {
                    reached.insert(exit, (cost, node));
                    open.push(entry(exit, cost, there));
                }
            }
        };
        let mut hops = Vec::new();
        while let (_, from) = reached[&last]
            && from != last
        {
            hops.push(Hop {
                from,
                to: last,
                link: None,
            });
            last = from;
        }
        hops.reverse();
        Some((last, hops))
    }

    /// How far along a segment a detour should rejoin it. A network has no places between its points.
    pub(super) fn rejoin_distance(&self) -> f32 {
        self.map
            .resolution()
            .map_or(f32::INFINITY, |cell| cell * REJOIN_DISTANCE)
    }

    /// Whether the segment that ends at point `index` is too long for a detour to go round all of it.
    pub(super) fn is_long(&self, path: &NavPath, index: usize) -> bool {
        let [from, to] = path.segment_ends(index);
        matches!(path.corridor[index].segment, Segment::Steps | Segment::Line)
            && from.distance(to) > 2.0 * self.rejoin_distance()
    }

    /// Adds a point about `share` of the way along a long segment, if the traveller can stand there. A
    /// part that cannot be walked is given no cost.
    pub(super) fn split(&self, path: &mut NavPath, index: usize, share: f32) -> Option<()> {
        let surface = self.surface;
        let [from, to] = path
            .segment_places(index)
            .map(|place| Some(surface.position(surface.node_of(place)?)));
        let line = Segment3d::new(from?, to?);
        let node = surface.anchor(from?.lerp(to?, share).into())?;
        let (point, segment) = (surface.position(node), path.corridor[index].segment);
        let is_on_line = line.closest_point(point).distance(point) <= self.map.resolution()? * 0.01;
        let is_any_angle = self.smooth && segment == Segment::Line
            || matches!(surface.place_of(node), Place::Point(_));
        if !(is_on_line || is_any_angle) || line.vertices.contains(&point) {
            return None;
        }
        path.insert(
            index,
            point,
            PathPoint::new(surface.place_of(node), segment, 0.0),
        );
        for part in [index, index + 1] {
            path.corridor[part].cost = surface.segment_cost(path, part).unwrap_or(0.0);
        }
        Some(())
    }
}
