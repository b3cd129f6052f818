//! The queries that keep a whole Dijkstra map: distance fields and movement ranges.

use super::{
    dijkstra_map::{DijkstraMap, DijkstraQuery, sources_at},
    ends::{Resolved, resolve},
    flee_field::{dead_ends, flee_field},
    locator::{End, Ends, Region},
    planner::Planner,
    threats::Threats,
};
use crate::{
    model::{Goal, PathError, Reach},
    search::Node,
};

/// The way from everywhere to a goal.
pub(crate) struct Field {
    pub nodes: DijkstraMap,
    pub ends: Ends,
    /// What it leads away from, if the goal is to flee.
    pub threats: Option<Threats>,
}

/// The nodes that a field counts from, and what it leads away from if the goal is to flee.
pub(crate) async fn field_ends(
    planner: &impl Planner,
    goal: &Goal,
) -> Result<(Ends, Option<Threats>), PathError> {
    let Resolved {
        mut ends,
        targets,
        error,
    } = resolve(planner, None, goal)?;
    let flees = matches!(goal.reach, Reach::Beyond(_)) && !targets.is_empty();
    let threats = flees.then(|| Threats::new(&targets));
    if ends.is_empty() && goal.allow_partial {
        if let Some(threats) = &threats {
            ends = dead_ends(planner, threats).await;
        } else {
            for (index, target) in targets {
                let nearest = planner.nodes_in(Region::Nearest(target));
                ends.extend(nearest.into_iter().map(|node| End {
                    node,
                    point: planner.partial_end(node, target),
                    index,
                }));
            }
        }
    }
    if ends.is_empty() {
        return Err(error);
    }
    Ok((ends, threats))
}

pub(crate) async fn field(planner: &impl Planner, goal: &Goal) -> Result<Field, PathError> {
    let (ends, threats) = field_ends(planner, goal).await?;
    let nodes = match &threats {
        Some(threats) => flee_field(planner, threats, &ends).await,
        None => reaching(planner, &sources_at(&ends)).await,
    };
    Ok(Field {
        nodes,
        ends,
        threats,
    })
}

/// Every node that can reach one of `sources`, each of which costs something to end at.
pub(crate) async fn reaching(planner: &impl Planner, sources: &[(Node, f32)]) -> DijkstraMap {
    let query = DijkstraQuery {
        sources,
        max_cost: f32::INFINITY,
        backward: true,
    };
    straightest_map(planner, query).await
}

/// Every node that costs at most `budget` to reach from one of `starts`.
pub(crate) async fn range(planner: &impl Planner, starts: &[End], budget: f32) -> DijkstraMap {
    let query = DijkstraQuery {
        sources: &sources_at(starts),
        max_cost: budget,
        backward: false,
    };
    straightest_map(planner, query).await
}

async fn straightest_map(planner: &impl Planner, query: DijkstraQuery<'_>) -> DijkstraMap {
    let mut map = planner.dijkstra_map(query).await;
    planner.break_ties(&mut map, |_, _| true).await;
    map
}
