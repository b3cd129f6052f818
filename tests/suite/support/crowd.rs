//! A game that watches a crowd for collisions, and for agents in walls.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::app::{Game, NavEvent};

pub const RADIUS: f32 = 0.35;

#[derive(Deref, DerefMut)]
pub struct Crowd {
    #[deref]
    game: Game,
    pub agents: Vec<Entity>,
    frames: u32,
    /// Agent-frames sampled, and those in which the agent overlapped another.
    samples: usize,
    overlaps: usize,
}

pub fn avoiding_agent() -> (NavAgent, Avoidance) {
    (NavAgent::new(4.0).with_radius(RADIUS), Avoidance::default())
}

pub fn open_grid(width: u32, height: u32) -> NavGrid {
    NavGrid::new(UVec2::new(width, height)).unwrap()
}

impl Crowd {
    pub fn on(map: impl Into<NavGraph>) -> Self {
        let mut game = Game::on(map).with_physics();
        game.set_frame(1.0 / 60.0);
        Self {
            game,
            agents: Vec::new(),
            frames: 0,
            samples: 0,
            overlaps: 0,
        }
    }

    /// Each agent that has arrived and how, once for each time.
    pub fn arrivals(&self) -> Vec<(Entity, Arrival)> {
        let arrival = |(agent, event)| match event {
            NavEvent::Arrived(how) => Some((agent, how)),
            _ => None,
        };
        self.all_events().filter_map(arrival).collect()
    }

    /// Each agent that has triggered `Stuck`, once for each time.
    pub fn stuck(&self) -> Vec<Entity> {
        let stuck = self
            .all_events()
            .filter(|&(_, event)| event == NavEvent::Stuck);
        stuck.map(|(agent, _)| agent).collect()
    }

    fn all_events(&self) -> impl Iterator<Item = (Entity, NavEvent)> {
        let of = |&agent| self.events(agent).iter().map(move |&event| (agent, event));
        self.agents.iter().flat_map(of)
    }

    pub fn centre(&self, x: i32, y: i32) -> Vec3 {
        self.nav().grid().unwrap().cell_centre(IVec2::new(x, y))
    }

    pub fn spawn(&mut self, at: Vec3, bundle: impl Bundle) -> Entity {
        let agent = self
            .game
            .spawn((Transform::from_translation(at), bundle))
            .id();
        self.agents.push(agent);
        agent
    }

    /// Spawns something that is not one of the crowd.
    pub fn add(&mut self, bundle: impl Bundle) -> Entity {
        self.game.spawn(bundle).id()
    }

    /// Spawns an agent on one cell, with a request for another.
    pub fn spawn_agent(&mut self, from: [i32; 2], to: [i32; 2], bundle: impl Bundle) -> Entity {
        let request = PathRequest::to(IVec2::from(to));
        self.spawn(self.centre(from[0], from[1]), (bundle, request))
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.game.get(entity).unwrap()
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.agents
            .iter()
            .map(|&agent| self.position(agent))
            .collect()
    }

    /// Runs a frame, after which no agent may be in a wall.
    pub fn update(&mut self) {
        self.step();
        self.frames += 1;
        let mut points = self.positions();
        for &point in &points {
            assert!(point.is_finite());
            if let Some(grid) = self.nav().grid() {
                let terrain = grid
                    .cell_at(point)
                    .and_then(|cell| grid.terrain_beneath(cell));
                let is_open = terrain.is_some_and(|terrain| terrain != NavTerrain::BLOCKED);
                assert!(is_open, "{point} is in a wall on frame {}", self.frames);
            }
        }
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let (least, mut overlaps) = (RADIUS * 1.5, vec![false; points.len()]);
        for (first, a) in points.iter().enumerate() {
            let near = points[first + 1..].iter().take_while(|b| b.x - a.x < least);
            for (second, b) in (first + 1..).zip(near) {
                if a.distance(*b) < least {
                    (overlaps[first], overlaps[second]) = (true, true);
                }
            }
        }
        self.samples += points.len();
        self.overlaps += overlaps.iter().filter(|&&overlaps| overlaps).count();
    }

    pub fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds / self.frame()).round() as u32 {
            self.update();
        }
    }

    /// Runs until every agent that was given a request has arrived, calling `watch` after each frame.
    #[track_caller]
    pub fn finish_watching(&mut self, within_seconds: f32, mut watch: impl FnMut(&mut Self)) {
        let mut late = Vec::new();
        for _ in 0..(within_seconds / self.frame()) as u32 {
            self.update();
            watch(self);
            late = (self.agents.iter())
                .filter_map(|&agent| Some((self.position(agent), self.status(agent)?)))
                .filter(|(_, status)| *status != PathStatus::Arrived)
                .collect();
            if late.is_empty() {
                return;
            }
        }
        panic!(
            "{} are late: {:.2?}",
            late.len(),
            &late[..late.len().min(8)]
        );
    }

    #[track_caller]
    pub fn finish(&mut self, within_seconds: f32) {
        self.finish_watching(within_seconds, |_| {});
    }

    /// In under 1% of agent-frames was an agent within three quarters of two radii of another.
    #[track_caller]
    pub fn assert_kept_clear(&self) {
        let (overlaps, samples) = (self.overlaps, self.samples);
        assert!(overlaps * 100 < samples, "{overlaps} overlaps in {samples}");
    }
}
