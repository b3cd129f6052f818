//! An app with a fixed clock that keeps the record of a crowd: arrivals, complaints and collisions.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_navgraph::{agents::AgentMode, prelude::*, requests::Execution};

pub const RADIUS: f32 = 0.35;

#[derive(Resource, Default)]
pub struct Record {
    pub arrivals: Vec<(Entity, Arrival)>,
    pub stuck: Vec<Entity>,
}

pub struct Throng {
    pub app: App,
    pub agents: Vec<Entity>,
    frame: Duration,
    frames: u32,
    /// Agent-frames sampled, and those in which the agent overlapped another.
    samples: usize,
    overlaps: usize,
}

pub fn walker() -> (NavAgent, Avoidance) {
    (NavAgent::new(4.0).with_radius(RADIUS), Avoidance::default())
}

pub fn open(width: u32, height: u32) -> NavGrid {
    NavGrid::new(UVec2::new(width, height)).unwrap()
}

/// Stands in for a physics engine.
fn integrate(mut agents: Query<(&NavAgent, &DesiredVelocity, &mut Transform)>, time: Res<Time>) {
    for (agent, velocity, mut transform) in &mut agents {
        if agent.mode == AgentMode::Velocity {
            transform.translation += velocity.0 * time.delta_secs();
        }
    }
}

impl Throng {
    pub fn on(map: impl Into<NavGraph>) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, NavGraphPlugin::default()))
            .insert_resource(map.into())
            .init_resource::<Record>()
            .add_systems(Update, integrate.after(NavSystems::Move))
            .add_observer(|event: On<Arrived>, mut record: ResMut<Record>| {
                record.arrivals.push((event.entity, event.arrival));
            })
            .add_observer(|event: On<Stuck>, mut record: ResMut<Record>| {
                record.stuck.push(event.entity);
            });
        let mut time = app.world_mut().resource_mut::<Time<Virtual>>();
        time.set_max_delta(Duration::from_secs(10));
        let mut throng = Self {
            app,
            agents: Vec::new(),
            frame: Duration::ZERO,
            frames: 0,
            samples: 0,
            overlaps: 0,
        };
        throng.set_execution(Execution::Deterministic { delay: 0 });
        throng.set_frame(1.0 / 60.0);
        throng
    }

    pub fn set_execution(&mut self, execution: Execution) {
        self.world().resource_mut::<NavSettings>().execution = execution;
    }

    pub fn set_frame(&mut self, seconds: f32) {
        self.frame = Duration::from_secs_f32(seconds);
        (self.app).insert_resource(TimeUpdateStrategy::ManualDuration(self.frame));
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn nav(&self) -> &NavGraph {
        self.app.world().resource()
    }

    pub fn set_terrain(&mut self, x: i32, y: i32, terrain: NavTerrain) {
        let mut nav = self.world().resource_mut::<NavGraph>();
        nav.set_terrain(IVec2::new(x, y), terrain).unwrap();
    }

    pub fn record(&self) -> &Record {
        self.app.world().resource()
    }

    pub fn centre(&self, x: i32, y: i32) -> Vec3 {
        self.nav().grid().unwrap().cell_centre(IVec2::new(x, y))
    }

    pub fn spawn(&mut self, at: Vec3, bundle: impl Bundle) -> Entity {
        let agent = self
            .world()
            .spawn((Transform::from_translation(at), bundle))
            .id();
        self.agents.push(agent);
        agent
    }

    /// Spawns an agent on one cell, bound for another.
    pub fn send(&mut self, from: [i32; 2], to: [i32; 2], bundle: impl Bundle) -> Entity {
        let request = PathRequest::to(IVec2::from(to));
        self.spawn(self.centre(from[0], from[1]), (bundle, request))
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap()
    }

    pub fn position(&self, agent: Entity) -> Vec3 {
        self.get::<Transform>(agent).translation
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.agents
            .iter()
            .map(|&agent| self.position(agent))
            .collect()
    }

    /// Runs a frame, after which no agent may be in a wall.
    pub fn update(&mut self) {
        self.app.update();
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
        for _ in 0..(seconds / self.frame.as_secs_f32()).round() as u32 {
            self.update();
        }
    }

    /// Runs until every agent that was given an order has arrived, calling `watch` after each frame.
    #[track_caller]
    pub fn finish_watching(&mut self, within_seconds: f32, mut watch: impl FnMut(&mut Self)) {
        let mut late = Vec::new();
        for _ in 0..(within_seconds / self.frame.as_secs_f32()) as u32 {
            self.update();
            watch(self);
            let status = |agent| self.app.world().get::<PathStatus>(agent).copied();
            late = (self.agents.iter())
                .filter_map(|&agent| Some((self.position(agent), status(agent)?)))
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
