//! Noticing that the game's physics is holding an agent back.

use bevy::prelude::*;

use super::Avoidance;
use crate::{
    agents::{AgentMode, DesiredVelocity, NavAgent, Stepping},
    requests::PathFollower,
};

/// Headway is judged over this many seconds, since a body may be slow to start or to turn.
const SPELL: f32 = 1.0;

/// An agent that makes less than this share of the way it asked for is jammed.
const LEAST_SHARE: f32 = 0.25;

/// How far an agent has asked to go in the current spell, and how far the game has taken it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Headway {
    position: Vec3,
    seconds: f32,
    asked: f32,
    made: f32,
}

/// Bodies that meet head-on, or make for one bend, would push each other for ever.
pub(crate) fn free_jammed_agents(
    mut agents: Query<
        (
            Entity,
            &NavAgent,
            &PathFollower,
            &DesiredVelocity,
            &mut Headway,
        ),
        (Without<Avoidance>, Without<Stepping>),
    >,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, agent, follower, velocity, mut headway) in &mut agents {
        if agent.mode != AgentMode::Velocity {
            continue;
        }
        let moved = follower.position - std::mem::replace(&mut headway.position, follower.position);
        let Some(direction) = velocity.try_normalize() else {
            continue;
        };
        headway.seconds += time.delta_secs();
        headway.asked += velocity.length() * time.delta_secs();
        headway.made += moved.dot(direction);
        if headway.seconds >= SPELL {
            if headway.made < headway.asked * LEAST_SHARE {
                commands.entity(entity).try_insert(Avoidance::default());
            }
            *headway = Headway {
                position: follower.position,
                ..default()
            };
        }
    }
}
