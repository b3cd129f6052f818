//! Cutting a path short where its traveller's range runs out.

use super::{
    dijkstra_map::{DijkstraQuery, Hop, sources_at},
    ends::locate_start,
    hop_search::{HopPaths, hops_of, straightest_map},
    locator::End,
    node_tree::NodeTree,
    partial::targets_of,
    planner::{Edges, Planner},
    search_options::{SearchOptions, end_on},
    threats::Threats,
};
use crate::{
    model::{Goal, NavPath, PathError, Place, Reach, Surface, check_range},
    search::Cost,
};

/// What a traveller may spend on a move, and has spent already.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub range: f32,
    pub spent: f32,
}

impl Allowance {
    /// Staying put is always covered, even if steering has taken the traveller a little past its range.
    fn covers(self, cost: f32) -> bool {
        cost == 0.0 || check_range(self.spent + cost, self.range).is_ok()
    }
}

/// As much of `path` as `allowance` covers, up to a node that the traveller may end on. `path` leads
/// `from` a place to `goal` and is not smoothed; the result is, if `options` say so.
pub(crate) async fn advance(
    planner: &impl Planner,
    from: Place,
    mut path: NavPath,
    goal: &Goal,
    allowance: Allowance,
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let is_covered = allowance.covers(path.cost);
    let budget = if is_covered {
        f32::INFINITY
    } else {
        (allowance.range - allowance.spent).max(0.0)
    };
    if planner.cut_short(&mut path, budget) {
        return Ok(if is_covered { path } else { marked_short(path) });
    }
    let first = planner.surface().node_of(path.corridor[0].place);
    let start = End {
        node: first.ok_or(PathError::StartBlocked(path.start()))?,
        point: path.points[0],
        index: 0,
    };
    let flees = matches!(goal.reach, Reach::Beyond(_));
    let threats = flees.then(|| Threats::new(&targets_of(planner, goal)));
    let paths = HopPaths {
        planner,
        start,
        options,
        threats: (threats.as_ref()).map(|threats| (threats, threats.path_gap(planner, &path))),
    };
    let mut hops = hops_of(planner, &path);
    let whole = paths.smooth(path);
    if allowance.covers(whole.cost) {
        return Ok(whole);
    }
    let rules = planner.context().rules;
    hops.truncate(covered_hops(planner, &hops, allowance));
    let part = loop {
        match hops.last() {
            Some(last) if rules.may_end_on(last.to) => {
                let part = paths.build(hops.clone(), planner.position(last.to));
                // A search that does not seek the cheapest path may take the more expensive of two hops.
                if allowance.covers(part.cost) {
                    break part;
                }
            }
            Some(_) => {}
            None if rules.may_end_on(start.node) => {
                break paths.build(hops, planner.position(start.node));
            }
            None => {
                let aside = step_aside(&paths, from, allowance).await;
                break aside.ok_or(PathError::OutOfRange {
                    cost: whole.cost,
                    range: allowance.range,
                })?;
            }
        }
        hops.pop();
    };
    Ok(marked_short(whole.with_shape_of(part)))
}

fn marked_short(path: NavPath) -> NavPath {
    NavPath {
        partial: true,
        is_cut_short: true,
        sight_target: None,
        ..path
    }
}

/// How many of the first of `hops` the allowance covers.
fn covered_hops(planner: &impl Planner, hops: &[Hop], allowance: Allowance) -> usize {
    let (edges, mut sum) = (planner.edges(false), 0);
    let is_covered = |hop: &&Hop| {
        let mut least = None;
        edges.for_each(hop.from, |to, cost, _| {
            if to == hop.to {
                least = Some(cost.min(least.unwrap_or(Cost::MAX)));
            }
        });
        sum += least.unwrap_or(0);
        least.is_some() && allowance.covers((sum as f64 / edges.unit()) as f32)
    };
    hops.iter().take_while(is_covered).count()
}

/// The path to the cheapest free node in range, for a traveller that is passing an occupied one.
async fn step_aside(
    paths: &HopPaths<'_, impl Planner>,
    from: Place,
    allowance: Allowance,
) -> Option<NavPath> {
    let planner = paths.planner;
    let starts = locate_start(planner, from).ok()?;
    let query = DijkstraQuery {
        sources: &sources_at(&starts),
        max_cost: (allowance.range - allowance.spent).max(0.0),
        backward: false,
    };
    let map = straightest_map(planner, query).await;
    let free = (map.reached.iter()).filter(|at| planner.context().rules.may_end_on(at.node));
    let nearest = free.min_by(|a, b| a.cost.total_cmp(&b.cost))?;
    let (first, hops) = map.path(*nearest);
    let start = starts[end_on(&starts, first)];
    Some(HopPaths { start, ..*paths }.build(hops, planner.position(nearest.node)))
}
