//! The queries that keep a whole Dijkstra map: distance fields and movement ranges.

use bevy::prelude::*;

use super::{
    dijkstra_map::{DijkstraMap, DijkstraQuery, sources_at},
    ends::{Resolved, resolve},
    field_map::FieldMap,
    field_search::Frontier,
    flee_field::{dead_ends, flee_field},
    hop_search::straightest_map,
    locator::{End, Ends, Region},
    partial::best_of,
    planner::{Edges, Planner},
    sight::keep_in_sight,
    threats::Threats,
};
use crate::{
    model::{Goal, PathError, Reach},
    search::Node,
};

/// The way from everywhere to a goal.
pub(crate) struct Field {
    pub nodes: FieldMap,
    /// Of a flight, only those that are not simply on their nodes.
    pub ends: Ends,
    /// What it leads away from, if the goal is to flee.
    pub threats: Option<Threats>,
}

/// The nodes that a field counts from, and what it leads away from if the goal is to flee.
pub(crate) async fn field_ends(
    planner: &impl Planner,
    goal: &Goal,
) -> Result<(Ends, Option<Threats>), PathError> {
    let mut resolved = resolve(planner, None, goal)?;
    keep_in_sight(planner, goal, &mut resolved).await;
    let Resolved {
        mut ends,
        targets,
        error,
    } = resolved;
    let flees = matches!(goal.reach, Reach::Beyond(_)) && !targets.is_empty();
    let threats = flees.then(|| Threats::new(&targets));
    if ends.is_empty() && goal.allow_partial {
        if let Some(threats) = &threats {
            ends = dead_ends(planner, threats).await;
        } else {
            for (index, target) in targets {
                let nearest = nearest_free(planner, (index, target)).await;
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

/// The open nodes nearest a target, of those that may be ended on.
async fn nearest_free(planner: &impl Planner, target: (u32, Vec3)) -> Vec<Node> {
    let rules = planner.context().rules;
    let mut nearest = planner.nodes_in(Region::Nearest(target.1));
    nearest.retain(|&node| rules.may_end_on(node));
    if nearest.is_empty() && rules.has_occupied() {
        let all = planner.nodes_in(Region::Everywhere);
        let best = best_of(planner, &all, &[target], false).await;
        nearest.extend(best.into_iter().map(|(node, ..)| node));
    }
    nearest
}

/// A field that has reached nowhere yet, and what it goes on from. One that flees is built whole.
pub(crate) async fn begin_field(
    planner: &impl Planner,
    goal: &Goal,
    chooses_parents: bool,
) -> Result<(Field, Option<Frontier>), PathError> {
    let (mut ends, threats) = field_ends(planner, goal).await?;
    let (frontier, nodes) = match &threats {
        Some(threats) => {
            let tree = flee_field(planner, threats, &ends).await;
            ends.retain(|end| end.index != 0 || end.point != planner.position(end.node));
            (
                None,
                FieldMap::copy_of(&tree, planner.edges(true).nodes()).await,
            )
        }
        None => {
            let (frontier, nodes) =
                Frontier::begin(planner, &sources_at(&ends), chooses_parents).await;
            (Some(frontier), nodes)
        }
    };
    Ok((
        Field {
            nodes,
            ends,
            threats,
        },
        frontier,
    ))
}

pub(crate) async fn field(planner: &impl Planner, goal: &Goal) -> Result<Field, PathError> {
    let (mut field, frontier) = begin_field(planner, goal, true).await?;
    if let Some(frontier) = frontier {
        frontier.finish(&mut field.nodes, planner).await;
    }
    Ok(field)
}

/// The way from everywhere to one of `sources`, each of which costs something to end at.
pub(crate) async fn reaching(planner: &impl Planner, sources: &[(Node, f32)]) -> Field {
    let (frontier, mut nodes) = Frontier::begin(planner, sources, true).await;
    frontier.finish(&mut nodes, planner).await;
    Field {
        nodes,
        ends: Ends::new(),
        threats: None,
    }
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
