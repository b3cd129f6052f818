//! The reductions that a grid view of one cost may have, and the working memory of its indexes.

use bevy::prelude::*;

use super::{
    cached::CachedGrid,
    moves::Move,
    octile_lines::Bends,
    overlay::OverlayScratch,
    subgoals::{CornerGraph, CornerScratch, SubgoalGraph},
};
use crate::{
    index::{EdgeLists, Entrance, HubLabels, PathKind, QueryEnds, Reduction, Side},
    search::{Cost, Node},
};

pub(crate) enum GridReduction {
    Subgoals(SubgoalGraph),
    Corners(CornerGraph),
}

#[derive(Default)]
pub(crate) struct GridScratch {
    pub(super) bends: Bends,
    corners: CornerScratch,
    pub(super) overlay: OverlayScratch,
}

/// A path as a reduction gives it.
#[derive(Clone, Copy)]
pub(crate) enum GridSteps<'a> {
    /// The positions of the ends and the bends, on a uniform octile view.
    Bends(&'a [UVec2]),
    /// Straight lines between turns.
    Moves(&'a [Move]),
}

/// Evaluates `$body` with `$each` as whichever reduction `$reduction` is.
macro_rules! with_reduction {
    ($reduction:expr, $each:ident => $body:expr) => {
        match $reduction {
            GridReduction::Subgoals($each) => $body,
            GridReduction::Corners($each) => $body,
        }
    };
}

impl Reduction for GridReduction {
    type View = CachedGrid;
    type Scratch = GridScratch;

    type Direct = UVec2;
    type Steps<'a> = GridSteps<'a>;

    async fn of(cached: &CachedGrid, budget: usize) -> Option<Self> {
        if cached.linkless_jump_bitmaps().is_some() {
            return SubgoalGraph::of(cached, budget).await.map(Self::Subgoals);
        }
        CornerGraph::of(cached, budget).await.map(Self::Corners)
    }

    async fn network(&self, cached: &CachedGrid) -> EdgeLists {
        with_reduction!(self, each => each.network(cached).await)
    }

    fn name(&self, node: Node) -> u32 {
        with_reduction!(self, each => each.name(node))
    }

    async fn tune(&mut self, cached: &CachedGrid, labels: &mut HubLabels, spare: usize) -> bool {
        with_reduction!(self, each => each.tune(cached, labels, spare).await)
    }

    fn bytes(&self) -> usize {
        with_reduction!(self, each => each.bytes())
    }

    #[inline]
    fn connects_goals_singly(&self) -> bool {
        with_reduction!(self, each => each.connects_goals_singly())
    }

    #[inline]
    fn lower_bound(&self, batch: &QueryEnds<CachedGrid>) -> Cost {
        with_reduction!(self, each => each.lower_bound(batch))
    }

    #[inline]
    fn is_straight(&self, batch: &QueryEnds<CachedGrid>) -> bool {
        with_reduction!(self, each => each.is_straight(batch))
    }

    #[inline]
    fn connect(
        &self,
        batch: &QueryEnds<CachedGrid>,
        side: Side,
        scratch: &mut GridScratch,
        entrances: &mut Vec<Entrance>,
    ) {
        match self {
            Self::Subgoals(each) => each.connect(batch, side, &mut scratch.bends, entrances),
            Self::Corners(each) => each.connect(batch, side, &mut scratch.corners, entrances),
        }
    }

    #[inline]
    fn direct(
        &self,
        batch: &QueryEnds<CachedGrid>,
        starts: &[Entrance],
        best_cost: Cost,
        scratch: &GridScratch,
    ) -> Option<(Cost, UVec2)> {
        match self {
            Self::Subgoals(each) => each.direct(batch, starts, best_cost, &scratch.bends),
            Self::Corners(each) => each.direct(batch, starts, best_cost, &scratch.corners),
        }
    }

    #[inline]
    fn unpack<'a>(
        &self,
        batch: &QueryEnds<CachedGrid>,
        kind: PathKind<UVec2>,
        names: &mut Vec<u32>,
        scratch: &'a mut GridScratch,
    ) -> (usize, GridSteps<'a>) {
        match self {
            Self::Subgoals(each) => {
                let (goal, bends) = each.unpack(batch, kind, names, &mut scratch.bends);
                (goal, GridSteps::Bends(bends))
            }
            Self::Corners(each) => {
                let (goal, moves) = each.unpack(batch, kind, names, &mut scratch.corners);
                (goal, GridSteps::Moves(moves))
            }
        }
    }
}
