//! Components and resources that version 0.1.0 saved through reflection still load.
//!
//! Version 0.1.0 wrote the fixture, with Bevy's `ReflectSerializer`. Never write it again: if a test
//! here fails, restore the type's old path with `#[type_path]`, or the field's old name.

use std::{any::TypeId, collections::BTreeMap, fmt::Debug, time::Duration};

use bevy::{
    prelude::*,
    reflect::{
        TypeRegistration, TypeRegistry,
        serde::{ReflectDeserializer, ReflectDeserializerProcessor},
    },
};
use bevy_navgraph::{
    agents::{Held, RouteProgress},
    map::{InvalidValue, Quantity},
    prelude::*,
    route::{MapExtent, Method},
};
use ron::value::RawValue;
use serde::{Deserialize, Deserializer, de::DeserializeSeed};

use crate::support::{
    app::{ARRIVED, Game, NavEvent, ascii_grid, centre, delayed},
    cases::{using, waypoint_pair},
};

/// Each value by its name, as a map from its type path to its fields.
const FIXTURE: &str = include_str!("../data/reflected_v0_1.ron");

/// Reads an `Entity` from its bits, as Bevy does with its `serialize` feature.
struct EntityFromBits;

impl ReflectDeserializerProcessor for EntityFromBits {
    fn try_deserialize<'de, D: Deserializer<'de>>(
        &mut self,
        registration: &TypeRegistration,
        _: &TypeRegistry,
        deserializer: D,
    ) -> Result<Result<Box<dyn PartialReflect>, D>, D::Error> {
        if registration.type_id() != TypeId::of::<Entity>() {
            return Ok(Err(deserializer));
        }
        let bits = u64::deserialize(deserializer)?;
        Ok(Ok(Box::new(Entity::from_bits(bits))))
    }
}

/// Reads a value of the fixture, with only the types that the plugin registers.
#[track_caller]
fn load<T: FromReflect>(name: &str) -> T {
    let game = Game::with_plugin(default());
    let registry = game.resource::<AppTypeRegistry>().read();
    let values: BTreeMap<String, Box<RawValue>> = ron::from_str(FIXTURE).unwrap();
    let mut text = ron::Deserializer::from_str(values[name].get_ron()).unwrap();
    let value = ReflectDeserializer::with_processor(&registry, &mut EntityFromBits)
        .deserialize(&mut text)
        .unwrap_or_else(|error| panic!("{name:?} is not read: {error}"));
    let type_id = value.get_represented_type_info().unwrap().type_id();
    assert_eq!(type_id, TypeId::of::<T>(), "{name:?} has another type");
    let insertion = registry.get_type_data::<ReflectComponent>(type_id);
    assert!(insertion.is_some(), "a scene cannot insert {name:?}");
    T::from_reflect(&*value).unwrap_or_else(|| panic!("{name:?} lacks a field that has no default"))
}

#[track_caller]
fn assert_loads<T: FromReflect + PartialEq + Debug>(name: &str, expected: T) {
    assert_eq!(load::<T>(name), expected, "{name}");
}

fn entity() -> Entity {
    Entity::from_raw_u32(42).unwrap()
}

fn search() -> SearchSettings {
    SearchSettings {
        weight: 1.5,
        heuristic: Heuristic::Manhattan,
        node_budget: Some(5000),
        record_explored: true,
        smooth: true,
        ..using(Algorithm::AStar)
    }
}

fn traveller() -> Traveller {
    Traveller::default()
        .with_profile(ProfileId(2))
        .with_radius(0.25)
        .avoiding([ivec2(1, 2)])
        .pricing(vec2(3.5, 4.5), 6.0)
        .ignoring(7)
}

#[test]
fn requests_load() {
    let (_, _, waypoint) = waypoint_pair();
    let between = PathRequest::between(GridCell::new(1, 2, 3), vec3(4.0, 5.0, 6.0))
        .with_traveller(traveller())
        .with_search(search())
        .with_range(12.5)
        .with_priority(-3);
    let any_of = Goal::any_of([ivec2(1, 0), ivec2(2, 0)]);
    let own_obstacle = Traveller::default().ignoring(entity());
    for (name, request) in [
        ("request with every option", between),
        ("request to a cell", PathRequest::to(ivec2(3, -4))),
        (
            "request or nearest",
            PathRequest::to(vec2(1.5, 2.5)).or_nearest(),
        ),
        (
            "request next to a waypoint",
            PathRequest::to(waypoint).next_to(),
        ),
        (
            "request beyond several",
            PathRequest::to(any_of).beyond(9.0),
        ),
        (
            "request to follow",
            PathRequest::follow(entity()).within(1.5),
        ),
        (
            "request along a field",
            PathRequest::along(entity()).with_traveller(own_obstacle),
        ),
    ] {
        assert_loads(name, request);
    }
    assert_loads("on map", OnMap(entity()));
}

#[test]
fn statuses_load() {
    assert_loads("pending", PathStatus::Pending);
    assert_loads("found", PathStatus::Found);
    assert_loads("arrived", PathStatus::Arrived);
    let place = Place::from(ivec2(70, 3));
    let speed = InvalidValue {
        quantity: Quantity::Speed,
        value: -1.0,
    };
    for (name, error) in [
        ("unreachable", PathError::Unreachable),
        ("start blocked", PathError::StartBlocked(place)),
        ("goal blocked", PathError::GoalBlocked(place)),
        (
            "start outside",
            PathError::StartOutside {
                place,
                map: MapExtent::Waypoints(2),
            },
        ),
        (
            "goal outside",
            PathError::GoalOutside {
                place,
                map: MapExtent::Grid(uvec2(64, 32)),
            },
        ),
        ("no goal", PathError::NoGoal),
        ("no start", PathError::NoStart),
        ("target vanished", PathError::TargetVanished(entity())),
        ("field vanished", PathError::FieldVanished(entity())),
        ("map vanished", PathError::MapVanished(entity())),
        (
            "out of range",
            PathError::OutOfRange {
                cost: 5.0,
                range: 4.0,
            },
        ),
        ("budget spent", PathError::BudgetSpent(10)),
        ("invalid settings", PathError::InvalidSettings(speed)),
        ("unknown profile", PathError::UnknownProfile(ProfileId(9))),
        ("heuristic panicked", PathError::HeuristicPanicked),
    ] {
        assert_loads(name, PathStatus::Failed(error));
    }
}

#[test]
fn agents_load() {
    let agent = NavAgent::new(4.0)
        .with_radius(0.35)
        .with_acceleration(12.0)
        .with_turn_rate(3.0);
    assert_loads("agent with every option", agent.velocity_only());
    assert_loads("desired velocity", DesiredVelocity(vec3(1.0, -2.0, 0.5)));
    let avoidance = Avoidance::default().with_patience(Duration::from_millis(1500));
    assert_loads("avoidance", avoidance.with_priority(2));
    let mut stepping = Stepping::default().with_priority(-1).with_rest(2);
    stepping.patience = 5;
    assert_loads("stepping", stepping);
    assert_loads("facing", Facing::default());
    assert_loads("facing with a front", Facing::with_front(Dir3::X));
    let Held = load("held");
}

#[test]
fn obstacles_load() {
    let triangle = Polygon::new([Vec2::ZERO, Vec2::X, Vec2::Y]);
    let capsule = NavObstacle::new(Capsule2d::new(0.5, 2.0));
    assert_loads("circle", NavObstacle::new(Circle::new(1.5)));
    assert_loads("rectangle", NavObstacle::new(Rectangle::new(2.0, 3.0)));
    assert_loads("polygon", NavObstacle::new(triangle));
    assert_loads("capsule of mud", capsule.with_terrain(NavTerrain(5)));
}

#[test]
fn resources_load() {
    let settings = NavSettings {
        search: search(),
        execution: delayed(2),
        frame_budget: Duration::from_micros(750),
        recheck_interval: 12,
    };
    assert_loads("settings", settings);
    assert_loads("default settings", NavSettings::default());
    let clock = StepClock::every(Duration::from_millis(400));
    assert_loads("timed clock", clock.with_glide(Duration::from_millis(100)));
    let mut clock = StepClock::manual();
    clock.step();
    assert_loads("manual clock with a step due", clock);
}

#[test]
fn a_flow_field_loads() {
    let field: FlowField = load("flow field");
    assert_eq!(field.goal, Goal::at(ivec2(8, 1)).within(2.0));
    assert_eq!(field.traveller, traveller());
}

/// A corridor with a link over its wall, on which the walking agent and its path were saved.
fn linked_corridor() -> NavGrid {
    let mut grid = ascii_grid("...#...");
    grid.add_link(NavLink::new(ivec2(2, 0), ivec2(4, 0), 3.0))
        .unwrap();
    grid
}

#[test]
fn a_grid_path_loads_with_its_link_and_progress() {
    let path: NavPath = load("walker's path");
    let (link, _) = linked_corridor().links().next().unwrap();
    assert_eq!(path.points(), [0, 2, 4, 6].map(|x| centre(x, 0)));
    assert!(path.cells().map(|cell| cell.x).eq([0, 1, 2, 4, 5, 6]));
    assert!(path.links().eq([(2, link)]));
    assert_eq!((path.cost(), path.length()), (7.0, 6.0));
    assert_eq!((path.method(), path.is_partial()), (Method::AStar, false));
    assert_eq!(path.explored().len(), path.nodes_expanded() as usize);
    assert_eq!(path.explored()[0], IVec2::ZERO.into());

    let progress: RouteProgress = load("walker's progress");
    assert!(
        progress
            .points_left(&path)
            .eq([1, 2, 4, 6].map(|x| centre(x, 0)))
    );
}

#[test]
fn smoothed_partial_and_waypoint_paths_load() {
    let path: NavPath = load("smoothed partial path");
    assert_eq!(path.points(), [centre(0, 0), centre(4, 3)]);
    assert_eq!((path.cost(), path.is_partial()), (5.0, true));
    assert_eq!(path.cells().last(), Some(ivec2(4, 3).into()));

    let (path, (_, a, b)) = (load::<NavPath>("waypoint path"), waypoint_pair());
    assert!(path.waypoints().eq([a, b]));
    assert_eq!(path.points(), [Vec3::NEG_X, Vec3::ZERO, Vec3::X]);
    assert_eq!((path.cost(), path.goal_index()), (2.0, 1));
}

#[test]
fn an_agent_that_was_saved_while_walking_goes_on_to_its_goal() {
    let mut game = Game::on(linked_corridor());
    let components = (
        Transform::from_translation(centre(1, 0)),
        load::<NavAgent>("walker's agent"),
        load::<PathRequest>("walker's request"),
        load::<PathStatus>("found"),
        load::<NavPath>("walker's path"),
        load::<RouteProgress>("walker's progress"),
    );
    let agent = game.spawn(components).id();
    assert!(game.walk(agent).is_sorted_by(|a, b| a.x <= b.x));
    assert_eq!(game.position(agent), centre(6, 0));
    assert_eq!(
        game.events(agent),
        [NavEvent::Found, NavEvent::LinkReached, ARRIVED]
    );
}
