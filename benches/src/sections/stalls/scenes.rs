//! The maps, and the agents on them.

use std::fmt;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};
use indicatif::HumanCount;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::edits::{ANY_MAP, Edit, GRID, HUGE_OBSTACLE, THIN_WALLS, WAYPOINTS};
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

/// The ticks that a search has in lockstep.
const DELAY: u32 = 4;

#[derive(Clone, Copy)]
enum Kind {
    Grid,
    /// A grid with a fence in each block.
    FencedGrid,
    Waypoints,
    Mesh,
}

pub struct Scene {
    kind: Kind,
    execution: Execution,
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
    Scene::fenced_grid(1024, 5000),
    Scene::fenced_grid(1024, 50_000),
    Scene::fenced_grid(3240, 5000),
    Scene::mesh(512, 1000),
    Scene::mesh(512, 10_000),
    Scene::mesh(1620, 1000),
    Scene::lockstep(512, 1000),
    Scene::lockstep(512, 10_000),
    Scene::lockstep(1620, 1000),
];

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { side, radius, .. } = self;
        write!(f, "{} agents", HumanCount(self.agents as u64))?;
        if *radius > 0.0 {
            write!(f, " of radius {radius}")?;
        }
        let map = match self.kind {
            Kind::Grid => "cells",
            Kind::FencedGrid => "fenced cells",
            Kind::Waypoints => "waypoints",
            Kind::Mesh => "of mesh",
        };
        if self.execution != Execution::Background {
            write!(f, " in lockstep")?;
        }
        write!(f, " on {side}×{side} {map}")
    }
}

impl Scene {
    const fn grid(side: i32, agents: usize, radius: f32) -> Self {
        Self {
            kind: Kind::Grid,
            execution: Execution::Background,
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
            kind: Kind::Waypoints,
            edits: &[ANY_MAP, WAYPOINTS],
            ..Self::grid(side, agents, 0.0)
        }
    }

    const fn fenced_grid(side: i32, agents: usize) -> Self {
        Self {
            kind: Kind::FencedGrid,
            edits: &[ANY_MAP, GRID, THIN_WALLS],
            ..Self::grid(side, agents, 0.3)
        }
    }

    const fn mesh(side: i32, agents: usize) -> Self {
        Self {
            kind: Kind::Mesh,
            edits: &[ANY_MAP],
            ..Self::grid(side, agents, 0.3)
        }
    }

    const fn lockstep(side: i32, agents: usize) -> Self {
        Self {
            execution: Execution::Deterministic { delay: DELAY },
            ..Self::grid(side, agents, 0.0)
        }
    }

    pub fn middle(&self) -> IVec2 {
        IVec2::splat(self.side / 2)
    }

    pub fn map(&self) -> Result<NavGraph> {
        let grid = || NavGrid::from_fn(UVec2::splat(self.side as u32), terrain);
        let mut nav = match self.kind {
            Kind::Grid => grid()?.into(),
            Kind::FencedGrid => self.with_fences(grid()?)?.into(),
            Kind::Waypoints => self.lattice()?.into(),
            Kind::Mesh => self.mesh_like_grid()?,
        };
        nav.set_profile(ProfileId::DEFAULT, profile()?)?;
        Ok(nav)
    }

    /// The first cell of each whole block.
    fn blocks(&self) -> impl Iterator<Item = IVec2> {
        let count = self.side / BLOCK;
        (0..count * count).map(move |index| ivec2(index % count, index / count) * BLOCK)
    }

    fn with_fences(&self, mut grid: NavGrid) -> Result<NavGrid> {
        for block in self.blocks() {
            for cell in (8..20).map(|x| block + ivec2(x, 44)) {
                grid.set_edge(cell, cell + IVec2::Y, NavTerrain::BLOCKED)?;
            }
        }
        Ok(grid)
    }

    fn mesh_like_grid(&self) -> Result<NavGraph> {
        let square = |first: IVec2, side: i32| {
            [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y]
                .map(|corner| (first + corner * side).as_vec2())
        };
        let walls: Vec<_> = self
            .blocks()
            .map(|block| square(block + 56, 4).to_vec())
            .collect();
        let mut nav = NavGraph::from(NavMesh::from_outline(
            &square(IVec2::ZERO, self.side),
            &walls,
        )?);
        for (id, block) in (0u64..).zip(self.blocks()) {
            nav.place_obstacle(id, Polygon::new(square(block + 24, 8)), GRASS, 0)?;
        }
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
        game.world_mut().resource_mut::<NavSettings>().execution = self.execution;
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

pub fn terrain(cell: IVec2) -> NavTerrain {
    match (cell % BLOCK).to_array() {
        [56..60, 56..60] => NavTerrain::BLOCKED,
        [24..32, 24..32] => GRASS,
        _ => NavTerrain::OPEN,
    }
}
