//! The components of an agent that a game sets and reads.

use bevy::{prelude::*, reflect::serde::ReflectDeserializeWithRegistry};

use super::{apply::on_remove_agent, state::AgentState, stuck::StuckDetector};
use crate::{
    model::{InvalidValue, NavPath, Quantity, read_null_as_infinity},
    requests::PathFollower,
    world::GroundHeight,
};

/// Walks the entity along the path of its `PathRequest`, by distance, so that no speed or frame
/// time overshoots a corner. It stops exactly on the goal and sends [`Arrived`](super::Arrived).
///
/// The entity's height is the game's, except that a link or a slope adds its climb. The agent keeps its
/// floor until it crosses a link or is teleported. The game may write the `Transform`: the agent
/// repaths from there, and steps out of any wall that it finds itself in.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq, DeserializeWithRegistry)]
#[require(
    Transform,
    DesiredVelocity,
    RouteProgress,
    PathFollower,
    AgentState,
    super::idle::Idle,
    GroundHeight,
    StuckDetector
)]
#[component(on_remove = on_remove_agent)]
#[non_exhaustive]
#[doc(alias = "NavMeshAgent", alias = "unit")]
pub struct NavAgent {
    /// In world units a second; the default is 1. A negative or non-finite speed fails the request.
    pub speed: f32,
    /// In world units. The agent gets only paths that it fits along.
    pub radius: f32,
    /// Who moves the entity.
    pub mode: AgentMode,
    /// How fast its velocity may change, in world units a second squared. The default is infinite.
    /// With this or a turn rate it swings wide at bends, though never into a wall.
    pub acceleration: f32,
    /// How fast it may turn, in radians a second. The default is infinite.
    pub turn_rate: f32,
}

/// Who moves an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum AgentMode {
    /// The plugin writes its `Transform`.
    #[default]
    Transform,
    /// The game, or its physics, moves it by its [`DesiredVelocity`]. The plugin writes the
    /// `Transform` only to take it through a teleporter or, if it steps, off a cell that is taken.
    ///
    /// An agent that is held back for a second, as by another's body, steers as if it had
    /// [`Avoidance`](super::Avoidance) until it is clear of the others.
    Velocity,
}

read_null_as_infinity!(NavAgent);

impl Default for NavAgent {
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl NavAgent {
    /// An agent with no radius that moves at `speed` world units a second.
    pub fn new(speed: f32) -> Self {
        Self {
            speed,
            radius: 0.0,
            mode: AgentMode::Transform,
            acceleration: f32::INFINITY,
            turn_rate: f32::INFINITY,
        }
    }

    /// Sets [`Self::radius`].
    pub fn with_radius(mut self, radius: f32) -> Self {
        self.radius = radius;
        self
    }

    /// Sets [`Self::acceleration`].
    pub fn with_acceleration(mut self, acceleration: f32) -> Self {
        self.acceleration = acceleration;
        self
    }

    /// Sets [`Self::turn_rate`].
    pub fn with_turn_rate(mut self, turn_rate: f32) -> Self {
        self.turn_rate = turn_rate;
        self
    }

    /// Leaves moving the entity to the game: see [`AgentMode::Velocity`].
    pub fn velocity_only(mut self) -> Self {
        self.mode = AgentMode::Velocity;
        self
    }

    #[inline]
    pub(super) fn fault(&self) -> Option<InvalidValue> {
        Quantity::Speed
            .check(self.speed)
            .and(Quantity::Radius.check(self.radius))
            .and(Quantity::Acceleration.check(self.acceleration))
            .and(Quantity::TurnRate.check(self.turn_rate))
            .err()
    }
}

/// The world velocity that an agent wants on this frame. In [`AgentMode::Transform`] it has already
/// moved by it, and it serves for animation.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, Reflect)]
#[reflect(Component, Default, PartialEq)]
pub struct DesiredVelocity(pub Vec3);

/// How far along its [`NavPath`] an agent is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
#[doc(alias = "PathProgress")]
pub struct RouteProgress {
    pub(super) position: Vec3,
    pub(super) next: usize,
}

impl RouteProgress {
    /// The agent's position on the map, then the points of its path that it has yet to reach.
    pub fn points_left<'a>(
        &self,
        path: &'a NavPath,
    ) -> impl Iterator<Item = Vec3> + Clone + use<'a> {
        std::iter::once(self.position).chain(path.points().iter().skip(self.next).copied())
    }

    /// The distance that the agent has left to go, in world units.
    pub fn distance_left(&self, path: &NavPath) -> f32 {
        let points = self.points_left(path);
        points
            .clone()
            .zip(points.skip(1))
            .map(|(from, to)| from.distance(to))
            .sum()
    }
}

/// While this is on an agent, the game moves it and the plugin does not. When it is removed, the
/// agent repaths from wherever it then is.
///
/// An observer of [`LinkReached`](super::LinkReached) inserts it to play its own climb or jump.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Held;
