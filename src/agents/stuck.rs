//! The last stage: noticing that an agent is getting no nearer its goal.

use bevy::prelude::*;

use super::{
    Avoidance, DesiredVelocity, RouteProgress, Stepping, Stuck,
    avoidance::{Jammed, Steering},
    data::{AgentData, AgentDataItem},
    state::Locomotion,
};
use crate::{
    model::NavPath,
    world::{Maps, SpawnOrder},
};

/// The seconds that an agent with no `Avoidance` gets nowhere before it sends [`Stuck`].
pub(super) const DEFAULT_PATIENCE: f32 = 3.0;
/// A physics body is judged over this many seconds, since it may be slow to start or to turn.
const JAMMED_AFTER: f32 = 1.0;
/// A body that makes less than this share of the speed that it asks for is jammed.
const MIN_SHARE_OF_SPEED: f32 = 0.25;
/// Getting nearer by this share of a cell counts, or by this many seconds of walking if that is less.
const MIN_GAIN: f32 = 0.1;
/// How often an agent may be sent a longer way, and count getting nearer along that, before it must
/// beat its record. One that doors turn back and forth soon runs out.
const MAX_DETOURS: u8 = 2;
/// The most seconds of one search that count against an agent, since the workers may only be busy.
const MAX_SEARCH_WAIT: f32 = 0.25;

/// Tells whether an agent is getting anywhere. It counts time in seconds, or in steps for one that steps.
#[derive(Component, Clone, Copy, Debug)]
pub(super) struct StuckDetector {
    /// The distance that it had left when it last counted as getting nearer, with detours allowed for.
    best_distance: f32,
    /// The same, with no allowance.
    record_distance: f32,
    last_distance: f32,
    detours: u8,
    since_nearer: f32,

    /// Where it was when it last counted as moving.
    moved_at: Vec3,
    since_moved: f32,
    /// How much of that time its body was asked to move.
    held_back_for: f32,
    has_reported: bool,
    /// The ends of its last few paths to one goal, newest first, and the version of that goal.
    path_ends: [Vec3; 4],
    goal_version: u32,
    /// See [`Itinerary::planned_until`](crate::model::Itinerary::planned_until).
    planned_until: Option<u32>,
    /// The index of a point of its path, and the length of the path after it.
    length_after: (usize, f32),
    searching_for: f32,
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
            record_distance: f32::INFINITY,
            last_distance: 0.0,
            detours: 0,
            since_nearer: 0.0,
            held_back_for: 0.0,

            moved_at: Vec3::ZERO,
            since_moved: 0.0,
            has_reported: false,
            path_ends: [Vec3::NAN; 4],
            goal_version: 0,
            planned_until: None,
            length_after: (0, 0.0),
            searching_for: 0.0,
        }
    }
}

impl StuckDetector {
    #[inline]
    pub fn note(&mut self, sample: ProgressSample) {
        self.since_nearer += sample.elapsed;
        self.since_moved += sample.elapsed;
        self.last_distance = sample.distance_left;
        let is_nearer = sample.distance_left < self.best_distance - sample.min_gain;
        if is_nearer {
            self.best_distance = sample.distance_left;
            self.since_nearer = 0.0;
            self.has_reported = false;
        }
        if sample.distance_left < self.record_distance - sample.min_gain {
            self.record_distance = sample.distance_left;
            self.detours = 0;
        }
        if is_nearer || sample.position.distance(self.moved_at) > sample.min_move {
            self.moved_at = sample.position;
            self.since_moved = 0.0;
            self.held_back_for = 0.0;
        }
    }

    /// Starts the count of an agent that has been at rest.
    pub fn restart(&mut self, position: Vec3, distance_left: f32) {
        *self = Self {
            best_distance: distance_left,
            record_distance: distance_left,
            last_distance: distance_left,
            moved_at: position,
            ..default()
        };
    }

    /// A path that goes a lap farther than the last has another end, though that is at the same point.
    pub fn note_laps(&mut self, path: &NavPath) {
        let planned_until = path.itinerary.and_then(|itinerary| itinerary.planned_until);
        if planned_until != self.planned_until {
            self.planned_until = planned_until;
            self.path_ends.fill(Vec3::NAN);
        }
    }

    /// Takes in a path that replaces another. Its length differs from what was left of that by chance
    /// up to `tolerance`.
    pub fn note_new_path(
        &mut self,
        goal_version: u32,
        end: Vec3,
        distance_left: f32,
        tolerance: f32,
    ) {
        let change = distance_left - self.last_distance;
        if goal_version != self.goal_version {
            self.path_ends[1..].fill(Vec3::NAN);
        }
        // Doors may turn it back and forth between two ends that meet one goal.
        if !self.path_ends.contains(&end) {
            // Being given another goal is neither progress nor a setback.
            self.best_distance += change;
            self.record_distance += change;
            if self.has_reported {
                self.restart(self.moved_at, distance_left);
            }
            self.path_ends.rotate_right(1);
            self.path_ends[0] = end;
        } else if change > tolerance && self.detours < MAX_DETOURS {
            self.best_distance += change;
            self.detours += 1;
        }
        if let Some(index) = self.path_ends.iter().position(|&known| known == end) {
            self.path_ends[..=index].rotate_right(1);
        }
        self.goal_version = goal_version;
        self.last_distance = distance_left;
    }

    pub fn since_nearer(&self) -> f32 {
        self.since_nearer
    }

    pub fn since_moved(&self) -> f32 {
        self.since_moved
    }

    #[inline]
    fn distance_left(&mut self, path: &NavPath, progress: &RouteProgress) -> f32 {
        let Some(ahead @ [next, ..]) = path.points().get(progress.next..) else {
            return 0.0;
        };
        if self.length_after.0 != progress.next {
            self.length_after = (
                progress.next,
                ahead.windows(2).map(|ends| ends[0].distance(ends[1])).sum(),
            );
        }
        progress.position.distance(*next) + self.length_after.1
    }

    /// Notes a frame of an agent that does not step.
    #[inline]
    fn note_frame(
        &mut self,
        agent: &AgentDataItem,
        path: &Ref<NavPath>,
        progress: &RouteProgress,
        scale: ProgressScale,
        seconds: f32,
    ) {
        if path.is_changed() {
            self.length_after.0 = 0;
        }
        let distance_left = self.distance_left(path, progress);
        let position = progress.position - agent.state.transform.offset;
        if path.is_added() {
            self.restart(position, distance_left);
        }
        if path.is_changed() {
            self.note_new_path(
                agent.goal_version(),
                path.in_map_space().points()[path.points().len() - 1],
                distance_left,
                scale.min_gain,
            );
            self.length_after.0 = 0;
        }
        let is_same_search = agent.is_awaiting_path() && !path.is_changed();
        self.searching_for = if is_same_search {
            self.searching_for + seconds
        } else {
            0.0
        };
        let is_stopped_by_game =
            agent.locomotion() == Locomotion::External || agent.settings.speed == 0.0;
        let is_on_heels = agent.target().is_some()
            && distance_left <= scale.min_move
            && agent.arrival().is_none()
            && !agent.is_cut_off_from_target();
        let is_excused = is_stopped_by_game || is_on_heels || self.searching_for > MAX_SEARCH_WAIT;
        self.note(ProgressSample {
            position,
            distance_left,
            elapsed: if is_excused { 0.0 } else { seconds },
            min_gain: scale.min_gain,
            min_move: scale.min_move,
        });
    }
}

/// See [`ProgressSample`].
#[derive(Clone, Copy)]
struct ProgressScale {
    min_gain: f32,
    min_move: f32,
}

pub(super) fn detect_stuck_agents(
    mut agents: Query<(
        (AgentData, Ref<NavPath>, &mut StuckDetector),
        (&DesiredVelocity, &RouteProgress),
        (
            Option<&Stepping>,
            Option<&Avoidance>,
            Option<&Steering>,
            Has<Jammed>,
        ),
    )>,
    orders: Query<&SpawnOrder>,
    maps: Res<Maps>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let resolution_of = |key| maps.get(key).and_then(|map| map.nav().resolution());
    let default_resolution = resolution_of(None);
    let mut stuck = Vec::new();
    for (
        (agent, path, mut detector),
        (velocity, progress),
        (stepping, avoidance, steering, is_jammed),
    ) in &mut agents
    {
        if stepping.is_none() {
            let (key, speed) = (agent.map_key(), agent.speed());
            let length = key
                .map_or(default_resolution, |_| resolution_of(key))
                .map_or(speed, |cell| cell.min(speed));
            let may_jam = agent.is_moved_by_game() && avoidance.is_none() && !is_jammed;
            let jam_gain = if may_jam {
                velocity.length() * JAMMED_AFTER * MIN_SHARE_OF_SPEED
            } else {
                0.0
            };
            let scale = ProgressScale {
                min_gain: jam_gain.max(length * MIN_GAIN),
                min_move: steering.map_or(length, |steering| steering.radius() * 4.0),
            };
            detector.note_frame(&agent, &path, progress, scale, time.delta_secs());
            if jam_gain > 0.0 {
                detector.held_back_for += time.delta_secs();
            }
            // Bodies that meet head-on, or make for one bend, would push each other for ever.
            if may_jam && detector.held_back_for >= JAMMED_AFTER {
                commands.entity(agent.entity).try_insert(Jammed::default());
            }
        }
        let patience = match (stepping, avoidance) {
            (Some(stepping), _) => stepping.patience as f32,
            (None, Some(avoidance)) => avoidance.patience.as_secs_f32(),
            (None, None) => DEFAULT_PATIENCE,
        };
        if detector.since_nearer > 0.0
            && detector.since_nearer >= patience
            && !detector.has_reported
        {
            detector.has_reported = true;
            let is_queueing = stepping.is_none()
                && steering.is_some_and(|steering| steering.is_in_moving_queue(patience));
            stuck.push(Stuck {
                entity: agent.entity,
                is_queueing,
            });
        }
    }
    // The order of a query depends on the entities' other components.
    stuck.sort_unstable_by_key(|event| orders.get(event.entity).ok());
    for event in stuck {
        commands.trigger(event);
    }
}
