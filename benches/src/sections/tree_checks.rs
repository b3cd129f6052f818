//! Checks results that cover many places at once: trees, ranges and fields.

use bevy_navgraph::{prelude::*, route::PathTree};

use crate::{
    harness::{PathQuality, Result},
    maps::{Node, Query, Space},
};

/// Every cost is compared, and about this many of the paths are validated.
const WALKED: usize = 16;

/// Fails unless a result of `len` places holds just those of `truth`, at the same costs.
pub fn check_costs<S: Space>(
    space: &S,
    truth: &[(Node, u32)],
    len: usize,
    cost: impl Fn(Place) -> Option<f32>,
) -> Result {
    if len != truth.len() {
        return Err(format!("reached {len} places, and should reach {}", truth.len()).into());
    }
    for &(node, cheapest) in truth {
        let (place, cheapest) = (space.place(node), f64::from(cheapest) / S::UNIT);
        let found = cost(place);
        if !found.is_some_and(|found| PathQuality::is_same_cost(found, cheapest)) {
            return Err(format!("{place} costs {cheapest}, and was given {found:?}").into());
        }
    }
    Ok(())
}

/// The places whose paths are validated.
pub fn sample(truth: &[(Node, u32)]) -> impl Iterator<Item = (Node, u32)> {
    truth.iter().copied().step_by(truth.len() / WALKED + 1)
}

pub fn check_tree(
    space: &impl Space,
    start: Node,
    truth: &[(Node, u32)],
    tree: &PathTree,
    quality: &mut PathQuality,
) -> Result {
    check_costs(space, truth, tree.len(), |place| tree.cost(place))?;
    sample(truth).try_for_each(|(goal, cheapest)| {
        let path = tree
            .path_to(space.place(goal))
            .ok_or(PathError::Unreachable);
        quality.add_ours(space, Query { start, goal }, Some(cheapest), 1.0, &path)
    })
}
