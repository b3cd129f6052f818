//! A square map for a crowd, with a start and a nearby goal for each agent.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use rand::RngExt;

use super::seeded;

/// The map is made of square tiles this many cells wide.
pub const TILE: i32 = 16;
/// The cells of a tile that its pillar covers, along either axis.
pub const PILLAR: std::ops::Range<i32> = 6..10;
pub const RADIUS: f32 = 0.35;
pub const SPEED: f32 = 4.0;

pub struct CrowdScenario {
    pub tiles: i32,
    pub has_pillars: bool,
    /// Whether our map is a mesh, as that of `landmass` always is.
    pub is_mesh: bool,
    /// Where each agent starts, and its goal, 20 to 30 cells away.
    pub trips: Vec<[Vec2; 2]>,
}

impl CrowdScenario {
    /// Sizes the map so that it has about `cells_each` cells for each agent.
    pub fn new(agents: usize, cells_each: f32, has_pillars: bool) -> Self {
        let tiles = ((agents as f32 * cells_each).sqrt() / TILE as f32)
            .round()
            .max(3.0) as i32;
        let mut scenario = Self {
            tiles,
            has_pillars,
            is_mesh: false,
            trips: Vec::new(),
        };
        let (mut random, mut taken) = (seeded(11), HashSet::new());
        while scenario.trips.len() < agents {
            let start = IVec2::from_array([(); 2].map(|()| random.random_range(0..tiles * TILE)));
            let way = IVec2::from_array([(); 2].map(|()| random.random_range(-30..=30)));
            let is_valid_trip =
                (400..=900).contains(&way.length_squared()) && scenario.is_open(start + way);
            if is_valid_trip && scenario.is_open(start) && taken.insert(start) {
                (scenario.trips).push([start, start + way].map(|cell| cell.as_vec2() + 0.5));
            }
        }
        scenario
    }

    pub fn is_open(&self, cell: IVec2) -> bool {
        let is_pillar = cell
            .to_array()
            .iter()
            .all(|at| PILLAR.contains(&(at % TILE)));
        cell.min_element() >= 0
            && cell.max_element() < self.tiles * TILE
            && !(self.has_pillars && is_pillar)
    }

    pub fn nav(&self) -> NavGraph {
        let size = UVec2::splat((self.tiles * TILE) as u32);
        let grid = NavGrid::from_fn(size, |cell| NavTerrain(self.is_open(cell).into()));
        let grid = grid.expect("the map is not too large");

        if self.is_mesh {
            return NavMesh::from_grid(&grid)
                .expect("it has open ground")
                .into();
        }
        grid.into()
    }
}
