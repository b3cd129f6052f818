//! What Dijkstra's algorithm leaves behind: a cost and a neighbour for every node that it reached.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    Footing, Map, NavGraph, NavPath, Navigator,
    board::Board,
    graph_search::path_along,
    grid_route::Trail,
    sweep::{can_sweep, sweep},
};
use crate::{
    map::{Crossings, Place, Traveller},
    search::{Node, pause},
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Reached {
    pub node: Node,
    /// The neighbour nearer the source, or the node itself at a source.
    pub parent: Node,
    pub cost: f32,
    pub is_step: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Flood {
    /// The map as it was, to build routes on.
    pub nav: NavGraph,
    pub traveller: Traveller,
    exempt: Option<Place>,
    crossings: Arc<Crossings>,
    /// About the cheapest first.
    pub reached: Vec<Reached>,
    /// For each node from `first_node` on: its position in `reached` plus one, if it has one.
    positions: Vec<u32>,
    first_node: Node,
}

/// What a flood reaches, each node's position in that plus one, and the node that those begin with.
async fn explore(
    board: &impl Board,
    sources: &[(Node, f32)],
    budget: f32,
    backward: bool,
) -> ((Vec<Reached>, Vec<u32>), Node) {
    let mut search = board.workshop().searches.lease();
    let scale = board
        .flood(&mut search, sources, budget, backward)
        .await
        .recip();
    let explored = search.explored();
    let (first_node, last) = explored.iter().fold((Node::MAX, 0), |(min, max), &node| {
        (min.min(node), max.max(node))
    });
    let mut positions = vec![0; (last + 1).saturating_sub(first_node) as usize];
    let mut reached = Vec::with_capacity(explored.len());
    for nodes in explored.chunks(4096) {
        for &node in nodes {
            let position = &mut positions[(node - first_node) as usize];
            // A free link can have a node expanded twice.
            if *position == 0 {
                let (parent, is_step) = board.parent(&search, node);
                let cost = search.records().cost(node).unwrap_or(0) as i64 as f64 * scale;
                reached.push(Reached {
                    node,
                    parent,
                    cost: cost as f32,
                    is_step,
                });
                *position = reached.len() as u32;
            }
        }
        pause().await;
    }
    ((reached, positions), first_node)
}

impl Flood {
    /// With `backward`, costs are those of reaching the sources.
    pub async fn new(
        navigator: Navigator<'_>,
        exempt: Option<Place>,
        board: &impl Board,
        sources: impl AsRef<[(Node, f32)]>,
        budget: f32,
        backward: bool,
    ) -> Self {
        let sources = sources.as_ref();
        let is_whole = budget.is_infinite() && sources.iter().all(|&(_, cost)| cost == 0.0);
        let swept = match board.bare_grid().filter(|view| is_whole && can_sweep(view)) {
            Some(view) => sweep(view, sources).await,
            None => None,
        };
        let ((reached, positions), first_node) = match swept {
            Some(swept) => (swept, 0),
            None => explore(board, sources, budget, backward).await,
        };
        Self {
            nav: navigator.nav.clone(),
            traveller: navigator.traveller.clone(),
            exempt,
            crossings: board.crossings(),
            reached,
            positions,
            first_node,
        }
    }

    pub fn footing(&self) -> Footing<'_> {
        Footing::new(&self.nav, &self.traveller, self.exempt).expect("the flood was made with it")
    }

    #[inline]
    pub fn get(&self, node: Node) -> Option<&Reached> {
        let position = *self
            .positions
            .get(node.wrapping_sub(self.first_node) as usize)?;
        self.reached.get((position as usize).wrapping_sub(1))
    }

    /// The node that a place belongs to, if it was reached.
    #[inline]
    pub fn find(&self, place: Place) -> Option<&Reached> {
        let node = match (&self.nav.map, place) {
            (Map::Grid(grid), _) if self.traveller.radius == 0.0 => {
                grid.geometry.lattice.node(grid.cell_at(place)?)
            }
            (Map::Waypoints(graph), Place::Waypoint(id)) => graph.node(id).ok(),
            _ => self.footing().anchor(place),
        };
        self.get(node?)
    }

    #[inline]
    pub fn place(&self, node: Node) -> Place {
        match &self.nav.map {
            Map::Grid(grid) => grid.geometry.lattice.cell(node).into(),
            Map::Waypoints(graph) => graph.id(node).into(),
        }
    }

    /// `from`, its parent, and so on to a source.
    pub fn lineage<'a>(&'a self, from: &'a Reached) -> impl Iterator<Item = &'a Reached> {
        std::iter::successors(Some(from), |at| {
            self.get(at.parent).filter(|_| at.parent != at.node)
        })
    }

    /// In a backward flood, whether the move from `at` to its parent can be made on a later `footing`.
    pub fn can_leave(&self, at: &Reached, footing: &Footing) -> bool {
        match (footing, self.place(at.node), self.place(at.parent)) {
            (Footing::Grid(ground), Place::Cell(from), Place::Cell(to)) => {
                match self
                    .crossings
                    .between(at.node, at.parent)
                    .filter(|_| !at.is_step)
                {
                    Some(way) => ground.grid.link(way.id).is_some() && ground.is_open(to),
                    None => ground.line_cost(from, to).is_some(),
                }
            }
            (Footing::Graph(roads), Place::Waypoint(from), Place::Waypoint(to)) => {
                roads.graph.edge_cost(from, to).is_some()
                    && roads.cost(at.node, at.parent).is_some()
            }
            _ => false,
        }
    }

    /// The route along a lineage, or against it, between two points.
    pub fn route(
        &self,
        from: &Reached,
        outward: bool,
        [start, goal]: [Vec3; 2],
        smooth: bool,
    ) -> NavPath {
        let mut lineage: Vec<_> = self.lineage(from).collect();
        if outward {
            lineage.reverse();
        }
        match self.footing() {
            Footing::Grid(ground) => {
                let hops = lineage.windows(2).rev().map(|pair| {
                    (
                        pair[1].node,
                        (pair[0].node, pair[usize::from(outward)].is_step),
                    )
                });
                Trail::of_hops(&ground, &self.crossings, lineage[0].node, hops)
                    .into_path(&ground, start, goal, smooth)
            }
            Footing::Graph(roads) => {
                let hop = |pair: &[&Reached]| {
                    (
                        pair[1].node,
                        roads
                            .cost(pair[0].node, pair[1].node)
                            .expect("a flood follows edges"),
                    )
                };
                let hops: Vec<_> = lineage.windows(2).map(hop).collect();
                path_along(lineage[0].node, &hops, [start, goal], |node| {
                    (roads.position(node), roads.graph.id(node))
                })
            }
        }
    }
}
