//! Searches of graphs that are never stored, and the figures of the `graph_search` example.

#[path = "../../../examples/graph_search/puzzle.rs"]
mod puzzle;
#[path = "../../../examples/graph_search/roads.rs"]
mod roads;

use bevy::prelude::*;
use bevy_navgraph::{
    prelude::*,
    search::{StateCost, StateError, StatePath, StateSearch},
};
use puzzle::SlidingPuzzle;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// The steps out of each node. The goal is the last node.
type Steps<C> = Vec<Vec<(usize, C)>>;

/// The least total of `price` from each node to the goal, by relaxing every step again and again.
fn brute_force<C: StateCost>(steps: &Steps<C>, price: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut to_go = vec![f64::INFINITY; steps.len()];
    to_go[steps.len() - 1] = 0.0;
    for _ in steps {
        for (from, onward) in steps.iter().enumerate() {
            for &(to, cost) in onward {
                to_go[from] = to_go[from].min(price(cost.to_f64()) + to_go[to]);
            }
        }
    }
    to_go
}

fn assert_walkable<C: StateCost>(steps: &Steps<C>, path: &StatePath<usize>) {
    assert_eq!(
        (path.states[0], path.states.last()),
        (0, Some(&(steps.len() - 1)))
    );
    let (mut least, mut most) = (0.0, 0.0);
    for pair in path.states.windows(2) {
        let parallel = steps[pair[0]].iter().filter(|step| step.0 == pair[1]);
        let costs = parallel.map(|step| step.1.to_f64());
        least += costs.clone().reduce(f64::min).expect("each step exists");
        most += costs.fold(0.0, f64::max);
    }
    assert!((least..=most).contains(&path.cost));
}

/// Random graphs with loops, parallel steps, free steps and dead ends.
fn check_against_brute_force<C: StateCost>(cost_of: impl Fn(f64) -> C) {
    for seed in 0..600 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let nodes = rng.random_range(1..30);
        let highest = [2.0, 10.0, 1e6][seed as usize % 3];
        let mut steps: Steps<C> = vec![Vec::new(); nodes];
        for _ in 0..nodes * 3 {
            let cost = cost_of(rng.random_range(-0.1_f64..1.0).max(0.0) * highest);
            steps[rng.random_range(0..nodes)].push((rng.random_range(0..nodes), cost));
        }
        let (to_go, fewest) = (
            brute_force(&steps, |cost| cost),
            brute_force(&steps, |_| 1.0)[0],
        );
        // Admissible, but far from consistent.
        let inconsistent: Vec<_> = to_go
            .iter()
            .map(|cost| cost * rng.random_range(0.01..1.0))
            .collect();

        let search = StateSearch::new(100_000);
        let cases = [
            (search, &inconsistent, Some(1.0)),
            (search, &to_go, Some(1.0)),
            (search.with_weight(0.0), &inconsistent, Some(1.0)),
            (search.with_weight(0.6), &inconsistent, Some(1.0)),
            (search.with_weight(2.5), &to_go, Some(2.5)),
            (
                search.with_algorithm(Algorithm::Dijkstra),
                &inconsistent,
                Some(1.0),
            ),
            (
                search.with_algorithm(Algorithm::BreadthFirst),
                &inconsistent,
                None,
            ),
            (
                search.with_algorithm(Algorithm::DepthFirst),
                &inconsistent,
                None,
            ),
        ];
        for (case, (search, estimates, bound)) in cases.into_iter().enumerate() {
            let estimate = |&node: &usize| cost_of(estimates[node]);
            let result = search.find(
                0,
                |&node| steps[node].clone(),
                estimate,
                |&node| node == nodes - 1,
            );
            if to_go[0].is_infinite() {
                assert_eq!(
                    result,
                    Err(StateError::Unreachable),
                    "seed {seed}, case {case}"
                );
                continue;
            }
            let path = result.unwrap();
            assert_walkable(&steps, &path);
            if let Some(bound) = bound {
                assert!(
                    path.cost <= to_go[0] * bound * (1.0 + 1e-8) + 1e-7,
                    "seed {seed}, case {case}"
                );
            }
            if search == search.with_algorithm(Algorithm::BreadthFirst) {
                assert_eq!(path.states.len() as f64, fewest + 1.0, "seed {seed}");
            }
        }
    }
}

#[test]
fn whole_costs_match_brute_force() {
    check_against_brute_force(|cost| cost as u32);
}

#[test]
fn fractional_costs_match_brute_force() {
    check_against_brute_force(|cost| cost);
}

#[test]
fn the_budget_is_exactly_the_number_of_states_expanded() {
    for (_, algorithm) in roads::ALGORITHMS {
        let count_to = |goal: i64, budget| {
            let search = StateSearch::new(budget).with_algorithm(algorithm);
            let path = search.find(0, |&n| [(n + 1, 1)], |_| 0, |&n| n == goal);
            path.map(|path| path.nodes_expanded)
        };
        assert_eq!(count_to(0, 0), Ok(0));
        assert_eq!(count_to(100_000, 100_000), Ok(100_000));
        assert_eq!(count_to(10, 9), Err(StateError::BudgetSpent(9)));
        assert_eq!(count_to(-1, 1_000), Err(StateError::BudgetSpent(1_000)));
    }
}

#[test]
fn bad_numbers_are_errors_that_name_the_value_and_the_state() {
    let search = StateSearch::new(100);
    let message = |search: StateSearch, cost: f64, estimate: f64| {
        let result = search.find(0, |&n| [(n + 1, cost)], |_| estimate, |&n| n == 5);
        result.unwrap_err().to_string()
    };
    for bad in [-1.0, f64::NAN, f64::INFINITY, 2e9] {
        assert!(
            message(search, bad, 0.0).starts_with(&format!("the step from 0 to 1 costs {bad},"))
        );
    }
    assert!(message(search, 4e8, 0.0).starts_with("the step from 2 to 3"));
    for bad in [-1.0, f32::NAN] {
        assert!(
            message(search, 1.0, bad.into()).starts_with(&format!("the estimate for 0 is {bad},"))
        );
        assert!(message(search.with_weight(bad), 1.0, 0.0).contains(&format!("weight is {bad},")));
    }
}

#[test]
fn the_hardest_eight_puzzle_takes_31_moves() {
    let solve = |search: StateSearch| {
        search
            .solve(&SlidingPuzzle, [8, 6, 7, 2, 5, 4, 3, 0, 1])
            .unwrap()
    };
    let search = StateSearch::new(200_000);
    let (exact, weighted) = (solve(search), solve(search.with_weight(2.0)));
    let blind = solve(search.with_algorithm(Algorithm::BreadthFirst));
    assert_eq!((exact.cost, blind.cost), (31.0, 31.0));
    assert!(weighted.cost <= 62.0);
    assert!(weighted.nodes_expanded < exact.nodes_expanded);
    assert!(exact.nodes_expanded * 10 < blind.nodes_expanded);
}

#[test]
fn a_puzzle_with_two_tiles_swapped_has_no_solution() {
    // Half of the 9! arrangements can be reached, and each is expanded once.
    let search = StateSearch::new(181_440).with_algorithm(Algorithm::DepthFirst);
    assert_eq!(
        search.solve(&SlidingPuzzle, [2, 1, 3, 4, 5, 6, 7, 8, 0]),
        Err(StateError::Unreachable)
    );
}

#[test]
fn the_example_roads_give_the_cheapest_path_at_cost_8() {
    let nav = roads::map().unwrap();
    for (name, algorithm) in roads::ALGORITHMS {
        let text = roads::describe_path(&nav, Vec2::splat(4.0), algorithm);
        assert!(
            text.starts_with("(0,0), ") && text.contains("(4,4); cost "),
            "{name}: {text}"
        );
        if matches!(algorithm, Algorithm::AStar | Algorithm::Dijkstra) {
            assert!(
                text.starts_with("(0,0), (2,0), (4,0), (4,2), (4,4); cost 8;"),
                "{text}"
            );
        }
        assert_eq!(
            roads::describe_path(&nav, roads::ISLAND, algorithm),
            PathError::Unreachable.to_string()
        );
    }
}

#[test]
fn a_perfect_heuristic_expands_only_the_path() {
    let onward = |&(x, y): &(i32, i32)| [((x + 1, y), 1), ((x, y + 1), 1), ((x - 1, y), 1)];
    let to_go = |&(x, y): &(i32, i32)| (x - 90).abs() + (y - 70).abs();
    let path = StateSearch::new(160).find((0, 0), onward, to_go, |place| to_go(place) == 0);
    assert_eq!(path.map(|path| path.cost), Ok(160.0));
}
