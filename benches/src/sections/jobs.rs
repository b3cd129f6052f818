//! The questions that games ask besides "from here to there".

use bevy::prelude::default;
use bevy_navgraph::prelude::*;
use either::Either;
use pathfinding::prelude::{astar, dijkstra, dijkstra_all, dijkstra_reach};

use super::trees;
use crate::{
    harness::{Bench, Duel, Result, Sheet},
    maps::{Board, Case, Node, Query, Space, catalogue, generate, queries},
};

const TARGET: f64 = 5.0;
const FIELD_TARGET: f64 = 8.0;
/// Past this many goals, an estimate to each costs `pathfinding` more than it saves.
const MOST_ESTIMATED: usize = 32;

struct Jobs<'a> {
    bench: &'a Bench,
    case: Case<Board>,
    nav: NavGraph,
}

pub fn run(bench: &Bench) -> Result {
    let streets = catalogue::STREETS.load(bench)?;
    let patched = generate::with_patches(&streets.space);
    let jobs = |name: &str, board: Board| Jobs {
        bench,
        nav: board.nav(),
        case: Case::random(name, board, bench.count(200)),
    };
    let (plain, patched) = (jobs("plain", streets.space), jobs("terrain", patched));
    let mut sheet = Sheet::default();
    for jobs in [&plain, &patched] {
        jobs.nearest(&mut sheet, 8)?;
        jobs.nearest(&mut sheet, 200)?;
        jobs.range(&mut sheet, 12)?;
        jobs.range(&mut sheet, 60)?;
    }
    plain.field(&mut sheet, 1)?;
    plain.field(&mut sheet, 20)?;
    let note = format!(
        "On {}, as it is and with terrain from 1 to 5 on its open ground. Nothing is built.",
        streets.name
    );
    sheet.publish(bench, "Jobs", &note);
    Ok(())
}

impl Jobs<'_> {
    fn duel<'a>(
        &'a self,
        sheet: &'a mut Sheet,
        job: String,
        peer: &'a str,
        count: usize,
    ) -> Duel<'a> {
        Duel {
            bench: self.bench,
            sheet,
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

    fn nearest(&self, sheet: &mut Sheet, goals: usize) -> Result {
        let (Case { space, queries, .. }, ends) = (&self.case, self.case.ends());
        let sets = self.scattered(queries.len(), goals);
        let estimates = goals <= MOST_ESTIMATED;
        let peer = if estimates {
            "pathfinding::astar"
        } else {
            "pathfinding::dijkstra"
        };
        let duel = self.duel(sheet, format!("nearest of {goals}"), peer, queries.len());
        duel.run(
            |index| {
                let (start, goals) = (queries[index].start, &sets[index].0);
                let steps = |&node: &Node| space.successors(node);
                let is_goal = |node: &Node| goals.binary_search(node).is_ok();
                let estimate = |&node: &Node| {
                    let each = goals.iter().map(|&goal| space.estimate(node, goal));
                    each.fold(u32::MAX, u32::min)
                };
                if estimates {
                    astar(&start, steps, estimate, is_goal)
                } else {
                    dijkstra(&start, steps, is_goal)
                }
            },
            |index| {
                let goal = sets[index].1.clone();
                (self.nav.find_path(ends[index].0, goal, &default())).inspect(Board::list)
            },
            |index, theirs, ours, tally| {
                let goal = sets[index].0[ours.as_ref().map_or(0, NavPath::goal_index)];
                let query = Query {
                    goal,
                    ..queries[index]
                };
                tally.add_ours(
                    space,
                    query,
                    theirs.as_ref().map(|found| found.1),
                    1.0,
                    &ours,
                )
            },
        )
    }

    fn range(&self, sheet: &mut Sheet, cells: u32) -> Result {
        let (Case { space, queries, .. }, ends) = (&self.case, self.case.ends());
        let (point, budget) = (Traveller::default(), cells * Board::UNIT as u32);
        let peer = "pathfinding::dijkstra_reach";
        let duel = self.duel(sheet, format!("range of {cells}"), peer, queries.len());
        duel.run(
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
            |index, theirs, ours, tally| {
                let truth: Vec<_> = theirs.iter().map(|at| (at.node, at.total_cost)).collect();
                trees::check_tree(space, queries[index].start, &truth, &ours?, tally)
            },
        )
    }

    /// Only for a map whose steps cost the same both ways.
    fn field(&self, sheet: &mut Sheet, sources: usize) -> Result {
        /// A node off the map that leads to every source for nothing.
        const ROOT: Node = Node::MAX;
        let (space, point, count) = (&self.case.space, Traveller::default(), self.bench.count(10));
        let sets = self.scattered(count, sources);
        let peer = "pathfinding::dijkstra_all";
        let mut duel = self.duel(sheet, format!("field from {sources}"), peer, count);
        duel.target = FIELD_TARGET;
        duel.run(
            |index| {
                dijkstra_all(&ROOT, |&node| match node {
                    ROOT => Either::Left(sets[index].0.iter().map(|&source| (source, 0))),
                    _ => Either::Right(space.successors(node)),
                })
            },
            |index| {
                self.nav
                    .navigator(&point)
                    .distance_field(sets[index].1.clone())
            },
            |index, theirs, ours, tally| {
                let truth: Vec<_> = theirs.iter().map(|(&node, from)| (node, from.1)).collect();
                let field = ours?;
                trees::check_costs(space, &truth, field.iter().len(), |place| field.cost(place))?;
                trees::sample(&truth).try_for_each(|(start, cheapest)| {
                    let path = field
                        .path_from(space.place(start))
                        .ok_or(PathError::Unreachable);
                    let goal = sets[index].0[path.as_ref().map_or(0, NavPath::goal_index)];
                    tally.add_ours(space, Query { start, goal }, Some(cheapest), 1.0, &path)
                })
            },
        )
    }
}
