//! A headless game with a fixed clock, and a log of the events that the plugin triggers.

use std::time::{Duration, Instant};

use bevy::{
    ecs::{entity::EntityHashMap, schedule::SingleThreadedExecutor},
    prelude::*,
    time::{TimePlugin, TimeUpdateStrategy},
};
use bevy_navgraph::{
    agents::{AgentMode, LinkReached},
    prelude::*,
    requests::{Execution, NavStats},
};

/// The seconds in a frame, unless a test sets another length.
pub const FRAME: f32 = 1.0 / 64.0;

/// How long a test waits for other threads, on a machine that may be very busy.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// The most frames that a wait takes when no other thread is involved.
const MAX_FRAMES: usize = 20_000;

/// Results arrive on the frame of the request, three frames later, or whenever a worker finishes.
pub const EXECUTIONS: [Execution; 3] = [delayed(0), delayed(3), Execution::Background];

pub const fn delayed(delay: u32) -> Execution {
    Execution::Deterministic { delay }
}

/// The centre of a cell of a default grid.
pub fn centre(x: i32, y: i32) -> Vec3 {
    vec3(x as f32 + 0.5, y as f32 + 0.5, 0.0)
}

/// An event that an entity was sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NavEvent {
    Found,
    Repathed,
    Failed(PathError),
    Arrived(Arrival),
    LinkReached,
    Stuck,
}

/// The agent has arrived on its goal itself.
pub const ARRIVED: NavEvent = NavEvent::Arrived(Arrival::Goal);

#[derive(Resource, Default)]
struct Log(EntityHashMap<Vec<NavEvent>>);

fn record<E: EntityEvent>(app: &mut App, convert: fn(&E) -> NavEvent) {
    app.add_observer(move |event: On<E>, log: Option<ResMut<Log>>| {
        if let Some(mut log) = log {
            let events = log.0.entry(event.event_target()).or_default();
            events.push(convert(&event));
        }
    });
}

fn integrate(mut agents: Query<(&NavAgent, &DesiredVelocity, &mut Transform)>, time: Res<Time>) {
    for (agent, velocity, mut transform) in &mut agents {
        if agent.mode == AgentMode::Velocity {
            transform.translation += velocity.0 * time.delta_secs();
        }
    }
}

/// It dereferences to its `World`. By default, results arrive on the frame of the request.
pub struct Game {
    pub app: App,
}

impl std::ops::Deref for Game {
    type Target = World;

    fn deref(&self) -> &World {
        self.app.world()
    }
}

impl std::ops::DerefMut for Game {
    fn deref_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }
}

impl Game {
    /// A game with no map yet. Its first frame, which takes no time, has been run.
    pub fn with_plugin(plugin: NavGraphPlugin) -> Self {
        Self::in_app(App::new(), plugin)
    }

    /// The same, in an app that has other plugins.
    pub fn in_app(mut app: App, plugin: NavGraphPlugin) -> Self {
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, plugin))
            .init_resource::<Log>();
        record(&mut app, |found: &PathFound| match found.is_replan {
            true => NavEvent::Repathed,
            false => NavEvent::Found,
        });
        record(&mut app, |failed: &PathFailed| {
            NavEvent::Failed(failed.error)
        });
        record(&mut app, |end: &Arrived| NavEvent::Arrived(end.arrival));
        record(&mut app, |_: &LinkReached| NavEvent::LinkReached);
        record(&mut app, |_: &Stuck| NavEvent::Stuck);
        let mut game = Self { app }.executing(delayed(0));
        game.resource_mut::<Time<Virtual>>()
            .set_max_delta(Duration::from_secs(60));
        game.set_frame(FRAME);
        game.step();
        game
    }

    pub fn on(map: impl Into<NavGraph>) -> Self {
        let mut game = Self::with_plugin(default());
        game.insert_resource(map.into());
        game
    }

    /// A game on a text map, whose rows may be parted by `/`.
    pub fn from_ascii(rows: &str) -> Self {
        Self::on(ascii_grid(rows))
    }

    pub fn executing(mut self, execution: Execution) -> Self {
        self.settings().execution = execution;
        self
    }

    /// Keeps no record of events, so that memory does not grow with them.
    pub fn unrecorded(mut self) -> Self {
        self.remove_resource::<Log>();
        self
    }

    /// Moves agents by their desired velocities, as a physics engine would.
    pub fn with_physics(mut self) -> Self {
        self.app
            .add_systems(Update, integrate.after(NavSystems::Move));
        self
    }

    /// Runs systems on the calling thread, which is several times quicker when they have little to do.
    pub fn single_threaded(mut self) -> Self {
        for (_, schedule) in self.resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        self
    }

    /// The seconds in a frame.
    pub fn frame(&self) -> f32 {
        let TimeUpdateStrategy::ManualDuration(length) = self.resource() else {
            unreachable!("the clock is set as the game is made");
        };
        length.as_secs_f32()
    }

    pub fn set_frame(&mut self, seconds: f32) {
        let length = Duration::from_secs_f32(seconds);
        self.insert_resource(TimeUpdateStrategy::ManualDuration(length));
    }

    pub fn step(&mut self) {
        self.app.update();
    }

    pub fn steps(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.step());
    }

    /// Runs frames until `is_done`, which is called after each. Returns how many that took.
    #[track_caller]
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) -> usize {
        let (began, mut frames) = (Instant::now(), 0);
        loop {
            self.step();
            frames += 1;
            if is_done(self) {
                return frames;
            }
            let is_threaded = self.resource::<NavSettings>().execution == Execution::Background;
            if self.is_waiting_for_workers() {
                std::thread::sleep(Duration::from_micros(200));
            }
            assert!(
                began.elapsed() < TIMEOUT && (is_threaded || frames < MAX_FRAMES),
                "still waiting after {frames} frames"
            );
        }
    }

    /// Whether a search is in flight that may end on any frame.
    pub fn is_waiting_for_workers(&self) -> bool {
        self.resource::<NavSettings>().execution == Execution::Background
            && self.stats().in_flight > 0
    }

    /// Runs at least one frame, and on until the entity's request is not pending.
    #[track_caller]
    pub fn wait_for_result(&mut self, entity: Entity) -> PathStatus {
        self.run_until(|game| game.status(entity) != Some(PathStatus::Pending));
        self.status(entity).expect("it has a request")
    }

    /// Runs until the agent arrives, and returns where it was at first and after each frame.
    #[track_caller]
    pub fn walk(&mut self, agent: Entity) -> Vec<Vec3> {
        let mut trajectory = vec![self.position(agent)];
        self.run_until(|game| {
            trajectory.push(game.position(agent));
            game.status(agent) == Some(PathStatus::Arrived)
        });
        trajectory
    }

    /// Spawns an agent at `start` with a request for `goal`.
    pub fn spawn_agent(&mut self, agent: NavAgent, start: Vec3, goal: impl Into<Goal>) -> Entity {
        let start = Transform::from_translation(start);
        self.spawn((agent, start, PathRequest::to(goal))).id()
    }

    /// Inserts a request, or anything else.
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.entity_mut(entity).insert(bundle);
    }

    /// Writes the entity's translation.
    pub fn set_position(&mut self, entity: Entity, position: Vec3) {
        self.get_mut::<Transform>(entity).unwrap().translation = position;
    }

    pub fn set_terrain(&mut self, x: i32, y: i32, terrain: NavTerrain) {
        self.nav_mut().set_terrain(ivec2(x, y), terrain).unwrap();
    }

    pub fn nav(&self) -> &NavGraph {
        self.resource()
    }

    pub fn nav_mut(&mut self) -> Mut<'_, NavGraph> {
        self.resource_mut()
    }

    pub fn settings(&mut self) -> Mut<'_, NavSettings> {
        self.resource_mut()
    }

    pub fn stats(&self) -> &NavStats {
        self.resource()
    }

    /// The entity's translation.
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).unwrap().translation
    }

    pub fn status(&self, entity: Entity) -> Option<PathStatus> {
        self.get(entity).copied()
    }

    pub fn path(&self, entity: Entity) -> Option<&NavPath> {
        self.get(entity)
    }

    #[track_caller]
    pub fn path_cost(&self, entity: Entity) -> f32 {
        self.path(entity).expect("it has a path").cost()
    }

    /// Every event that the entity has been sent, in order.
    pub fn events(&self, entity: Entity) -> &[NavEvent] {
        let events = self.resource::<Log>().0.get(&entity);
        events.map_or(&[], Vec::as_slice)
    }

    /// Whether a point is in a wall of the grid, or off it.
    pub fn is_wall(&self, point: Vec3) -> bool {
        let grid = self.nav().grid().unwrap();
        let terrain = grid.cell_at(point).and_then(|cell| grid.terrain(cell));
        terrain.is_none_or(|terrain| terrain == NavTerrain::BLOCKED)
    }
}

/// A grid from a text map, whose rows may be parted by `/`.
pub fn ascii_grid(rows: &str) -> NavGrid {
    NavGrid::from_ascii(&rows.replace('/', "\n")).unwrap()
}
