//! The subgoal graph as a reduction, for hub labels to be built on.

use bevy::prelude::*;

use super::{connections::SubgoalConnections, graph::Subgoals};
use crate::{
    grid::{
        cached::CachedGrid,
        jps::{JumpBitmaps, JumpExpander, NoStops, octile},
        octile_lines::{Bends, bend_between, is_line_clear},
        view::GridView,
    },
    index::{EdgeLists, Entrance, HubLabels, PathKind, QueryEnds, Reduction, Side},
    search::{Cost, Node, Via},
};

/// Costs in it are lengths, not scaled by the view's cell cost. Each batch is one goal.
pub(crate) struct SubgoalGraph {
    subgoals: Subgoals,
    /// Present if they fit the budget.
    connections: Option<SubgoalConnections>,
}

/// A subgoal's name is its position, so that unpacking a path reads no table.
fn name(position: UVec2) -> u32 {
    position.y << 16 | position.x
}

fn position(name: u32) -> UVec2 {
    UVec2::new(name & 0xffff, name >> 16)
}

#[inline(always)]
fn parts(cached: &CachedGrid) -> (&GridView, &JumpBitmaps) {
    let bitmaps = cached.jump_bitmaps().expect("only such views are reduced");
    (&cached.view, bitmaps)
}

/// The positions of the start and of the goal.
#[inline(always)]
fn ends(batch: &QueryEnds<CachedGrid>) -> [UVec2; 2] {
    let lattice = &batch.view.view.lattice;
    [
        lattice.position(batch.start),
        lattice.position(batch.goals[0]),
    ]
}

impl Reduction for SubgoalGraph {
    type View = CachedGrid;
    type Scratch = Bends;
    /// The one subgoal that the path turns at.
    type Direct = UVec2;
    /// The positions of the ends and the bends.
    type Steps<'a> = &'a [UVec2];

    async fn of(cached: &CachedGrid, budget: usize) -> Option<Self> {
        // A name has 16 bits for the row.
        if cached.linkless_jump_bitmaps().is_none() || cached.view.lattice.rows() > 0xffff {
            return None;
        }
        let subgoals = Subgoals::of(&cached.view).await;
        let may_fit = HubLabels::may_fit(subgoals.len(), budget.checked_sub(subgoals.bytes())?);
        may_fit.then_some(Self {
            subgoals,
            connections: None,
        })
    }

    async fn network(&self, cached: &CachedGrid) -> EdgeLists {
        let (view, bitmaps) = parts(cached);
        self.subgoals.edges(view, bitmaps).await
    }

    fn name(&self, subgoal: Node) -> u32 {
        name(self.subgoals.position(subgoal))
    }

    async fn tune(
        &mut self,
        cached: &CachedGrid,
        labels: &mut HubLabels,
        spare_bytes: usize,
    ) -> bool {
        let (view, bitmaps) = parts(cached);
        // Paths on a grid are exact, so rounded labels are of no use.
        if labels.error() > 0 {
            return false;
        }
        // A path along a jagged wall passes many subgoals that it does not turn at.
        let is_passed_anyway = |names: [u32; 3]| {
            let [from, by, to] = names.map(position);
            octile(from, by) + octile(by, to) == octile(from, to)
                && is_line_clear(view, bitmaps, from, to)
                && is_line_clear(view, bitmaps, to, from)
        };
        labels.shorten(is_passed_anyway).await;
        self.connections =
            SubgoalConnections::build(view, bitmaps, &self.subgoals, spare_bytes / 2).await;
        true
    }

    fn bytes(&self) -> usize {
        self.subgoals.bytes()
            + self
                .connections
                .as_ref()
                .map_or(0, SubgoalConnections::bytes)
    }

    fn connects_goals_singly(&self) -> bool {
        true
    }

    #[inline]
    fn lower_bound(&self, batch: &QueryEnds<CachedGrid>) -> Cost {
        let [from, to] = ends(batch);
        octile(from, to).into()
    }

    #[inline]
    fn is_straight(&self, batch: &QueryEnds<CachedGrid>) -> bool {
        // These are read next if the line is blocked, and arrive while it is tested.
        if let Some(connections) = &self.connections {
            connections.prefetch(batch.start);
            connections.prefetch(batch.goals[0]);
        }
        let (view, bitmaps) = parts(batch.view);
        let [from, to] = ends(batch);
        is_line_clear(view, bitmaps, from, to)
    }

    /// A cell's entrances are the subgoals that a cheapest path can first turn at: its jump point
    /// successors, which are far fewer than the subgoals that it sees.
    #[inline]
    fn connect(
        &self,
        batch: &QueryEnds<CachedGrid>,
        side: Side,
        _: &mut Bends,
        entrances: &mut Vec<Entrance>,
    ) {
        let (view, bitmaps) = parts(batch.view);
        let node = match side {
            Side::Start => batch.start,
            Side::Goals => batch.goals[0],
        };
        let (subgoals, from) = (&self.subgoals, view.lattice.position(node));
        match (subgoals.number(node), &self.connections) {
            (Some(subgoal), _) => entrances.push((subgoal, 0)),
            (None, Some(connections)) => connections.each(node, |subgoal| {
                entrances.push((subgoal, octile(from, subgoals.position(subgoal)).into()))
            }),
            (None, None) => {
                let mut found = |jump_point, cost, _| {
                    entrances.extend(subgoals.number(jump_point).map(|subgoal| (subgoal, cost)));
                };
                JumpExpander::new(view, bitmaps, NoStops).successors(
                    node,
                    0,
                    Via::START,
                    &mut found,
                );
            }
        }
    }

    /// A path that turns only once may turn at a subgoal that is no jump point from the goal.
    #[inline]
    fn direct(
        &self,
        batch: &QueryEnds<CachedGrid>,
        start_entrances: &[Entrance],
        mut best_cost: Cost,
        _: &Bends,
    ) -> Option<(Cost, UVec2)> {
        let (view, bitmaps) = parts(batch.view);
        let [_, to] = ends(batch);
        let mut best = None;
        for &(subgoal, cost) in start_entrances {
            let turn = self.subgoals.position(subgoal);
            let cost = cost + Cost::from(octile(turn, to));
            if cost < best_cost && is_line_clear(view, bitmaps, to, turn) {
                best_cost = cost;
                best = Some((cost, turn));
            }
        }
        best
    }

    #[inline]
    fn unpack<'a>(
        &self,
        batch: &QueryEnds<CachedGrid>,
        kind: PathKind<UVec2>,
        names: &mut Vec<u32>,
        bends: &'a mut Bends,
    ) -> (usize, &'a [UVec2]) {
        let [from, to] = ends(batch);
        if let PathKind::Direct(turn) = kind {
            names.push(name(turn));
        }
        if let Some(&last) = names.last() {
            // The goal's connection is diagonal first from the goal; the other order may cross a
            // wall.
            names.push(name(bend_between(to, position(last))));
        }
        names.push(name(to));
        (
            0,
            bends.through(from, names.iter().map(|&name| position(name))),
        )
    }
}
