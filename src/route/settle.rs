//! The partial route, for a goal that cannot be met.

use bevy::prelude::*;

use super::{
    NavPath, PathError,
    board::{Board, End},
    goal::Reach,
    searching::Approach,
    solve::{Ends, rounding, search},
};
use crate::search::{Node, pause};

/// How many rings of cells round a wish are tried, each with a search, before the map is flooded.
const GUESSES: usize = 4;

/// A node to end on, and the index and the point of the wish that it is measured from.
type Candidate = (Node, u32, Vec3);

/// The route that ends nearest a wish, or farthest from all when fleeing.
pub(super) async fn settle(
    board: &impl Board,
    start: End,
    wishes: &[(u32, Vec3)],
    reach: Reach,
    approach: Approach<'_>,
) -> Result<NavPath, PathError> {
    let flees = matches!(reach, Reach::Beyond(_));
    let route_to = async |candidates: &[Candidate]| {
        let end = |&(node, index, wish): &Candidate| End {
            node,
            point: if flees {
                board.position(node)
            } else {
                board.settle(node, wish)
            },
            index,
        };
        let ends: Ends = candidates.iter().map(end).collect();
        let mut path = search(board, start, &ends, approach).await?;
        path.partial = true;
        Ok(path)
    };
    let mut candidates = Vec::new();
    for &(index, wish) in wishes.iter().filter(|_| !flees) {
        let near = board.near_in_region(start.node, wish).await;
        candidates.extend(near.into_iter().flatten().map(|node| (node, index, wish)));
    }
    if let (&[(index, wish)], true, false) = (wishes, candidates.is_empty(), flees) {
        // With no labels to ask, the nearest open cells are still likely to be within reach.
        let close_by = board.close_by(wish).into_iter();
        let mut untried: Vec<_> = close_by.map(|node| (node, index, wish)).collect();
        for _ in 0..GUESSES {
            let mut nearest = untried.clone();
            keep_best(board, &mut nearest, false);
            if nearest.is_empty() {
                break;
            }
            match route_to(&nearest).await {
                Err(PathError::Unreachable) => untried.retain(|it| !nearest.contains(it)),
                Err(_) => break,
                found => return found,
            }
        }
    }
    if candidates.is_empty() {
        candidates = best_reachable(board, start.node, wishes, flees).await;
    }
    keep_best(board, &mut candidates, flees);
    route_to(&candidates).await
}

/// Of all that `start` reaches, the nodes nearest a wish, or farthest from all.
async fn best_reachable(
    board: &impl Board,
    start: Node,
    wishes: &[(u32, Vec3)],
    farthest: bool,
) -> Vec<Candidate> {
    let best_of = async |nodes: &[Node]| {
        let mut best = Vec::new();
        for nodes in nodes.chunks(1024) {
            best.extend(nodes.iter().map(|&node| nearest_wish(board, node, wishes)));
            keep_best(board, &mut best, farthest);
            pause().await;
        }
        best
    };
    if farthest
        && wishes.len() == 1
        && let Some(outskirts) = board.outskirts(start).await
    {
        return best_of(&outskirts).await;
    }
    let mut search = board.workshop().searches.lease();
    board
        .flood(&mut search, &[(start, 0.0)], f32::INFINITY, false)
        .await;
    best_of(search.explored()).await
}

fn nearest_wish(board: &impl Board, node: Node, wishes: &[(u32, Vec3)]) -> Candidate {
    let position = board.position(node);
    let gaps = wishes
        .iter()
        .map(|&(index, wish)| (board.gap(position, wish), index, wish));
    let nearest = gaps.reduce(|best, next| if next.0 < best.0 { next } else { best });
    let (_, index, wish) = nearest.expect("a goal with no wishes is an error");
    (node, index, wish)
}

/// Keeps the candidates that are nearest their wishes, or farthest, to within rounding.
fn keep_best(board: &impl Board, candidates: &mut Vec<Candidate>, farthest: bool) {
    let gap = |&(node, _, wish): &Candidate| board.gap(board.position(node), wish);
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
