//! What Dijkstra's algorithm leaves behind: a cost and a neighbour for every node that it reached.

use std::sync::Arc;

use bevy::prelude::*;

use super::planner::Planner;
use crate::{
    grid::{CellPath, LinkEdges, is_uniform_grid, uniform_dijkstra},
    model::{NavPath, Place, Traveller},
    nav_graph::{Map, MapSurface, NavGraph, Navigator},
    search::Node,
    task::yield_now,
    waypoints::path_along,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reached {
    pub node: Node,
    /// The neighbour nearer the source, or the node itself at a source.
    pub parent: Node,
    pub cost: f32,
    pub is_step: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct DijkstraMap {
    /// The map as it was, to build routes on.
    pub nav: NavGraph,
    pub traveller: Traveller,
    exempt: Option<Place>,
    link_edges: Arc<LinkEdges>,
    /// About the cheapest first.
    pub reached: Vec<Reached>,
    /// For each node from `first_node` on: its position in `reached` plus one, if it has one.
    positions: Vec<u32>,
    first_node: Node,
}

/// What a flood reaches, each node's position in that plus one, and the node that those begin with.
async fn explore(
    planner: &impl Planner,
    sources: &[(Node, f32)],
    budget: f32,
    backward: bool,
) -> ((Vec<Reached>, Vec<u32>), Node) {
    let mut search = planner.cache().searches.lease();
    let scale = planner
        .dijkstra(&mut search, sources, budget, backward)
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
                let (parent, is_step) = planner.parent(&search, node);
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
        yield_now().await;
    }
    ((reached, positions), first_node)
}

impl DijkstraMap {
    /// With `backward`, costs are those of reaching the sources.
    pub async fn new(
        navigator: Navigator<'_>,
        exempt: Option<Place>,
        planner: &impl Planner,
        sources: impl AsRef<[(Node, f32)]>,
        budget: f32,
        backward: bool,
    ) -> Self {
        let sources = sources.as_ref();
        let is_whole = budget.is_infinite() && sources.iter().all(|&(_, cost)| cost == 0.0);
        let swept = match planner
            .bare_grid()
            .filter(|view| is_whole && is_uniform_grid(view))
        {
            Some(view) => uniform_dijkstra(view, sources).await,
            None => None,
        };
        let ((reached, positions), first_node) = match swept {
            Some(swept) => (swept, 0),
            None => explore(planner, sources, budget, backward).await,
        };
        Self {
            nav: navigator.nav.clone(),
            traveller: navigator.traveller.clone(),
            exempt,
            link_edges: planner.link_edges(),
            reached,
            positions,
            first_node,
        }
    }

    pub fn surface(&self) -> MapSurface<'_> {
        MapSurface::new(&self.nav, &self.traveller, self.exempt)
            .expect("the flood was made with it")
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
            _ => self.surface().anchor(place),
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
    pub fn ancestry<'a>(&'a self, from: &'a Reached) -> impl Iterator<Item = &'a Reached> {
        std::iter::successors(Some(from), |at| {
            self.get(at.parent).filter(|_| at.parent != at.node)
        })
    }

    /// In a backward flood, whether the move from `at` to its parent can be made on a later `surface`.
    pub fn can_leave(&self, at: &Reached, surface: &MapSurface) -> bool {
        match (surface, self.place(at.node), self.place(at.parent)) {
            (MapSurface::Grid(ground), Place::Cell(from), Place::Cell(to)) => {
                match self
                    .link_edges
                    .between(at.node, at.parent)
                    .filter(|_| !at.is_step)
                {
                    Some(way) => ground.grid.link(way.id).is_some() && ground.is_open(to),
                    None => ground.line_cost(from, to).is_some(),
                }
            }
            (MapSurface::Graph(roads), Place::Waypoint(from), Place::Waypoint(to)) => {
                roads.graph.edge_cost(from, to).is_some()
                    && roads.cost(at.node, at.parent).is_some()
            }
            _ => false,
        }
    }

    /// The route along a lineage, or against it, between two points.
    pub fn path(
        &self,
        from: &Reached,
        outward: bool,
        [start, goal]: [Vec3; 2],
        smooth: bool,
    ) -> NavPath {
        let mut ancestry: Vec<_> = self.ancestry(from).collect();
        if outward {
            ancestry.reverse();
        }
        match self.surface() {
            MapSurface::Grid(ground) => {
                let hops = ancestry.windows(2).rev().map(|pair| {
                    (
                        pair[1].node,
                        (pair[0].node, pair[usize::from(outward)].is_step),
                    )
                });
                CellPath::of_hops(&ground, &self.link_edges, ancestry[0].node, hops)
                    .into_path(&ground, start, goal, smooth)
            }
            MapSurface::Graph(roads) => {
                let hop = |pair: &[&Reached]| {
                    (
                        pair[1].node,
                        roads
                            .cost(pair[0].node, pair[1].node)
                            .expect("a flood follows edges"),
                    )
                };
                let hops: Vec<_> = ancestry.windows(2).map(hop).collect();
                path_along(ancestry[0].node, &hops, [start, goal], |node| {
                    (roads.position(node), roads.graph.id(node))
                })
            }
        }
    }
}
