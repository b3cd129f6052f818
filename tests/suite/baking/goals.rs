//! Goals that are in solid things, or over and under other storeys.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    Model, VOXEL, ground, hill,
    in_game::{add, baking, catch_up},
    movers,
};
use crate::support::app::{ARRIVED, delayed};

const RADIUS: f32 = 0.4;
const START: Vec3 = vec3(2.0, 0.0, 2.0);

/// The ground, and decks at 3 and 6 from (15, 8) to (35, 22). A ramp rises to each along the side.
fn car_park() -> Model {
    let ramp = |[from, to]: [Vec2; 2], near: f32| {
        [
            (from, near),
            (from, near + 3.0),
            (to, near + 3.0),
            (to, near),
        ]
        .map(|(end, z)| end.extend(z))
    };
    ground()
        .with_box(vec3(15.0, 2.8, 8.0), vec3(35.0, 3.0, 22.0))
        .with_box(vec3(15.0, 5.8, 8.0), vec3(35.0, 6.0, 22.0))
        .with_quad(ramp([vec2(5.0, 0.0), vec2(15.0, 3.0)], 8.0))
        .with_floor(vec2(15.0, 22.0), vec2(18.0, 25.0), 3.0)
        .with_quad(ramp([vec2(18.0, 3.0), vec2(32.0, 6.0)], 22.0))
        .with_floor(vec2(32.0, 22.0), vec2(35.0, 25.0), 6.0)
}

fn end_of(nav: &NavGraph, start: Vec3, goal: Goal) -> Result<Vec3, PathError> {
    let traveller = Traveller::default().with_radius(RADIUS);
    let path = nav
        .navigator(&traveller)
        .find_path(start, goal, &default())?;
    Ok(path.points()[path.points().len() - 1])
}

#[test]
fn a_point_in_a_solid_is_on_the_storey_that_the_solid_stands_on() {
    let indoors = [0.0, 3.0, 6.0].map(|height| vec3(25.0, height, 15.0));
    let sizes = [
        vec3(2.0, 0.6, 2.0),
        vec3(2.0, 1.4, 4.0),
        vec3(1.0, 2.8, 1.0),
    ];
    for foot in indoors.into_iter().chain([vec3(7.0, 0.0, 20.0)]) {
        for size in sizes {
            let half = size.with_y(0.0) / 2.0;
            let nav = (car_park().with_box(foot - half, foot + half.with_y(size.y))).bake();
            let reach = half.length() + RADIUS + VOXEL * 2.0 + 0.2;
            // A model's origin is at its foot or its middle.
            for point in [foot, foot + Vec3::Y * size.y / 2.0] {
                let goal = Goal::at(point);
                let case = format!("{size} at {point}");
                let error = end_of(&nav, START, goal.clone());
                assert!(
                    matches!(error, Err(PathError::GoalBlocked(_))),
                    "{case}: {error:?}"
                );
                for (goal, reach) in [
                    (goal.clone().next_to(), reach),
                    (goal.clone().or_nearest(), reach),
                    (goal.clone().within(3.0), 3.0),
                    (goal.clone().within(5.0).in_sight(), 5.0),
                ] {
                    let end = end_of(&nav, START, goal.clone());
                    let is_beside = |end: Vec3| {
                        (end.y - foot.y).abs() < 0.1 && end.xz().distance(foot.xz()) <= reach
                    };
                    assert!(end.is_ok_and(is_beside), "{case}, {goal:?}: {end:?}");
                }
            }
        }
    }
}

#[test]
fn a_point_at_eye_height_or_on_a_wall_is_not_upstairs() {
    let wall = [vec3(25.0, 0.0, 12.0), vec3(25.4, 2.8, 18.0)];
    let nav = car_park().with_box(wall[0], wall[1]).bake();
    for point in [vec3(20.0, 1.8, 15.0), vec3(25.0, 2.4, 15.0)] {
        let end = end_of(&nav, START, Goal::at(point).or_nearest()).unwrap();
        assert!(end.distance(point.with_y(0.0)) < 0.9, "{point}: {end}");
    }
}

#[test]
fn a_point_with_no_height_is_on_the_hill_over_it() {
    let mut model = Model::hills(30, |at| hill(at) + 1.5);
    for x in [5.0, 12.0, 19.0, 26.0] {
        model = model.with_box(vec3(x, -2.0, 14.0), vec3(x + 1.0, 6.0, 15.0));
    }
    let nav = model.bake();
    for at in (0..14 * 14).map(|nth| ivec2(nth % 14, nth / 14).as_vec2() * 2.0 + vec2(1.5, 1.3)) {
        let point = nav.position(vec3(at.x, 0.0, at.y)).unwrap();
        assert!((point.y - hill(at) - 1.5).abs() <= VOXEL, "{at}: {point}");
    }
}

#[test]
fn a_range_is_not_met_from_the_storey_below() {
    let (nav, goal) = (car_park().bake(), vec3(25.0, 6.0, 12.0));
    let traveller = Traveller::default().with_radius(RADIUS);
    for distance in [2.0, 4.0, 8.0] {
        let goal = Goal::at(goal).within(distance);
        let field = nav.navigator(&traveller).distance_field(goal.clone());
        let by_field = field.unwrap().path_from(START).unwrap();
        let end = end_of(&nav, START, goal).unwrap();
        assert!((end.y - 6.0).abs() < 0.1, "within {distance}: {end}");
        assert!(by_field.points().last().unwrap().distance(end) < 0.01);
    }
}

#[test]
fn the_nearest_place_to_a_roof_is_at_the_foot_of_its_wall() {
    let nav = (car_park().with_box(vec3(2.0, 0.0, 20.0), vec3(4.0, 6.0, 22.0))).bake();
    let end = end_of(&nav, START, Goal::at(vec3(3.0, 6.0, 20.5)).or_nearest()).unwrap();
    assert!(end.distance(vec3(3.0, 0.0, 19.5)) < 0.4, "{end}");
}

#[test]
fn an_agent_that_is_built_over_steps_out_on_its_own_storey() {
    for mover in movers() {
        for foot in [
            vec3(25.0, 0.0, 15.0),
            vec3(25.0, 3.0, 15.0),
            vec3(7.0, 0.0, 20.0),
        ] {
            let mut game = baking(delayed(2));
            add(&mut game, car_park(), Vec3::ZERO);
            let agent = mover.spawn(&mut game, foot + Vec3::X * 0.3);
            catch_up(&mut game);
            add(&mut game, Cuboid::new(2.0, 1.0, 2.0), foot + Vec3::Y * 0.5);
            catch_up(&mut game);
            game.insert(agent, PathRequest::to(foot + Vec3::X * 5.0));
            for at in game.walk(agent) {
                assert!(
                    (at.y - foot.y).abs() < 0.1,
                    "{mover:?} from {foot} is at {at}"
                );
            }
            assert_eq!(
                game.events(agent).last(),
                Some(&ARRIVED),
                "{mover:?} from {foot}"
            );
        }
    }
}

#[test]
fn a_follower_of_a_chest_stays_downstairs() {
    let mut game = baking(delayed(2));
    add(&mut game, car_park(), Vec3::ZERO);
    let middle = vec3(25.0, 0.7, 15.0);
    let chest = add(&mut game, Cuboid::new(2.0, 1.4, 2.0), middle);
    let agent = (
        NavAgent::new(8.0).with_radius(RADIUS),
        Transform::from_translation(START),
    );
    let agent = game
        .spawn((agent, PathRequest::follow(chest).within(2.0)))
        .id();
    game.run_until(|game| game.events(agent).contains(&ARRIVED));
    let at = game.position(agent);
    assert!(at.distance(middle.with_y(0.0)) < 2.01, "{at}");
}

#[test]
fn the_places_of_a_field_and_a_range_cost_about_what_their_paths_do() {
    let (nav, traveller) = (car_park().bake(), Traveller::default().with_radius(RADIUS));
    let navigator = nav.navigator(&traveller);
    let field = navigator.distance_field(START).unwrap();
    let range = navigator.movement_range(START, f32::INFINITY).unwrap();
    assert!(field.iter().len() > 1500 && field.iter().len() == range.len());
    for (place, cost) in field.iter().chain(range.iter()).step_by(7) {
        let exact = field.cost(place).unwrap();
        assert!(
            (exact - 1.5..exact * 1.15 + 1.5).contains(&cost),
            "{place:?}: {cost}, {exact}"
        );
    }
}

#[test]
fn storeys_that_only_just_have_headroom_are_apart_at_any_scale() {
    for scale in [0.25, 1.0, 8.0] {
        let height = 2.1;
        let ramp = [(3.0, 8.0), (3.0, 11.0), (15.0, 11.0), (15.0, 8.0)];
        let mut model = ground()
            .with_floor(vec2(15.0, 8.0), vec2(35.0, 22.0), height)
            .with_quad(ramp.map(|(x, z)| vec3(x, height * (x - 3.0) / 12.0, z)));
        model.vertices.iter_mut().for_each(|it| *it *= scale);
        let person = BakeSettings::default();
        let settings = BakeSettings {
            headroom: person.headroom * scale,
            max_step: person.max_step * scale,
            voxel_size: person.voxel_size * scale,
            voxel_height: person.voxel_height * scale,
            ..person
        };
        let baked = NavGraph::from(model.try_bake(settings).unwrap());
        let saved = NavGraph::from_ron(&baked.to_ron()).unwrap();
        for (nav, distance) in [(&baked, 1.0), (&baked, 6.0), (&saved, 6.0)] {
            let goal = Goal::at(vec3(28.0, height, 15.0) * scale).within(distance * scale);
            let start = vec3(27.0, 0.0, 15.0) * scale;
            let path = nav.find_path(start, goal, &default()).unwrap();
            let end = path.points().last().unwrap() / scale;
            assert!((end.y - height).abs() < 0.1, "{scale}, {distance}: {end}");
        }
    }
}
