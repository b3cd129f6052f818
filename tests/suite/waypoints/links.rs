//! Off-mesh links on waypoint graphs.

use bevy::prelude::*;
use bevy_navgraph::{map::LinkId, prelude::*};

use crate::support::{assert_close, assert_says, rng::for_seeds};

const CLIMBER: ProfileId = ProfileId(1);

/// Three waypoints in a row, whose two edges cost 10 each.
fn row() -> (NavGraph, [WaypointId; 3]) {
    let mut graph = WaypointGraph::new();
    let ids = [0.0, 10.0, 20.0].map(|x| graph.add(Vec3::X * x).unwrap());
    graph.connect(ids[0], ids[1], 10.0).unwrap();
    graph.connect(ids[1], ids[2], 10.0).unwrap();
    (graph.into(), ids)
}

fn cost_and_links(
    nav: &NavGraph,
    traveller: &Traveller,
    from: WaypointId,
    to: WaypointId,
) -> Option<(f32, Vec<LinkId>)> {
    let path = nav
        .navigator(traveller)
        .find_path(from, to, &default())
        .ok()?;
    Some((path.cost(), path.links().map(|(_, id)| id).collect()))
}

#[test]
fn a_link_is_taken_only_its_way_and_by_its_profiles() {
    let (mut nav, [west, _, east]) = row();
    nav.set_profile(CLIMBER, default()).unwrap();
    let link = nav
        .add_link(NavLink::new(west, east, 3.0).one_way().only_for([CLIMBER]))
        .unwrap();
    let climber = Traveller::default().with_profile(CLIMBER);
    assert_eq!(
        cost_and_links(&nav, &climber, west, east),
        Some((3.0, vec![link]))
    );
    assert_eq!(
        cost_and_links(&nav, &climber, east, west),
        Some((20.0, vec![]))
    );
    assert_eq!(
        cost_and_links(&nav, &default(), west, east),
        Some((20.0, vec![]))
    );
}

#[test]
fn an_obstacle_closes_a_link_only_by_covering_an_end() {
    let (mut nav, [west, _, east]) = row();
    let link = nav
        .add_link(NavLink::new(Vec2::ZERO, Vec2::X * 19.0, 30.0))
        .unwrap();
    for (x, expected) in [
        (5.0, Some((30.0, vec![link]))),
        (20.0, None),
        (15.0, Some((30.0, vec![link]))),
        (50.0, Some((20.0, vec![]))),
    ] {
        let shape = NavShape::from(Circle::new(1.0)).at(Vec2::X * x);
        nav.place_obstacle(0u64, shape, NavTerrain::BLOCKED, 0)
            .unwrap();
        assert_eq!(
            cost_and_links(&nav, &default(), west, east),
            expected,
            "at {x}"
        );
    }
}

#[test]
fn a_link_goes_with_its_waypoint_and_bad_ones_are_refused() {
    let (mut nav, [west, middle, east]) = row();
    let link = nav.add_link(NavLink::new(west, east, 3.0)).unwrap();
    nav.waypoints_mut().unwrap().remove(east).unwrap();
    assert_eq!(nav.link(link), None);
    assert_says(nav.remove_link(link), "not on this map");
    assert_says(nav.add_link(NavLink::new(west, east, 3.0)), "waypoint 2");
    assert_says(
        nav.add_link(NavLink::new(IVec2::ZERO, IVec2::X, 3.0)),
        "cell (0, 0)",
    );
    assert_says(
        nav.add_link(NavLink::new(west, middle, -1.0)),
        "a link's cost is -1",
    );
}

#[test]
fn links_are_saved() {
    let (mut nav, [west, _, east]) = row();
    let link = NavLink::new(east, west, 3.0)
        .one_way()
        .teleporting()
        .only_for([CLIMBER]);
    nav.add_link(link.clone()).unwrap();
    let loaded = NavGraph::from_ron(&nav.to_ron()).unwrap();
    let links = Vec::from_iter(loaded.waypoints().unwrap().links().map(|(_, link)| link));
    assert_eq!(links, [&link]);
}

/// Bellman-Ford over the graph's own lists of edges and links.
fn costs_from(graph: &WaypointGraph, start: WaypointId, avoided: WaypointId) -> Vec<f32> {
    let mut arcs = Vec::new();
    for (from, _) in graph.waypoints() {
        arcs.extend(graph.edges(from).map(|(to, cost)| (from, to, cost)));
    }
    for (_, link) in graph.links() {
        arcs.push((link.from, link.to, link.cost));
        arcs.extend((!link.one_way).then_some((link.to, link.from, link.cost)));
    }
    let mut costs = vec![f32::INFINITY; graph.len()];
    costs[start.index()] = 0.0;
    for _ in 0..graph.len() {
        for &(from, to, cost) in arcs.iter().filter(|arc| arc.1 != avoided) {
            costs[to.index()] = costs[to.index()].min(costs[from.index()] + cost);
        }
    }
    costs
}

#[test]
fn paths_and_ranges_are_the_cheapest_as_links_come_and_go() {
    for_seeds(20, |rng| {
        let mut graph = WaypointGraph::new();
        let ids: Vec<_> = (0..24)
            .map(|_| graph.add(rng.offset(20.0).as_vec2().extend(0.0)).unwrap())
            .collect();
        for _ in 0..30 {
            graph
                .connect(rng.pick(&ids), rng.pick(&ids), rng.real(5.0, 40.0) as f32)
                .unwrap();
        }
        let (mut nav, mut links) = (NavGraph::from(graph), Vec::new());
        for _ in 0..12 {
            if !links.is_empty() && rng.chance(0.3) {
                nav.remove_link(links.swap_remove(rng.index(links.len())))
                    .unwrap();
            } else {
                let mut link = NavLink::new(
                    rng.pick(&ids[..8]),
                    rng.pick(&ids),
                    rng.pick(&[0.0, 1.0, 20.0]),
                );
                link.one_way = rng.chance(0.5);
                links.push(nav.add_link(link).unwrap());
            }
            if rng.chance(0.5) {
                nav.prepare();
            }
            let start = rng.pick(&ids);
            // Avoiding its own start is no restriction.
            let avoided = if rng.chance(0.5) {
                rng.pick(&ids)
            } else {
                start
            };
            let traveller = Traveller::default().avoiding([avoided]);
            let range = nav
                .navigator(&traveller)
                .movement_range(start, f32::INFINITY)
                .unwrap();
            for (&goal, expected) in
                ids.iter()
                    .zip(costs_from(nav.waypoints().unwrap(), start, avoided))
            {
                let found = cost_and_links(&nav, &traveller, start, goal);
                assert_close(found.map_or(f32::INFINITY, |(cost, _)| cost), expected);
                assert_close(range.cost(goal).unwrap_or(f32::INFINITY), expected);
            }
        }
    });
}
