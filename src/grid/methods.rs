//! Choosing and running the method that finds a route on a grid.

use bevy::prelude::*;

use super::{
    cached::CachedGrid, expander::GridExpander, path_builder::CellPath, planner::GridPlanner,
    subgoals::SubgoalLabels,
};
use crate::{
    index::IndexKind,
    model::{CostChange, Method, NavPath, PathError},
    plan::{End, Planner, SearchOptions},
    search::Node,
};

/// With more ends than this round the start, a flood meets one before anything cleverer has begun.
const MANY_ENDS: usize = 64;

/// Each end is a look-up of its own, and they cannot be paused.
const MOST_LOOKED_UP: usize = 512;

impl GridPlanner<'_> {
    #[inline]
    pub async fn best_method(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        let mut landmarks = None;
        match self.index(options) {
            Some((IndexKind::Labels(labels), indexed_view, is_same)) => {
                if let Some(found) =
                    self.look_up(labels, indexed_view, is_same, start, ends, options)
                {
                    return Ok(found);
                }
            }
            Some((IndexKind::Landmarks(index), ..)) => landmarks = Some(index),
            None => {}
        }
        if let Some(bitmaps) = self.bitmaps_for_patched_search(start, ends, options) {
            // Boxed, so that other questions do not pay for its state.
            let search = self.patched_jump_search(bitmaps, landmarks, start, ends, options);
            return Box::pin(search).await;
        }
        let plain = self
            .cached
            .plain()
            .filter(|_| options.is_auto() && self.patch.is_empty());
        if let Some(bitmaps) = plain
            && let Some(found) = self
                .jump_to_nearest(bitmaps, landmarks, start, ends, options)
                .await?
        {
            return Ok(found);
        }
        // Boxed, so that the quick methods above do not pay for this one's state.
        Box::pin(self.astar(start, ends, options, landmarks)).await
    }

    /// An index that holds for this traveller, its basis, and whether that is the same as its map.
    #[inline]
    fn index(
        &self,
        options: SearchOptions,
    ) -> Option<(&IndexKind<SubgoalLabels>, &CachedGrid, bool)> {
        let (index, is_same) = options.takes_index().then(|| self.handle.index())??;
        let is_cheaper = |(node, &cell_cost)| {
            CostChange::of_cell_cost(index.indexed_view.view.cell_cost(node), cell_cost)
                == CostChange::Decreased
        };
        let holds = self.patch.is_empty() || !self.surface.overrides.iter().any(is_cheaper);
        holds.then(|| {
            (
                &index.data,
                &*index.indexed_view,
                is_same && self.patch.is_empty(),
            )
        })
    }

    /// The cheapest route on the basis is the cheapest now, if it still costs the same.
    #[inline]
    fn look_up(
        &self,
        labels: &SubgoalLabels,
        indexed_view: &CachedGrid,
        is_same: bool,
        start: End,
        ends: &[End],
        options: SearchOptions,
    ) -> Option<(NavPath, usize)> {
        if ends.len() > MOST_LOOKED_UP || ends.len() > MANY_ENDS && self.is_among(start.node, ends)
        {
            return None;
        }
        let mut scratch = self.cache().label_scratch.lease();
        let (end, bends, is_line) = labels.route(
            indexed_view,
            start.node,
            ends.iter().map(|end| end.node),
            &mut scratch,
        )?;
        if !is_same {
            let steps = GridExpander::new(&self.cached.view, &self.patch, false);
            bends
                .windows(2)
                .all(|run| steps.is_run_at(indexed_view.view.cost_range.0, run[0], run[1]))
                .then_some(())?;
        }
        let mut path = self.finish(
            CellPath::of_bends(&indexed_view.view, bends),
            start,
            ends[end],
            options,
        );
        path.method = if is_line {
            Method::StraightLine
        } else {
            Method::HubLabels
        };
        Some((path, end))
    }

    #[inline]
    pub fn finish(
        &self,
        cell_path: CellPath,
        start: End,
        end: End,
        options: SearchOptions,
    ) -> NavPath {
        cell_path.into_path(
            self.surface,
            start.point,
            end.point,
            options.settings.smooth,
        )
    }

    /// Whether so many ends lie round the start that an estimate to a few boxes of them says nothing.
    pub fn is_among(&self, start: Node, ends: &[End]) -> bool {
        ends.len() > MANY_ENDS && {
            let bounds = self.bounds_of(ends);
            let around = bounds.inflate(bounds.size().min_element() as i32 / 4);
            around.contains(self.lattice().position(start))
        }
    }

    pub fn bounds_of(&self, ends: &[End]) -> URect {
        let positions = ends.iter().map(|end| self.lattice().position(end.node));
        positions.fold(URect::EMPTY, |bounds, position| {
            bounds.union_point(position)
        })
    }
}
