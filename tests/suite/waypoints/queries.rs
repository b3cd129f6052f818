//! On random waypoint graphs, through random edits, every result agrees with a plain Dijkstra.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    OnFailure, assert_close,
    graph_model::{GraphModel, SPREAD},
    graph_oracle::GraphOracle,
    grid_query::Reach,
    network::{assert_lists, least},
    rng::{TestRng, for_seeds},
};

/// Runs `check` on graphs of up to `most` waypoints, and on their older snapshots, between edits.
fn check_through_edits(
    seeds: u64,
    most: i32,
    mut check: impl FnMut(&GraphModel, &Traveller, &mut TestRng),
) {
    for_seeds(seeds, |rng| {
        let mut model = GraphModel::random(rng, most);
        let mut snapshots = vec![model.clone()];
        for _ in 0..5 {
            let older = &snapshots[rng.index(snapshots.len())];
            for queried in [&model, older, &model] {
                let traveller = queried.random_traveller(rng);
                if rng.chance(0.5) {
                    queried.nav.navigator(&traveller).prepare().unwrap();
                }
                let _note = OnFailure(|| format!("{traveller:?}"));
                check(queried, &traveller, rng);
            }
            snapshots.push(model.clone());
            (0..rng.int(1, 4)).for_each(|_| model.edit(rng));
            model.assert_graph_matches();
        }
    });
}

fn random_place(model: &GraphModel, rng: &mut TestRng) -> Place {
    match rng.chance(0.7) {
        true => model.ids[model.random_node(rng)].into(),
        false => model.random_point(rng).into(),
    }
}

fn random_goals(model: &GraphModel, rng: &mut TestRng) -> (Vec<Place>, Reach) {
    let goals = (0..rng.pick(&[1, 1, 1, 3, 12])).map(|_| random_place(model, rng));
    (goals.collect(), Reach::random(rng, SPREAD))
}

fn check_query(
    model: &GraphModel,
    traveller: &Traveller,
    rng: &mut TestRng,
    is_simple: bool,
) -> Option<Method> {
    let (start, settings) = (random_place(model, rng), rng.settings());
    let ((goals, reach), allow_partial) = match is_simple {
        true => ((vec![random_place(model, rng)], Reach::At), false),
        false => (random_goals(model, rng), rng.chance(0.4)),
    };
    let goal = reach.goal(goals.clone(), allow_partial);
    let result = model
        .nav
        .navigator(traveller)
        .find_path(start, goal.clone(), &settings);
    let _note = OnFailure(|| format!("{start:?}\n{goal:?}\n{settings:?}\n{result:?}"));
    let oracle = GraphOracle::new(model, traveller, Some(start));
    oracle.assert_correct((start, &goals, reach, allow_partial), &settings, &result);
    result.as_ref().ok().map(NavPath::method)
}

#[test]
fn every_method_finds_some_paths() {
    let mut methods = HashSet::new();
    check_through_edits(150, 50, |model, traveller, rng| {
        methods.extend(check_query(model, traveller, rng, true))
    });
    for method in [
        Method::AStar,
        Method::Dijkstra,
        Method::BreadthFirst,
        Method::DepthFirst,
    ] {
        assert!(methods.contains(&method), "{method:?} found no path");
    }
}

#[test]
fn every_kind_of_goal_is_met() {
    for most in [4, 40] {
        check_through_edits(120, most, |model, traveller, rng| {
            _ = check_query(model, traveller, rng, false)
        });
    }
}

/// Waypoints are stored 128 to a chunk.
#[test]
fn graphs_may_span_several_chunks() {
    check_through_edits(8, 400, |model, traveller, rng| {
        for is_simple in [true, true, false] {
            check_query(model, traveller, rng, is_simple);
        }
    });
}

#[test]
fn reachability_and_sight_are_right() {
    check_through_edits(80, 30, |model, traveller, rng| {
        let navigator = model.nav.navigator(traveller);
        let (start, (goals, reach)) = (random_place(model, rng), random_goals(model, rng));
        let reaches = |traveller: &Traveller, exempt| {
            let oracle = GraphOracle::new(model, traveller, exempt);
            let costs = oracle
                .anchor(start)
                .map(|first| oracle.network().costs_from(first));
            costs.is_some_and(|costs| {
                least(&costs, &oracle.ends(Some(start), &goals, reach)).is_finite()
            })
        };
        let goal = || reach.goal(goals.clone(), false);
        assert_eq!(
            navigator.is_reachable(start, goal()),
            Ok(reaches(traveller, Some(start)))
        );

        let walls = [(); 2].map(|()| model.ids[model.random_node(rng)]);
        let is_cut_off = !reaches(&traveller.clone().avoiding(walls), None);
        assert_eq!(
            navigator.would_cut_off(start, goal(), walls),
            Ok(is_cut_off)
        );

        let [from, to] = [(); 2].map(|()| model.random_point(rng));
        let is_clear = GraphOracle::new(model, traveller, None).is_clear(from, to);
        assert_eq!(navigator.line_of_sight(from, to), Ok(is_clear));
    });
}

#[test]
fn a_movement_range_holds_all_that_its_budget_reaches() {
    check_through_edits(80, 30, |model, traveller, rng| {
        let start = random_place(model, rng);
        let budget = rng.pick(&[0.0, 11.37, 47.71, f32::INFINITY]);
        let oracle = GraphOracle::new(model, traveller, Some(start));
        let range = model.nav.navigator(traveller).movement_range(start, budget);
        let Some(first) = oracle.anchor(start) else {
            return assert_eq!(range.err(), Some(PathError::StartBlocked(start)));
        };
        let (range, network) = (range.unwrap(), oracle.network());
        let mut costs = network.costs_from(first);
        for cost in costs.iter_mut().filter(|cost| **cost > budget.into()) {
            *cost = f64::INFINITY;
        }
        assert_lists(
            &costs,
            range.iter().map(|(place, cost)| (model.node(place), cost)),
        );
        let (place, cost) = rng.pick(&range.iter().collect::<Vec<_>>());
        let path = range.path_to(place).unwrap();
        assert_eq!(
            oracle.assert_legal(&network, &path).last(),
            Some(&model.node(place))
        );
        assert_close(path.cost(), cost);
    });
}

#[test]
fn a_distance_field_leads_to_the_nearest_source() {
    check_through_edits(80, 30, |model, traveller, rng| {
        let (goals, reach) = random_goals(model, rng);
        let oracle = GraphOracle::new(model, traveller, None);
        let (network, ends) = (oracle.network(), oracle.ends(None, &goals, reach));
        let field = model
            .nav
            .navigator(traveller)
            .distance_field(reach.goal(goals.clone(), false));
        assert_eq!(field.is_err(), ends.is_empty());
        let Ok(field) = field else { return };
        let costs_within = |rounding| {
            let allowed = match reach {
                Reach::Beyond(_) => {
                    &network.keeping_widest_gaps(&ends, rounding, oracle.hop_gap(&goals))
                }
                _ => &network,
            };
            allowed
                .reversed()
                .costs_from_all(ends.iter().map(|&end| (end, 0.0)))
        };
        // An edge that comes nearer a threat only by the rounding of `f32` may be taken or not.
        let (mut costs, lowest) = (costs_within(1e-9), costs_within(2e-5));
        for (place, cost) in field.iter() {
            let node = model.node(place);
            costs[node] = f64::from(cost).max(lowest[node]).min(costs[node]);
        }
        assert_lists(
            &costs,
            field.iter().map(|(place, cost)| (model.node(place), cost)),
        );
        let (place, cost) = rng.pick(&field.iter().collect::<Vec<_>>());
        let path = field.path_from(place).unwrap();
        assert!(ends.contains(oracle.assert_legal(&network, &path).last().unwrap()));
        assert_close(path.cost(), cost);
    });
}
