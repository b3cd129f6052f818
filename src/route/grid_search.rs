//! Choosing and running the method that finds a route on a grid.

use bevy::prelude::*;

use super::{
    Method, NavPath, PathError,
    board::{Board, End},
    grid_board::GridBoard,
    grid_route::Trail,
    searching::Approach,
};
use crate::{
    accel::{CornerLabels, FastGrid, Kind},
    map::{Drift, Steps},
    search::Node,
};

/// With more ends than this round the start, a flood meets one before anything cleverer has begun.
const MANY_ENDS: usize = 64;

/// Each end is a look-up of its own, and they cannot be paused.
const MOST_LOOKED_UP: usize = 512;

impl GridBoard<'_> {
    #[inline]
    pub async fn best_method(
        &self,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        let mut landmarks = None;
        match self.index(approach) {
            Some((Kind::Labels(labels), basis, is_same)) => {
                if let Some(found) = self.look_up(labels, basis, is_same, start, ends, approach) {
                    return Ok(found);
                }
            }
            Some((Kind::Landmarks(index), ..)) => landmarks = Some(index),
            None => {}
        }
        if let Some(planes) = self.planes_with_halts(start, ends, approach) {
            // Boxed, so that other questions do not pay for its state.
            let search = self.jump_between_halts(planes, landmarks, start, ends, approach);
            return Box::pin(search).await;
        }
        let plain = self
            .fast
            .plain()
            .filter(|_| approach.is_auto() && self.patch.is_empty());
        if let Some(planes) = plain
            && let Some(found) = self
                .jump_to_nearest(planes, landmarks, start, ends, approach)
                .await?
        {
            return Ok(found);
        }
        // Boxed, so that the quick methods above do not pay for this one's state.
        Box::pin(self.step_by_step(start, ends, approach, landmarks)).await
    }

    /// An index that holds for this traveller, its basis, and whether that is the same as its map.
    #[inline]
    fn index(&self, approach: Approach) -> Option<(&Kind<CornerLabels>, &FastGrid, bool)> {
        let (index, is_same) = approach.takes_index().then(|| self.held.index())??;
        let is_cheaper =
            |(node, &rate)| Drift::of_rate(index.basis.view.rate(node), rate) == Drift::Cheaper;
        let holds = self.patch.is_empty() || !self.ground.overrides.iter().any(is_cheaper);
        holds.then(|| (&index.data, &*index.basis, is_same && self.patch.is_empty()))
    }

    /// The cheapest route on the basis is the cheapest now, if it still costs the same.
    #[inline]
    fn look_up(
        &self,
        labels: &CornerLabels,
        basis: &FastGrid,
        is_same: bool,
        start: End,
        ends: &[End],
        approach: Approach,
    ) -> Option<(NavPath, usize)> {
        if ends.len() > MOST_LOOKED_UP || ends.len() > MANY_ENDS && self.is_among(start.node, ends)
        {
            return None;
        }
        let mut join = self.workshop().joins.lease();
        let (end, bends, is_line) = labels.route(
            basis,
            start.node,
            ends.iter().map(|end| end.node),
            &mut join,
        )?;
        if !is_same {
            let steps = Steps::new(&self.fast.view, &self.patch, false);
            bends
                .windows(2)
                .all(|run| steps.is_run_at(basis.view.rates.0, run[0], run[1]))
                .then_some(())?;
        }
        let mut path = self.finish(
            Trail::of_bends(&basis.view, bends),
            start,
            ends[end],
            approach,
        );
        path.method = if is_line {
            Method::StraightLine
        } else {
            Method::HubLabels
        };
        Some((path, end))
    }

    #[inline]
    pub fn finish(&self, trail: Trail, start: End, end: End, approach: Approach) -> NavPath {
        trail.into_path(
            self.ground,
            start.point,
            end.point,
            approach.settings.smooth,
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
