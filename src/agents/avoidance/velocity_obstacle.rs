//! Steering out of a neighbour's velocity obstacle: the velocities that would lead into it.

use bevy::math::Vec2;

use super::{agent::AvoidanceAgent, linear_program::HalfPlane};

/// The clearance given in passing, as a share of the summed radii.
const PASSING_SEPARATION: f32 = 1.12;
/// That given in a jam to someone oncoming who has right of way. It opens a lane out of a door.
const JAM_SEPARATION: f32 = 1.5;
/// Those who meet keep to the right unless they are already this share of the clearance to the left,
/// which sorts opposed crowds into lanes. The second is for a jam.
const KEEP_RIGHT: [f32; 2] = [0.2, 0.6];

/// The sideways change of velocity with which `own` does its share of missing `other`. It is weaker
/// towards `range`, so that a neighbour who comes into view causes little jolt.
#[inline]
pub(super) fn sidestep(
    own: &AvoidanceAgent,
    other: &AvoidanceAgent,
    must_yield: bool,
    range: f32,
    walls: &[HalfPlane],
) -> Vec2 {
    let (apart, is_idle) = (other.disc.centre - own.disc.centre, own.goal.is_none());
    let theirs = match must_yield {
        true => other.solver.intended_velocity,
        false => other.solver.velocity,
    };
    let closing = own.preferred_velocity - theirs;
    let approach = closing.dot(apart);
    if approach <= 0.0 || is_idle && !(must_yield && other.goal.is_some()) {
        return Vec2::ZERO;
    }
    let is_opposed = own.preferred_velocity.dot(other.preferred_velocity) < 0.0;
    let is_in_jam = is_opposed && own.solver.veer >= 0.1;
    let radii = own.disc.radius + other.disc.radius;
    let separation = radii
        * if must_yield && is_in_jam {
            JAM_SEPARATION
        } else {
            PASSING_SEPARATION
        };
    let inverse_speed = closing.length_recip();
    let (ahead, to_left) = (
        approach * inverse_speed,
        closing.perp_dot(apart) * inverse_speed,
    );
    let mover = if is_idle { other } else { own };
    let is_short = |goal: Vec2| goal.distance_squared(mover.disc.centre) < apart.length_squared();
    let is_in_line = to_left.abs() < separation;
    if !is_in_line || mover.goal.is_some_and(is_short) {
        return Vec2::ZERO;
    }
    let bias = match is_opposed {
        true => KEEP_RIGHT[usize::from(is_in_jam)],
        false => 1e-3,
    };
    let mut side = if to_left > -bias * separation {
        -1.0
    } else {
        1.0
    };
    let is_walled = |wall: &HalfPlane| wall.max_speed < closing.perp().dot(wall.toward) * side;
    if !is_opposed && to_left.abs() < separation * 0.3 && walls.iter().any(is_walled) {
        side = -side;
    }
    let share = match (must_yield, other.goal.is_some()) {
        (true, false) => 1.0,
        (true, true) => 0.8,
        (false, true) => 0.7,
        (false, false) => 0.15,
    };
    let nearness = (1.0 - (ahead - separation) / (range * 2.0)).clamp(0.0, 1.0);
    let slope = (separation + to_left * side) / ahead.max(separation);
    closing.perp() * (side * slope * share * nearness)
}
