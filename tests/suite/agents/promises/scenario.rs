//! A level, the agents on it and what happens there.

use bevy_navgraph::prelude::*;

use super::{
    itineraries::Itinerary,
    level::{Kind, Level},
    streaming::Streaming,
};
use crate::{
    agents::behaviour::movers::{Feature, MOVERS, Mover},
    support::rng::TestRng,
};

#[derive(Clone, Debug)]
pub struct Scenario {
    pub level: Level,
    pub units: Vec<Unit>,
    pub frames_a_second: f32,
    /// The frames that a search takes.
    pub delay: u32,
    /// For how many seconds at a time the door is open, and then shut, if it ever shuts.
    pub door_period: Option<f32>,
    pub streaming: Streaming,
    pub itinerary: Itinerary,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub mover: Mover,
    pub radius: f32,
    pub start: GridCell,
    pub errand: Errand,
    pub carries_obstacle: bool,
}

/// A goal, and how it is asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Errand {
    /// A goal that is an entity has only one.
    pub places: Vec<GridCell>,
    pub reach: Reach,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    At,
    Within(f32),
    NextTo,
    Beyond(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Places,
    Field,
    Entity,
}

impl Scenario {
    pub fn draw(rng: &mut TestRng) -> Self {
        let mut level = Level::draw(rng);
        // Agents meet most when they move alike, and share their goals.
        let movers = Vec::from_iter((0..rng.pick(&[1, 1, 3])).map(|_| rng.pick(&MOVERS)));
        let errands = Vec::from_iter((0..rng.int(1, 4)).map(|_| Errand::draw(rng, &level)));
        let obstacle_chance = rng.pick(&[0.0, 0.0, 0.3]);
        let mut units: Vec<Unit> = Vec::new();
        for _ in 0..rng.int(2, 10) {
            let unit = Unit {
                mover: rng.pick(&movers),
                radius: rng.pick(&[0.0, 0.25, 0.25, 0.4, 0.4, 0.6]),
                start: level.any_cell(rng),
                errand: rng.pick(&errands),
                carries_obstacle: rng.chance(obstacle_chance),
            };
            if units.iter().all(|other| other.start != unit.start) {
                units.push(unit);
            }
        }
        level.fence_seed = rng.chance(0.4).then(|| rng.index(1 << 30) as u64);
        Self {
            units,
            frames_a_second: rng.pick(&[20.0, 30.0, 60.0, 144.0]),
            delay: rng.pick(&[0, 2]),
            door_period: rng.pick(&[None, None, Some(0.25), Some(0.5), Some(2.0)]),
            streaming: Streaming::draw(rng),
            itinerary: Itinerary::draw(rng, &level),
            level,
        }
    }

    /// As [`Self::draw`], with the level's grid turned into a mesh. Nobody steps, and it has no ledges.
    pub fn draw_on_mesh(rng: &mut TestRng) -> Self {
        let is_suitable = |scenario: &Self| {
            scenario.level.kind != Kind::Waypoints
                && scenario
                    .units
                    .iter()
                    .all(|unit| !unit.mover.has(Feature::Stepping))
        };
        let mut scenario = std::iter::repeat_with(|| Self::draw(rng))
            .find(is_suitable)
            .unwrap();
        scenario.level.is_mesh = true;
        scenario.level.fence_seed = None;
        scenario
    }
}

impl Errand {
    fn draw(rng: &mut TestRng, level: &Level) -> Self {
        let distance = rng.real(1.2, 4.0) as f32;
        let source = rng.pick(&[
            Source::Places,
            Source::Places,
            Source::Field,
            Source::Entity,
        ]);
        let count = if source == Source::Entity {
            1
        } else {
            rng.pick(&[1, 1, 3])
        };
        Self {
            places: (0..count).map(|_| level.any_cell(rng)).collect(),
            reach: rng.pick(&[
                Reach::At,
                Reach::At,
                Reach::Within(distance),
                Reach::NextTo,
                Reach::Beyond(distance * 2.0),
            ]),
            source,
        }
    }
}

impl Reach {
    pub fn apply(self, goal: Goal) -> Goal {
        match self {
            Self::At => goal,
            Self::Within(distance) => goal.within(distance),
            Self::NextTo => goal.next_to(),
            Self::Beyond(distance) => goal.beyond(distance),
        }
    }
}
