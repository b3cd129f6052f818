//! The classic searches, each beside its namesake in the `pathfinding` crate.

use bevy_navgraph::prelude::*;
use pathfinding::prelude::{bfs, dfs, dijkstra, dijkstra_all};

use super::{search, tree_checks};
use crate::{
    harness::{Bench, PairComparison, Report, Result},
    maps::{Case, Node, Query, Space, catalogue},
    peers::baseline,
};

const QUERIES: usize = 50;
const TREES: usize = 10;
const TARGET: f64 = 3.0;

type PeerPath = Option<Vec<Node>>;

pub fn run(bench: &Bench) -> Result {
    let (mut report, count) = (Report::default(), bench.count(QUERIES));
    let grid = catalogue::one_game_map(bench, count)?;
    compare(bench, &mut report, &grid, &grid.space.nav())?;
    let roads = catalogue::road_network(bench, count)?;
    compare(bench, &mut report, &roads, &roads.space.nav())?;
    let note = "Nothing is built. The two depth-first searches take neighbours in different orders, \
        and so explore different places.";
    report.publish(bench, "Classic searches", note);
    Ok(())
}

fn compare<S: Space>(bench: &Bench, report: &mut Report, case: &Case<S>, nav: &NavGraph) -> Result {
    let (space, queries, ends) = (&case.space, &case.queries, case.ends());
    let steps = |&node: &Node| space.successors(node);
    let neighbours = |&node: &Node| space.successors(node).map(|step| step.0);
    let searches: [(_, _, &dyn Fn(Query) -> PeerPath); 4] = [
        (Algorithm::DepthFirst, "pathfinding::dfs", &|query| {
            dfs(query.start, neighbours, |&node| node == query.goal)
        }),
        (Algorithm::BreadthFirst, "pathfinding::bfs", &|query| {
            bfs(&query.start, neighbours, |&node| node == query.goal)
        }),
        (Algorithm::Dijkstra, "pathfinding::dijkstra", &|query| {
            Some(dijkstra(&query.start, steps, |&node| node == query.goal)?.0)
        }),
        (Algorithm::AStar, baseline::NAME, &|query| {
            Some(baseline::astar(space, query)?.0)
        }),
    ];
    for (algorithm, peer, theirs) in searches {
        let settings = search(algorithm, 1.0);
        let is_exact = matches!(algorithm, Algorithm::Dijkstra | Algorithm::AStar);
        let pair = PairComparison {
            bench,
            report,
            case: format!("{}, {algorithm:?}", case.name),
            peer,
            count: queries.len(),
            target: TARGET,
        };
        pair.run(
            |index| theirs(queries[index]),
            |index| {
                (nav.find_path(ends[index].0, ends[index].1, &settings)).inspect(S::collect_path)
            },
            |index, theirs, ours, quality| {
                let cheapest = baseline::astar(space, queries[index]).map(|found| found.1);
                let bound = if is_exact { 1.0 } else { f32::MAX };
                quality.add_ours(space, queries[index], cheapest, bound, &ours)?;
                if let (Algorithm::BreadthFirst, Some(theirs), Ok(ours)) = (algorithm, theirs, ours)
                    && space.path_nodes(&ours).len() != theirs.len()
                {
                    return Err(format!("query {index} does not take the fewest steps").into());
                }
                Ok(())
            },
        )?;
    }

    let point = Traveller::default();
    let pair = PairComparison {
        bench,
        report,
        case: format!("{}, whole tree", case.name),
        peer: "pathfinding::dijkstra_all",
        count: bench.count(TREES).min(queries.len()),
        target: TARGET,
    };
    pair.run(
        |index| dijkstra_all(&queries[index].start, steps),
        |index| {
            nav.navigator(&point)
                .movement_range(ends[index].0, f32::INFINITY)
        },
        |index, theirs, ours, quality| {
            let start = queries[index].start;
            let reached = theirs.iter().map(|(&node, &(_, cost))| (node, cost));
            let truth: Vec<_> = reached.chain([(start, 0)]).collect();
            tree_checks::check_tree(space, start, &truth, &ours?, quality)
        },
    )
}
