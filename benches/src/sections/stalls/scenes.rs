//! The maps, and the agents on them.

use std::fmt;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use indicatif::HumanCount;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::edits::{ANY_MAP, Edit, GRID, HUGE_OBSTACLE, WAYPOINTS};
use crate::harness::{Result, app};

/// A grid has a square of wall in each block of this side, and one of [`GRASS`].
const BLOCK: i32 = 64;
/// It costs what open ground does, until an edit says otherwise.
pub const GRASS: NavTerrain = NavTerrain(2);
/// No agent starts or ends this near the map's lower left edges.
const EMPTY_BORDER: i32 = 16;
/// The farthest that a goal is from its start, along each axis.
const TRIP: i32 = 200;
/// So slow that hardly any agent arrives.
const SPEED: f32 = 0.25;

pub struct Scene {
    is_grid: bool,
    /// In cells or waypoints, which are one unit apart.
    pub side: i32,
    agents: usize,
    radius: f32,
    pub edits: &'static [&'static [Edit]],
}

/// Each is followed by the same with ten times the agents, or the cells.
pub const ALL: &[Scene] = &[
    Scene::grid(1024, 5000, 0.9),
    Scene::grid(1024, 50_000, 0.9),
    Scene::grid(3240, 5000, 0.9),
    Scene::waypoints(200, 10_000),
    Scene::waypoints(200, 100_000),
    Scene::waypoints(632, 10_000),
    Scene::large_grid(40),
    Scene::large_grid(400),
    Scene::grid(512, 1000, 0.0),
    Scene::grid(512, 10_000, 0.0),
    Scene::grid(1620, 1000, 0.0),
];

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { side, radius, .. } = self;
        write!(f, "{} agents", HumanCount(self.agents as u64))?;
        if *radius > 0.0 {
            write!(f, " of radius {radius}")?;
        }
        write!(
            f,
            " on {side}×{side} {}",
            if self.is_grid { "cells" } else { "waypoints" }
        )
    }
}

impl Scene {
    const fn grid(side: i32, agents: usize, radius: f32) -> Self {
        Self {
            is_grid: true,
            side,
            agents,
            radius,
            edits: &[ANY_MAP, GRID],
        }
    }

    const fn large_grid(agents: usize) -> Self {
        Self {
            edits: &[ANY_MAP, GRID, HUGE_OBSTACLE],
            ..Self::grid(4096, agents, 0.0)
        }
    }

    const fn waypoints(side: i32, agents: usize) -> Self {
        Self {
            is_grid: false,
            edits: &[ANY_MAP, WAYPOINTS],
            ..Self::grid(side, agents, 0.0)
        }
    }

    pub fn middle(&self) -> IVec2 {
        IVec2::splat(self.side / 2)
    }

    pub fn map(&self) -> Result<NavGraph> {
        let mut nav = match self.is_grid {
            true => NavGraph::from(NavGrid::from_fn(UVec2::splat(self.side as u32), terrain)?),
            false => self.lattice()?.into(),
        };
        nav.set_profile(ProfileId::DEFAULT, profile()?)?;
        Ok(nav)
    }

    fn lattice(&self) -> Result<WaypointGraph> {
        let (mut graph, mut ids, mut rng) = (WaypointGraph::new(), Vec::new(), rng());
        let side = self.side as usize;
        for index in 0..side * side {
            let id = graph.add(centre(ivec2((index % side) as i32, (index / side) as i32)))?;
            let left = ids.last().filter(|_| index % side > 0);
            for &other in left
                .into_iter()
                .chain(index.checked_sub(side).map(|below| &ids[below]))
            {
                graph.connect(id, other, rng.random_range(1.0..1.5))?;
            }
            ids.push(id);
        }
        Ok(graph)
    }

    /// A game in which every agent has its path.
    pub fn game(&self) -> Result<App> {
        let nav = self.map()?;
        nav.navigator(&Traveller::default().with_radius(self.radius))
            .prepare()?;
        let (mut game, mut rng) = (app::with_map(nav), rng());
        app::start(&mut game);
        let mut open_near = |centre: IVec2, reach: i32| loop {
            let cell = IVec2::from(centre.to_array().map(|at| {
                rng.random_range((at - reach).max(EMPTY_BORDER)..(at + reach).min(self.side - 2))
            }));
            if (cell + 2).rem_euclid(IVec2::splat(BLOCK)).min_element() < BLOCK - 8 {
                break cell;
            }
        };
        let agents = (0..self.agents).map(|_| {
            let start = open_near(self.middle(), self.side);
            (
                NavAgent::new(SPEED).with_radius(self.radius),
                Transform::from_translation(centre(start)),
                PathRequest::to(centre(open_near(start, TRIP))),
            )
        });
        app::spawn_each(&mut game, agents);
        app::until_answered(&mut game, self.agents, App::update)?;
        Ok(game)
    }
}

pub fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

pub fn profile() -> Result<NavProfile> {
    Ok(NavProfile::default().with_cost(GRASS, 1.0)?)
}

pub fn centre(cell: IVec2) -> Vec3 {
    (cell.as_vec2() + 0.5).extend(0.0)
}

fn terrain(cell: IVec2) -> NavTerrain {
    match (cell % BLOCK).to_array() {
        [56..60, 56..60] => NavTerrain::BLOCKED,
        [24..32, 24..32] => GRASS,
        _ => NavTerrain::OPEN,
    }
}
