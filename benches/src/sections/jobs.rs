//! Queries other than point to point: the nearest of many goals, movement ranges and distance fields.

use bevy::prelude::default;
use bevy_navgraph::prelude::*;
use either::Either;
use pathfinding::prelude::{astar, dijkstra, dijkstra_all, dijkstra_reach};

use super::tree_checks;
use crate::{
    harness::{Bench, PairComparison, Report, Result},
    maps::{ByteGrid, Case, Node, Query, Space, catalogue, generate, queries},
};

const TARGET: f64 = 5.0;
const FIELD_TARGET: f64 = 8.0;
/// Past this many goals, a heuristic that looks at each costs `pathfinding` more than it saves.
const MAX_HEURISTIC_GOALS: usize = 32;

struct Jobs<'a> {
    bench: &'a Bench,
    case: Case<ByteGrid>,
    nav: NavGraph,
}

pub fn run(bench: &Bench) -> Result {
    let streets = catalogue::STREETS.load(bench)?;
    let patched = generate::with_patches(&streets.space);
    let jobs = |name: &str, map: ByteGrid| Jobs {
        bench,
        nav: map.nav(),
        case: Case::random(name, map, bench.count(200)),
    };
    let (plain, patched) = (jobs("plain", streets.space), jobs("terrain", patched));
    let mut report = Report::default();
    for jobs in [&plain, &patched] {
        jobs.nearest(&mut report, 8)?;
        jobs.nearest(&mut report, 200)?;
        jobs.range(&mut report, 12)?;
        jobs.range(&mut report, 60)?;
    }
    plain.field(&mut report, 1)?;
    plain.field(&mut report, 20)?;
    patched.field(&mut report, 1)?;
    let note = format!(
        "On {}, as it is and with terrain from 1 to 5 on its open ground. Nothing is built.",
        streets.name
    );
    report.publish(bench, "Jobs", &note);
    Ok(())
}

impl Jobs<'_> {
    fn pair_comparison<'a>(
        &'a self,
        report: &'a mut Report,
        job: String,
        peer: &'a str,
        count: usize,
    ) -> PairComparison<'a> {
        PairComparison {
            bench: self.bench,
            report,
            case: format!("{job}, {}", self.case.name),
            peer,
            count,
            target: TARGET,
        }
    }

    /// For each of `count` queries, `each` places as nodes and as a goal.
    fn scattered(&self, count: usize, each: usize) -> Vec<(Vec<Node>, Goal)> {
        let space = &self.case.space;
        let places = queries::anywhere(space, count * each);
        let set = |places: &[Query]| {
            let mut nodes: Vec<_> = places.iter().map(|query| query.goal).collect();
            nodes.sort_unstable();
            let goal = Goal::any_of(nodes.iter().map(|&node| space.place(node)));
            (nodes, goal)
        };
        places.chunks(each).map(set).collect()
    }

    fn nearest(&self, report: &mut Report, goals: usize) -> Result {
        let (Case { space, queries, .. }, ends) = (&self.case, self.case.ends());
        let sets = self.scattered(queries.len(), goals);
        let uses_heuristic = goals <= MAX_HEURISTIC_GOALS;
        let peer = if uses_heuristic {
            "pathfinding::astar"
        } else {
            "pathfinding::dijkstra"
        };
        let pair = self.pair_comparison(report, format!("nearest of {goals}"), peer, queries.len());
        pair.run(
            |index| {
                let (start, goals) = (queries[index].start, &sets[index].0);
                let steps = |&node: &Node| space.successors(node);
                let is_goal = |node: &Node| goals.binary_search(node).is_ok();
                let heuristic = |&node: &Node| {
                    let each = goals.iter().map(|&goal| space.heuristic(node, goal));
                    each.fold(u32::MAX, u32::min)
                };
                if uses_heuristic {
                    astar(&start, steps, heuristic, is_goal)
                } else {
                    dijkstra(&start, steps, is_goal)
                }
            },
            |index| {
                let goal = sets[index].1.clone();
                (self.nav.find_path(ends[index].0, goal, &default()))
                    .inspect(ByteGrid::collect_path)
            },
            |index, theirs, ours, quality| {
                let goal = sets[index].0[ours.as_ref().map_or(0, NavPath::goal_index)];
                let query = Query {
                    goal,
                    ..queries[index]
                };
                quality.add_ours(
                    space,
                    query,
                    theirs.as_ref().map(|found| found.1),
                    1.0,
                    &ours,
                )
            },
        )
    }

    fn range(&self, report: &mut Report, cells: u32) -> Result {
        let (Case { space, queries, .. }, ends) = (&self.case, self.case.ends());
        let (point, budget) = (Traveller::default(), cells * ByteGrid::UNIT as u32);
        let peer = "pathfinding::dijkstra_reach";
        let pair = self.pair_comparison(report, format!("range of {cells}"), peer, queries.len());
        pair.run(
            |index| {
                let flood = dijkstra_reach(&queries[index].start, |&node| space.successors(node));
                flood
                    .take_while(|at| at.total_cost <= budget)
                    .collect::<Vec<_>>()
            },
            |index| {
                self.nav
                    .navigator(&point)
                    .movement_range(ends[index].0, cells as f32)
            },
            |index, theirs, ours, quality| {
                let truth: Vec<_> = theirs.iter().map(|at| (at.node, at.total_cost)).collect();
                tree_checks::check_tree(space, queries[index].start, &truth, &ours?, quality)
            },
        )
    }

    fn field(&self, report: &mut Report, sources: usize) -> Result {
        /// A virtual node with a zero-cost edge to every source.
        const ROOT: Node = Node::MAX;
        let (space, point, count) = (&self.case.space, Traveller::default(), self.bench.count(10));
        let sets = self.scattered(count, sources);
        let peer = "pathfinding::dijkstra_all";
        let mut pair = self.pair_comparison(report, format!("field from {sources}"), peer, count);
        pair.target = FIELD_TARGET;
        pair.run(
            |index| {
                dijkstra_all(&ROOT, |&node| match node {
                    ROOT => Either::Left(sets[index].0.iter().map(|&source| (source, 0))),
                    _ => Either::Right(space.predecessors(node)),
                })
            },
            |index| {
                self.nav
                    .navigator(&point)
                    .distance_field(sets[index].1.clone())
            },
            |index, theirs, ours, quality| {
                let truth: Vec<_> = theirs.iter().map(|(&node, from)| (node, from.1)).collect();
                let field = ours?;
                tree_checks::check_costs(space, &truth, field.iter().len(), |place| {
                    field.cost(place)
                })?;
                tree_checks::sample(&truth).try_for_each(|(start, cheapest)| {
                    let path = field
                        .path_from(space.place(start))
                        .ok_or(PathError::Unreachable);
                    let goal = sets[index].0[path.as_ref().map_or(0, NavPath::goal_index)];
                    quality.add_ours(space, Query { start, goal }, Some(cheapest), 1.0, &path)
                })
            },
        )
    }
}
