//! A reference implementation of a grid for one traveller: costs, clearance and legal steps.

use std::f64::consts::SQRT_2;

use bevy::{math::DVec2, prelude::*};
use bevy_navgraph::prelude::*;

use super::{
    grid_model::GridModel,
    network::Network,
    outline::{distance_between, distance_to_segment},
    tiling::{PITCH, Tiling, block, shifted},
};

/// How far a traveller may overlap a wall, in cells, to allow for rounding.
pub const WALL_TOLERANCE: f64 = 2e-3;

pub struct GridOracle<'a> {
    pub model: &'a GridModel,
    pub tiling: &'a Tiling,
    pub traveller: &'a Traveller,
    /// In unit space.
    pub radius: f64,
    /// In whole cells.
    pub width: i32,
    costs: Vec<Option<f64>>,
    open: Vec<bool>,
}

impl<'a> GridOracle<'a> {
    /// The traveller does not avoid `start`.
    pub fn new(model: &'a GridModel, traveller: &'a Traveller, start: Option<GridCell>) -> Self {
        let (tiling, terrain_costs) = (
            &model.tiling,
            &model.profiles[usize::from(traveller.profile.0)],
        );
        let surface = model.surface(traveller.ignored).into_iter();
        let mut costs: Vec<_> = surface
            .map(|terrain| terrain_costs[usize::from(terrain.0)])
            .collect();
        for &(place, price) in &traveller.priced {
            if let Some(index) = tiling.index(cell_of(place)) {
                costs[index] = costs[index].map(|cost| cost + f64::from(price));
            }
        }
        for cell in traveller.avoided.iter().map(|&place| cell_of(place)) {
            if let Some(index) = tiling.index(cell).filter(|_| Some(cell) != start) {
                costs[index] = None;
            }
        }
        let radius = f64::from(traveller.radius) / tiling.scale();
        let holds = |width: i32| match tiling.is_hex() && width > 1 {
            true => width % 2 == 1 && radius < (f64::from(width / 2) + 1.0 / 3.0) * PITCH + 1e-4,
            false => radius < f64::from(width) / 2.0 + 1e-4,
        };
        let mut oracle = Self {
            model,
            tiling,
            traveller,
            radius,
            width: (1..=65).find(|&width| holds(width)).unwrap(),
            costs,
            open: Vec::new(),
        };
        let fits = |cell| {
            oracle
                .footprint(cell)
                .all(|part| oracle.cost(part).is_some())
                && !oracle.stands_on(cell, |from, to| oracle.is_thin_wall(from, to))
        };
        oracle.open = match oracle.width {
            1 => oracle.costs.iter().map(Option::is_some).collect(),
            _ => tiling.cells().map(fits).collect(),
        };
        oracle
    }

    pub fn cost(&self, cell: GridCell) -> Option<f64> {
        self.costs[self.tiling.index(cell)?]
    }

    pub fn is_open(&self, cell: GridCell) -> bool {
        self.tiling
            .index(cell)
            .is_some_and(|index| self.open[index])
    }

    pub fn node(&self, cell: GridCell) -> usize {
        self.tiling.index(cell).expect("the cell is on the grid")
    }

    /// Where the traveller stands on a cell, in unit space: on a corner, if its width is even.
    pub fn anchor_point(&self, cell: GridCell) -> DVec2 {
        self.tiling.centre(cell) + if self.width % 2 == 0 { 0.5 } else { 0.0 }
    }

    pub fn position(&self, cell: GridCell) -> Vec3 {
        self.tiling.world(self.anchor_point(cell), cell.floor)
    }

    /// The cells that the traveller covers from `cell`.
    pub fn footprint(&self, cell: GridCell) -> impl Iterator<Item = GridCell> {
        let rings = self.width / 2;
        let near = block(rings).map(move |by| shifted(cell, by));
        near.filter(move |&near| {
            let apart = self.tiling.centre(near) - self.anchor_point(cell);
            if self.tiling.is_hex() {
                // For up to six rings of hexagons, a circle separates each ring from the next.
                return apart.length() < f64::from(rings) + 1e-6;
            }
            (apart.abs() - 0.5).max(DVec2::ZERO).length() < f64::from(self.width) / 2.0
        })
    }

    /// The cells under the traveller's centre when it is on a node.
    pub fn cells_under(&self, node: GridCell) -> impl Iterator<Item = GridCell> {
        let near = block(1).map(move |by| shifted(node, by));
        near.filter(move |&near| self.tiling.centre(near).distance(self.anchor_point(node)) < 0.8)
    }

    /// What a step onto a node pays: the highest cost under the traveller's centre.
    pub fn node_cost(&self, node: GridCell) -> Option<f64> {
        if self.width % 2 == 1 {
            return self.cost(node);
        }
        self.cells_under(node)
            .try_fold(0.0, |highest, cell| Some(self.cost(cell)?.max(highest)))
    }

    /// For each cell, the least of `costs` over the nodes that put the traveller's centre on it.
    pub fn by_cell(&self, costs: &[f64]) -> Vec<f64> {
        let least = |cell| {
            let anchors = self.anchors(cell, self.tiling.centre(cell)).into_iter();
            anchors
                .map(|node| costs[self.node(node)])
                .fold(f64::INFINITY, f64::min)
        };
        match self.width % 2 {
            0 => self.tiling.cells().map(least).collect(),
            _ => costs.to_vec(),
        }
    }

    /// Those of `nodes` that are nearest a unit point.
    fn nearest(&self, nodes: impl Iterator<Item = GridCell>, unit: DVec2) -> Vec<GridCell> {
        let gap = |&node: &GridCell| self.anchor_point(node).distance(unit);
        let mut nodes: Vec<_> = nodes.collect();
        let least = nodes.iter().map(gap).fold(f64::INFINITY, f64::min);
        nodes.retain(|node| gap(node) <= least + 1e-3);
        nodes
    }

    /// The open nodes by which the traveller leaves or reaches a unit point of `cell`.
    pub fn anchors(&self, cell: GridCell, unit: DVec2) -> Vec<GridCell> {
        let gap = |near: &GridCell| self.anchor_point(*near) - unit;
        let is_near = |near: &GridCell| match (self.width, self.tiling.is_hex()) {
            (1, _) => *near == cell,
            (_, true) => gap(near).length() < 0.999,
            (_, false) => gap(near).abs().max_element() < 0.999,
        };
        let near = block(1).map(|by| shifted(cell, by)).filter(is_near);
        let open = near.filter(|&near| self.cost(cell).is_some() && self.is_open(near));
        let joined: Vec<_> = open
            .filter_map(|near| Some((near, self.cost_onto(near, cell, unit)?)))
            .collect();
        let has_free = joined.iter().any(|&(_, door)| door == 0.0);
        let chosen = joined
            .into_iter()
            .filter(|&(_, door)| door == 0.0 || !has_free);
        self.nearest(chosen.map(|(near, _)| near), unit)
    }

    /// The open nodes from which a link's end is used: those on its cell, or if the map has room on none of
    /// them, the nearest that cover it, with the obstacles and without.
    fn link_nodes(&self, end: GridCell) -> Vec<GridCell> {
        let (grid, centre) = (self.model.grid(), self.tiling.centre(end));
        let costs = &self.model.profiles[usize::from(self.traveller.profile.0)];
        let is_level = |node| !self.stands_on(node, |from, to| self.edge_cost(from, to).is_none());
        let fits = |node, terrain: fn(&NavGrid, GridCell) -> Option<NavTerrain>| {
            let cost = |part| costs[usize::from(terrain(grid, part)?.0)];
            self.footprint(node).all(|part| cost(part).is_some()) && is_level(node)
        };
        let covering = || {
            let near = block(self.width / 2).map(|by| shifted(end, by));
            near.filter(|&node| self.footprint(node).any(|part| part == end))
        };
        let mut nodes = self.nearest(covering(), centre);
        if !nodes.iter().any(|&node| fits(node, NavGrid::terrain)) {
            for terrain in [NavGrid::terrain, NavGrid::terrain_beneath] {
                nodes.extend(self.nearest(covering().filter(|&node| fits(node, terrain)), centre));
            }
        }
        nodes.retain(|&node| self.is_open(node) && is_level(node));
        nodes
    }

    /// Whether the traveller is wider than a side of the hexagon that holds it.
    pub fn bulges(&self) -> bool {
        self.tiling.is_hex() && self.width == 1 && self.radius > PITCH / 3.0 + 1e-4
    }

    pub fn has_diagonals(&self) -> bool {
        !self.tiling.is_hex() && self.model.grid().neighbourhood() == Neighbourhood::Eight
    }

    /// Whether a move between cells that touch gets past those beside it.
    pub fn passes_corner(&self, from: GridCell, to: GridCell) -> bool {
        if self.edges_on_move(from, to).is_none() {
            return false;
        }
        if self.bulges() {
            let is_walled_off = |cell| self.is_thin_wall(from, cell) || self.is_thin_wall(to, cell);
            let is_flank = |cell| self.tiling.neighbours(to, false).any(|near| near == cell);
            return self
                .tiling
                .neighbours(from, false)
                .any(|near| is_flank(near) && self.is_open(near) && !is_walled_off(near));
        }
        self.passes_diagonal(from, to, |cell| self.is_open(cell))
    }

    fn edges_on_move(&self, from: GridCell, to: GridCell) -> Option<f64> {
        self.cost_of_edges(
            [from, to],
            |from, to| self.door_cost(from, to),
            |cell| self.is_open(cell),
        )
    }

    /// Whether a move obeys the corner rule, among the cells that pass `is_open`.
    pub fn passes_diagonal(
        &self,
        from: GridCell,
        to: GridCell,
        is_open: impl Fn(GridCell) -> bool,
    ) -> bool {
        let needed = match self.model.grid().corner_rule() {
            _ if self.tiling.is_hex() || from.x == to.x || from.y == to.y => return true,
            CornerRule::Cut if self.radius == 0.0 => 1,
            CornerRule::Squeeze if self.radius == 0.0 => 0,
            _ => 2,
        };
        let beside = [GridCell { x: to.x, ..from }, GridCell { y: to.y, ..from }];
        beside.into_iter().filter(|&cell| is_open(cell)).count() >= needed
    }

    /// Each legal step from a cell, and its cost.
    pub fn steps(&self, from: GridCell) -> impl Iterator<Item = (GridCell, f64)> {
        let is_long =
            self.has_diagonals() && self.model.grid().diagonal_cost() != DiagonalCost::One;
        let near = self.tiling.neighbours(from, self.has_diagonals());
        near.filter(move |&to| {
            self.is_open(from) && self.is_open(to) && self.passes_corner(from, to)
        })
        .map(move |to| {
            let length = if is_long && from.x != to.x && from.y != to.y {
                SQRT_2
            } else {
                1.0
            };
            (
                to,
                length * self.node_cost(to).unwrap() + self.edges_on_move(from, to).unwrap(),
            )
        })
    }

    /// Each pair of nodes that the traveller may take `link` between.
    pub fn crossings(&self, link: &NavLink) -> Vec<(GridCell, GridCell)> {
        let admits = |profiles: &Vec<ProfileId>| profiles.contains(&self.traveller.profile);
        let mut crossings = Vec::new();
        if link.profiles.as_ref().is_none_or(admits) {
            let exits = self.link_nodes(link.to);
            for from in self.link_nodes(link.from) {
                crossings.extend(exits.iter().map(|&to| (from, to)));
                crossings.extend(exits.iter().filter(|_| !link.one_way).map(|&to| (to, from)));
            }
        }
        crossings
    }

    pub fn network(&self) -> Network {
        let edges_of = |cell| {
            self.steps(cell)
                .map(|(to, cost)| (self.node(to), cost))
                .collect()
        };
        let mut edges: Vec<Vec<_>> = self.tiling.cells().map(edges_of).collect();
        for link in self.model.links.values() {
            for (from, to) in self.crossings(link) {
                edges[self.node(from)].push((self.node(to), link.cost.into()));
            }
        }
        Network(edges)
    }

    /// How near a segment of unit space comes to a wall or the grid's edge, if it is within the
    /// traveller's radius of one. Walls are drawn in towards their centres by `scale`.
    pub fn clearance(&self, from: DVec2, to: DVec2, floor: i32, scale: f64) -> f64 {
        let [a, b] = [from, to].map(|end| self.tiling.cell_under(end, floor).xy());
        let area = IRect::from_corners(a, b).inflate((self.radius * 1.2) as i32 + 2);
        let is_wall = |from, to| self.is_thin_wall(from, to);
        let mut least = self.distance_to_edges((from, to, floor), scale, is_wall);
        for y in area.min.y..=area.max.y {
            for cell in (area.min.x..=area.max.x).map(|x| GridCell { x, y, floor }) {
                if self.cost(cell).is_none()
                    && distance_to_segment(self.tiling.centre(cell), from, to) < self.radius + 0.8
                {
                    least = least.min(distance_between(
                        &self.tiling.corners(cell, scale),
                        &[from, to],
                    ));
                }
            }
        }
        least
    }

    /// Whether the traveller can go straight between two unit points.
    pub fn is_clear(&self, from: DVec2, to: DVec2, floor: i32) -> bool {
        let clearance = self.clearance(from, to, floor, 1.0);
        clearance > 0.0 && clearance >= self.radius - WALL_TOLERANCE
    }
}

pub fn cell_of(place: Place) -> GridCell {
    match place {
        Place::Cell(cell) => cell,
        _ => panic!("{place} should be a cell"),
    }
}
