//! A mesh's sites as a graph to search.

use std::sync::Mutex;

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    mesh::surface::MeshSurface,
    model::{LinkId, SteppingSurface},
    plan::Edges,
    search::{Cost, Graph, Neighbours, Node, Via},
    task::lock,
};

/// The integer units in a step across the cheapest ground.
const UNITS_PER_STEP: f64 = 65_536.0;

/// Where the traveller stands on the nodes by walls that have lately been looked at, since each of their eight
/// neighbours asks.
pub(super) type Stances = Mutex<FxHashMap<Node, Option<Vec3>>>;

/// Enough for the frontier of a search.
const MAX_STANCES: usize = 50_000;

/// Each way across a link, as one end, the other and its cost: by entrance, and then by exit.
pub(super) struct SiteLinks([Vec<(Node, Node, f64, LinkId)>; 2]);

impl SiteLinks {
    pub fn of(surface: &MeshSurface) -> Self {
        let mut lists = [Vec::new(), Vec::new()];
        for step in surface.link_steps() {
            let cost = surface
                .mesh
                .link(step.id)
                .map_or(0.0, |link| link.cost.into());
            lists[0].push((step.from, step.to, cost, step.id));
            lists[1].push((step.to, step.from, cost, step.id));
        }
        for list in &mut lists {
            list.sort_by_key(|&(from, to, cost, id)| (from, to, f64::to_bits(cost), id));
        }
        Self(lists)
    }

    fn at(&self, node: Node, backward: bool) -> impl Iterator<Item = (Node, f64, LinkId)> {
        let list = &self.0[usize::from(backward)];
        let onward = list[list.partition_point(|link| link.0 < node)..].iter();
        (onward.take_while(move |link| link.0 == node))
            .map(|&(_, other, cost, id)| (other, cost, id))
    }
}

#[derive(Clone, Copy)]
pub(super) struct SiteGraph<'a> {
    surface: &'a MeshSurface<'a>,
    links: &'a SiteLinks,
    stances: &'a Stances,
    /// What the view's cheapest ground costs. A traveller that ignores an obstacle may find cheaper.
    cheapest_ground: f64,
    backward: bool,
}

impl<'a> SiteGraph<'a> {
    pub fn new(
        surface: &'a MeshSurface<'a>,
        links: &'a SiteLinks,
        stances: &'a Stances,
        cheapest: f32,
        backward: bool,
    ) -> Self {
        Self {
            surface,
            links,
            stances,
            cheapest_ground: cheapest.min(1e3).into(),
            backward,
        }
    }

    fn stance(&self, node: Node) -> Option<Vec3> {
        let mut known = lock(self.stances);
        if known.len() > MAX_STANCES {
            known.clear();
        }
        *(known.entry(node)).or_insert_with(|| self.surface.stance(node))
    }
}

impl Edges for SiteGraph<'_> {
    fn nodes(&self) -> usize {
        self.surface.mesh.sites.count()
    }

    fn unit(&self) -> f64 {
        (UNITS_PER_STEP / (self.surface.mesh.sites.size * self.cheapest_ground)).min(1e10)
    }

    fn bucket_width(&self) -> Cost {
        UNITS_PER_STEP as Cost / 4
    }

    fn heuristic(&self, goal: Node) -> impl Fn(Node) -> Cost + Send + Sync {
        let sites = self.surface.mesh.sites;
        let is_sound = self.links.0[0].is_empty() && self.surface.ignored.is_empty();
        let scale = if is_sound {
            self.cheapest_ground * self.unit() * 0.999
        } else {
            0.0
        };
        let centre = move |node| sites.centre(sites.square(node));
        // A traveller may stand off the centre of either square.
        move |node| ((centre(node).distance(centre(goal)) - sites.size * 1.5) * scale) as Cost
    }

    /// The cheapest link from one node to another, unless a step costs no more.
    fn link(&self, from: Node, to: Node) -> Option<LinkId> {
        let (_, cost, id) = self
            .links
            .at(from, false)
            .find(|link| link.0 == to && from != to)?;
        let mut is_beaten = false;
        (self.surface).steps(from, |next, step| is_beaten |= next == to && step <= cost);
        (!is_beaten).then_some(id)
    }

    fn for_each(&self, node: Node, mut visit: impl FnMut(Node, Cost, Via)) {
        let unit = self.unit();
        let mut hop = |next, cost: f64| visit(next, (cost * unit) as Cost, Via::EDGE);
        self.surface
            .steps_with(node, |node| self.stance(node), &mut hop);
        (self.links.at(node, self.backward)).for_each(|(next, cost, _)| hop(next, cost));
    }
}

impl Graph for SiteGraph<'_> {
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        self.for_each(node, |next, hop, via| {
            neighbours.offer(next, cost + hop, via, node)
        });
    }
}
