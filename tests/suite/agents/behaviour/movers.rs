//! The ways in which an agent can be moved.

use std::time::Duration;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

pub const SPEED: f32 = 8.0;
pub const RADIUS: f32 = 0.25;
pub const ACCELERATION: f32 = 64.0;

/// The time between the steps of an agent with `Stepping`.
pub const STEP: Duration = Duration::from_millis(125);

pub const MOVERS: [Mover; 9] = {
    use Feature::*;
    [
        Mover(&[]),
        Mover(&[Avoidance]),
        Mover(&[Momentum]),
        Mover(&[Stepping]),
        Mover(&[Avoidance, Momentum]),
        Mover(&[Physics]),
        Mover(&[Physics, Avoidance]),
        Mover(&[Physics, Momentum]),
        Mover(&[Physics, Stepping]),
    ]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    /// The game moves the agent by its `DesiredVelocity`.
    Physics,
    Avoidance,
    /// Limits on acceleration and turning.
    Momentum,
    Stepping,
}

/// A way of moving. With no features, the plugin moves the `Transform` exactly along the path.
#[derive(Clone, Copy, Debug)]
pub struct Mover(&'static [Feature]);

impl Mover {
    pub fn has(self, feature: Feature) -> bool {
        self.0.contains(&feature)
    }

    /// Whether the agent steers freely, and so may leave its path and cut its corners.
    pub fn is_steered(self) -> bool {
        self.has(Feature::Avoidance) || self.has(Feature::Momentum)
    }

    /// Whether nothing but the game's own moves takes the agent off its path.
    pub fn keeps_to_its_path(self) -> bool {
        let lags_behind_its_steps = self.has(Feature::Physics) && self.has(Feature::Stepping);
        !self.is_steered() && !lags_behind_its_steps
    }

    pub fn spawn(self, world: &mut World, position: Vec3) -> Entity {
        let radius = if self.is_steered() { RADIUS } else { 0.0 };
        let mut agent = NavAgent::new(SPEED).with_radius(radius);
        let mut entity = world.spawn(Transform::from_translation(position));
        for feature in self.0 {
            match feature {
                Feature::Physics => agent = agent.velocity_only(),
                Feature::Momentum => {
                    agent = agent.with_acceleration(ACCELERATION).with_turn_rate(16.0)
                }
                Feature::Avoidance => {
                    entity.insert(Avoidance::default());
                }
                Feature::Stepping => {
                    entity.insert(Stepping::default());
                }
            }
        }
        entity.insert(agent).id()
    }

    /// How far from its goal the agent may be once it has arrived.
    pub fn arrival_tolerance(self) -> f32 {
        match (self.has(Feature::Physics), self.is_steered()) {
            (false, _) => 0.0,
            (true, false) => 0.05,
            (true, true) => RADIUS / 2.0 + 1e-4,
        }
    }

    /// How far the agent may go on after it is told to stop.
    pub fn stopping_distance(self) -> f32 {
        if self.has(Feature::Stepping) {
            LONGEST_STEP
        } else if self.has(Feature::Momentum) {
            SPEED * SPEED / (2.0 * ACCELERATION)
        } else {
            0.0
        }
    }

    /// The clock, and not `NavAgent::speed`, sets the pace of steps that the plugin makes.
    pub fn top_speed(self) -> f32 {
        if self.has(Feature::Stepping) && !self.has(Feature::Physics) {
            LONGEST_STEP / STEP.as_secs_f32()
        } else {
            SPEED
        }
    }
}

/// The longest step in any test: a link across two isometric cells.
const LONGEST_STEP: f32 = 2.25;
