//! A place for each unit of a group.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::trial::for_trials;
use crate::support::{
    assert_says,
    cases::{ascii_case, open_map},
    grid_oracle::cell_of,
    tiling::LAYOUTS,
};

fn block(first: IVec2, size: IVec2, gap: i32) -> Vec<IVec2> {
    let cells = (0..size.element_product()).map(|at| ivec2(at % size.x, at / size.x));
    cells.map(|cell| first + cell * gap).collect()
}

fn form(nav: &NavGraph, units: &[IVec2], goal: impl Into<Goal>) -> Result<Vec<IVec2>, PathError> {
    let places = nav.navigator(&default()).formation(units, goal)?;
    Ok(places
        .into_iter()
        .map(|place| cell_of(place).xy())
        .collect())
}

/// How many pairs of the straight ways from `units` to `places` cross.
fn crossings(units: &[IVec2], places: &[IVec2]) -> usize {
    let ways: Vec<_> = units.iter().zip(places).collect();
    let parts = |(from, to): (&IVec2, &IVec2), (a, b): (&IVec2, &IVec2)| {
        (to - from).perp_dot(a - from).signum() * (to - from).perp_dot(b - from).signum() < 0
    };
    let crossed = |at: usize| {
        let earlier = ways[..at].iter();
        earlier
            .filter(|&&way| parts(way, ways[at]) && parts(ways[at], way))
            .count()
    };
    (0..ways.len()).map(crossed).sum()
}

#[test]
fn every_unit_gets_room_that_it_can_reach() {
    let mut formed = 0;
    for_trials(200, |trial, rng| {
        let open =
            Vec::from_iter((0..trial.places.len()).filter(|&at| trial.positions[at].is_some()));
        // Units that start on listed places would each have their own exemption.
        let mut traveller = trial.traveller.clone();
        traveller.zones.clear();
        let mut units = Vec::from_iter((0..rng.pick(&[1, 2, 5, 12])).map(|_| rng.pick(&open)));
        units.retain(|&unit| !trial.is_occupied[unit] && !trial.starts.contains(&unit));
        let positions = Vec::from_iter(units.iter().map(|&unit| trial.places[unit]));
        let (goal, navigator) = (rng.pick(&open), trial.nav.navigator(&traveller));
        let costs = Vec::from_iter(units.iter().map(|&unit| trial.network.costs_from(unit)));
        let all_reach = costs.iter().all(|costs| costs[goal].is_finite());
        let exact = navigator.formation(&positions, trial.places[goal]);
        let is_cut_off = matches!(exact, Err(PathError::Unreachable | PathError::CutOff(_)));
        assert_eq!(is_cut_off, !all_reach, "{exact:?}");
        let nearest = navigator.formation(&positions, Goal::at(trial.places[goal]).or_nearest());
        assert!(!all_reach || nearest == exact);
        let places = match nearest {
            Err(PathError::NoRoom { .. }) => return,
            places => places.unwrap(),
        };
        formed += 1;
        let node_of = |place: &Place| {
            let is_at = |&node: &usize| match *place {
                Place::Point(point) => trial.gap(point, trial.positions[node].unwrap()) < (0, 1e-3),
                place => trial.places[node] == place,
            };
            open.iter().copied().find(is_at).unwrap()
        };
        let nodes = Vec::from_iter(places.iter().map(node_of));
        for (unit, &node) in nodes.iter().enumerate() {
            assert!(
                costs[unit][node].is_finite() && !trial.is_occupied[node],
                "unit {unit}"
            );
            for &other in &nodes[..unit] {
                let gap = trial.gap(
                    trial.positions[node].unwrap(),
                    trial.positions[other].unwrap(),
                );
                assert!(
                    other != node && gap >= (0, f64::from(traveller.radius) * 1.99),
                    "{gap:?}"
                );
            }
        }
    });
    assert!(formed > 300, "only {formed} were formed");
}

#[test]
fn in_the_open_a_group_keeps_its_shape_on_every_layout() {
    let wedge = [(4, 4), (3, 6), (3, 2), (2, 8), (2, 0), (6, 4)].map(IVec2::from);
    for layout in LAYOUTS {
        let grid = NavGrid::new(UVec2::splat(40)).unwrap().with_layout(layout);
        for units in [
            wedge.to_vec(),
            block(IVec2::ZERO, ivec2(4, 2), 1),
            block(IVec2::ONE, ivec2(1, 10), 3),
        ] {
            let places = form(&grid.clone().into(), &units, ivec2(25, 21)).unwrap();
            let shift = |at: usize| grid.cell_centre(places[at]) - grid.cell_centre(units[at]);
            assert!(
                (0..units.len()).all(|at| shift(at).distance(shift(0)) < 1e-3),
                "{layout:?}"
            );
            let middle = places.iter().sum::<IVec2>() / units.len() as i32;
            assert!(
                middle.chebyshev_distance(ivec2(25, 21)) <= 1,
                "{layout:?}: {places:?}"
            );
        }
    }
}

#[test]
fn no_place_is_across_a_wall_a_fence_or_a_link() {
    let (units, goal) = (block(ivec2(1, 8), ivec2(6, 6), 1), ivec2(19, 10));
    let (mut walled, mut fenced) = (open_map(40, 24), open_map(40, 24));
    walled
        .fill(ivec2(20, 0), ivec2(20, 22), NavTerrain::BLOCKED)
        .unwrap();
    walled
        .add_link(NavLink::new(goal, ivec2(21, 10), 0.0))
        .unwrap();
    for y in 0..23 {
        fenced
            .set_edge(ivec2(19, y), ivec2(20, y), NavTerrain::BLOCKED)
            .unwrap();
    }
    for nav in [walled, fenced] {
        let places = form(&nav, &units, goal).unwrap();
        assert!(
            places
                .iter()
                .all(|at| at.x < 20 && at.chebyshev_distance(goal) < 7),
            "{places:?}"
        );
        let (crossed, pairs) = (crossings(&units, &places), 36 * 35 / 2);
        assert!(crossed * 10 < pairs, "{crossed} of {pairs} pairs cross");
    }
}

#[test]
fn a_full_room_overflows_by_its_door() {
    let (grid, _, goal) = ascii_case("S......./...####./...#G.../...#..#./...####.");
    let units = block(IVec2::ZERO, ivec2(2, 3), 1);
    let mut places = form(&grid.into(), &units, goal).unwrap();
    places.sort_by_key(|cell| (cell.x, cell.y));
    assert_eq!(
        places,
        [(4, 1), (4, 2), (5, 1), (5, 2), (6, 2), (7, 2)].map(IVec2::from)
    );
}

#[test]
fn scattered_units_gather_and_a_large_group_stays_in_order() {
    let (mut nav, goal) = (open_map(300, 200), ivec2(230, 100));
    let places = form(&nav, &block(IVec2::ZERO, ivec2(3, 3), 90), goal).unwrap();
    assert!(
        places
            .iter()
            .all(|place| place.chebyshev_distance(goal) <= 1)
    );

    nav.fill(ivec2(240, 0), ivec2(240, 199), NavTerrain::BLOCKED)
        .unwrap();
    let units = block(ivec2(10, 70), ivec2(60, 60), 1);
    let places = form(&nav, &units, goal).unwrap();
    let beside = places.chunks(60).flat_map(|row| row.array_windows());
    let apart: f32 = beside.map(|[a, b]| (a - b).as_vec2().length()).sum();
    assert!(
        apart / 3540.0 < 2.0,
        "neighbours end {} apart",
        apart / 3540.0
    );
}

#[test]
fn what_cannot_be_done_is_named() {
    let (grid, start, goal) = ascii_case("S.G#.");
    let (nav, wall, shut_in) = (NavGraph::from(grid), ivec2(3, 0), ivec2(4, 0));
    assert_eq!(form(&nav, &[], goal), Ok(vec![]));
    assert_eq!(
        form(&nav, &[start], wall),
        Err(PathError::GoalBlocked(wall.into()))
    );
    assert_eq!(
        form(&nav, &[start, wall], goal),
        Err(PathError::StartBlocked(wall.into()))
    );
    assert_eq!(
        form(&nav, &[start, shut_in], goal),
        Err(PathError::CutOff(shut_in.into()))
    );
    assert_eq!(
        form(&nav, &[start, shut_in], Goal::at(wall).or_nearest()),
        Ok(vec![goal, shut_in])
    );
    assert_says(form(&nav, &[start; 4], goal), "of 4 has room for only 3");
    assert_says(
        nav.navigator(&default()).formation(&[Vec2::NAN], goal),
        "NaN",
    );
}

#[test]
fn a_click_also_moves_units_that_have_no_room_where_they_stand() {
    let mut nav = open_map(24, 12);
    let (built_over, in_alley, free) = (vec2(3.5, 8.5), vec2(2.5, 0.5), vec2(8.5, 5.5));
    nav.fill(ivec2(0, 1), ivec2(5, 1), NavTerrain::BLOCKED)
        .unwrap();
    let barracks = NavShape::from(Circle::new(1.5)).at(built_over);
    nav.place_obstacle(1, barracks, NavTerrain::BLOCKED, 0)
        .unwrap();
    let (tank, click) = (Traveller::default().with_radius(0.9), vec2(18.0, 6.0));
    let units = [built_over, in_alley, free];
    let places = (nav.navigator(&tank)).formation(&units, Goal::at(click).or_nearest());
    let places = places.unwrap();
    assert_eq!(places.len(), 3);
    for place in places {
        assert!(nav.position(place).unwrap().xy().distance(click) < 7.0);
        assert_eq!(nav.navigator(&tank).is_reachable(free, place), Ok(true));
    }
}
