//! The last stage: noticing that an agent is getting nowhere.

use bevy::prelude::*;

use super::{AgentMode, Avoidance, DesiredVelocity, NavAgent, RouteProgress, Stepping, Stuck};
use crate::model::NavPath;

/// A physics body is judged over this many seconds, since it may be slow to start or to turn.
const JAMMED_AFTER: f32 = 1.0;
/// A body that makes less than this share of the speed that it asks for is jammed.
const MIN_SHARE_OF_SPEED: f32 = 0.25;

/// Tells whether an agent is getting anywhere. It counts time in seconds, or in steps for one that steps.
#[derive(Component, Clone, Copy, Debug)]
pub(super) struct StuckDetector {
    /// The distance that it had left to go when it last counted as getting nearer, and just now.
    best_distance: f32,
    last_distance: f32,
    since_nearer: f32,
    /// Where it was when it last counted as moving.
    moved_at: Vec3,
    since_moved: f32,
    /// How often it has been cornered since it last got nearer.
    cornerings: u8,
    has_reported: bool,
}

/// An agent that is trying to go somewhere.
pub(super) struct ProgressSample {
    pub position: Vec3,
    pub distance_left: f32,
    /// The time since the last sample.
    pub elapsed: f32,
    /// By how much the distance left must fall to count as getting nearer.
    pub min_gain: f32,
    /// How far it must go, in any direction, to count as moving.
    pub min_move: f32,
}

impl Default for StuckDetector {
    fn default() -> Self {
        Self {
            best_distance: f32::INFINITY,
            last_distance: 0.0,
            since_nearer: 0.0,
            moved_at: Vec3::ZERO,
            since_moved: 0.0,
            cornerings: 0,
            has_reported: false,
        }
    }
}

impl StuckDetector {
    pub fn note(&mut self, sample: ProgressSample) {
        self.since_nearer += sample.elapsed;
        self.since_moved += sample.elapsed;
        self.last_distance = sample.distance_left;
        let is_nearer = sample.distance_left < self.best_distance - sample.min_gain;
        if is_nearer {
            self.best_distance = sample.distance_left;
            self.since_nearer = 0.0;
            self.cornerings = 0;
        }
        if is_nearer || sample.position.distance(self.moved_at) > sample.min_move {
            self.moved_at = sample.position;
            self.since_moved = 0.0;
            self.has_reported &= self.is_shuttling();
        }
    }

    pub fn note_cornered(&mut self) {
        self.cornerings = self.cornerings.saturating_add(1);
    }

    /// Starts the count of an agent that has been at rest, or has a new goal.
    pub fn restart(&mut self, position: Vec3, distance_left: f32) {
        *self = Self {
            best_distance: distance_left,
            last_distance: distance_left,
            moved_at: position,
            ..default()
        };
    }

    /// Lets an agent that has been sent a longer way count getting nearer along that.
    pub fn allow_detour(&mut self, distance_left: f32) {
        self.best_distance = self.best_distance.max(distance_left);
    }

    /// Takes a change in the distance left as neither progress nor a setback.
    fn rebase(&mut self, distance_left: f32) {
        self.best_distance += distance_left - self.last_distance;
        self.last_distance = distance_left;
    }

    /// An agent in a queue has waited no longer than those ahead of it, and an idle one not at all.
    pub fn limit_wait(&mut self, longest: f32) {
        self.since_moved = self.since_moved.min(longest);
    }

    pub fn since_nearer(&self) -> f32 {
        self.since_nearer
    }

    pub fn since_moved(&self) -> f32 {
        self.since_moved
    }

    /// Two who cannot pass push each other to and fro, which is moving but gets them nowhere.
    fn is_shuttling(&self) -> bool {
        self.cornerings > 1
    }

    fn should_report(&self, patience: f32) -> bool {
        let waited = if self.is_shuttling() {
            self.since_nearer
        } else {
            self.since_moved
        };
        waited > 0.0 && waited >= patience && !self.has_reported
    }
}

pub(super) fn detect_stuck_agents(
    mut agents: Query<(
        Entity,
        &mut StuckDetector,
        (&NavAgent, &DesiredVelocity, &RouteProgress, Ref<NavPath>),
        (Option<&Stepping>, Option<&Avoidance>),
    )>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut detector, (agent, velocity, progress, path), movers) in &mut agents {
        let patience = match movers {
            (Some(stepping), _) => stepping.patience as f32,
            (None, Some(avoidance)) => avoidance.patience.as_secs_f32(),
            (None, None) => {
                // Bodies that meet head-on, or make for one bend, would push each other for ever.
                if agent.mode == AgentMode::Velocity
                    && is_jammed(&mut detector, velocity.0, progress, path, time.delta_secs())
                {
                    *detector = default();
                    commands.entity(entity).try_insert(Avoidance::default());
                }
                continue;
            }
        };
        if detector.should_report(patience) {
            detector.has_reported = true;
            commands.trigger(Stuck { entity });
        }
    }
}

/// Notes a frame of a body that the game moves, and returns whether something is holding it back.
fn is_jammed(
    detector: &mut StuckDetector,
    velocity: Vec3,
    progress: &RouteProgress,
    path: Ref<NavPath>,
    seconds: f32,
) -> bool {
    let distance_left = progress.distance_left(&path);
    if path.is_changed() || velocity == Vec3::ZERO {
        detector.rebase(distance_left);
        return false;
    }
    detector.note(ProgressSample {
        position: progress.position,
        distance_left,
        elapsed: seconds,
        min_gain: velocity.length() * JAMMED_AFTER * MIN_SHARE_OF_SPEED,
        min_move: f32::INFINITY,
    });
    detector.since_nearer >= JAMMED_AFTER
}
