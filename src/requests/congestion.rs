//! Where avoiding agents are in each other's way, as prices for a search.

use std::{borrow::Cow, sync::Arc};

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    model::{NavPath, Numbering, Place, Surface, Traveller},
    nav_graph::NavGraph,
    plan::AgentLocation,
    search::Node,
};

/// The most places that one search prices. Those nearest its start are kept.
pub(crate) const MAX_PRICED: usize = 1500;
/// The price of a place under a body that will not move: the most that a price may be.
const MAX_PRICE: f32 = 1000.0;
/// How many of its own radii an agent would walk to avoid one that it could push aside.
const PUSH_DELAY: f32 = 60.0;

/// The jams and the resting bodies on one map, at one moment. Its lists are in no query's order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Congestion {
    pub numbering: Numbering,
    /// By node, how far an agent could have walked in the time that it loses there.
    pub delays: FxHashMap<Node, f32>,
    pub resting: Vec<RestingBody>,
}

/// An avoiding agent that is going nowhere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RestingBody {
    pub position: Vec3,
    pub radius: f32,
    /// The least priority that can push it aside, or `None` if nothing can.
    pub yields_to: Option<i16>,
}

/// What one agent wants its next search to allow for.
#[derive(Clone, Debug)]
pub(crate) struct Detour {
    pub congestion: Arc<Congestion>,
    pub priority: i16,
    /// The radius of its body, which may be more than its traveller's.
    pub radius: f32,
    /// Whether to go round every resting body, and so to end on a free part of the goal.
    pub seeks_free_end: bool,
    /// Ends of its paths that it has found taken. One may lie under a body though its node does not.
    pub taken_ends: Vec<Vec3>,
    /// How much walking another path must save to be taken.
    pub min_gain: f32,
}

/// A [`Detour`] in the costs of one map and traveller.
pub(super) struct Prices {
    by_node: FxHashMap<Node, f32>,
    numbering: Numbering,
    /// The price of a place under a body that can be pushed aside.
    push_price: f32,
    pub min_gain: f32,
}

impl Congestion {
    /// Brings it in line with a map that may have grown or slid.
    pub fn renumber(this: &mut Arc<Self>, nav: &NavGraph) {
        if let Cow::Owned(delays) = renumbered(&this.delays, this.numbering, nav) {
            let this = Arc::make_mut(this);
            this.delays = delays;
            this.numbering = nav.numbering();
        }
    }

    /// The delay, in world units of walking, on the next `reach` of a path.
    pub fn delay_ahead(
        &self,
        nav: &NavGraph,
        surface: &dyn Surface,
        path: &NavPath,
        progress: (usize, AgentLocation),
        reach: f32,
    ) -> f32 {
        sum_along(&self.delays, nav, surface, path, progress, reach)
    }
}

/// `values` by the nodes that `nav` now has.
fn renumbered<'a>(
    values: &'a FxHashMap<Node, f32>,
    numbering: Numbering,
    nav: &NavGraph,
) -> Cow<'a, FxHashMap<Node, f32>> {
    if numbering == nav.numbering() {
        return Cow::Borrowed(values);
    }
    let mut entries = Vec::from_iter(values.clone());
    nav.renumber(numbering, entries.iter_mut().map(|(node, _)| node));
    Cow::Owned(entries.into_iter().collect())
}

/// Adds up the values of the nodes on a path, from `position` on and for about `reach`.
fn sum_along(
    values: &FxHashMap<Node, f32>,
    nav: &NavGraph,
    surface: &dyn Surface,
    path: &NavPath,
    (next, location): (usize, AgentLocation),
    mut reach: f32,
) -> f32 {
    let value = |node: Option<Node>| {
        node.and_then(|node| values.get(&node).copied())
            .unwrap_or(0.0)
    };
    let (mut from, mut sum) = (location.position, 0.0);
    for (&to, end) in path.points.iter().zip(&path.corridor).skip(next) {
        let length = from.distance(to);
        match nav.resolution().filter(|_| !end.is_link()) {
            Some(cell) => {
                let samples = (length / cell).ceil();
                for sample in 1..=samples.min(reach / cell + 1.0) as u32 {
                    let point = from.lerp(to, sample as f32 / samples);
                    sum += value(surface.node_under(point)) * length / (samples * cell);
                }
            }
            None => sum += value(surface.node_of(end.place)),
        }
        from = to;
        reach -= length;
        if reach <= 0.0 {
            break;
        }
    }
    sum
}

impl Detour {
    /// `cost_per_length` converts walking to the map's costs.
    pub(super) fn prices(
        &self,
        nav: &NavGraph,
        surface: &dyn Surface,
        start: Vec3,
        cost_per_length: f32,
    ) -> Prices {
        let delays = renumbered(&self.congestion.delays, self.congestion.numbering, nav);
        let mut prices: Vec<_> = delays
            .iter()
            .map(|(&node, &delay)| (node, (delay * cost_per_length).min(MAX_PRICE)))
            .collect();
        let push_price = (self.radius * PUSH_DELAY * cost_per_length).min(MAX_PRICE);
        for body in self.bodies_in_the_way(start) {
            let price = if self.cannot_push(body) {
                MAX_PRICE
            } else {
                push_price
            };
            prices.extend(
                body.nodes_within(self.radius, nav, surface)
                    .into_iter()
                    .map(|node| (node, price)),
            );
        }
        // Of two prices for a node the higher comes first, and is kept.
        prices.sort_by_cached_key(|&(node, price)| {
            (
                surface.position(node).distance_squared(start).to_bits(),
                node,
                !price.to_bits(),
            )
        });
        prices.dedup_by_key(|&mut (node, _)| node);
        prices.truncate(MAX_PRICED);
        Prices {
            by_node: prices.into_iter().collect(),
            numbering: nav.numbering(),
            push_price,
            min_gain: self.min_gain * cost_per_length,
        }
    }

    fn cannot_push(&self, body: &RestingBody) -> bool {
        body.yields_to.is_none_or(|least| self.priority < least)
    }

    /// The resting bodies that it would go round, nearest `start` first.
    fn bodies_in_the_way(&self, start: Vec3) -> Vec<&RestingBody> {
        let is_in_the_way = |body: &&RestingBody| self.seeks_free_end || self.cannot_push(body);
        let mut bodies = Vec::from_iter(self.congestion.resting.iter().filter(is_in_the_way));
        bodies.sort_by_key(|body| body.position.distance_squared(start).to_bits());
        bodies.truncate(MAX_PRICED);
        bodies
    }

    /// `traveller`, made to end where no one has stopped, if the agent seeks such an end.
    pub(super) fn traveller_for_free_end(
        &self,
        nav: &NavGraph,
        surface: &dyn Surface,
        traveller: &Traveller,
        start: Vec3,
    ) -> Option<Traveller> {
        if !self.seeks_free_end {
            return None;
        }
        // A search allows for the width of a traveller that covers several cells.
        let is_wide = nav
            .resolution()
            .is_some_and(|cell| traveller.radius > cell / 2.0);
        let margin = if is_wide { 0.0 } else { self.radius };
        let bodies = self.bodies_in_the_way(start);
        let is_covered = |&&end: &&Vec3| {
            // A body is listed at its own place, which it may have been pushed off.
            bodies.iter().any(|body| {
                nav.separation(end, body.position) < (0, 2.0 * (body.radius + self.radius))
            })
        };
        let still_taken = self
            .taken_ends
            .iter()
            .filter(is_covered)
            .filter_map(|&end| surface.anchor(end.into()));
        let under_bodies = bodies
            .iter()
            .flat_map(|body| body.nodes_within(margin, nav, surface));
        let taken = under_bodies
            .chain(still_taken)
            .map(|node| surface.place_of(node));
        let mut traveller = traveller.clone().not_ending_on(taken);
        // With no origin to exempt, it does not end where it starts if that is taken.
        traveller.origin = Some(Vec3::NAN.into());
        Some(traveller)
    }
}

impl RestingBody {
    /// The nodes that are under it, or within `margin` of that.
    fn nodes_within(&self, margin: f32, nav: &NavGraph, surface: &dyn Surface) -> Vec<Node> {
        let mut nodes = Vec::from_iter(surface.anchor(self.position.into()));
        let is_under = |node| {
            nav.separation(surface.position(node), self.position) < (0, self.radius + margin)
        };
        let mut expanded = 0;
        while let Some(&node) = nodes.get(expanded).filter(|_| nodes.len() < MAX_PRICED) {
            expanded += 1;
            for exit in surface.exits(node) {
                if is_under(exit) && !nodes.contains(&exit) {
                    nodes.push(exit);
                }
            }
        }
        nodes
    }
}

impl Prices {
    pub fn added_to(&self, traveller: &Traveller, surface: &dyn Surface) -> Traveller {
        let mut traveller = traveller.clone();
        let priced = self
            .by_node
            .iter()
            .map(|(&node, &price)| -> (Place, f32) { (surface.place_of(node), price) });
        traveller.priced.extend(priced);
        traveller
    }

    /// A free place beside `start`, if that is under a resting body. A search does not pay for the node that it starts on,
    /// so its path would lead through that body.
    pub fn free_place_near(&self, surface: &dyn Surface, start: Vec3) -> Option<Place> {
        let node = surface.anchor(start.into())?;
        let distance = |node: &Node| surface.position(*node).distance_squared(start).to_bits();
        let free = surface
            .exits(node)
            .into_iter()
            .filter(|exit| !self.is_under_body(*exit));
        self.is_under_body(node)
            .then(|| free.min_by_key(distance))?
            .map(|node| surface.place_of(node))
    }

    fn is_under_body(&self, node: Node) -> bool {
        self.by_node
            .get(&node)
            .is_some_and(|&price| price >= self.push_price)
    }

    /// The prices on what is left of a path.
    pub fn along(
        &self,
        nav: &NavGraph,
        surface: &dyn Surface,
        path: &NavPath,
        progress: (usize, AgentLocation),
    ) -> f32 {
        let prices = renumbered(&self.by_node, self.numbering, nav);
        sum_along(&prices, nav, surface, path, progress, f32::INFINITY)
    }
}

/// Takes the prices out of a path's costs, so that it reports what it costs its own traveller.
pub(super) fn remove_prices(path: &mut NavPath, surface: &dyn Surface) {
    for index in 1..path.points.len() {
        if let Some(cost) = surface.segment_cost(path, index) {
            path.corridor[index].cost = cost;
        }
    }
    path.add_up_cost();
    path.is_detour = true;
}
