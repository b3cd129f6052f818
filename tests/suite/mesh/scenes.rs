//! Seeded scenes, against a plain visibility-graph search.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::assert_costs;
use crate::support::{
    OnFailure,
    rng::{TestRng, for_seeds},
    scene::{Scene, cheapest, random_polygon, rectangle, weighted_length},
};

fn ends(scene: &Scene, rng: &mut TestRng, radius: f32) -> Option<(Vec2, Vec2)> {
    scene
        .free_point(rng, radius)
        .zip(scene.free_point(rng, radius))
}

fn either_way(scene: &Scene, rng: &mut TestRng) -> NavGraph {
    if rng.chance(0.5) {
        scene.with_holes()
    } else {
        scene.with_obstacles()
    }
}

#[track_caller]
fn assert_is_shortest(scene: &Scene, nav: &NavGraph, rng: &mut TestRng, settings: &SearchSettings) {
    let Some((start, goal)) = ends(scene, rng, 0.0) else {
        return;
    };
    let (found, expected) = (
        nav.find_path(start, goal, settings),
        scene.shortest(start, goal),
    );
    let is_reachable = nav.navigator(&default()).is_reachable(start, goal);
    assert_eq!(is_reachable, Ok(expected.is_some()), "{start} to {goal}");
    let Some((expected, way)) = expected else {
        return assert_eq!(found.err(), Some(PathError::Unreachable));
    };
    let _note = OnFailure(|| format!("the shortest is {way:?}, by {settings:?} in {scene:?}"));
    let path = found.unwrap();
    assert_costs(&path, expected);
    assert_eq!(
        [path.points()[0].xy(), path.points().last().unwrap().xy()],
        [start, goal]
    );
    assert!(scene.path_clearance(&path) > -1e-5);
    for pair in path.points().windows(2) {
        assert_eq!(
            nav.navigator(&default()).line_of_sight(pair[0], pair[1]),
            Ok(true),
            "{pair:?}"
        );
    }
}

#[test]
fn a_points_path_is_the_shortest_by_every_exact_method() {
    for_seeds(24, |rng| {
        let scene = Scene::random(rng, 16);
        let nav = either_way(&scene, rng);
        for round in 0..12 {
            if round == 6 {
                nav.prepare();
            }
            let algorithm = [Algorithm::AStar, Algorithm::Dijkstra].get(round);
            let settings = SearchSettings {
                algorithm: algorithm.copied().unwrap_or_default(),
                ..default()
            };
            assert_is_shortest(&scene, &nav, rng, &settings);
        }
    });
}

#[test]
fn paths_stay_the_shortest_as_obstacles_move_come_and_go() {
    for_seeds(8, |rng| {
        let mut scene = Scene::random(rng, 12);
        let mut nav = scene.with_obstacles();
        for _ in 0..12 {
            if rng.chance(0.2) {
                nav.prepare();
            }
            let id = rng.index(scene.solids.len() + 1);
            if id + 1 == scene.solids.len() {
                scene.solids.pop();
                nav.remove_obstacle(id as u64);
            } else {
                scene
                    .solids
                    .resize(scene.solids.len().max(id + 1), Vec::new());
                scene.solids[id] = random_polygon(rng, scene.size);
                let shape = Polygon::new(scene.solids[id].clone());
                nav.place_obstacle(id as u64, shape, NavTerrain::BLOCKED, 0)
                    .unwrap();
            }
            assert_is_shortest(&scene, &nav, rng, &default());
        }
        assert_eq!(nav.index_status().views, 1);
    });
}

#[test]
fn a_body_keeps_its_radius_from_every_wall_and_a_wider_one_finds_no_shorter_way() {
    for_seeds(16, |rng| {
        let scene = Scene::random(rng, 12);
        let nav = either_way(&scene, rng);
        let radius = rng.real(0.1, 1.2) as f32;
        let [body, wider] =
            [1.0, 1.25].map(|scale| Traveller::default().with_radius(radius * scale));
        for round in 0..8 {
            if round == 4 {
                nav.navigator(&body).prepare().unwrap();
            }
            let Some((start, goal)) = ends(&scene, rng, radius * 1.6) else {
                continue;
            };
            let [path, wide] =
                [&body, &wider].map(|it| nav.navigator(it).find_path(start, goal, &default()));
            let Ok(path) = path else {
                assert_eq!(wide.err(), Some(PathError::Unreachable));
                continue;
            };
            assert!(
                scene.path_clearance(&path) >= f64::from(radius) - 1e-4,
                "{:?}",
                path.points()
            );
            assert!(f64::from(path.cost()) >= scene.shortest(start, goal).unwrap().0 - 1e-4);
            assert!(wide.is_err() || path.cost() <= wide.unwrap().cost() + 1e-4);
            for pair in path.points().windows(2) {
                assert_eq!(
                    nav.navigator(&body).line_of_sight(pair[0], pair[1]),
                    Ok(true)
                );
            }
        }
    });
}

#[test]
fn a_weight_bounds_the_cost_and_explores_less() {
    let mut explored = [0; 2];
    for_seeds(8, |rng| {
        let scene = Scene::random(rng, 24);
        let (nav, Some((start, goal))) = (scene.with_holes(), ends(&scene, rng, 0.0)) else {
            return;
        };
        let Some((shortest, way)) = scene.shortest(start, goal) else {
            return;
        };
        for (weight, total) in [0.0, 3.0].into_iter().zip(&mut explored) {
            let settings = SearchSettings {
                algorithm: Algorithm::AStar,
                weight,
                record_explored: true,
                ..default()
            };
            let path = nav.find_path(start, goal, &settings).unwrap();
            assert!(
                f64::from(path.cost()) <= shortest * f64::from(weight.max(1.0)) + 1e-3,
                "{weight} gave {:?} for {way:?} in {scene:?}",
                path.points()
            );
            assert_eq!(path.explored().len(), path.nodes_expanded() as usize);
            *total += path.explored().len();
        }
    });
    assert!(explored[1] * 2 < explored[0], "{explored:?}");
}

#[test]
fn with_several_costs_a_path_is_within_two_per_cent_of_a_fine_reference() {
    for_seeds(6, |rng| {
        let scene = Scene::random(rng, 3);
        let mut nav = scene.with_obstacles();
        let mut areas = Vec::new();
        for cost in 2..6 {
            let outline = random_polygon(rng, scene.size);
            let shape = Polygon::new(outline.clone());
            nav.place_obstacle(100 + u64::from(cost), shape, NavTerrain(cost), 0)
                .unwrap();
            areas.push((outline, f64::from(cost)));
        }
        for round in 0..4 {
            if round == 2 {
                nav.prepare();
            }
            // It starts in or beside an area, so that the costs matter.
            let start = areas[round].0[0].lerp(areas[round].0[2], 0.4);
            let Some(goal) = scene
                .free_point(rng, 0.0)
                .filter(|_| scene.clearance([start; 2]) > 0.01)
            else {
                continue;
            };
            let mut points = vec![start, goal];
            points.extend(scene.solids.iter().flatten());
            for (outline, _) in &areas {
                for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                    points.extend((0..12).map(|step| from.lerp(*to, step as f32 / 12.0)));
                }
            }
            let reference = cheapest(&points, |from, to| {
                (scene.clearance([from, to]) >= -1e-9).then(|| weighted_length(&areas, [from, to]))
            });
            let (Some((reference, way)), path) =
                (reference, nav.find_path(start, goal, &default()))
            else {
                continue;
            };
            let path = path.unwrap();
            let lines = path
                .points()
                .windows(2)
                .map(|pair| [pair[0].xy(), pair[1].xy()]);
            assert_costs(&path, lines.map(|line| weighted_length(&areas, line)).sum());
            assert!(
                f64::from(path.cost()) <= reference * 1.02,
                "{:?} costs {}, and {way:?} {reference}",
                path.points(),
                path.cost()
            );
        }
    });
}

/// Shapes on whole numbers, so that they often touch, repeat, lie in line or have no area.
#[test]
fn awkward_shapes_leave_a_mesh_whose_searches_end() {
    for_seeds(60, |rng| {
        let point = |rng: &mut TestRng| ivec2(rng.int(2, 10), rng.int(2, 10)).as_vec2();
        let mut solids: Vec<Vec<Vec2>> = Vec::new();
        for _ in 0..rng.int(1, 9) {
            let corner = point(rng);
            solids.push(match rng.int(0, 3) {
                0 => rectangle(
                    corner,
                    corner + ivec2(rng.int(0, 1), rng.int(0, 1)).as_vec2(),
                ),
                1 if !solids.is_empty() => rng.pick(&solids),
                _ => (0..rng.int(3, 5)).map(|_| point(rng)).collect(),
            });
        }
        let scene = Scene {
            size: Vec2::splat(13.0),
            solids,
        };
        let (nav, radius) = (either_way(&scene, rng), rng.pick(&[0.0, 0.0, 0.25, 0.5]));
        let _note = OnFailure(|| {
            format!(
                "radius {radius}, {} obstacles, {scene:?}",
                nav.obstacles().count()
            )
        });
        let body = Traveller::default().with_radius(radius);
        let across = nav
            .navigator(&body)
            .find_path(Vec2::ONE, Vec2::splat(12.0), &default());
        assert!(across.unwrap().cost() <= 22.001);
        for _ in 0..4 {
            let goal = Goal::at(point(rng)).or_nearest();
            let path = nav
                .navigator(&body)
                .find_path(Vec2::ONE, goal, &default())
                .unwrap();
            assert!(
                scene.path_clearance(&path) > -1e-4,
                "{scene:?}: {:?}",
                path.points()
            );
        }
    });
}
