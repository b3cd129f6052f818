//! A square hall with a crowd in it, each of whom has an errand nearby.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use rand::RngExt;

use super::seeded;

/// The hall is made of square bays this many cells wide.
pub const BAY: i32 = 16;
/// The cells of a bay that its pillar covers, along either axis.
pub const PILLAR: std::ops::Range<i32> = 6..10;
pub const RADIUS: f32 = 0.35;
pub const SPEED: f32 = 4.0;

pub struct Hall {
    pub bays: i32,
    pub has_pillars: bool,
    /// Where each agent starts, and its goal, 20 to 30 cells away.
    pub errands: Vec<[Vec2; 2]>,
}

impl Hall {
    /// A hall of the size that gives each agent about so many cells.
    pub fn new(agents: usize, cells_each: f32, has_pillars: bool) -> Self {
        let bays = ((agents as f32 * cells_each).sqrt() / BAY as f32)
            .round()
            .max(3.0) as i32;
        let mut hall = Self {
            bays,
            has_pillars,
            errands: Vec::new(),
        };
        let (mut random, mut taken) = (seeded(11), HashSet::new());
        while hall.errands.len() < agents {
            let start = IVec2::from_array([(); 2].map(|()| random.random_range(0..bays * BAY)));
            let way = IVec2::from_array([(); 2].map(|()| random.random_range(-30..=30)));
            let is_errand =
                (400..=900).contains(&way.length_squared()) && hall.is_open(start + way);
            if is_errand && hall.is_open(start) && taken.insert(start) {
                (hall.errands).push([start, start + way].map(|cell| cell.as_vec2() + 0.5));
            }
        }
        hall
    }

    pub fn is_open(&self, cell: IVec2) -> bool {
        let is_pillar = cell
            .to_array()
            .iter()
            .all(|at| PILLAR.contains(&(at % BAY)));
        cell.min_element() >= 0
            && cell.max_element() < self.bays * BAY
            && !(self.has_pillars && is_pillar)
    }

    pub fn nav(&self) -> NavGraph {
        let size = UVec2::splat((self.bays * BAY) as u32);
        let grid = NavGrid::from_fn(size, |cell| NavTerrain(self.is_open(cell).into()));
        grid.expect("a hall is not too large").into()
    }
}
