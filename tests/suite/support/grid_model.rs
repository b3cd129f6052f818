//! A random grid, beside a plain record of everything that has been done to it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_navgraph::{
    map::{LinkId, ObstacleId},
    prelude::*,
};

use super::{
    outline::Outline,
    rng::{TerrainCosts, TestRng, default_costs},
    tiling::{LAYOUTS, Tiling, block, shifted},
};

/// Which features a random grid and its edits use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GridKind {
    /// Walls and open ground under the default rules, where the fastest methods apply.
    Uniform,
    /// Terrain costs too.
    Weighted,
    /// As [`Self::Uniform`], with thin walls, ledges and doors.
    Fenced,
    /// Every layout and rule, with floors, edges, links and profiles.
    AllFeatures,
}

/// A clone is a snapshot of both the map and the record.
#[derive(Clone)]
pub struct GridModel {
    pub nav: NavGraph,
    pub tiling: Tiling,
    pub links: BTreeMap<LinkId, NavLink>,
    pub profiles: Vec<TerrainCosts>,
    /// What each step crosses, by the indexes of its cells, unless that is open.
    pub edges: BTreeMap<(usize, usize), NavTerrain>,
    kind: GridKind,
    terrain: Vec<NavTerrain>,
    /// Each obstacle's terrain, and the cells that it covers, on the grid or off it.
    obstacles: BTreeMap<u64, (NavTerrain, Vec<GridCell>)>,
}

impl GridModel {
    /// The record of a grid that has no obstacles.
    pub fn of(grid: NavGrid) -> Self {
        let tiling = Tiling::of(&grid);
        let index = |cell| tiling.index(cell).unwrap();
        Self {
            tiling,
            links: grid.links().map(|(id, link)| (id, link.clone())).collect(),
            profiles: vec![default_costs()],
            edges: grid
                .edges()
                .map(|(from, to, terrain)| ((index(from), index(to)), terrain))
                .collect(),
            kind: GridKind::Uniform,
            terrain: tiling
                .cells()
                .map(|cell| grid.terrain(cell).unwrap())
                .collect(),
            obstacles: BTreeMap::new(),
            nav: grid.into(),
        }
    }

    /// A grid with sides of 1 to `side` cells.
    pub fn random(rng: &mut TestRng, kind: GridKind, side: i32) -> Self {
        let size = ivec2(rng.int(1, side), rng.int(1, side));
        Self::random_of_size(rng, kind, size.as_uvec2())
    }

    pub fn random_of_size(rng: &mut TestRng, kind: GridKind, size: UVec2) -> Self {
        let has_all_features = kind == GridKind::AllFeatures;
        let floors = if has_all_features {
            rng.pick(&[1, 1, 2, 3])
        } else {
            1
        };
        let walls = rng.pick(&[0.0, 0.01, 0.03, 0.1, 0.25, 0.4]);
        let rough = if matches!(kind, GridKind::Uniform | GridKind::Fenced) {
            0.0
        } else {
            rng.pick(&[0.0, 0.05, 0.6])
        };
        let mut terrain = Vec::new();
        terrain.resize_with((size.element_product() * floors) as usize, || {
            match (rng.chance(walls), rng.chance(rough)) {
                (true, _) => NavTerrain::BLOCKED,
                (_, true) => rng.terrain(),
                _ => NavTerrain::OPEN,
            }
        });
        let at = |cell: GridCell| (cell.floor * size.y as i32 + cell.y) * size.x as i32 + cell.x;
        let mut grid =
            NavGrid::from_floors(size, floors, |cell| terrain[at(cell) as usize]).unwrap();
        if rng.chance(0.6) {
            grid = randomly_placed(rng, grid);
        }
        if has_all_features {
            grid = with_random_rules(rng, grid);
        }
        let mut model = Self {
            kind,
            terrain,
            ..Self::of(grid)
        };
        for _ in 0..rng.index(6) {
            model.edit(rng);
        }
        if kind == GridKind::Fenced || has_all_features && rng.chance(0.5) {
            for _ in 0..rng.pick(&[1, 3, 8, 25]) {
                model.edit_edges(rng);
            }
        }
        if has_all_features {
            (1..3).for_each(|id| model.set_random_profile(rng, id));
            for _ in 0..rng.pick(&[0, 0, 2, 6, 30]) {
                model.add_random_link(rng);
            }
        }
        model
    }

    pub fn grid(&self) -> &NavGrid {
        self.nav.grid().unwrap()
    }

    pub fn random_cell(&self, rng: &mut TestRng) -> GridCell {
        self.tiling.cell(rng.index(self.terrain.len()))
    }

    /// Each cell's terrain, under every obstacle but `ignored`.
    pub fn surface(&self, ignored: Option<ObstacleId>) -> Vec<NavTerrain> {
        let mut stamps: Vec<_> = self.obstacles.iter().collect();
        stamps.retain(|(id, _)| Some(ObstacleId::Number(**id)) != ignored);
        stamps.sort_by_key(|(_, (terrain, _))| *terrain);
        let mut surface = self.terrain.clone();
        for (_, (terrain, cells)) in stamps {
            for cell in cells.iter().filter_map(|&cell| self.tiling.index(cell)) {
                if surface[cell] != NavTerrain::BLOCKED {
                    surface[cell] = *terrain;
                }
            }
        }
        surface
    }

    pub fn assert_terrain_matches(&self) {
        let (grid, surface) = (self.grid(), self.surface(None));
        assert!(grid.edges().eq(self.edge_steps()));
        for (index, cell) in self.tiling.cells().enumerate() {
            assert_eq!(grid.terrain(cell), Some(surface[index]), "{cell}");
            assert_eq!(
                grid.terrain_beneath(cell),
                Some(self.terrain[index]),
                "{cell}"
            );
        }
    }

    /// Makes one random edit.
    pub fn edit(&mut self, rng: &mut TestRng) {
        let edge_chance = match self.kind {
            GridKind::Uniform | GridKind::Weighted => 0.0,
            GridKind::AllFeatures if self.edges.is_empty() => 0.03,
            GridKind::AllFeatures | GridKind::Fenced => 0.4,
        };
        if edge_chance > 0.0 && rng.chance(edge_chance) {
            return self.edit_edges(rng);
        }
        let terrain = match (rng.chance(0.6), self.kind) {
            (true, _) => NavTerrain::BLOCKED,
            (_, GridKind::Uniform | GridKind::Fenced) => NavTerrain::OPEN,
            _ => rng.terrain(),
        };
        let cell = self.random_cell(rng);
        match rng.index(if self.kind == GridKind::AllFeatures {
            10
        } else {
            7
        }) {
            0 | 1 => self.fill(cell, cell, terrain),
            2 | 3 => {
                let reach = rng.pick(&[ivec2(3, 3), ivec2(60, 0), ivec2(0, 60)]);
                let far = ivec2(rng.int(0, reach.x), rng.int(0, reach.y));
                let room = self.tiling.cell(self.terrain.len() - 1).xy() - cell.xy();
                self.fill(cell, shifted(cell, far.min(room)), terrain);
            }
            4 | 5 => self.place_random_obstacle(rng, cell, terrain),
            6 => {
                let id = rng.index(4) as u64;
                self.nav.remove_obstacle(id);
                self.obstacles.remove(&id);
            }
            7 => self.add_random_link(rng),
            8 => {
                if let Some((id, link)) = self.links.pop_first() {
                    assert_eq!(self.nav.grid_mut().unwrap().remove_link(id), Ok(link));
                }
            }
            _ => {
                let id = rng.index(self.profiles.len());
                self.set_random_profile(rng, id);
            }
        }
    }

    /// Slides the grid, and half the time resizes it too.
    pub fn set_random_cells(&mut self, rng: &mut TestRng) {
        let (old, reach) = (self.tiling, rng.pick(&[1, 3, 3, 15]));
        let mut change = |reach: i32| ivec2(rng.int(-reach, reach), rng.int(-reach, reach));
        let (first, growth) = (old.first + change(reach), change(4));
        let size = (old.size.as_ivec2() + growth * rng.int(0, 1))
            .max(IVec2::ONE)
            .as_uvec2();
        let new = Tiling { first, size, ..old };
        let mut fill = || match self.kind {
            _ if rng.chance(0.1) => NavTerrain::BLOCKED,
            GridKind::Uniform | GridKind::Fenced => NavTerrain::OPEN,
            _ => rng.terrain(),
        };
        let fills: Vec<_> = new.cells().map(|_| fill()).collect();
        let fill = |cell| fills[new.index(cell).unwrap()];
        self.nav.set_cells(first, size, fill).unwrap();
        let terrain = |cell| {
            old.index(cell)
                .map_or(fill(cell), |index| self.terrain[index])
        };
        self.terrain = new.cells().map(terrain).collect();
        self.links
            .retain(|_, link| new.index(link.from).and(new.index(link.to)).is_some());
        let moved = |index| new.index(old.cell(index));
        let kept = |(&(from, to), &terrain)| Some((moved(from).zip(moved(to))?, terrain));
        self.edges = self.edges.iter().filter_map(kept).collect();
        self.tiling = new;
    }

    /// Fills the rectangle from its lowest cell to its highest, on one floor.
    pub fn fill(&mut self, low: GridCell, high: GridCell, terrain: NavTerrain) {
        match low == high {
            true => self.nav.set_terrain(low, terrain).unwrap(),
            false => self.nav.fill(high, low, terrain).unwrap(),
        }
        for y in low.y..=high.y {
            for x in low.x..=high.x {
                self.terrain[self.tiling.index(GridCell { x, y, ..low }).unwrap()] = terrain;
            }
        }
    }

    fn place_random_obstacle(&mut self, rng: &mut TestRng, near: GridCell, terrain: NavTerrain) {
        let (tiling, id) = (self.tiling, rng.index(4) as u64);
        let centre = tiling.flat(tiling.centre(near) + rng.offset(1.0));
        let size = tiling.scale() * rng.pick(&[0.5, 2.0]);
        let outline = Outline::random(rng, centre, size);
        let is_covered = |&cell: &GridCell| {
            // A shape that only grazes a cell leaves it alone.
            let corners = || {
                tiling
                    .corners(cell, 0.998)
                    .into_iter()
                    .map(|at| tiling.flat(at))
            };
            outline.touches(&corners().collect::<Vec<_>>())
        };
        let cells = block(9)
            .map(|by| shifted(near, by))
            .filter(is_covered)
            .collect();
        self.obstacles.insert(id, (terrain, cells));
        self.nav
            .place_obstacle(id, outline.shape, terrain, near.floor)
            .unwrap();
    }

    fn add_random_link(&mut self, rng: &mut TestRng) {
        let cost = rng.pick(&[0.0, 0.125, 1.0, 3.5, 20.0, 100_000.0]);
        let mut link = NavLink::new(self.random_cell(rng), self.random_cell(rng), cost);
        link.one_way = rng.chance(0.4);
        if rng.chance(0.2) {
            link = link.only_for([ProfileId(rng.index(3) as u8)]);
        }
        let id = self.nav.grid_mut().unwrap().add_link(link.clone()).unwrap();
        self.links.insert(id, link);
    }

    fn set_random_profile(&mut self, rng: &mut TestRng, id: usize) {
        let (profile, costs) = rng.profile();
        self.nav.set_profile(ProfileId(id as u8), profile).unwrap();
        self.profiles
            .resize(self.profiles.len().max(id + 1), Vec::new());
        self.profiles[id] = costs;
    }

    /// A traveller of any profile and radius, which may price, avoid and ignore things.
    pub fn random_traveller(&self, rng: &mut TestRng) -> Traveller {
        let radius = match rng.chance(0.6) {
            true => 0.0,
            false => rng.pick(&[0.2, 0.3, 0.45, 0.5, 0.7, 1.0, 1.1, 1.5, 2.0]),
        };
        let mut traveller = Traveller::default()
            .with_profile(ProfileId(rng.index(self.profiles.len()) as u8))
            .with_radius((radius * self.tiling.scale()) as f32);
        for _ in 0..rng.pick(&[0, 0, 0, 0, 0, 1, 8]) {
            traveller = traveller.pricing(self.random_cell(rng), rng.pick(&[0.0, 0.5, 30.0]));
        }
        for _ in 0..rng.pick(&[0, 0, 0, 0, 0, 1, 8]) {
            traveller = traveller.avoiding([self.random_cell(rng)]);
        }
        if rng.chance(0.2) {
            traveller = traveller.ignoring(rng.index(4) as u64);
        }
        traveller
    }

    /// The grid's rules and its terrain as text, for a failing test to print.
    pub fn describe(&self) -> String {
        let (grid, surface) = (self.grid(), self.surface(None));
        let rules = (
            grid.neighbourhood(),
            grid.corner_rule(),
            grid.diagonal_cost(),
        );
        let mut text = format!("{:?}\n{rules:?}, {} links\n", self.tiling, self.links.len());
        for row in surface.chunks(self.tiling.size.x as usize).take(100).rev() {
            text.extend(row.iter().map(|terrain| {
                char::from(*b"#.23456789".get(usize::from(terrain.0)).unwrap_or(&b'X'))
            }));
            text.push('\n');
        }
        for (from, to, NavTerrain(terrain)) in self.edge_steps().take(200) {
            text += &format!("{from} to {to}: {terrain}; ");
        }
        text
    }
}

/// The grid, somewhere else in the world.
fn randomly_placed(rng: &mut TestRng, grid: NavGrid) -> NavGrid {
    let size = rng.pick(&[0.3, 1.0, 16.0]);
    let origin = rng.offset(10.0).extend(rng.real(-3.0, 3.0)).as_vec3();
    grid.with_first_cell(ivec2(rng.int(-20, 5), rng.int(-20, 5)))
        .with_cell_extent(vec2(size, size * rng.pick(&[1.0, 1.0, 0.5])))
        .with_origin(origin * size)
        .with_floor_height(rng.pick(&[1.0, 2.5]))
        .with_plane(rng.pick(&[NavPlane::XY, NavPlane::XZ]))
}

fn with_random_rules(rng: &mut TestRng, grid: NavGrid) -> NavGrid {
    let layouts = rng.pick(&[2, LAYOUTS.len()]);
    let corners = [CornerRule::Avoid, CornerRule::Cut, CornerRule::Squeeze];
    grid.with_layout(rng.pick(&LAYOUTS[..layouts]))
        .with_neighbourhood(rng.pick(&[
            Neighbourhood::Eight,
            Neighbourhood::Eight,
            Neighbourhood::Four,
        ]))
        .with_corner_rule(rng.pick(&corners))
        .with_diagonal_cost(rng.pick(&[
            DiagonalCost::RootTwo,
            DiagonalCost::RootTwo,
            DiagonalCost::One,
        ]))
}
