//! Searches of a state graph, beside the `pathfinding` crate's.

#[path = "../../../examples/graph_search/puzzle.rs"]
mod rules;

use bevy_navgraph::{
    prelude::*,
    search::{StateError, StateGraph, StateSearch},
};
use pathfinding::prelude::{astar, bfs, dfs, dijkstra};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IteratorRandom};
use rules::SlidingPuzzle;

use crate::harness::{Bench, PairComparison, Report, Result};

pub fn run(bench: &Bench) -> Result {
    use Algorithm::{AStar, BreadthFirst, DepthFirst, Dijkstra};
    let (small, large) = (
        shuffled::<9>(bench.count(200), 200),
        shuffled::<16>(bench.count(40), 80),
    );
    let few = &small[..bench.count(20)];
    let mut unsolvable = few[..few.len() / 2].to_vec();
    for tiles in &mut unsolvable {
        let pair = if tiles[..2].contains(&0) { 2 } else { 0 };
        tiles.swap(pair, pair + 1);
    }

    let report = &mut Report::default();
    compare(bench, report, "3×3, A*", AStar, &small)?;
    compare(bench, report, "4×4, A*", AStar, &large)?;
    compare(bench, report, "3×3, Dijkstra", Dijkstra, few)?;
    compare(bench, report, "3×3, breadth-first", BreadthFirst, few)?;
    compare(bench, report, "3×3, depth-first", DepthFirst, &unsolvable)?;
    let note = "Both sides call the same moves and heuristic, and start each search with no memory. \
                Depth-first gets puzzles with no solution, so that both visit the same states. \
                The target is to be no slower, and the aim 2×.";
    report.publish(bench, "Sliding puzzle", note);
    Ok(())
}

fn shuffled<const CELLS: usize>(count: usize, moves: usize) -> Vec<[u8; CELLS]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut slide = |tiles, _| {
        SlidingPuzzle::moves(tiles)
            .choose(&mut rng)
            .expect("a tile can slide")
    };
    (0..count)
        .map(|_| (0..moves).fold(SlidingPuzzle::SOLVED, &mut slide))
        .collect()
}

fn compare<const CELLS: usize>(
    bench: &Bench,
    report: &mut Report,
    case: &str,
    algorithm: Algorithm,
    starts: &[[u8; CELLS]],
) -> Result {
    let search = StateSearch::new(u32::MAX).with_algorithm(algorithm);
    let pair = PairComparison {
        bench,
        report,
        case: case.into(),
        peer: "pathfinding",
        count: starts.len(),
        target: 1.0,
    };
    pair.run(
        |index| solve_by_peer(algorithm, starts[index]),
        |index| search.solve(&SlidingPuzzle, starts[index]),
        |index, theirs, ours, _| {
            let length = theirs.as_ref().map(Vec::len);
            let is_right = match ours {
                Ok(path) => {
                    length == Some(path.states.len()) && solves(starts[index], &path.states)
                }
                Err(error) => length.is_none() && error == StateError::Unreachable,
            };
            let fault = || format!("the result for {:?} is wrong", starts[index]).into();
            is_right.then_some(()).ok_or_else(fault)
        },
    )
}

fn solve_by_peer<const CELLS: usize>(
    algorithm: Algorithm,
    start: [u8; CELLS],
) -> Option<Vec<[u8; CELLS]>> {
    let moves = |tiles: &_| SlidingPuzzle::moves(*tiles);
    let priced = |tiles: &_| moves(tiles).map(|next| (next, 1_u32));
    let estimate = |tiles: &_| SlidingPuzzle.estimate(tiles);
    let is_goal = |tiles: &_| SlidingPuzzle.is_goal(tiles);
    match algorithm {
        Algorithm::DepthFirst => dfs(start, moves, is_goal),
        Algorithm::BreadthFirst => bfs(&start, moves, is_goal),
        Algorithm::Dijkstra => dijkstra(&start, priced, is_goal).map(|(path, _)| path),
        _ => astar(&start, priced, estimate, is_goal).map(|(path, _)| path),
    }
}

fn solves<const CELLS: usize>(start: [u8; CELLS], path: &[[u8; CELLS]]) -> bool {
    let is_move = |pair: &[_]| SlidingPuzzle::moves(pair[0]).any(|next| next == pair[1]);
    path.first() == Some(&start)
        && path.last() == Some(&SlidingPuzzle::SOLVED)
        && path.windows(2).all(is_move)
}
