//! A shortest path map: the cheapest path from every point of a view to one goal.
//!
//! Dijkstra's algorithm runs back from the goal, and each polygon keeps the beams that lit it. The path from a
//! point goes first to the best root whose beam holds it.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::{math::DVec2, prelude::*};

use super::{Form, Target, Targets, Trail, Turn};
use crate::{
    mesh::{
        tiling::{NO_CORNER, PolygonId, Spot},
        view::{Beam, Cone, MeshView},
    },
    model::{LinkId, Method},
    search::Node,
    task::yield_now,
};

/// Each disc costs a raycast from every corner.
const MAX_DISCS: usize = 8;

/// A point that paths turn or end at.
#[derive(Clone, Copy)]
struct Root {
    spot: Spot,
    cost: f64,
    onward: Onward,
}

#[derive(Clone, Copy)]
enum Onward {
    /// To the root with this number, and by this link.
    To(u32, Option<LinkId>),
    /// It is on the target with this number.
    End(u32),
}

/// What one root sees of one polygon.
#[derive(Clone, Copy)]
struct Wedge {
    polygon: u32,
    root: u32,
    /// Unit vectors, as in a [`Cone`].
    sides: [Vec2; 2],
}

pub(in crate::mesh) struct PathMap {
    pub targets: Vec<Target>,
    roots: Vec<Root>,
    /// By tile, and then sorted by polygon.
    wedges: Vec<Vec<Wedge>>,
}

struct Builder<'a> {
    view: &'a MeshView,
    roots: Vec<Root>,
    /// By root: its node, and where it is to be spread.
    pending: Vec<(Option<Node>, Cone)>,
    heap: BinaryHeap<Reverse<(u64, u32)>>,
    /// By node, the least cost at which it has been seen.
    costs: Vec<f64>,
}

impl Builder<'_> {
    /// It is spread only if it has a cone.
    fn add(&mut self, root: Root, node: Option<Node>, cone: Option<Cone>) -> u32 {
        let number = self.roots.len() as u32;
        self.roots.push(root);
        self.pending.push((node, cone.unwrap_or_default()));
        self.heap
            .extend(cone.map(|_| Reverse((root.cost.to_bits(), number))));
        number
    }

    /// Relaxes a corner or a link's exit, from which a path can go straight to a root.
    fn offer(&mut self, node: Node, cost: f64, next: u32) {
        let (view, frame) = (self.view, &self.view.tiling.frame);
        if cost >= self.costs[node as usize] {
            return;
        }
        let spot = view.turn_at(node).spot;
        let root = Root {
            spot,
            cost,
            onward: Onward::To(next, None),
        };
        if let Some((way, _)) = view.way_at(node) {
            self.costs[node as usize] = cost;
            let onward = Onward::To(self.add(root, None, None), Some(way.id));
            let entrance = Root {
                spot: way.ends[0],
                cost: cost + f64::from(way.cost),
                onward,
            };
            self.costs[node as usize - 1] = entrance.cost;
            self.add(entrance, Some(node - 1), Some(Cone::ALL));
            return;
        }
        let heading = spot.at - self.roots[next as usize].spot.at;
        let cone = view.corner(node).0.onward(heading, frame.tolerance);
        // A path that is as short to within rounding may be able to turn here, though this one cannot.
        let rounding = cone.map_or(frame.slack * f64::from(view.costs[1]), |_| 0.0);
        self.costs[node as usize] = self.costs[node as usize].min(cost + rounding);
        if cone.is_some() {
            self.add(root, Some(node), cone);
        }
    }

    fn add_end(&mut self, spot: Spot, target: u32, cone: Option<Cone>) -> u32 {
        self.add(
            Root {
                spot,
                cost: 0.0,
                onward: Onward::End(target),
            },
            None,
            cone,
        )
    }

    /// A path ends on a disc where its rim meets a wall or a border, or else heads for its centre.
    async fn add_disc(&mut self, disc: &Target, number: u32) {
        let view = self.view;
        for polygon in Vec::from_iter(disc.polygons(view)) {
            let sides = view.tiling.sides(polygon);
            let walls = sides.filter(|(edge, _)| edge.is_wall() || edge.crossings != NO_CORNER);
            let ends =
                (walls.flat_map(|(_, line)| disc.rim_on(line))).map(|at| Spot { polygon, at });
            for end in ends.filter(|&end| disc.is_on_storey(view, end)) {
                self.add_end(end, number, Some(Cone::ALL));
            }
        }
        for node in
            (0..view.node_count()).filter(|&node| !matches!(view.way_at(node), Some((_, 0))))
        {
            if let Some((end, cost)) = straight_to(view, view.turn_at(node).spot, disc)
                && (cost > 0.0 || view.way_at(node).is_some())
            {
                let end = self.add_end(end, number, None);
                self.offer(node, cost, end);
            }
            if node % 64 == 0 {
                yield_now().await;
            }
        }
    }
}

/// The nearest point of a disc and the cost to there, if nothing is in the way.
fn straight_to(view: &MeshView, from: Spot, disc: &Target) -> Option<(Spot, f64)> {
    let (tiling, at) = (&view.tiling, disc.nearest(from.at));
    // On a border it may set off across either side.
    let by_way_of = |polygon| {
        let from = Spot { polygon, ..from };
        let mut ends = (at == from.at)
            .then_some(from)
            .into_iter()
            .chain(tiling.under(at));
        let end = ends.find(|&end| disc.is_on_storey(view, end) && tiling.sees(from, end))?;
        Some((
            end,
            at.distance(from.at) * f64::from(tiling.polygon(polygon).cost),
        ))
    };
    tiling
        .touching(from)
        .into_iter()
        .filter_map(by_way_of)
        .min_by(|a, b| a.1.total_cmp(&b.1))
}

impl PathMap {
    /// `None` if the targets are not points and a few discs, or it would take more than `max_bytes`.
    pub async fn new(view: &MeshView, targets: &Targets<'_>, max_bytes: usize) -> Option<Self> {
        let areas = targets
            .list
            .iter()
            .filter(|target| target.form != Form::Point);
        if areas.count() > MAX_DISCS {
            return None;
        }
        let mut builder = Builder {
            view,
            roots: Vec::new(),
            pending: Vec::new(),
            heap: BinaryHeap::new(),
            costs: vec![f64::INFINITY; view.node_count() as usize],
        };
        for (number, target) in (0..).zip(&targets.list) {
            match target.form {
                Form::Point => _ = builder.add_end(target.spot(), number, Some(Cone::ALL)),
                Form::Disc => builder.add_disc(target, number).await,
                Form::Circle | Form::Line(_) => return None,
            }
        }
        let (mut wedges, mut count) = (vec![Vec::new(); view.tiling.tiles.len()], 0);
        let (mut corners, mut exits) = (Vec::new(), Vec::new());
        while let Some(Reverse((_, number))) = builder.heap.pop() {
            let (root, (node, cone)) = (
                builder.roots[number as usize],
                builder.pending[number as usize],
            );
            if node.is_some_and(|node| builder.costs[node as usize] < root.cost) {
                continue;
            }
            let (count_before, source) = (count, root.spot.at);
            let lit = |beam: &Beam| {
                let PolygonId {
                    tile,
                    index: polygon,
                } = beam.polygon;
                wedges[tile as usize].push(Wedge {
                    polygon,
                    root: number,
                    sides: beam.cone.unit_sides(),
                });
                count += 1;
                let rate = f64::from(view.tiling.polygon(beam.polygon).cost);
                let lit = view
                    .ways
                    .lit_by(1, source, beam, view.tiling.frame.tolerance);
                exits.extend(
                    lit.map(|(way, offset)| (view.way_node(way, 1), offset.length() * rate)),
                );
            };
            view.spread(root.spot, cone, lit, |node, _, _, cost| {
                corners.push((node, cost))
            });
            for (node, cost) in corners.drain(..).chain(exits.drain(..)) {
                builder.offer(node, root.cost + cost, number);
            }
            if count * size_of::<Wedge>() + size_of_val(&*builder.roots) > max_bytes {
                return None;
            }
            if count / 256 != count_before / 256 {
                yield_now().await;
            }
        }
        for list in &mut wedges {
            list.sort_unstable_by_key(|wedge| (wedge.polygon, wedge.root));
            list.shrink_to_fit();
            yield_now().await;
        }
        builder.roots.shrink_to_fit();
        Some(Self {
            targets: targets.list.to_vec(),
            roots: builder.roots,
            wedges,
        })
    }

    pub fn bytes(&self) -> usize {
        let wedges = self
            .wedges
            .iter()
            .map(|list| size_of_val(list) + size_of_val(&**list));
        size_of_val(&*self.roots) + wedges.sum::<usize>()
    }

    /// `view` is the one that it was made on.
    pub fn trail_from(&self, view: &MeshView, start: Spot) -> Option<Trail> {
        let tiling = &view.tiling;
        let mut best: Option<(f64, Root)> = None;
        let mut offer = |cost: f64, root| {
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, root));
            }
        };
        for polygon in tiling.touching(start) {
            let list = &self.wedges[polygon.tile as usize];
            let own = list[list.partition_point(|wedge| wedge.polygon < polygon.index)..].iter();
            let rate = f64::from(tiling.polygon(polygon).cost);
            for wedge in own.take_while(|wedge| wedge.polygon == polygon.index) {
                let root = self.roots[wedge.root as usize];
                let offset: DVec2 = start.at - root.spot.at;
                if Cone(wedge.sides.map(|side| side.as_dvec2()))
                    .holds(offset, tiling.frame.wedge_tolerance().into())
                {
                    offer(root.cost + offset.length() * rate, root);
                }
            }
        }
        for (number, disc) in (0..)
            .zip(&self.targets)
            .filter(|(_, it)| it.form == Form::Disc)
        {
            if let Some((spot, cost)) = straight_to(view, start, disc) {
                offer(
                    cost,
                    Root {
                        spot,
                        cost: 0.0,
                        onward: Onward::End(number),
                    },
                );
            }
        }
        let mut root = best?.1;
        let mut trail = Trail {
            method: Method::Dijkstra,
            ..default()
        };
        trail.turns.extend([start, root.spot].map(Turn::from));
        loop {
            match root.onward {
                Onward::To(next, link) => {
                    root = self.roots[next as usize];
                    trail.turns.push(Turn::new(root.spot, link));
                }
                Onward::End(target) => return Some(Trail { target, ..trail }),
            }
        }
    }
}
