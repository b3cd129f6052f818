//! The promises.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    level::{Ground, Kind},
    scenario::{Reach, Scenario, Source, Unit},
};
use crate::{
    agents::behaviour::movers::{Feature, SPEED},
    support::app::{Game, NavEvent},
};

/// No step between two cells of any level is longer.
const LONGEST_STEP: f32 = 2.0;
/// What an `f32` may be off by at the farthest level.
const ROUNDING: f32 = 0.025;

pub struct Judge<'a> {
    pub scenario: &'a Scenario,
    pub ground: &'a Ground,
    pub game: &'a Game,
    pub agents: &'a [Entity],
}

impl Judge<'_> {
    /// `events` has each unit's on this frame.
    pub fn check_frame(&self, events: &[Vec<NavEvent>]) {
        for (index, events) in events.iter().enumerate() {
            self.check_is_out_of_walls(index);
            for event in events {
                if let NavEvent::Arrived(arrival) = event {
                    self.check_arrival(index, *arrival);
                }
            }
        }
    }

    /// `before` has where each unit was on the last frame.
    pub fn check_crosses_no_edge(&self, before: &[Vec3]) {
        for (index, &before) in before.iter().enumerate() {
            let (unit, position) = self.unit(index);
            let travel = unit.mover.top_speed() * self.game.frame() + ROUNDING;
            let crossed = self.ground.crossed_edge([before, position], travel);
            assert_eq!(
                crossed,
                None,
                "it comes from {before}: {}",
                self.describe(index)
            );
        }
    }

    /// Whoever is still on its way has said that something is wrong.
    pub fn check_none_is_silent(&self) {
        for (index, &agent) in self.agents.iter().enumerate() {
            let tells = |event: &NavEvent| {
                matches!(
                    event,
                    NavEvent::Arrived(_) | NavEvent::Failed(_) | NavEvent::Stuck
                )
            };
            assert!(
                self.game.events(agent).iter().any(tells)
                    || self.scenario.itinerary.has_done_a_lap(self.game, agent),
                "it stalls in silence: {}",
                self.describe(index)
            );
        }
    }

    fn unit(&self, index: usize) -> (&Unit, Vec3) {
        (
            &self.scenario.units[index],
            self.ground.position_in(self.game, self.agents[index]),
        )
    }

    fn describe(&self, index: usize) -> String {
        let ((unit, position), events) = (self.unit(index), self.game.events(self.agents[index]));
        let seconds = self.game.resource::<Time>().elapsed_secs();
        let last = &events[events.len().saturating_sub(6)..];
        format!("unit {index} at {position} after {seconds} s and {last:?}: {unit:?}")
    }

    /// The radius of its body to other agents.
    fn body_radius(&self, index: usize) -> f32 {
        match (self.scenario.units[index].radius, self.scenario.level.kind) {
            (0.0, Kind::Waypoints) => SPEED / 12.0,
            (0.0, Kind::Grid(..)) => 0.35,
            (radius, _) => radius,
        }
    }

    fn check_is_out_of_walls(&self, index: usize) {
        let (unit, position) = self.unit(index);
        let is_body = unit.mover.has(Feature::Physics);
        let tolerance = match self.scenario.level.kind {
            // It keeps within three radii of its edge, and a wall begins half a cell from that.
            Kind::Waypoints if unit.mover.is_steered() || is_body => {
                3.0 * self.body_radius(index) - 0.5
            }
            // It may take its next step from a quarter of a cell away, and only a collider would keep
            // it from grazing a corner.
            _ if is_body && unit.mover.has(Feature::Stepping) => 0.15,
            _ => 0.0,
        };
        // One that is wider than a cell takes a link from beside its end.
        let link_width = tolerance.max(0.0) + if unit.radius > 0.5 { LONGEST_STEP } else { 0.6 };
        assert!(
            self.ground
                .is_open_near(position, tolerance.max(0.0) + ROUNDING, link_width),
            "it is in a wall: {}",
            self.describe(index)
        );
    }

    fn check_arrival(&self, index: usize, arrival: Arrival) {
        let (unit, position) = self.unit(index);
        match arrival {
            Arrival::Goal => assert!(
                self.meets_goal(unit, position, self.arrival_tolerance(index)),
                "it has not met its goal: {}",
                self.describe(index)
            ),
            Arrival::Crowd => {
                let room = self.room_for(index);
                assert!(
                    room.is_none(),
                    "there is room at {room:?}: {}",
                    self.describe(index)
                );
            }
            _ => assert!(
                unit.errand.source == Source::Entity,
                "it did not ask for the nearest: {}",
                self.describe(index)
            ),
        }
    }

    fn arrival_tolerance(&self, index: usize) -> f32 {
        let unit = &self.scenario.units[index];
        // A body of even width steps between the corners of cells.
        let off_centre = match unit.radius > 0.5 && unit.mover.has(Feature::Stepping) {
            true => LONGEST_STEP / 2.0,
            false => 0.0,
        };
        let lag = match unit.mover.has(Feature::Physics) {
            true => self.body_radius(index).max(0.55),
            false => 0.0,
        };
        // On a mesh, a body that has no room on its goal stops as near as it fits.
        let has_obstacles = self.scenario.door_period.is_some()
            || self.scenario.units.iter().any(|it| it.carries_obstacle);
        let lacks_room = self.scenario.level.is_mesh && (unit.radius > 0.5 || has_obstacles);
        off_centre + lag + ROUNDING + if lacks_room { unit.radius * 1.5 } else { 0.0 }
    }

    /// With a negative `tolerance`, whether it does so for certain.
    fn meets_goal(&self, unit: &Unit, point: Vec3, tolerance: f32) -> bool {
        let mut distances = unit.errand.places.iter().map(|&cell| {
            let offset = self.ground.centre(cell) - point;
            let is_on_other_floor = self.scenario.level.plane().to_map(offset).1.abs() > 1.0;
            match self.scenario.level.kind {
                Kind::Grid(..) if is_on_other_floor => f32::INFINITY,
                _ => offset.length(),
            }
        });
        match unit.errand.reach {
            Reach::At => distances.any(|distance| distance <= tolerance.max(0.0)),
            Reach::Within(range) => distances.any(|distance| distance <= range + tolerance),
            Reach::Beyond(range) => distances.all(|distance| distance > range - tolerance),
            Reach::NextTo if tolerance < 0.0 => {
                distances
                    .zip(&unit.errand.places)
                    .any(|(distance, &place)| {
                        (0.5..=1.0 + ROUNDING).contains(&distance)
                            && !self
                                .ground
                                .is_fenced_off([point, self.ground.centre(place)])
                    })
            }
            Reach::NextTo => {
                let is_at_link = self
                    .ground
                    .is_link_between(point, &unit.errand.places, tolerance);
                is_at_link
                    || distances
                        .any(|distance| distance <= LONGEST_STEP + 2.0 * unit.radius + tolerance)
            }
        }
    }

    /// A cell that meets the unit's goal, that it can get to, and that no other agent is near.
    fn room_for(&self, index: usize) -> Option<GridCell> {
        let (unit, position) = self.unit(index);
        let traveller = Traveller::default().with_radius(unit.radius);
        let is_free = |point: Vec3| {
            (0..self.agents.len())
                .filter(|&other| other != index)
                .all(|other| {
                    // One that has been pushed a step off its place will come back to it.
                    let clearance = (self.body_radius(index) + self.body_radius(other))
                        .max(LONGEST_STEP * 0.75);
                    self.unit(other).1.distance(point) > clearance
                })
        };
        self.ground.open_cells.iter().copied().find(|&cell| {
            let point = self.ground.centre(cell);
            let offset = self.ground.offset_in(self.game);
            let navigator = self.game.nav().navigator(&traveller);
            self.meets_goal(unit, point, -ROUNDING)
                && is_free(point)
                && navigator
                    .deterministic(true)
                    .is_reachable(position + offset, point + offset)
                    == Ok(true)
        })
    }
}
