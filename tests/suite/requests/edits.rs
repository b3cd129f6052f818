//! An edit costs only the requests that it concerns, and no more on one frame than the budget.

use bevy::prelude::*;
use bevy_navgraph::{map::LinkId, prelude::*};

use crate::support::{
    app::{Game, centre},
    is_close,
    rng::{TestRng, for_seeds},
};

const SIDE: i32 = 48;
const BOAT: ProfileId = ProfileId(1);

/// Waypoints on the centres of the cells of a default grid, each joined to four others.
pub(super) fn lattice(size: IVec2) -> NavGraph {
    let (mut graph, mut ids) = (WaypointGraph::new(), Vec::new());
    for index in 0..size.x * size.y {
        let id = graph.add(centre(index % size.x, index / size.x)).unwrap();
        let before = [(index % size.x > 0, 1), (index >= size.x, size.x)];
        for (_, back) in before.into_iter().filter(|&(exists, _)| exists) {
            graph
                .connect(id, ids[(index - back) as usize], 1.0)
                .unwrap();
        }
        ids.push(id);
    }
    graph.into()
}

pub(super) fn both_kinds(size: IVec2) -> [NavGraph; 2] {
    [NavGrid::new(size.as_uvec2()).unwrap().into(), lattice(size)]
}

fn oldest_link(nav: &NavGraph) -> Option<LinkId> {
    match nav.grid() {
        Some(grid) => grid.links().next().map(|(id, _)| id),
        None => nav.waypoints()?.links().next().map(|(id, _)| id),
    }
}

pub(super) fn block(nav: &mut NavGraph, shape: NavShape) {
    nav.place_obstacle(0, shape, NavTerrain::BLOCKED, 0)
        .unwrap();
}

#[test]
fn an_edit_validates_only_the_paths_that_it_can_touch() {
    for nav in both_kinds(IVec2::splat(SIDE)) {
        let mut game = Game::on(nav);
        for y in [20, 30, 40] {
            game.spawn_agent(
                NavAgent::new(0.1).with_radius(0.9),
                centre(2, y),
                centre(45, y),
            );
        }
        game.step();
        let mut validated_by = |edit: &dyn Fn(&mut NavGraph)| {
            let before = game.stats().paths_validated;
            edit(&mut game.nav_mut());
            game.steps(2);
            game.stats().paths_validated - before
        };
        let disc = |x, y| NavShape::from(Circle::new(0.6)).at(centre(x, y).xy());
        let link = |y| NavLink::new(centre(9, y), centre(12, y), 50.0);
        let remove_link = |nav: &mut NavGraph| _ = nav.remove_link(oldest_link(nav).unwrap());
        let unconcerning: [&dyn Fn(&mut NavGraph); 8] = [
            &|nav| _ = nav.add_link(link(2)).unwrap(),
            &remove_link,
            &|nav| nav.set_profile(BOAT, default()).unwrap(),
            &|nav| nav.set_profile(BOAT, NavProfile::impassable()).unwrap(),
            &|nav| _ = nav.add_link(link(30).only_for([BOAT])).unwrap(),
            &remove_link,
            &|nav| block(nav, disc(3, 3)),
            &|nav| match nav.waypoints_mut() {
                Some(graph) => graph.remove(graph.nearest(centre(40, 5)).unwrap()).unwrap(),
                None => nav.set_terrain(ivec2(40, 5), NavTerrain::BLOCKED).unwrap(),
            },
        ];
        assert_eq!(unconcerning.map(&mut validated_by), [0; 8]);
        assert_eq!(validated_by(&|nav| block(nav, disc(20, 30))), 1);
        let doubled = NavProfile::default()
            .with_cost(NavTerrain::OPEN, 2.0)
            .unwrap();
        assert_eq!(
            validated_by(&|nav| nav.set_profile(default(), doubled.clone()).unwrap()),
            3
        );
    }
}

#[test]
fn closing_a_terrain_validates_only_the_paths_near_it() {
    let mut game = Game::on(NavGrid::new(uvec2(100, 30)).unwrap());
    game.nav_mut()
        .fill(ivec2(70, 0), ivec2(70, 5), NavTerrain(2))
        .unwrap();
    let mud = NavProfile::default().with_cost(NavTerrain(2), 1.0).unwrap();
    game.nav_mut().set_profile(default(), mud.clone()).unwrap();
    let [near, _] = [2, 20].map(|y| {
        game.spawn(PathRequest::between(ivec2(0, y), ivec2(99, y)))
            .id()
    });
    game.step();
    game.nav_mut()
        .set_profile(default(), mud.without(NavTerrain(2)))
        .unwrap();
    game.step();
    assert_eq!(game.stats().paths_validated, 1);
    assert!(game.path_cost(near) > 100.0);
}

#[test]
fn closing_a_terrain_of_a_graph_validates_only_the_paths_under_it() {
    let (mut game, mud) = (Game::on(lattice(ivec2(30, 20))), NavTerrain(2));
    let puddle = NavShape::from(Circle::new(0.6)).at(centre(20, 2).xy());
    game.nav_mut().place_obstacle(0, puddle, mud, 0).unwrap();
    let wading = NavProfile::default().with_cost(mud, 1.0).unwrap();
    game.nav_mut()
        .set_profile(default(), wading.clone())
        .unwrap();
    let [near, _] = [2, 15].map(|y| {
        game.spawn(PathRequest::between(centre(0, y), centre(29, y)))
            .id()
    });
    game.step();
    game.nav_mut()
        .set_profile(default(), wading.without(mud))
        .unwrap();
    game.step();
    assert_eq!(game.stats().paths_validated, 1);
    assert!(game.path_cost(near) > 30.0);
}

#[test]
fn what_gets_cheaper_for_another_profile_causes_no_search() {
    let mut game = Game::from_ascii("....");
    game.spawn(PathRequest::between(IVec2::ZERO, ivec2(3, 0)));
    game.step();
    game.nav_mut().set_profile(BOAT, default()).unwrap();
    game.steps(40);
    assert_eq!(game.stats().searches, 1);
}

#[test]
fn requests_at_rest_are_not_looked_at() {
    let mut game = Game::from_ascii("...#.");
    let field = game.spawn(FlowField::to(ivec2(2, 0))).id();
    let requests = [
        PathRequest::to(ivec2(2, 0)),
        PathRequest::to(ivec2(4, 0)),
        PathRequest::along(field),
    ];
    for request in requests {
        game.spawn((request, Transform::from_translation(centre(0, 0))));
    }
    game.steps(5);
    let before = game.stats().requests_collected;
    game.steps(50);
    assert_eq!(
        (game.stats().searches, game.stats().requests_collected),
        (3, before)
    );
}

#[derive(Component)]
struct Marker;

/// Drops a wall just ahead of more agents than one frame can validate, and returns where they end.
fn wall_ahead_of_a_crowd(nav: NavGraph, is_marked: fn(usize) -> bool) -> Vec<Vec3> {
    let mut game = Game::on(nav).unrecorded();
    let agents: Vec<_> = (0..900)
        .map(|index| {
            game.spawn_agent(
                NavAgent::new(32.0),
                centre(1, index % 3),
                centre(99, index % 3),
            )
        })
        .collect();
    game.step();
    for (_, &agent) in agents
        .iter()
        .enumerate()
        .filter(|&(index, _)| is_marked(index))
    {
        game.insert(agent, Marker);
    }
    block(
        &mut game.nav_mut(),
        NavShape::from(Rectangle::new(0.9, 2.9)).at(centre(3, 1).xy()),
    );
    game.step();
    assert!(game.stats().awaiting_validation > 0);
    let is_in_wall = |point: Vec3| (3.06..3.94).contains(&point.x) && point.y < 2.9;
    for _ in 0..30 {
        assert!(!agents.iter().any(|&agent| is_in_wall(game.position(agent))));
        game.step();
    }
    assert_eq!(game.stats().awaiting_validation, 0);
    let ends: Vec<_> = agents.iter().map(|&agent| game.position(agent)).collect();
    assert!(ends.iter().all(|end| end.x > 4.0));
    ends
}

#[test]
fn agents_that_wait_to_be_validated_enter_no_wall_and_keep_lockstep() {
    for nav in both_kinds(ivec2(100, 4)) {
        let plain = wall_ahead_of_a_crowd(nav.clone(), |_| false);
        assert!(plain == wall_ahead_of_a_crowd(nav, |index| index % 7 == 0));
    }
}

#[test]
fn an_agent_whose_turn_is_long_in_coming_stops_at_a_wall() {
    let mut game = Game::on(NavGrid::new(uvec2(2000, 12)).unwrap()).unrecorded();
    let wide = Traveller::default().with_radius(4.0);
    for _ in 0..12 {
        game.spawn(PathRequest::between(ivec2(5, 6), ivec2(1990, 6)).with_traveller(wide.clone()));
    }
    let agent = game.spawn_agent(NavAgent::new(64.0), centre(0, 0), ivec2(50, 0));
    game.step();
    game.set_terrain(4, 0, NavTerrain::BLOCKED);
    game.nav_mut()
        .fill(ivec2(1900, 0), ivec2(1900, 11), NavTerrain(2))
        .unwrap();
    game.step();
    assert!(game.stats().awaiting_validation > 8);
    for point in game.walk(agent) {
        assert!(!game.is_wall(point), "{point}");
    }
}

fn random_map(rng: &mut TestRng) -> NavGraph {
    let layouts = [
        Layout::Square,
        Layout::Isometric,
        Layout::HexOddRows,
        Layout::HexEvenColumns,
    ];
    let grid = NavGrid::new(UVec2::splat(SIDE as u32))
        .unwrap()
        .with_layout(rng.pick(&layouts))
        .with_cell_extent(rng.pick(&[Vec2::ONE, vec2(3.0, 1.0), vec2(0.5, 2.0)]))
        .with_origin(rng.pick(&[Vec3::ZERO, vec3(-5000.0, 800.0, 0.0)]))
        .with_plane(rng.pick(&[NavPlane::XY, NavPlane::XZ]));
    match rng.chance(0.3) {
        true => lattice(IVec2::splat(SIDE / 2)),
        false => grid.into(),
    }
}

fn random_point(nav: &NavGraph, rng: &mut TestRng) -> Vec3 {
    match nav.grid() {
        Some(grid) => grid.cell_centre(ivec2(rng.int(3, SIDE - 4), rng.int(3, SIDE - 4))),
        None => centre(rng.int(0, SIDE / 2 - 1), rng.int(0, SIDE / 2 - 1)),
    }
}

fn random_edit(nav: &mut NavGraph, rng: &mut TestRng) {
    let [here, there] = [(); 2].map(|()| random_point(nav, rng));
    let terrain = NavTerrain(rng.pick(&[0, 0, 2, 5]));

    match (rng.int(0, 5), oldest_link(nav)) {
        (0, Some(link)) => _ = nav.remove_link(link).unwrap(),
        (0 | 1, _) => _ = nav.add_link(NavLink::new(here, there, 1.0)).unwrap(),
        (2, _) => {
            let profile = NavProfile::default().with_cost(NavTerrain(2), rng.pick(&[0.5, 3.0]));
            nav.set_profile(default(), profile.unwrap()).unwrap();
        }
        (3, _) => {
            let shape = NavShape::from(Circle::new(2.2)).at(nav.plane().to_map(here).0);
            nav.place_obstacle(rng.index(3) as u64, shape, terrain, 0)
                .unwrap();
        }
        _ => match nav.waypoints_mut() {
            Some(graph) => {
                let id = graph.nearest(here).unwrap();
                for (other, _) in graph.edges(id).collect::<Vec<_>>() {
                    graph.connect(id, other, rng.pick(&[0.5, 9.0])).unwrap();
                }
            }
            None => nav
                .set_terrain(nav.grid().unwrap().cell_at(here).unwrap(), terrain)
                .unwrap(),
        },
    }
}

#[test]
fn no_edit_is_missed_by_a_path_that_it_changes() {
    for_seeds(12, |rng| {
        let mut game = Game::on(random_map(rng)).unrecorded().single_threaded();
        game.settings().recheck_interval = 1;
        let requests = [(); 24].map(|()| {
            let ends = [(); 2].map(|()| random_point(game.nav(), rng));
            let traveller = Traveller::default().with_radius(rng.pick(&[0.0, 0.3, 0.7]));
            let request = PathRequest::between(ends[0], ends[1]).with_traveller(traveller.clone());
            (game.spawn(request).id(), ends, traveller)
        });
        for _ in 0..12 {
            random_edit(&mut game.nav_mut(), rng);
            game.steps(4);
            for (requester, [start, goal], traveller) in &requests {
                let fresh = game
                    .nav()
                    .navigator(traveller)
                    .find_path(*start, *goal, &default());
                let costs = [game.path(*requester), fresh.as_ref().ok()]
                    .map(|path| path.map_or(-1.0, NavPath::cost));
                assert!(is_close(costs[0], costs[1]), "{costs:?}");
            }
        }
    });
}
