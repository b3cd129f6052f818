//! Sight, flight, the rules of turns and fields, each against plain searches to many points.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{assert_costs, block, ground, with_radius};
use crate::support::{
    OnFailure,
    rng::for_seeds,
    scene::{Scene, random_polygon},
};

/// A wall from x = 9 to 12, with a crooked passage a fifth of the spacing wide.
fn slit() -> NavGraph {
    let mut nav = ground();
    block(&mut nav, 0, vec2(9.0, -1.0), vec2(10.1, 9.9));
    block(&mut nav, 1, vec2(10.1, -1.0), vec2(12.0, 7.9));
    block(&mut nav, 2, vec2(9.0, 10.1), vec2(12.0, 21.0));
    block(&mut nav, 3, vec2(10.3, 8.1), vec2(12.0, 10.1));
    nav
}

fn end_of(path: &NavPath) -> Vec2 {
    path.points().last().unwrap().xy()
}

fn gap_on(path: &NavPath, threat: Vec2) -> f32 {
    let lines = path
        .points()
        .windows(2)
        .map(|ends| Segment2d::new(ends[0].xy(), ends[1].xy()));
    lines
        .map(|line| line.closest_point(threat).distance(threat))
        .fold(end_of(path).distance(threat), f32::min)
}

#[test]
fn sight_flight_and_turns_all_find_a_narrow_passage() {
    let (nav, start, goal) = (slit(), vec2(7.0, 10.0), vec2(16.0, 14.0));
    for radius in [0.0, 0.05] {
        let body = with_radius(radius);
        let find = |body: &Traveller, goal: Goal| {
            nav.navigator(body)
                .find_path(start, goal, &default())
                .unwrap()
        };
        let whole = find(&body, goal.into()).cost();
        let sighted = find(&body, Goal::at(goal).in_sight());
        assert!(
            (11.8..12.0).contains(&end_of(&sighted).x),
            "{:?}",
            sighted.points()
        );
        assert!(end_of(&find(&body, Goal::at(vec2(4.0, 10.0)).beyond(13.0))).x > 16.0);

        let zones = body
            .clone()
            .stopping_at([vec2(8.5, 10.5), vec2(14.5, 11.5)]);
        assert!((whole..whole + 2.0).contains(&find(&zones, goal.into()).cost()));
        let allies = body.clone().not_ending_on([vec2(12.5, 8.5)]);
        let advance = nav.navigator(&allies).with_range(10.0).find_path(
            start,
            Goal::at(goal).or_nearest(),
            &default(),
        );
        assert_costs(&advance.unwrap(), 10.0);
    }
}

#[test]
fn no_point_in_sight_is_cheaper_than_the_one_found() {
    for_seeds(12, |rng| {
        let scene = Scene::random(rng, 20);
        let (nav, body) = (scene.with_obstacles(), with_radius(rng.pick(&[0.0, 0.3])));
        let [start, target] = [0; 2].map(|_| scene.free_point(rng, 0.4).unwrap());
        let (navigator, range) = (nav.navigator(&body), rng.pick(&[6.0, 15.0, f32::MAX]));
        let _note =
            OnFailure(|| format!("{start} to {target} within {range} for {body:?} in {scene:?}"));
        let meets = |point: Vec2| {
            point.distance(target) <= range && scene.clearance([point, target]) > -1e-5
        };
        let found =
            navigator.find_path(start, Goal::at(target).within(range).in_sight(), &default());
        assert!(found.as_ref().map_or(true, |path| meets(end_of(path))));
        // An end is taken a little way out of the shadow.
        let least = found.map_or(f32::INFINITY, |path| path.cost() - 0.1);
        for point in (0..300)
            .map(|_| scene.point(rng))
            .filter(|&point| meets(point))
        {
            if let Ok(other) = navigator.find_path(start, point, &default()) {
                assert!(
                    other.cost() >= least || !meets(end_of(&other)),
                    "{point} costs {}, not {least}",
                    other.cost()
                );
            }
        }
    });
}

#[test]
fn no_flight_keeps_a_wider_gap_or_keeps_as_wide_a_one_for_less() {
    for_seeds(12, |rng| {
        let scene = Scene::random(rng, 24);
        let nav = scene.with_holes();
        let start = scene.free_point(rng, 0.0).unwrap();
        let count = rng.int(1, 3) as usize;
        let near = std::iter::repeat_with(|| start + rng.offset(5.0).as_vec2());
        let threats: Vec<_> = near
            .filter(|&threat| scene.clearance([threat; 2]) > 0.0)
            .take(count)
            .collect();
        let _note = OnFailure(|| format!("{start} from {threats:?} in {scene:?}"));
        let gap = |path: &NavPath| {
            threats
                .iter()
                .map(|&threat| gap_on(path, threat))
                .fold(f32::MAX, f32::min)
        };
        let is_safe = |point: Vec2| threats.iter().all(|threat| threat.distance(point) > 12.0);
        let found = nav.find_path(
            start,
            Goal::any_of(threats.clone()).beyond(12.0),
            &default(),
        );
        assert!(found.as_ref().map_or(true, |path| is_safe(end_of(path))));
        for point in (0..150)
            .map(|_| scene.point(rng))
            .filter(|&point| is_safe(point))
        {
            if let Ok(other) = nav.find_path(start, point, &default()) {
                let path = found.as_ref().unwrap();
                assert!(
                    gap(&other) <= gap(path) + 0.08,
                    "{:?} beats {:?}",
                    other.points(),
                    path.points()
                );
                assert!(
                    gap(&other) < gap(path) || other.cost() > path.cost() - 0.1,
                    "{:?} beats {:?}",
                    other.points(),
                    path.points()
                );
            }
        }
    });
}

#[test]
fn a_cornered_traveller_goes_as_far_as_it_can_without_coming_nearer() {
    let goal = Goal::at(vec2(12.0, 11.0)).beyond(50.0).or_nearest();
    let path = ground()
        .find_path(vec2(14.0, 12.0), goal, &default())
        .unwrap();
    assert!(path.is_partial() && end_of(&path).abs_diff_eq(Vec2::ZERO, 1e-3));
    assert!(gap_on(&path, vec2(12.0, 11.0)) > 2.23);
}

#[test]
fn a_path_goes_round_zones_ends_in_one_and_stops_beside_an_ally() {
    let (nav, start) = (ground(), vec2(2.5, 10.5));
    let find =
        |body: Traveller, goal: Goal| nav.navigator(&body).find_path(start, goal, &default());
    let zones = Traveller::default()
        .stopping_at((8..13).flat_map(|y| [6.5, 7.5].map(|x| vec2(x, y as f32 + 0.5))));
    assert_costs(&find(zones.clone(), vec2(6.5, 10.5).into()).unwrap(), 4.0);
    let round = find(zones, vec2(7.5, 10.5).into()).unwrap().cost();
    assert!((8.8..9.3).contains(&round), "{round}");

    let allies = Traveller::default().not_ending_on([vec2(7.5, 10.5)]);
    assert!(find(allies.clone(), vec2(7.5, 10.5).into()).is_err());
    let beside = find(allies, Goal::at(vec2(10.5, 10.5)).within(3.0)).unwrap();
    assert!((5.0..5.1).contains(&beside.cost()) && (end_of(&beside).y - 10.5).abs() >= 0.5);
}

#[test]
fn a_field_costs_what_a_search_does_from_every_point() {
    for_seeds(16, |rng| {
        let scene = Scene::random(rng, 14);
        let (mut nav, body) = (scene.with_obstacles(), with_radius(rng.pick(&[0.0, 0.3])));
        let is_muddy = rng.chance(0.3);
        if is_muddy {
            nav.place_obstacle(
                99u64,
                Polygon::new(random_polygon(rng, scene.size)),
                NavTerrain(3),
                0,
            )
            .unwrap();
        }
        let points = [0; 6].map(|_| scene.free_point(rng, 0.4).unwrap());
        if rng.chance(0.5) {
            nav.add_link(NavLink::new(points[2], points[3], 1.0).one_way())
                .unwrap();
            nav.add_link(NavLink::new(points[4], points[5], 4.0))
                .unwrap();
        }
        let goal = Goal::any_of(points[..rng.int(1, 2) as usize].to_vec());
        let goal = rng.pick(&[goal.clone(), goal.clone().next_to(), goal.within(5.0)]);
        let (navigator, _note) = (
            nav.navigator(&body),
            OnFailure(|| format!("{goal:?} for {body:?} in {scene:?}")),
        );
        let field = navigator.distance_field(goal.clone()).unwrap();
        for start in (0..40).map(|_| scene.point(rng)) {
            let (read, searched) = (
                field.path_from(start),
                navigator.find_path(start, goal.clone(), &default()).ok(),
            );
            assert_eq!(read.is_some(), searched.is_some(), "{start}");
            if let Some((read, searched)) = read.zip(searched) {
                assert!(
                    is_muddy || read.nodes_expanded() == 0,
                    "it searched from {start}"
                );
                let tolerance = if is_muddy { 0.02 } else { 1e-5 } * searched.cost() + 1e-3;
                assert!(
                    (read.cost() - searched.cost()).abs() <= tolerance,
                    "{:?} for {:?}",
                    read.points(),
                    searched.points()
                );
            }
        }
    });
}
