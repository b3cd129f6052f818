//! The classic searches, each beside its namesake in the `pathfinding` crate.

use bevy_navgraph::prelude::*;
use pathfinding::prelude::{bfs, dfs, dijkstra, dijkstra_all};

use super::{search, trees};
use crate::{
    harness::{Bench, Duel, Result, Sheet},
    maps::{Case, Node, Query, Space, catalogue},
    peers::yardstick,
};

const QUERIES: usize = 50;
const TREES: usize = 10;
const TARGET: f64 = 3.0;

type Route = Option<Vec<Node>>;

pub fn run(bench: &Bench) -> Result {
    let (mut sheet, count) = (Sheet::default(), bench.count(QUERIES));
    let grid = catalogue::one_game_map(bench, count)?;
    compare(bench, &mut sheet, &grid, &grid.space.nav())?;
    let town = catalogue::town(bench, count)?;
    compare(bench, &mut sheet, &town, &town.space.nav())?;
    let note = "Nothing is built. The two depth-first searches take neighbours in different orders, \
        and so explore different places.";
    sheet.publish(bench, "Classic searches", note);
    Ok(())
}

fn compare<S: Space>(bench: &Bench, sheet: &mut Sheet, case: &Case<S>, nav: &NavGraph) -> Result {
    let (space, queries, ends) = (&case.space, &case.queries, case.ends());
    let steps = |&node: &Node| space.successors(node);
    let neighbours = |&node: &Node| space.successors(node).map(|step| step.0);
    let searches: [(_, _, &dyn Fn(Query) -> Route); 4] = [
        (Algorithm::DepthFirst, "pathfinding::dfs", &|query| {
            dfs(query.start, neighbours, |&node| node == query.goal)
        }),
        (Algorithm::BreadthFirst, "pathfinding::bfs", &|query| {
            bfs(&query.start, neighbours, |&node| node == query.goal)
        }),
        (Algorithm::Dijkstra, "pathfinding::dijkstra", &|query| {
            Some(dijkstra(&query.start, steps, |&node| node == query.goal)?.0)
        }),
        (Algorithm::AStar, yardstick::NAME, &|query| {
            Some(yardstick::astar(space, query)?.0)
        }),
    ];
    for (algorithm, peer, theirs) in searches {
        let settings = search(algorithm, 1.0);
        let is_exact = matches!(algorithm, Algorithm::Dijkstra | Algorithm::AStar);
        let duel = Duel {
            bench,
            sheet,
            case: format!("{}, {algorithm:?}", case.name),
            peer,
            count: queries.len(),
            target: TARGET,
        };
        duel.run(
            |index| theirs(queries[index]),
            |index| (nav.find_path(ends[index].0, ends[index].1, &settings)).inspect(S::list),
            |index, theirs, ours, tally| {
                let cheapest = yardstick::astar(space, queries[index]).map(|found| found.1);
                let bound = if is_exact { 1.0 } else { f32::MAX };
                tally.add_ours(space, queries[index], cheapest, bound, &ours)?;
                if let (Algorithm::BreadthFirst, Some(theirs), Ok(ours)) = (algorithm, theirs, ours)
                    && space.route(&ours).len() != theirs.len()
                {
                    return Err(format!("query {index} does not take the fewest steps").into());
                }
                Ok(())
            },
        )?;
    }

    let point = Traveller::default();
    let duel = Duel {
        bench,
        sheet,
        case: format!("{}, whole tree", case.name),
        peer: "pathfinding::dijkstra_all",
        count: bench.count(TREES).min(queries.len()),
        target: TARGET,
    };
    duel.run(
        |index| dijkstra_all(&queries[index].start, steps),
        |index| {
            nav.navigator(&point)
                .movement_range(ends[index].0, f32::INFINITY)
        },
        |index, theirs, ours, tally| {
            let start = queries[index].start;
            let reached = theirs.iter().map(|(&node, &(_, cost))| (node, cost));
            let truth: Vec<_> = reached.chain([(start, 0)]).collect();
            trees::check_tree(space, start, &truth, &ours?, tally)
        },
    )
}
