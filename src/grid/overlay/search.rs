//! Choosing the overlay for a query, and making a path of what it finds.

use super::{index::OverlayIndex, query::Outcome};
use crate::{
    grid::{expander::GridExpander, moves::Move, planner::GridPlanner},
    index::Repair,
    model::{Method, PathError},
    plan::{End, Found, SearchOptions, end_on},
    search::{Node, SearchSettings},
};

/// An end within this many cells is first searched for with no index, for so many expansions.
const NEARBY_CELLS: u32 = 8;
const NEARBY_EXPANSIONS: u32 = 160;

impl GridPlanner<'_> {
    #[inline]
    pub(in crate::grid) fn has_overlay(&self, options: SearchOptions) -> bool {
        self.context.handle.has_repairable()
            && options.may_use_index()
            && OverlayIndex::suits(self.cached)
    }

    /// `None` if the overlay cannot be repaired soon, or a search cell by cell is better for this query.
    pub(in crate::grid) async fn search_overlay(
        &self,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<Option<Found>, PathError> {
        if let Some(found) = self.search_nearby(starts, ends, options).await {
            return found.map(Some);
        }
        let Some(index) = self.context.handle.repaired_index(self.context.map).await else {
            return Ok(None);
        };
        let (view, mut overrides) = (&self.cached.view, self.surface.overrides.iter());
        if !overrides.all(|(cell, &cell_cost)| index.admits(view, cell, cell_cost)) {
            return Ok(None);
        }
        let mut scratch = self.context.cache.scratch.lease();
        let scratch = &mut scratch.reduction.overlay;
        let cells = GridExpander::new(view, &self.patch, false);
        let search = scratch.search(
            &index,
            cells,
            [starts, ends].map(nodes_of),
            options.settings,
        );
        let Some(Outcome {
            start,
            moves,
            expanded,
            explored,
        }) = search.await?
        else {
            return Ok(None);
        };
        let cells = self.taut_path(start, moves, options.shape());
        let end = end_on(ends, Move::end(&view.lattice, moves, start));
        let mut path = self.world_path(cells, starts[end_on(starts, start)], ends[end], options);
        path.method = Method::Landmarks;
        path.expanded = expanded;
        path.explored = explored;
        Ok(Some((path, end)))
    }

    /// An end a few cells away is usually found before a flood of its block would be over.
    async fn search_nearby(
        &self,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Option<Result<Found, PathError>> {
        if options.settings.node_budget.is_some() || !self.is_near(starts[0], ends) {
            return None;
        }
        let settings = &SearchSettings {
            node_budget: Some(NEARBY_EXPANSIONS),
            ..*options.settings
        };
        let options = SearchOptions {
            settings,
            ..options
        };
        let found = Box::pin(self.astar(starts, ends, options, None)).await;
        (!matches!(found, Err(PathError::BudgetSpent(_)))).then_some(found)
    }

    fn is_near(&self, start: End, ends: &[End]) -> bool {
        let position = |end: &End| self.lattice().position(end.node);
        let from = position(&start);
        (ends.iter()).any(|end| position(end).chebyshev_distance(from) <= NEARBY_CELLS)
    }
}

fn nodes_of(ends: &[End]) -> impl Iterator<Item = Node> + Clone {
    ends.iter().map(|end| end.node)
}
