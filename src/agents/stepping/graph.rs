//! Grids and waypoint graphs, as nodes to step between.

use super::pibt::{Exits, PibtGraph};
use crate::{
    grid::{Bits, DIRECTIONS},
    model::Place,
    nav_graph::MapSurface,
    search::{Algorithm, Node, StateSearch},
};

/// One map, as each token meets it.
impl PibtGraph for Vec<MapSurface<'_>> {
    fn exits(&self, agent: usize, node: Node) -> Exits {
        exits(&self[agent], node)
    }

    fn distance(&self, agent: usize, from: Node, to: Node) -> f32 {
        self[agent]
            .position(from)
            .distance(self[agent].position(to))
    }

    fn crossing(&self, from: Node, to: Node) -> Option<[Node; 2]> {
        let Some(MapSurface::Grid(ground)) = self.first() else {
            return None;
        };
        let lattice = &ground.geometry().lattice;
        let (a, b) = (lattice.position(from), lattice.position(to));
        let is_diagonal = a.x.abs_diff(b.x) == 1 && a.y.abs_diff(b.y) == 1;
        (is_diagonal && ground.movement.has_diagonals())
            .then(|| [a.with_x(b.x), a.with_y(b.y)].map(|side| lattice.node_at(side)))
    }
}

/// The nodes one step away, not counting links.
pub(super) fn exits(surface: &MapSurface, node: Node) -> Exits {
    match surface {
        MapSurface::Grid(ground) => {
            let lattice = &ground.geometry().lattice;
            Bits::ones(ground.legal_steps(lattice.cell(node)).into())
                .map(|direction| node.wrapping_add_signed(lattice.offset(DIRECTIONS[direction])))
                .collect()
        }
        MapSurface::Graph(roads) => roads.edges(node, false).map(|(to, _)| to).collect(),
    }
}

pub(super) fn place_of(surface: &MapSurface, node: Node) -> Place {
    match surface {
        MapSurface::Grid(ground) => ground.geometry().lattice.cell(node).into(),
        MapSurface::Graph(roads) => roads.graph.id(node).into(),
    }
}

/// The node of a cell or waypoint, while the map has it.
pub(super) fn node_of(surface: &MapSurface, place: Place) -> Option<Node> {
    match (surface, place) {
        (MapSurface::Grid(ground), Place::Cell(cell)) => ground.geometry().lattice.node(cell),
        (MapSurface::Graph(roads), Place::Waypoint(id)) => roads.graph.node(id).ok(),
        _ => None,
    }
}

/// The way, last node first and without `start`, to the goal that is fewest steps off. It gives up
/// after looking at `budget` nodes.
pub(super) fn nearest(
    surface: &MapSurface,
    start: Node,
    budget: u32,
    is_passable: impl Fn(Node) -> bool,
    is_goal: impl Fn(Node) -> bool,
) -> Option<Vec<Node>> {
    let onward = |&node: &Node| {
        let open = exits(surface, node)
            .into_iter()
            .filter(|&exit| is_passable(exit));
        open.map(|exit| (exit, 1))
    };
    let search = StateSearch::new(budget).with_algorithm(Algorithm::BreadthFirst);
    let way = search
        .find(start, onward, |_| 0, |&node| is_goal(node))
        .ok()?;
    Some(way.states[1..].iter().rev().copied().collect())
}
