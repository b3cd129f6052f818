//! The partial path, for a goal that cannot be met.

use std::cmp::Ordering;

use bevy::prelude::*;

use super::{
    cheapest_path::cheapest_path,
    dijkstra_map::DijkstraQuery,
    ends::rounding,
    hop_search::dijkstra,
    locator::{End, Ends, Region},
    planner::{Extreme, Planner},
    search_options::SearchOptions,
};
use crate::{
    model::{Goal, MapGeometry, NavPath, PathError, Reach},
    search::Node,
    task::yield_now,
};

/// How many sets of nodes round a target are tried, each with a search, before Dijkstra's algorithm
/// visits all that the start can reach.
const MAX_GUESSES: usize = 4;

/// A node to end on, and the index and the point of the target that it is measured from.
pub(super) type Candidate = (Node, u32, Vec3);

/// The path that ends nearest a target.
pub(super) async fn partial_path(
    planner: &impl Planner,
    start: End,
    targets: &[(u32, Vec3)],
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let path_to = async |candidates: &[Candidate]| {
        let end = |&(node, index, target): &Candidate| End {
            node,
            point: planner.partial_end(node, target),
            index,
        };
        let ends: Ends = candidates.iter().map(end).collect();
        let mut path = cheapest_path(planner, start, &ends, options).await?;
        path.partial = true;
        Ok(path)
    };
    let (rules, mut candidates) = (planner.context().rules, Vec::new());
    // The components know nothing of zones.
    for &(index, target) in targets.iter().filter(|_| !rules.has_stops()) {
        let near = planner
            .reachable_candidates(start.node, Extreme::NearestTo(target))
            .await;
        candidates.extend(near.into_iter().flatten().map(|node| (node, index, target)));
    }
    if rules.has_occupied() {
        keep_best(planner, &mut candidates, false);
        candidates.retain(|&(node, ..)| rules.may_end_on(node));
    }
    if let &[(index, target)] = targets
        && candidates.is_empty()
    {
        // The components cannot tell, but the nearest open nodes are still likely to be within reach.
        let close_by = planner.nodes_in(Region::CloseTo(target)).into_iter();
        let free = close_by.filter(|&node| rules.may_end_on(node));
        let mut untried: Vec<_> = free.map(|node| (node, index, target)).collect();
        for _ in 0..MAX_GUESSES {
            let mut nearest = untried.clone();
            keep_best(planner, &mut nearest, false);
            if nearest.is_empty() {
                break;
            }
            match path_to(&nearest).await {
                Err(PathError::Unreachable) => untried.retain(|it| !nearest.contains(it)),
                Err(_) => break,
                found => return found,
            }
        }
    }
    if candidates.is_empty() {
        candidates = best_reachable(planner, start.node, targets, false).await;
    }
    if candidates.is_empty() {
        return Err(PathError::Unreachable);
    }
    keep_best(planner, &mut candidates, false);
    path_to(&candidates).await
}

/// The index and the point of each of the goal's places that means something on the map.
pub(super) fn targets_of(planner: &impl Planner, goal: &Goal) -> Vec<(u32, Vec3)> {
    let places = (0..).zip(goal.places());
    places
        .filter_map(|(index, &place)| Some((index, planner.locate(place)?.point)))
        .collect()
}

/// Orders two partial paths by where they end, the better first.
pub(super) fn compare_ends(planner: &impl Planner, goal: &Goal, paths: [&NavPath; 2]) -> Ordering {
    let targets = targets_of(planner, goal);
    let ends = paths.map(|path| Some(nearest_target(planner, planner.last_node(path)?, &targets)));
    let mut best = ends.into_iter().flatten().collect();
    keep_best(planner, &mut best, matches!(goal.reach, Reach::Beyond(_)));
    let [first, second] = ends.map(|end| end.is_some_and(|end| best.contains(&end)));
    second.cmp(&first)
}

/// Of all that `start` reaches, the nodes nearest a target, or farthest from all.
pub(super) async fn best_reachable(
    planner: &impl Planner,
    start: Node,
    targets: &[(u32, Vec3)],
    farthest: bool,
) -> Vec<Candidate> {
    if farthest
        && targets.len() == 1
        && !planner.context().traveller.has_turn_rules()
        && let Some(extremes) = planner.reachable_candidates(start, Extreme::Farthest).await
    {
        return best_of(planner, &extremes, targets, farthest).await;
    }
    let mut search = planner.context().cache.searches.lease();
    let query = DijkstraQuery {
        sources: &[(start, 0.0)],
        max_cost: f32::INFINITY,
        backward: false,
    };
    dijkstra(planner, &mut search, query).await;
    best_of(planner, search.explored(), targets, farthest).await
}

/// Those of `nodes` that may be ended on and are nearest a target, or farthest from all.
pub(super) async fn best_of(
    planner: &impl Planner,
    nodes: &[Node],
    targets: &[(u32, Vec3)],
    farthest: bool,
) -> Vec<Candidate> {
    let mut best = Vec::new();
    for nodes in nodes.chunks(1024) {
        best.extend(
            nodes
                .iter()
                .filter(|&&node| planner.context().rules.may_end_on(node))
                .map(|&node| nearest_target(planner, node, targets)),
        );
        keep_best(planner, &mut best, farthest);
        yield_now().await;
    }
    best
}

fn nearest_target(planner: &impl Planner, node: Node, targets: &[(u32, Vec3)]) -> Candidate {
    let (map, position) = (planner.context().map, planner.position(node));
    let gaps = targets
        .iter()
        .map(|&(index, target)| (map.separation(position, target), index, target));
    let nearest = gaps.reduce(|best, next| if next.0 < best.0 { next } else { best });
    let (_, index, target) = nearest.expect("a goal with no targets is an error");
    (node, index, target)
}

/// Keeps the candidates that are nearest their targets, or farthest, to within rounding.
fn keep_best(planner: &impl Planner, candidates: &mut Vec<Candidate>, farthest: bool) {
    let map = planner.context().map;
    let gap = |&(node, _, target): &Candidate| map.separation(planner.position(node), target);
    let gaps = candidates.iter().map(gap);
    if let Some(best) = gaps.reduce(|best, next| {
        if (next < best) != farthest {
            next
        } else {
            best
        }
    }) {
        candidates.retain(|candidate| {
            let (floors, distance) = gap(candidate);
            // Both distances are rounded.
            let slack = 2.0 * rounding(candidate.2, best.1);
            floors == best.0 && (distance == best.1 || (distance - best.1).abs() <= slack)
        });
    }
}
