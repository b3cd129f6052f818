//! `landmass`, with its default options, on the fewest polygons that describe a crowd scenario.

use std::sync::Arc;

use bevy::prelude::Vec2;
use landmass::{
    Agent, AgentId, Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh,
    Transform, XY,
};

use crate::maps::crowd_scenario::{CrowdScenario, PILLAR, RADIUS, SPEED, TILE};

pub struct Landmass {
    world: Archipelago<XY>,
    agents: Vec<AgentId>,
}

/// The rectangles between `lines` along both axes, except the one at (1, 1), which is a pillar.
fn mesh(lines: &[f32]) -> NavigationMesh<XY> {
    let side = lines.len();
    let rows = lines
        .iter()
        .flat_map(|&y| lines.iter().map(move |&x| [x, y].into()));
    let corners = (0..side - 1).flat_map(|y| (0..side - 1).map(move |x| (x, y)));
    let polygons: Vec<_> = corners
        .filter(|&corner| corner != (1, 1))
        .map(|(x, y)| y * side + x)
        .map(|first| vec![first, first + 1, first + side + 1, first + side])
        .collect();
    NavigationMesh {
        vertices: rows.collect(),
        polygon_type_indices: vec![0; polygons.len()],
        polygons,
        height_mesh: None,
    }
}

impl Landmass {
    pub fn new(scenario: &CrowdScenario) -> Self {
        let mut world = Archipelago::new(ArchipelagoOptions::from_agent_radius(RADIUS));
        // A mesh bounds agents' centres, so pillars grow by the radius. Each tile is an island, so
        // that landmass can skip it by its bounding box.
        let (near, far) = (PILLAR.start as f32 - RADIUS, PILLAR.end as f32 + RADIUS);
        let (tile, tiles) = match scenario.has_pillars {
            true => (mesh(&[0.0, near, far, TILE as f32]), scenario.tiles),
            false => (mesh(&[0.0, (scenario.tiles * TILE) as f32]), 1),
        };
        let tile = Arc::new(tile.validate().expect("rectangles are convex"));
        for index in 0..tiles * tiles {
            let translation = [index % tiles, index / tiles].map(|at| (at * TILE) as f32);
            let transform = Transform {
                translation: translation.into(),
                rotation: 0.0,
            };
            world.add_island(Island::new(transform, tile.clone()));
        }
        let agents = scenario.trips.iter().map(|trip| {
            let [start, goal] = trip.map(|end| end.to_array().into());
            let mut agent = Agent::create(start, Default::default(), RADIUS, SPEED, SPEED);
            agent.current_target = Some(goal);
            world.add_agent(agent)
        });
        Self {
            agents: agents.collect(),
            world,
        }
    }

    pub fn step(&mut self, seconds: f32) {
        self.world.update(seconds);
        for &id in &self.agents {
            let agent = self.world.get_agent_mut(id).expect("none is removed");
            agent.velocity = *agent.get_desired_velocity();
            agent.position += agent.velocity * seconds;
        }
    }

    pub fn positions(&self) -> Vec<Vec2> {
        let agents = self
            .agents
            .iter()
            .filter_map(|&id| self.world.get_agent(id));
        agents
            .map(|agent| agent.position.to_array().into())
            .collect()
    }
}
