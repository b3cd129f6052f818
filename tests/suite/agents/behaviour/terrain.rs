//! Terrain sets an agent's pace, and the game hears before it enters another.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    case::{Case, DELAYS, SETTLING_FRAMES, for_each_case},
    movers::{Feature, SPEED},
};
use crate::support::app::{ARRIVED, FRAME, NavEvent, delayed};

const MUD: NavTerrain = NavTerrain(2);
const DOOR: NavTerrain = NavTerrain(3);
const CORRIDOR: &str = ".........";
const END: IVec2 = ivec2(8, 0);

/// The terrain of each `TerrainReached`.
#[derive(Resource, Default)]
struct Reached(Vec<NavTerrain>);

impl Case {
    /// Stamps `terrain` on a tile or, with a large `radius`, on all.
    fn paint(&mut self, tile: IVec2, radius: f32, terrain: NavTerrain) {
        // On a mesh there would be room to go round a circle.
        let shape: NavShape = match self.is_on_mesh() {
            true => Rectangle::new(radius * 2.0, (radius * 2.0).max(1.2)).into(),
            false => Circle::new(radius).into(),
        };
        let obstacle = NavObstacle::new(shape).with_terrain(terrain);
        self.spawn_on(tile, obstacle);
    }

    fn set_speed(&mut self, terrain: NavTerrain, speed: f32) {
        let profile = NavProfile::default().with_speed(terrain, speed).unwrap();
        let mut nav = self.game.nav_mut();
        nav.set_profile(ProfileId::DEFAULT, profile).unwrap();
    }

    fn hold_at_doors(&mut self) {
        self.game.init_resource::<Reached>();
        self.game.add_observer(
            |on: On<TerrainReached>, mut reached: ResMut<Reached>, mut commands: Commands| {
                reached.0.push(on.terrain);
                if on.terrain == DOOR {
                    commands.entity(on.entity).insert(Held);
                }
            },
        );
    }

    fn reached(&self) -> &[NavTerrain] {
        &self.game.resource::<Reached>().0
    }

    /// Runs until the agent is held, and a while longer, and then lets it go. Returns where it waited.
    fn wait_at_door(&mut self) -> Vec3 {
        let agent = self.agent;
        self.game
            .run_until(|game| game.get::<Held>(agent).is_some());
        self.game.steps(SETTLING_FRAMES);
        self.remove::<Held>();
        self.position()
    }

    fn frames_to(&mut self, goal: IVec2) -> f32 {
        self.request(goal);
        self.game.walk(self.agent).len() as f32
    }
}

#[test]
fn it_crosses_slow_ground_at_that_share_of_its_speed() {
    for_each_case(&[delayed(0)], CORRIDOR, IVec2::ZERO, |case| {
        case.frames_to(END);
        let on_grass = case.frames_to(IVec2::ZERO);
        case.paint(ivec2(4, 0), 20.0, MUD);
        case.set_speed(MUD, 0.4);
        let ratio = case.frames_to(END) / on_grass;
        // Momentum, and waiting for the clock, take as long at any speed.
        let is_slow_to_start =
            case.mover.has(Feature::Momentum) || case.mover.has(Feature::Stepping);
        let least = if is_slow_to_start { 1.9 } else { 2.4 };
        assert!(
            (least..2.55).contains(&ratio),
            "it took {ratio} times as long"
        );
    });
}

#[test]
fn on_fast_ground_it_moves_as_a_faster_agent_does() {
    for_each_case(&[delayed(0)], CORRIDOR, IVec2::ZERO, |case| {
        if case.mover.has(Feature::Stepping) {
            return;
        }
        case.paint(ivec2(4, 0), 20.0, MUD);
        let [faster, on_fast_ground] = [(SPEED * 2.0, 1.0), (SPEED, 2.0)].map(|(speed, pace)| {
            case.game.despawn(case.agent);
            case.agent = case
                .mover
                .spawn(&mut case.game, case.map.centre(IVec2::ZERO));
            case.game.get_mut::<NavAgent>(case.agent).unwrap().speed = speed;
            case.set_speed(MUD, pace);
            case.frames_to(END)
        });
        assert!(
            (faster - on_fast_ground).abs() <= 1.0,
            "{on_fast_ground} frames, not {faster}"
        );
    });
}

#[test]
fn it_has_slowed_by_the_middle_of_a_patch_and_speeds_up_after_it() {
    for_each_case(&[delayed(0)], CORRIDOR, IVec2::ZERO, |case| {
        if case.mover.has(Feature::Stepping) {
            return;
        }
        case.paint(ivec2(3, 0), 0.4, MUD);
        case.set_speed(MUD, 0.25);
        case.request(END);
        for (x, speed) in [(3, SPEED * 0.25), (6, SPEED)] {
            let centre = case.map.centre(ivec2(x, 0));
            case.run_until(|case| case.position().distance(centre) < 0.2);
            let found = case.velocity().length();
            assert!((found - speed).abs() < 0.01, "its speed is {found} at {x}");
        }
    });
}

#[test]
fn very_slow_ground_does_not_make_it_stuck() {
    for_each_case(&[delayed(0)], "...", IVec2::ZERO, |case| {
        case.game.set_frame(FRAME * 8.0);
        case.paint(IVec2::ZERO, 20.0, MUD);
        case.set_speed(MUD, 0.002);
        case.request(ivec2(2, 0));
        case.game.steps(64);
        assert_ne!(case.position(), case.map.centre(IVec2::ZERO));
        assert_eq!(case.events(), [NavEvent::Found]);
    });
}

#[test]
fn it_waits_outside_a_door_each_time_and_at_any_speed() {
    for speed in [SPEED, 200.0] {
        for_each_case(&DELAYS[1..], CORRIDOR, IVec2::ZERO, |case| {
            case.game.get_mut::<NavAgent>(case.agent).unwrap().speed = speed;
            case.paint(ivec2(4, 0), 0.4, DOOR);
            case.hold_at_doors();
            let [before, door, after] = [3, 4, 5].map(|x| case.map.centre(ivec2(x, 0)));
            for (goal, side) in [(END, before), (IVec2::ZERO, after)] {
                case.request(goal);
                let waited_at = case.wait_at_door();
                let is_just_outside = match case.game.nav().grid() {
                    Some(_) => case.map.tile_at(waited_at) == case.map.tile_at(side),
                    // The door of a waypoint graph is the circle itself.
                    None => waited_at.distance(door) > 0.4 && waited_at.distance(side) < 0.6,
                };
                assert!(
                    is_just_outside,
                    "it waited at {waited_at}, at speed {speed}"
                );
                case.game.walk(case.agent);
            }
            assert_eq!(case.reached(), [DOOR, NavTerrain::OPEN].repeat(2));
        });
    }
}

#[test]
fn it_waits_at_a_door_between_two_cells() {
    for_each_case(&DELAYS, CORRIDOR, IVec2::ZERO, |case| {
        let sides = [ivec2(3, 0), ivec2(4, 0)];
        if case.game.nav_mut().set_edge(sides[0], sides[1], DOOR) == Err(MapError::NotAGrid) {
            return;
        }
        case.hold_at_doors();
        for (goal, side) in [END, IVec2::ZERO].into_iter().zip(sides) {
            case.request(goal);
            let waited_at = case.wait_at_door();
            assert_eq!(case.map.tile_at(waited_at), side);
            case.assert_arrives(goal);
        }
        assert_eq!(case.reached(), [DOOR, DOOR]);
    });
}

#[test]
fn it_waits_before_a_link_that_leads_onto_a_door() {
    for_each_case(&DELAYS, "...##...", IVec2::ZERO, |case| {
        case.add_link([ivec2(2, 0), ivec2(5, 0)], true);
        case.paint(ivec2(5, 0), 0.4, DOOR);
        case.hold_at_doors();
        case.request(ivec2(7, 0));
        let waited_at = case.wait_at_door();
        assert_eq!(case.map.tile_at(waited_at), ivec2(2, 0));
        case.game.walk(case.agent);
        assert_eq!(case.reached(), [DOOR, NavTerrain::OPEN]);
    });
}

#[test]
fn an_observer_that_holds_no_one_costs_no_time() {
    for_each_case(&[delayed(0)], CORRIDOR, IVec2::ZERO, |case| {
        for x in [2, 4, 6] {
            case.paint(ivec2(x, 0), 0.4, MUD);
        }
        // It has to turn round for both of the walks that are timed.
        case.frames_to(END);
        let unobserved = case.frames_to(IVec2::ZERO);
        case.hold_at_doors();
        let observed = case.frames_to(END);
        let allowance = match case.mover.has(Feature::Stepping) {
            // A body that only just keeps up with the clock misses some steps.
            true if case.mover.has(Feature::Physics) => 24.0,
            _ => 1.0,
        };
        assert!(
            observed <= unobserved + allowance,
            "{observed} frames, not {unobserved}"
        );
        assert_eq!(case.reached(), [MUD, NavTerrain::OPEN].repeat(3));
        assert_eq!(case.events(), [NavEvent::Found, ARRIVED].repeat(3));
    });
}
