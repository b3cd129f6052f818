//! Thin walls, ledges and doors: drawing them at random, and what the oracle makes of them.

use bevy::{math::DVec2, prelude::*};
use bevy_navgraph::prelude::*;

use super::{
    grid_model::GridModel,
    grid_oracle::GridOracle,
    outline::distance_between,
    rng::TestRng,
    tiling::{Tiling, block, shifted},
};

/// Within this many cells of an edge, a point is on neither side.
const ON_EDGE: f64 = 1.5e-3;

/// A straight run of up to `most` edges, each as the step across it. On hexagons it zigzags.
pub fn random_fence(
    tiling: &Tiling,
    near: GridCell,
    most: i32,
    rng: &mut TestRng,
) -> Vec<[GridCell; 2]> {
    let sides: Vec<_> = tiling.neighbours(near, false).collect();
    let across = tiling.centre(rng.pick(&sides)) - tiling.centre(near);
    let (reach, middle) = (rng.int(0, most / 2), tiling.centre(near) + across * 0.4);
    let is_beyond = |cell| (tiling.centre(cell) - middle).dot(across) > 0.0;
    let cells = block(reach).map(|by| shifted(near, by));
    cells
        .filter(|&from| !is_beyond(from))
        .flat_map(|from| tiling.neighbours(from, false).map(move |to| [from, to]))
        .filter(|ends| is_beyond(ends[1]) && ends.iter().all(|&end| tiling.index(end).is_some()))
        .collect()
}

/// The ends of the side that two cells share, in unit space.
pub fn side_between(tiling: &Tiling, from: GridCell, to: GridCell) -> [DVec2; 2] {
    let mut corners = tiling.corners(from, 1.0);
    corners.retain(|corner| corner.distance(tiling.centre(to)) < 0.8);
    [corners[0], corners[1]]
}

impl GridModel {
    /// Sets one edge or a run of them: walls, ledges or doors. Or it clears some.
    pub fn edit_edges(&mut self, rng: &mut TestRng) {
        if rng.chance(0.2) {
            let steps: Vec<_> = self.edges.keys().copied().collect();
            let share = rng.pick(&[0.2, 1.0]);
            for (from, to) in steps.into_iter().filter(|_| rng.chance(share)) {
                self.set_edge_one_way(
                    self.tiling.cell(from),
                    self.tiling.cell(to),
                    NavTerrain::OPEN,
                );
            }
            return;
        }
        let terrain = if rng.chance(0.65) {
            NavTerrain::BLOCKED
        } else {
            rng.terrain()
        };
        let (is_one_way, most) = (rng.chance(0.25), rng.pick(&[1, 1, 4, 12, 40]));
        let gaps = rng.pick(&[0.0, 0.15]);
        for [from, to] in random_fence(&self.tiling, self.random_cell(rng), most, rng) {
            match (rng.chance(gaps), is_one_way) {
                (true, _) => {}
                (_, true) => self.set_edge_one_way(from, to, terrain),
                (_, false) => self.set_edge(from, to, terrain),
            }
        }
    }

    pub fn set_edge(&mut self, from: GridCell, to: GridCell, terrain: NavTerrain) {
        self.nav.set_edge(from, to, terrain).unwrap();
        self.record_edge(from, to, terrain);
        self.record_edge(to, from, terrain);
    }

    pub fn set_edge_one_way(&mut self, from: GridCell, to: GridCell, terrain: NavTerrain) {
        self.nav.set_edge_one_way(from, to, terrain).unwrap();
        self.record_edge(from, to, terrain);
    }

    fn record_edge(&mut self, from: GridCell, to: GridCell, terrain: NavTerrain) {
        let [from, to] = [from, to].map(|cell| self.tiling.index(cell).unwrap());
        match terrain {
            NavTerrain::OPEN => self.edges.remove(&(from, to)),
            _ => self.edges.insert((from, to), terrain),
        };
    }

    /// Each step that crosses an edge, and the edge's terrain.
    pub fn edge_steps(&self) -> impl Iterator<Item = (GridCell, GridCell, NavTerrain)> {
        let cell = |index| self.tiling.cell(index);
        (self.edges.iter()).map(move |(&(from, to), &terrain)| (cell(from), cell(to), terrain))
    }
}

impl GridOracle<'_> {
    /// What a point pays to cross the side between two cells, if it can.
    pub fn edge_cost(&self, from: GridCell, to: GridCell) -> Option<f64> {
        let step = self.tiling.index(from).zip(self.tiling.index(to));
        let costs = &self.model.profiles[usize::from(self.traveller.profile.0)];
        let terrain = step.and_then(|step| self.model.edges.get(&step));
        terrain.map_or(Some(0.0), |terrain| costs[usize::from(terrain.0)])
    }

    pub fn is_thin_wall(&self, from: GridCell, to: GridCell) -> bool {
        self.edge_cost(from, to)
            .or(self.edge_cost(to, from))
            .is_none()
    }

    /// Whether any step between two cells that the traveller covers from `node` passes `is_closed`.
    pub fn stands_on(
        &self,
        node: GridCell,
        is_closed: impl Fn(GridCell, GridCell) -> bool,
    ) -> bool {
        !self.model.edges.is_empty() && {
            let covered: Vec<_> = self.footprint(node).collect();
            let closes = |&from| covered.iter().any(|&to| is_closed(from, to));
            covered.iter().any(closes)
        }
    }

    /// What the traveller pays to step across a side, if it can. The cells that are abreast of its centre,
    /// or half a cell ahead, must all get across, and those under its centre pay.
    pub fn door_cost(&self, from: GridCell, to: GridCell) -> Option<f64> {
        if self.width == 1 || self.model.edges.is_empty() {
            return self.edge_cost(from, to);
        }
        let ahead = self.tiling.centre(to) - self.tiling.centre(from);
        let mut paid = 0.0f64;
        for part in self.footprint(from) {
            let offset = self.tiling.centre(part) - self.anchor_point(from);
            if (-0.1..0.6).contains(&offset.dot(ahead)) {
                let next = self
                    .tiling
                    .cell_under(self.tiling.centre(part) + ahead, part.floor);
                let cost = self.edge_cost(part, next)?;
                paid = paid.max(if offset.length() < 0.8 { cost } else { 0.0 });
            }
        }
        Some(paid)
    }

    /// What edges add to a move between cells that touch, if they allow it. `side_cost` gives that for
    /// a step across a side.
    pub fn cost_of_edges(
        &self,
        [from, to]: [GridCell; 2],
        side_cost: impl Fn(GridCell, GridCell) -> Option<f64>,
        is_open: impl Fn(GridCell) -> bool,
    ) -> Option<f64> {
        if self.tiling.is_hex() || from.x == to.x || from.y == to.y {
            return side_cost(from, to);
        }
        let beside = [GridCell { x: to.x, ..from }, GridCell { y: to.y, ..from }];
        let is_free = |by| side_cost(from, by) == Some(0.0) && side_cost(by, to) == Some(0.0);
        let may_cut = self.radius == 0.0 && self.model.grid().corner_rule() != CornerRule::Avoid;
        let cuts = may_cut && beside.into_iter().any(|by| is_free(by) && is_open(by));
        (cuts || beside.into_iter().all(is_free)).then_some(0.0)
    }

    /// What a wide traveller at a unit point of `cell` pays to get onto a node, unless a ledge parts
    /// them.
    pub fn cost_onto(&self, node: GridCell, cell: GridCell, unit: DVec2) -> Option<f64> {
        if self.width % 2 == 1 {
            let cost = |ends| self.cost_of_edges(ends, |a, b| self.edge_cost(a, b), |_| true);
            return cost([node, cell]).and(cost([cell, node]));
        }
        let under = || self.cells_under(node);
        let away_from = |own: GridCell| {
            let gap = |cell: GridCell| cell.xy().manhattan_distance(own.xy());
            let steps = under().flat_map(|from| under().map(move |to| (from, to)));
            steps
                .filter(|&(from, to)| gap(to) == gap(from) + 1)
                .try_fold(0.0f64, |highest, (from, to)| {
                    Some(highest.max(self.edge_cost(from, to)?))
                })
        };
        let is_on = |&own: &GridCell| (self.tiling.centre(own) - unit).abs().max_element() < 0.501;
        under().filter(is_on).filter_map(away_from).reduce(f64::min)
    }

    /// How near a segment comes to any edge that passes `counts`. Each is drawn in towards its middle
    /// by `scale`.
    pub fn distance_to_edges(
        &self,
        (from, to, floor): (DVec2, DVec2, i32),
        scale: f64,
        counts: impl Fn(GridCell, GridCell) -> bool,
    ) -> f64 {
        let ends = [from, to].map(|end| self.tiling.cell_under(end, floor).xy());
        let area = IRect::from_corners(ends[0], ends[1]).inflate((self.radius * 1.2) as i32 + 2);
        let near = self.model.edge_steps().filter(|&(cell, other, _)| {
            cell.floor == floor && area.contains(cell.xy()) && counts(cell, other)
        });
        let gaps = near.map(|(cell, other, _)| {
            let [a, b] = side_between(self.tiling, cell, other);
            let drawn_in = [a, b].map(|end| a.midpoint(b).lerp(end, scale));
            distance_between(&drawn_in, &[from, to])
        });
        gaps.fold(f64::INFINITY, f64::min)
    }

    /// Whether a segment goes from well below a ledge to well above it.
    pub fn climbs_ledge(&self, (from, to, floor): (DVec2, DVec2, i32)) -> bool {
        let is_climbed = |foot, top| {
            let [low, high] = [foot, top].map(|cell| self.tiling.centre(cell));
            let height = |point: DVec2| (point - low.midpoint(high)).dot(high - low);
            self.edge_cost(foot, top).is_none() && height(from) < -2e-3 && height(to) > 2e-3
        };
        self.distance_to_edges((from, to, floor), 0.995, is_climbed) == 0.0
    }
}

/// A blocked edge that an agent must have crossed to get between two points, if it can go no farther
/// than `travel` in that time.
pub fn crossed_edge(
    grid: &NavGrid,
    [before, after]: [Vec3; 2],
    travel: f32,
) -> Option<[GridCell; 2]> {
    let tiling = Tiling::of(grid);
    let [(from, floor), (to, _)] = [before, after].map(|point| tiling.unit(point));
    let own = tiling.cell_under(from, floor);
    if own == tiling.cell_under(to, floor) || grid.edges().next().is_none() {
        return None;
    }
    let reach = (from.distance(to) * 1.2) as i32 + 1;
    let is_crossed = |&[cell, other]: &[GridCell; 2]| {
        let [near, far] = [cell, other].map(|cell| tiling.centre(cell));
        let past = |point: DVec2| (point - near.midpoint(far)).dot(far - near);
        let ends = side_between(&tiling, cell, other);
        let may_go_round = |end: DVec2| {
            let round = [from, to].map(|point| tiling.flat(point).distance(tiling.flat(end)));
            round[0] + round[1] <= f64::from(travel) * 1.001
        };
        past(from) < -ON_EDGE
            && past(to) > ON_EDGE
            && distance_between(
                &[ends[0].lerp(ends[1], 1e-5), ends[1].lerp(ends[0], 1e-5)],
                &[from, to],
            ) == 0.0
            && !ends.into_iter().any(may_go_round)
    };
    block(reach)
        .map(|by| shifted(own, by))
        .flat_map(|cell| {
            tiling
                .neighbours(cell, false)
                .map(move |other| [cell, other])
        })
        .filter(|&[cell, other]| grid.edge(cell, other) == Some(NavTerrain::BLOCKED))
        .find(is_crossed)
}

/// Adds a short ledge, or a short thin wall that may have doors in it.
pub fn add_random_fence(grid: &mut NavGrid, rng: &mut TestRng) {
    let tiling = Tiling::of(grid);
    let (near, is_ledge) = (tiling.cell(rng.index(tiling.count())), rng.chance(0.25));
    for [from, to] in random_fence(&tiling, near, 8, rng) {
        match is_ledge {
            true => grid
                .set_edge_one_way(from, to, NavTerrain::BLOCKED)
                .unwrap(),
            false if rng.chance(0.2) => grid.set_edge(from, to, NavTerrain(6)).unwrap(),
            false => grid.set_edge(from, to, NavTerrain::BLOCKED).unwrap(),
        }
    }
}
