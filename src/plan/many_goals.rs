//! The nearest of very many goals, of which only those round the start are looked at.

use super::{
    ends::resolve_whole,
    hop_search::all_hops,
    locator::{End, Ends},
    planner::{Edges, Planner},
};
use crate::{
    model::{Goal, MapGeometry, Reach},
    search::{NoGoal, OpenListKind, Outcome},
    task::yield_now,
};

/// With fewer places than this, finding the ends of them all costs less than looking round.
const MANY_PLACES: usize = 64;

/// The whole area round each near place is listed, so it must be small.
const MAX_CELLS_WITHIN: f32 = 8.0;

/// The nodes that are expanded before the first look at the goal's places.
const FIRST_BATCH: u32 = 32;

#[inline]
pub(super) fn has_many_places(goal: &Goal) -> bool {
    goal.places().len() >= MANY_PLACES
        && !matches!(goal.reach, Reach::Beyond(_))
        && goal.sight_range().is_none()
}

/// The end that is cheapest to reach, if Dijkstra's algorithm meets it in about the time that it would
/// take to list every end.
pub(super) async fn nearby_end(planner: &impl Planner, start: End, goal: &Goal) -> Option<End> {
    // Asked first with no nodes, since a kind of map that cannot tell should not pay for a search.
    planner.places_near(&[], &[], 0.0)?;
    let (places, cell) = (goal.places().len(), planner.context().map.resolution()?);
    let (budget, distance) = match goal.reach {
        Reach::At => (places / 2, 0.0),
        Reach::NextTo => (places * 2, 0.0),
        Reach::Within(distance) if (0.0..=cell * MAX_CELLS_WITHIN).contains(&distance) => {
            (places * 8, distance)
        }
        Reach::Within(_) | Reach::Beyond(_) => return None,
    };
    let mut search = planner.context().cache.searches.lease();
    search.reset(planner.edges(false).nodes(), OpenListKind::EXACT);
    search.keep_explored();
    search.start_at(start.node, 0);
    let mut graph = all_hops(planner, false);
    while (search.expanded() as usize) < budget {
        let seen = search.explored().len();
        let outcome = search.run(&mut graph, &NoGoal, FIRST_BATCH.max(seen as u32));
        let nodes = &search.explored()[seen..];
        let near = planner.places_near(goal.places(), nodes, distance)?;
        let part = goal.with_places(near.iter().map(|&index| goal.places()[index as usize]));
        let mut ends =
            resolve_whole(planner, Some(start), &part).map_or(Ends::new(), |part| part.ends);
        ends.sort_by_key(|end| end.node);
        let first_on = |&node| {
            let position = ends.partition_point(|end| end.node < node);
            ends.get(position).filter(|end| end.node == node)
        };
        if let Some(&end) = nodes.iter().find_map(first_on) {
            let index = near[end.index as usize];
            return Some(End { index, ..end });
        }
        if outcome == Outcome::Exhausted {
            break;
        }
        yield_now().await;
    }
    None
}
