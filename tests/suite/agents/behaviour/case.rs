//! One agent on one map, and what must be true of it after every frame.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use bevy_navgraph::{agents::RouteProgress, prelude::*, requests::Execution};

use super::{
    maps::{MAPS, MapKind, open_tiles},
    movers::{MOVERS, Mover, STEP},
};
use crate::support::app::{FRAME, Game, NavEvent, TIMEOUT, delayed};

/// Results arrive on the frame of the request, or three frames later.
pub const DELAYS: [Execution; 2] = [delayed(0), delayed(3)];

/// Enough for any agent to come to rest, and for any search that is due to end.
pub const SETTLING_FRAMES: usize = 20;

/// Runs `test` for every map, mover and execution, with an idle agent on the plan's tile `start`.
/// Then it panics with the names of all the cases that failed.
#[track_caller]
pub fn for_each_case(executions: &[Execution], plan: &str, start: IVec2, test: impl Fn(&mut Case)) {
    let mut failures = Vec::new();
    for (name, map) in MAPS {
        for mover in MOVERS {
            if mover.has(super::movers::Feature::Stepping) && !map.allows_stepping() {
                continue;
            }
            for &execution in executions {
                // Its movement would depend on when results arrive, and vary between runs.
                if execution == Execution::Background && !mover.keeps_to_its_path() {
                    continue;
                }
                let run = || test(&mut Case::new(map, mover, execution, plan, start));
                if let Err(panic) = catch_unwind(AssertUnwindSafe(run)) {
                    let message = panic.downcast_ref::<String>().map(String::as_str);
                    let message = message.or(panic.downcast_ref::<&str>().copied());
                    let message = message.unwrap_or_default().replace('\n', " ");
                    failures.push(format!("{name}, {mover:?}, {execution:?}: {message}"));
                }
            }
        }
    }
    assert!(
        failures.is_empty(),
        "these cases failed:\n{}",
        failures.join("\n")
    );
}

pub struct Case {
    pub game: Game,
    pub agent: Entity,
    pub map: &'static dyn MapKind,
    pub mover: Mover,
    /// The test's own record of the map.
    open_tiles: Vec<IVec2>,
    /// Where each teleporter leads. The agent may get there at any speed.
    teleporter_exits: Vec<Vec3>,
}

impl Case {
    fn new(
        map: &'static dyn MapKind,
        mover: Mover,
        execution: Execution,
        plan: &str,
        start: IVec2,
    ) -> Self {
        let game = Game::on(map.build(plan)).executing(execution);
        let mut game = game.with_physics().single_threaded();
        game.insert_resource(StepClock::every(STEP));
        Self {
            agent: mover.spawn(&mut game, map.centre(start)),
            game,
            map,
            mover,
            open_tiles: open_tiles(plan),
            teleporter_exits: Vec::new(),
        }
    }

    /// Whether walls and obstacles have their true shapes, and paths run at any angle.
    pub fn is_on_mesh(&self) -> bool {
        self.game.nav().mesh().is_some()
    }

    pub fn position(&self) -> Vec3 {
        self.game.position(self.agent)
    }

    pub fn tile(&self) -> IVec2 {
        self.map.tile_at(self.position())
    }

    pub fn velocity(&self) -> Vec3 {
        self.game.get::<DesiredVelocity>(self.agent).unwrap().0
    }

    pub fn status(&self) -> Option<PathStatus> {
        self.game.status(self.agent)
    }

    pub fn events(&self) -> &[NavEvent] {
        self.game.events(self.agent)
    }

    /// `RouteProgress::distance_left`, if the agent has a path.
    pub fn distance_left(&self) -> Option<f32> {
        let progress = self.game.get::<RouteProgress>(self.agent).unwrap();
        Some(progress.distance_left(self.game.path(self.agent)?))
    }

    pub fn insert(&mut self, bundle: impl Bundle) {
        self.game.insert(self.agent, bundle);
    }

    pub fn remove<B: Bundle>(&mut self) {
        self.game.entity_mut(self.agent).remove::<B>();
    }

    /// Inserts a request for the middle of a tile.
    pub fn request(&mut self, goal: IVec2) {
        self.insert(PathRequest::to(self.map.centre(goal)));
    }

    /// Spawns an entity on the middle of a tile.
    pub fn spawn_on(&mut self, tile: IVec2, bundle: impl Bundle) -> Entity {
        let transform = Transform::from_translation(self.map.centre(tile));
        self.game.spawn((transform, bundle)).id()
    }

    pub fn close(&mut self, tile: IVec2) {
        self.map.close(&mut self.game.nav_mut(), tile);
        self.open_tiles.retain(|&open| open != tile);
    }

    pub fn open(&mut self, tile: IVec2) {
        self.map.open(&mut self.game.nav_mut(), tile);
        self.open_tiles.push(tile);
    }

    pub fn replace_map(&mut self, plan: &str) {
        self.game.insert_resource(self.map.build(plan));
        self.open_tiles = open_tiles(plan);
    }

    pub fn add_link(&mut self, ends: [IVec2; 2], teleports: bool) {
        if teleports {
            self.teleporter_exits
                .extend(ends.map(|end| self.map.centre(end)));
        }
        self.map.add_link(&mut self.game.nav_mut(), ends, teleports);
    }

    /// Lets the agent be on a tile that is a wall to searches, as it is when a link passes over it.
    pub fn allow(&mut self, tile: IVec2) {
        self.open_tiles.push(tile);
    }

    fn is_on_open_ground(&self) -> bool {
        let overlap = self
            .map
            .wall_overlap(self.game.get::<NavAgent>(self.agent).unwrap().radius);
        let plane = self.game.nav().plane();
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .map(|side| {
                self.map
                    .tile_at(self.position() + plane.to_world(side * overlap, 0.0))
            })
            .iter()
            .any(|tile| self.open_tiles.contains(tile))
    }

    /// Runs a frame, in which the agent must keep to open tiles, its height and its top speed, and
    /// move as `DesiredVelocity` says.
    pub fn step(&mut self) {
        let before = self.position();
        self.game.step();
        let (after, velocity) = (self.position(), self.velocity());
        assert!(
            self.is_on_open_ground(),
            "it went from {before} to {after}, in the wall {}",
            self.tile()
        );
        let up = self.game.nav().plane().up();
        assert_eq!(after.dot(up), before.dot(up), "its height changed");
        let top_speed = self.mover.top_speed() * 1.001;
        assert!(velocity.length() <= top_speed, "its velocity is {velocity}");

        let is_near = |exit: &Vec3| exit.distance(after) <= top_speed * FRAME;
        if !self.teleporter_exits.iter().any(is_near) {
            let moved = (after - before) / FRAME;
            assert!(
                moved.length() <= top_speed,
                "it jumped from {before} to {after}"
            );
            let has_arrived = self.status() == Some(PathStatus::Arrived) && velocity == Vec3::ZERO;
            assert!(
                has_arrived || velocity.abs_diff_eq(moved, 1e-3),
                "it moved at {moved} to {after}, but its velocity is {velocity}"
            );
        }
    }

    pub fn steps(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.step());
    }

    /// Runs frames until `is_done`, which is called after each.
    pub fn run_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        const MAX_FRAMES: usize = 640;
        let (began, mut frames) = (Instant::now(), 0);
        while frames < MAX_FRAMES && began.elapsed() < TIMEOUT {
            self.step();
            if is_done(self) {
                return;
            }
            // A busy machine may keep a worker waiting for any number of frames.
            if self.game.is_waiting_for_workers() {
                thread::sleep(Duration::from_micros(200));
            } else {
                frames += 1;
            }
        }
        panic!(
            "still waiting at {}, with {:?} after {:?}",
            self.position(),
            self.status(),
            self.events()
        );
    }

    /// Requests `goal`, and runs until the agent has got to column `x` on its way there.
    pub fn set_off(&mut self, goal: IVec2, x: i32) {
        self.request(goal);
        self.run_until(|case| case.tile().x == x);
    }

    /// Runs until the agent arrives, and asserts that it is then on `goal`.
    pub fn assert_arrives(&mut self, goal: IVec2) {
        self.run_until(|case| case.status() == Some(PathStatus::Arrived));
        self.assert_is_at(self.map.centre(goal));
    }

    pub fn assert_is_at(&self, point: Vec3) {
        let (position, tolerance) = (self.position(), self.mover.arrival_tolerance());
        assert!(
            position.distance(point) <= tolerance,
            "it is at {position}, not {point}"
        );
    }

    /// Asserts the agent's events. One that is seldom exactly on its path may repath twice more.
    pub fn assert_events(&self, expected: &[NavEvent]) {
        let events = self.events();
        if self.mover.keeps_to_its_path() {
            return assert_eq!(events, expected);
        }
        let without_repaths = |events: &[NavEvent]| {
            Vec::from_iter(
                events
                    .iter()
                    .copied()
                    .filter(|&event| event != NavEvent::Repathed),
            )
        };
        assert_eq!(without_repaths(events), without_repaths(expected));
        assert!(
            (expected.len()..=expected.len() + 2).contains(&events.len()),
            "{events:?} should be {expected:?}"
        );
    }

    /// Asserts that the agent comes to rest within `distance`, and stays there.
    pub fn assert_stops_within(&mut self, distance: f32) {
        let start = self.position();
        self.steps(SETTLING_FRAMES);
        let rest = self.position();
        assert!(
            rest.distance(start) <= distance,
            "it went on from {start} to {rest}"
        );
        self.steps(SETTLING_FRAMES / 2);
        assert_eq!(
            (self.position(), self.velocity()),
            (rest, Vec3::ZERO),
            "it is not at rest"
        );
    }
}
