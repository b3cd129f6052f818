//! Ranges, allies and zones of control, against a plain Dijkstra.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::trial::{Trial, for_trials};
use crate::support::{
    assert_close, assert_says,
    cases::{ascii_case, cost, last_cell, open_map, smoothed, using},
    grid_query::Reach,
    network::{assert_nearest, least},
    rng::for_seeds,
    tiling::LAYOUTS,
};

fn flees(trial: &Trial) -> bool {
    matches!(trial.reach, Reach::Beyond(_))
}

#[test]
fn paths_are_the_cheapest_that_obey_allies_and_zones() {
    let (mut found, mut partial) = (0, 0);
    for_trials(250, |trial, rng| {
        let (costs, navigator) = (trial.costs(), trial.navigator());
        let best = least(&costs, &trial.ends);
        let goal = |allow_partial| trial.reach.goal(trial.goals.clone(), allow_partial);
        assert_eq!(
            navigator.is_reachable(trial.start, goal(false)),
            Ok(best.is_finite())
        );
        let settings = using(rng.pick(&[Algorithm::Auto, Algorithm::AStar, Algorithm::Dijkstra]));
        let path = navigator
            .find_path(trial.start, goal(true), &settings)
            .unwrap();
        let last = trial.assert_obeys(&path, false);
        assert_eq!(path.is_partial(), best.is_infinite());
        if best.is_finite() {
            found += 1;
            assert!(trial.ends.contains(&last));
        }
        // A flight may pay more to keep away.
        if best.is_finite() && !flees(trial) {
            assert_close(path.cost(), best);
        } else if !flees(trial) {
            partial += 1;
            let nearest = assert_nearest(&costs, last, false, |node| {
                let gaps = trial.goal_points.iter();
                let gaps = gaps.map(|&goal| trial.gap(trial.positions[node].unwrap(), goal));
                gaps.reduce(|a, b| if b < a { b } else { a }).unwrap()
            });
            assert!(f64::from(path.cost()) <= least(&costs, &nearest) * 1.0001 + 1e-4);
        }
        let smooth = navigator
            .find_path(trial.start, goal(true), &smoothed())
            .unwrap();
        trial.assert_obeys(&smooth, true);
    });
    assert!(
        found > 200 && partial > 50,
        "{found} found, {partial} partial"
    );
}

#[test]
fn an_advance_is_the_longest_part_of_the_path_that_may_be_ended() {
    let mut cut_short = 0;
    for_trials(200, |trial, rng| {
        let (navigator, goal) = (
            trial.navigator(),
            trial.reach.goal(trial.goals.clone(), true),
        );
        let whole = navigator
            .find_path(trial.start, goal.clone(), &default())
            .unwrap();
        let (nodes, range) = ((trial.nodes_of)(&whole, false), rng.real(0.0, 1.2));
        let range = f64::from(whole.cost()) * range;
        let find = |settings| {
            (navigator.with_range(range as f32)).find_path(trial.start, goal.clone(), &settings)
        };
        let (mut spent, mut expected) = (0.0, (!trial.is_occupied[nodes[0]]).then_some(nodes[0]));
        for &[from, to] in nodes.array_windows() {
            spent += trial.network.edge(from, to);
            if spent <= range && !trial.is_occupied[to] {
                expected = Some(to);
            }
        }
        let (path, smooth) = (find(default()).unwrap(), find(smoothed()).unwrap());
        let last = trial.assert_obeys(&path, false);
        assert!(
            expected.is_none_or(|expected| expected == last),
            "{last} of {nodes:?}"
        );
        assert_eq!(
            path.is_partial(),
            whole.is_partial() || last != nodes[nodes.len() - 1]
        );
        trial.assert_obeys(&smooth, true);
        assert!(f64::from(path.cost().max(smooth.cost())) <= range * 1.000_01);
        cut_short += usize::from(path.cost() > 0.0 && path.cost() < whole.cost());
    });
    assert!(cut_short > 100, "only {cut_short} were cut short");
}

#[test]
fn movement_ranges_and_their_paths_obey_allies_and_zones() {
    for_trials(120, |trial, rng| {
        let (costs, budget) = (trial.costs(), rng.pick(&[2.3, 7.7, f32::INFINITY]));
        let tree = trial
            .navigator()
            .movement_range(trial.start, budget)
            .unwrap();
        for (node, &place) in trial.places.iter().enumerate() {
            let expected = Some(costs[node]).filter(|&cost| cost < f64::from(budget));
            if trial.positions[node].is_some() {
                assert_eq!(tree.cost(place).is_some(), expected.is_some(), "{place}");
            }
            if let Some(expected) = expected {
                let path = tree.path_to(place).unwrap();
                assert_eq!(trial.assert_obeys(&path, false), node);
                assert_close(path.cost(), expected);
            }
        }
        assert!(
            tree.iter()
                .all(|(place, cost)| tree.cost(place) == Some(cost))
        );
    });
}

#[test]
fn a_field_leads_out_of_a_zone_but_never_through_one() {
    for_trials(120, |trial, rng| {
        let goal = trial.reach.goal(trial.goals.clone(), false);
        let Ok(field) = trial.navigator().distance_field(goal.clone()) else {
            return;
        };
        // A field has no start, so every listed place counts: as for a query from an unlisted one.
        let from = rng.pick(&trial.places);
        let is_free = |traveller: Traveller| {
            let staying = trial.nav.navigator(&traveller).distance_field(from);
            staying.is_ok_and(|field| field.cost(from) == Some(0.0))
        };
        let mut plain = trial.traveller.clone();
        plain.occupied.extend(std::mem::take(&mut plain.zones));
        if is_free(plain) {
            let searched = trial.navigator().find_path(from, goal, &default()).ok();
            let read = field.path_from(from);
            assert_eq!(read.is_some(), searched.is_some());
            if let (Some(read), Some(searched), false) = (read, searched, flees(trial)) {
                assert_close(read.cost(), searched.cost());
                let nodes = (trial.nodes_of)(&read, false);
                assert!(nodes.iter().rev().skip(1).all(|&node| !trial.is_stop[node]));
            }
        }
    });
    let (nav, zone) = (open_map(4, 1), ivec2(2, 0));
    let traveller = Traveller::default().stopping_at([zone]);
    let field = nav
        .navigator(&traveller)
        .distance_field(IVec2::ZERO)
        .unwrap();
    assert_eq!(
        [zone, ivec2(3, 0)].map(|cell| field.cost(cell)),
        [Some(2.0), None]
    );
}

#[test]
fn the_way_back_through_a_range_passes_its_allies() {
    let (nav, [start, ally, beyond]) = (open_map(3, 1), [0, 1, 2].map(|x| ivec2(x, 0)));
    let traveller = Traveller::default().not_ending_on([start, ally]);
    let tree = nav
        .navigator(&traveller)
        .movement_range(start, 5.0)
        .unwrap();
    assert_eq!((tree.len(), tree.cost(ally)), (2, None));
    assert_eq!(
        [beyond, ally].map(|at| tree.parent(at)),
        [Some(ally.into()), Some(start.into())]
    );
}

#[test]
fn smoothing_does_not_slip_between_two_zones() {
    let (grid, start, goal) = ascii_case("..../..G./..../S...");
    let nav = NavGraph::from(grid.with_neighbourhood(Neighbourhood::Four));
    let traveller = Traveller::default().stopping_at([ivec2(1, 2), ivec2(2, 1)]);
    let path = nav
        .navigator(&traveller)
        .find_path(start, goal, &smoothed())
        .unwrap();
    assert!(path.cost() > 4.0 && last_cell(&path) == goal, "{path:?}");
}

#[test]
fn zones_round_an_enemy_are_seen_without_searching_the_map() {
    let (nav, foe) = (open_map(300, 300), ivec2(40, 40));
    let ring = (0..9).map(|at| foe + ivec2(at % 3, at / 3) - 1);
    let traveller = Traveller::default().stopping_at(ring);
    let settings = SearchSettings {
        node_budget: Some(2000),
        ..default()
    };
    let find = |goal: Goal| {
        nav.navigator(&traveller)
            .find_path(ivec2(20, 40), goal, &settings)
    };
    assert_eq!(cost(find(foe.into())), Err(PathError::Unreachable));
    assert_eq!(cost(find(Goal::at(foe).or_nearest())), Ok(19.0));
}

#[test]
fn the_nearest_of_many_goals_is_found_without_listing_them() {
    let (nav, start) = (open_map(200, 200), ivec2(101, 97));
    let trees: Vec<_> = (0..2500).map(|at| ivec2(at % 50, at / 50) * 4).collect();
    let path = nav.find_path(start, Goal::any_of(trees.clone()).next_to(), &default());
    let path = path.unwrap();
    assert_eq!(
        (path.cost(), trees[path.goal_index()]),
        (0.0, ivec2(100, 96))
    );
}

#[test]
fn the_nearest_of_many_areas_is_the_cheapest_of_each_alone() {
    for_seeds(60, |rng| {
        let grid = NavGrid::from_fn(UVec2::splat(64), |_| NavTerrain(rng.pick(&[1, 1, 1, 3])));
        let grid = (grid.unwrap().with_layout(rng.pick(&LAYOUTS)))
            .with_cell_extent(rng.pick(&[Vec2::ONE, vec2(4.0, 2.0)]));
        let body = Traveller::default().with_radius(rng.pick(&[0.0, 0.8]));
        let distance = rng.real(0.0, 5.0) as f32;
        let mut point = || {
            let cell = ivec2(rng.int(4, 59), rng.int(4, 59));
            grid.cell_centre(cell) + rng.offset(0.2).as_vec2().extend(0.0)
        };
        let (start, trees) = (point(), Vec::from_iter((0..70).map(|_| point())));
        let nav = NavGraph::from(grid);
        let cost_to = |goal: Goal| {
            let path = (nav.navigator(&body)).find_path(start, goal.within(distance), &default());
            path.map(|path| (path.cost(), path.goal_index())).unwrap()
        };
        let each = Vec::from_iter(trees.iter().map(|&tree| cost_to(tree.into()).0));
        let (cost, index) = cost_to(Goal::any_of(trees));
        assert_close(cost, each[index]);
        assert_close(cost, each.into_iter().fold(f32::INFINITY, f32::min));
    });
}

#[test]
fn bad_ranges_and_places_are_named() {
    let (nav, point, goal) = (open_map(9, 1), Traveller::default(), ivec2(8, 0));
    let find = |traveller: &Traveller, range, goal: Goal| {
        (nav.navigator(traveller).with_range(range)).find_path(IVec2::ZERO, goal, &default())
    };
    assert_says(find(&point, 3.0, goal.into()), "past the range of 3");
    for range in [f32::NAN, -1.0] {
        assert_says(
            find(&point, range, Goal::at(goal).or_nearest()),
            "movement budget",
        );
    }
    for traveller in [
        point.clone().stopping_at([Vec2::NAN]),
        point.clone().not_ending_on([Vec2::NAN]),
    ] {
        assert_says(
            find(&traveller, 9.0, goal.into()),
            "(NaN, NaN), which is not finite",
        );
    }
    assert_eq!(
        cost(find(&point.stopping_at([ivec2(-4, 7)]), 8.0, goal.into())),
        Ok(8.0)
    );
}
