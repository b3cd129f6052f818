//! The cheapest path that passes through no zone of control.

use super::{
    cheapest_path::cheapest_on_map,
    hop_search::{HopPaths, all_hops, hops_of},
    locator::End,
    planner::{Edges, Planner},
    search_options::{AnyEnd, SearchOptions},
};
use crate::{
    model::{NavPath, PathError},
    search::{OpenListKind, Outcome, SearchSettings},
};

/// The most nodes that are expanded to learn whether zones enclose a goal.
const MAX_ENCLOSURE: u32 = 256;

/// Zones only take paths away, so the map's own cheapest path will do if it keeps out of them.
pub(super) async fn cheapest_round_zones(
    planner: &impl Planner,
    start: End,
    ends: &[End],
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let paths = HopPaths {
        planner,
        start,
        options,
        threats: None,
    };
    let settings = &SearchSettings {
        smooth: false,
        ..*options.settings
    };
    let unsmoothed = SearchOptions {
        settings,
        ..options
    };
    let direct = cheapest_on_map(planner, start, ends, unsmoothed).await?;
    let rules = planner.context().rules;
    let hops = hops_of(planner, &direct);
    if (hops.iter()).all(|hop| rules.may_leave(hop.from, hop.from == start.node)) {
        return Ok(paths.smooth(direct));
    }
    if are_enclosed(planner, start, ends) {
        return Err(PathError::Unreachable);
    }
    let mut path = paths.search_to_ends(all_hops(planner, false), ends).await?;
    path.expanded = path.expanded.saturating_add(direct.expanded);
    Ok(path)
}

/// Whether a short backward search from the ends runs out of nodes before it reaches `start`. An enemy
/// usually stands inside its own zone, and a forward search would cover the map to learn that.
fn are_enclosed(planner: &impl Planner, start: End, ends: &[End]) -> bool {
    let mut search = planner.context().cache.searches.lease();
    search.reset(planner.edges(true).nodes(), OpenListKind::Queue);
    ends.iter().for_each(|end| search.start_at(end.node, 0));
    let (mut graph, target) = (all_hops(planner, true), AnyEnd::new(&[start], |_| 0));
    search.run(&mut graph, &target, MAX_ENCLOSURE) == Outcome::Exhausted
}
