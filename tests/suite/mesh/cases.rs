//! What games do with a mesh, and what goes wrong on others.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use super::{assert_costs, block, ground, rooms, with_radius};
use crate::support::{assert_says, scene::rectangle};

#[test]
fn flat_ground_in_many_pieces_gives_a_straight_line() {
    let vertices: Vec<_> = (0..21 * 21)
        .map(|at| ivec2(at % 21, at / 21).as_vec2())
        .collect();
    let firsts = (0..20 * 21).filter(|at| at % 21 < 20);
    let squares: Vec<_> = firsts.map(|at| [at, at + 21, at + 22, at + 1]).collect();
    let nav = NavGraph::from(NavMesh::from_polygons(&vertices, &squares).unwrap());
    let settings = SearchSettings {
        algorithm: Algorithm::AStar,
        ..default()
    };
    for (start, goal) in [
        (vec2(0.3, 0.1), vec2(19.2, 17.7)),
        (Vec2::ZERO, vec2(20.0, 0.0)),
    ] {
        for settings in [default(), settings] {
            let path = nav.find_path(start, goal, &settings).unwrap();
            assert_eq!(path.points(), [start, goal].map(|end| end.extend(0.0)));
        }
    }
}

#[test]
fn an_end_on_an_edge_a_vertex_or_a_row_of_corners_gets_the_optimum() {
    let boxes = [4.0, 8.0, 12.0].map(|x| rectangle(vec2(x, 4.0), vec2(x + 2.0, 6.0)));
    let scene = crate::support::scene::Scene {
        size: vec2(20.0, 10.0),
        solids: boxes.to_vec(),
    };
    let ends = [
        (0, 4),
        (20, 4),
        (4, 4),
        (14, 6),
        (9, 6),
        (8, 5),
        (0, 0),
        (20, 10),
        (7, 0),
        (2, 2),
    ];
    let ends = ends.map(|end| IVec2::from(end).as_vec2());
    for nav in [scene.with_holes(), scene.with_obstacles()] {
        for _ in 0..2 {
            for (start, goal) in ends
                .iter()
                .flat_map(|&start| ends.map(|goal| (start, goal)))
            {
                let path = nav.find_path(start, goal, &default()).unwrap();
                assert_costs(&path, scene.shortest(start, goal).unwrap().0);
            }
            nav.prepare();
        }
    }
}

#[test]
fn each_radius_takes_the_nearest_door_that_it_fits() {
    let nav = rooms();
    for (radius, door) in [
        (0.0, 4.0..5.01),
        (0.4, 4.0..5.0),
        (0.5, 4.0..5.0),
        (0.6, 14.0..17.0),
    ] {
        let body = with_radius(radius);
        let path = nav
            .navigator(&body)
            .find_path(vec2(5.0, 6.0), vec2(15.0, 6.0), &default());
        let points = path.unwrap().points().to_vec();
        let in_wall = points
            .iter()
            .find(|point| (point.x - 10.0).abs() < 0.9)
            .unwrap();
        assert!(door.contains(&in_wall.y), "{radius}: {points:?}");
    }
    assert_eq!(
        nav.navigator(&with_radius(1.6))
            .is_reachable(vec2(5.0, 6.0), vec2(15.0, 6.0)),
        Ok(false)
    );
}

#[test]
fn polygons_that_touch_only_at_a_point_are_not_joined() {
    let vertices = [
        rectangle(Vec2::ZERO, Vec2::ONE),
        rectangle(Vec2::ONE, Vec2::splat(2.0)),
    ]
    .concat();
    let nav =
        NavGraph::from(NavMesh::from_polygons(&vertices, &[[0, 1, 2, 3], [4, 5, 6, 7]]).unwrap());
    let (start, goal) = (Vec2::splat(0.5), Vec2::splat(1.5));
    assert_eq!(
        nav.find_path(start, goal, &default()).err(),
        Some(PathError::Unreachable)
    );
    assert_eq!(
        nav.navigator(&default()).line_of_sight(start, goal),
        Ok(false)
    );
}

#[test]
fn an_unreachable_goal_takes_no_search_and_the_nearest_point_is_exact() {
    let mut nav = ground();
    block(&mut nav, 0, vec2(10.0, -1.0), vec2(11.0, 21.0));
    let no_search = SearchSettings {
        node_budget: Some(0),
        ..default()
    };
    let (start, goal) = (vec2(2.0, 2.0), vec2(15.0, 8.0));
    assert_eq!(
        nav.find_path(start, goal, &no_search).err(),
        Some(PathError::Unreachable)
    );
    let path =
        nav.navigator(&with_radius(0.5))
            .find_path(start, Goal::at(goal).or_nearest(), &default());
    let path = path.unwrap();
    assert!(path.is_partial());
    assert!(
        path.points()
            .last()
            .unwrap()
            .abs_diff_eq(vec3(9.5, 8.0, 0.0), 1e-4)
    );
}

#[test]
fn every_kind_of_goal_ends_where_it_should() {
    let (nav, start, goal) = (ground(), vec2(2.0, 10.0), vec2(12.0, 10.0));
    let path = |goal: Goal| nav.find_path(start, goal, &default()).unwrap();
    assert_costs(&path(Goal::at(goal).within(3.0)), 7.0);
    assert_costs(&path(Goal::at(goal).within(30.0)), 0.0);
    assert_costs(&path(Goal::at(goal).next_to()), 9.0);
    let nearest = path(Goal::any_of([goal, vec2(2.0, 15.0), vec2(-9.0, 0.0)]));
    assert_eq!((nearest.goal_index(), nearest.cost()), (1, 5.0));
    let flight = path(Goal::at(vec2(1.0, 10.0)).beyond(6.0));
    assert!(
        flight
            .points()
            .last()
            .unwrap()
            .distance(vec3(1.0, 10.0, 0.0))
            > 6.0
            && flight.cost() < 6.0
    );
    let point = Traveller::default();
    let cut = nav.navigator(&point).with_range(4.0);
    assert_costs(
        &cut.find_path(start, Goal::at(goal).or_nearest(), &default())
            .unwrap(),
        4.0,
    );
}

#[test]
fn a_point_a_little_off_the_mesh_is_taken_onto_it() {
    let nav = rooms();
    let path = nav
        .find_path(vec2(-0.1, 3.0), vec2(3.0, 3.0), &default())
        .unwrap();
    assert_eq!(path.points()[0], vec3(0.0, 3.0, 0.0));
    assert_says(
        nav.find_path(vec2(-5.0, 3.0), Vec2::ONE, &default()),
        "outside the mesh",
    );
    assert_says(
        nav.find_path(Vec2::ONE, vec2(10.0, 10.0), &default()),
        "is blocked",
    );
}

#[test]
fn a_traveller_can_avoid_places_and_ignore_an_obstacle() {
    let (nav, start, goal) = (rooms(), vec2(5.0, 4.5), vec2(15.0, 4.5));
    let cost = |traveller: Traveller| {
        nav.navigator(&traveller)
            .find_path(start, goal, &default())
            .unwrap()
            .cost()
    };
    assert_eq!(cost(default()), 10.0);
    assert!(cost(Traveller::default().avoiding([vec2(10.0, 4.5)])) > 20.0);
    assert!(cost(Traveller::default().pricing(vec2(10.2, 4.5), 100.0)) < 30.0);
    assert_eq!(cost(with_radius(1.0).ignoring(1u64)).round(), 10.0);
    let doors = [4.5, 14.5, 15.5, 16.5].map(|y| vec2(10.0, y));
    let cuts_off = |doors: &[Vec2]| {
        nav.navigator(&default())
            .would_cut_off(start, goal, doors.to_vec())
    };
    assert_eq!(
        [cuts_off(&doors), cuts_off(&doors[..3])],
        [Ok(true), Ok(false)]
    );
}

#[test]
fn a_bridge_over_water_serves_walkers_of_its_width() {
    const WATER: NavTerrain = NavTerrain(2);
    let mut nav = ground();
    nav.set_profile(ProfileId::DEFAULT, NavProfile::default().without(WATER))
        .unwrap();
    for (id, size, terrain) in [
        (0u64, vec2(4.0, 30.0), WATER),
        (1, vec2(6.0, 2.0), NavTerrain(3)),
    ] {
        let shape = NavShape::from(Rectangle::from_size(size)).at(Vec2::splat(10.0));
        nav.place_obstacle(id, shape, terrain, 0).unwrap();
    }
    let across = |radius| {
        let path = nav.navigator(&with_radius(radius)).find_path(
            vec2(2.0, 10.0),
            vec2(18.0, 10.0),
            &default(),
        );
        path.map(|path| path.cost())
    };
    assert!(
        (26.0..=28.01).contains(&across(0.9).unwrap()),
        "{:?}",
        across(0.9)
    );
    assert_eq!(across(1.1), Err(PathError::Unreachable));
}

#[test]
fn a_link_is_taken_only_its_own_way_with_and_without_an_index() {
    let mut nav = rooms();
    let (start, goal) = (vec2(5.0, 10.0), vec2(15.0, 10.0));
    let id = nav
        .add_link(NavLink::new(vec2(8.0, 10.0), vec2(12.0, 10.0), 1.0).one_way())
        .unwrap();
    for method in [Method::AStar, Method::HubLabels] {
        let path = nav.find_path(start, goal, &default()).unwrap();
        assert_eq!((path.cost(), path.method()), (7.0, method));
        assert_eq!(Vec::from_iter(path.links()), [(2, id)]);
        assert!(nav.find_path(goal, start, &default()).unwrap().cost() > 12.0);
        nav.prepare();
    }
}

#[test]
fn an_index_stays_in_use_while_it_is_right() {
    let (mut nav, start, goal) = (rooms(), vec2(5.0, 8.0), vec2(15.0, 8.0));
    nav.prepare();
    block(&mut nav, 7, vec2(1.0, 17.0), vec2(3.0, 19.0));
    assert_eq!(
        nav.find_path(start, goal, &default()).unwrap().method(),
        Method::HubLabels
    );
    block(&mut nav, 8, vec2(9.0, 3.0), vec2(11.0, 6.0));
    assert!(nav.find_path(start, goal, &default()).unwrap().cost() > 15.0);
}

#[test]
fn fields_and_ranges_are_exact_for_any_point() {
    let (nav, body) = (rooms(), with_radius(0.45));
    let (navigator, start, goal) = (nav.navigator(&body), vec2(3.3, 8.1), vec2(16.2, 2.7));
    let cost = navigator.find_path(start, goal, &default()).unwrap().cost();
    assert_eq!(
        navigator.distance_field(goal).unwrap().cost(start),
        Some(cost)
    );
    let in_range = |budget| navigator.movement_range(start, budget).unwrap().cost(goal);
    assert_eq!([in_range(cost), in_range(cost - 0.01)], [Some(cost), None]);
}

/// Ground 20 long, and a ramp from its end back up to a deck 4 above it.
#[test]
fn an_obstacle_carves_only_its_own_storey() {
    let strip = |[from, to]: [Vec2; 2], z: [f32; 2]| {
        [
            from.extend(z[0]),
            to.extend(z[0]),
            to.extend(z[1]),
            from.extend(z[1]),
        ]
    };
    let vertices = [
        strip([vec2(0.0, 0.0), vec2(20.0, 0.0)], [0.0, 4.0]),
        strip([vec2(16.0, 0.0), vec2(20.0, 0.0)], [4.0, 8.0]),
        strip([vec2(16.0, 0.0), vec2(4.0, 4.0)], [5.0, 8.0]),
        strip([vec2(0.0, 4.0), vec2(4.0, 4.0)], [0.0, 8.0]),
        strip([vec2(4.0, 4.0), vec2(12.0, 4.0)], [0.0, 4.0]),
    ];
    let triangles: Vec<_> = (0..5)
        .flat_map(|at| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|n| n + at * 4)))
        .collect();
    let mut nav = NavGraph::from(NavMesh::from_surface(&vertices.concat(), &triangles).unwrap());
    let body = with_radius(0.4);
    let cost = |nav: &NavGraph, start: Vec3, goal: Vec3| {
        let path = nav.navigator(&body).find_path(start, goal, &default())?;
        assert!(path.points().last().unwrap().abs_diff_eq(goal, 1e-4));
        Ok::<_, PathError>(path.cost().round())
    };
    let [below, above] = [0.0, 4.0].map(|y| [vec3(2.0, y, 2.0), vec3(11.0, y, 2.0)]);
    assert!(cost(&nav, below[0], above[0]).unwrap() > 28.0);
    let lorry = NavShape::from(Rectangle::new(1.0, 4.4)).at(vec2(7.0, -2.0));
    for (floor, [blocked, open]) in [(0, [below, above]), (1, [above, below])] {
        nav.place_obstacle(0u64, lorry.clone(), NavTerrain::BLOCKED, floor)
            .unwrap();
        assert_eq!(cost(&nav, open[0], open[1]), Ok(9.0));
        assert_eq!(
            cost(&nav, blocked[0], blocked[1]),
            Err(PathError::Unreachable)
        );
    }
}

#[test]
fn bad_geometry_is_refused_by_its_polygon() {
    let vertices = [
        Vec2::ZERO,
        Vec2::X * 4.0,
        Vec2::ONE,
        Vec2::Y * 4.0,
        Vec2::NAN,
    ];
    let with = |polygon: &[u32]| NavMesh::from_polygons(&vertices, &[&[0, 1, 3], polygon]);
    assert_says(with(&[0, 1]), "polygon 1 has 2 vertices");
    assert_says(with(&[0, 1, 9]), "polygon 1 names vertex 9");
    assert_says(with(&[0, 1, 4]), "polygon 1 has a vertex at");
    assert_says(with(&[0, 1, 2, 3]), "polygon 1 is not convex");
    let square = rectangle(Vec2::ZERO, Vec2::ONE);
    assert_says(
        NavMesh::from_outline(&square, std::slice::from_ref(&square)),
        "no area",
    );
    assert_says(NavMesh::from_rect(Rect::new(0.0, 0.0, 5.0, 0.0)), "no area");
    assert_says(
        NavMesh::from_outline(&vec![Vec2::ZERO; NavMesh::MAX_VERTICES + 1], &[]),
        "at most",
    );
    assert_says(
        with(&[0, 1, 2]).unwrap().with_spacing(0.0),
        "the spacing is 0",
    );
}
