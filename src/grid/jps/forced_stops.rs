//! Forced stops: the cells that a jump must not pass, though they are not walls or jump points.

use bevy::prelude::*;

use crate::{
    grid::{bits::Bits, lattice::Lattice},
    search::{Node, NodeMap},
};

/// How far a diagonal is scanned away from the goal before it goes on the open list. A lower limit
/// would spend more on the open list than it saves in jumps.
const MAX_DIAGONAL_SCAN: u32 = 24;

/// A cell, and its index when cells are counted along the rows and up the columns.
#[derive(Clone, Copy)]
pub(in crate::grid) struct JumpCell {
    pub node: Node,
    pub by_column: u32,
    pub position: UVec2,
}

impl JumpCell {
    #[inline(always)]
    pub fn of(lattice: &Lattice, node: Node) -> Self {
        let position = lattice.position(node);
        Self {
            node,
            by_column: position.x * lattice.rows() + position.y,
            position,
        }
    }

    #[inline(always)]
    pub fn index<const VERTICAL: bool>(&self) -> u32 {
        if VERTICAL { self.by_column } else { self.node }
    }
}

/// A set of forced stops.
pub(in crate::grid) trait Stops: Copy {
    /// Whether a stop lies in the column of `at`, or else in its row.
    fn is_in_line<const VERTICAL: bool>(&self, at: JumpCell) -> bool;

    fn is_at(&self, at: JumpCell) -> bool;

    /// How many straight steps lead to the next stop. One on another line lies past the border.
    fn ahead<const VERTICAL: bool, const RISING: bool>(&self, from: JumpCell) -> u32;

    /// Whether the view may have thin walls, doors or ledges.
    const MEETS_EDGES: bool = false;

    /// How far a diagonal is walked before its rest is queued, since it may lead nowhere useful.
    fn diagonal_reach(&self, _from: JumpCell, _step: IVec2) -> u32 {
        MAX_DIAGONAL_SCAN
    }
}

/// For finding every jump point that a cell's jumps lead to.
#[derive(Clone, Copy)]
pub(in crate::grid) struct NoStops;

impl Stops for NoStops {
    fn is_in_line<const VERTICAL: bool>(&self, _: JumpCell) -> bool {
        false
    }

    fn is_at(&self, _: JumpCell) -> bool {
        false
    }

    fn ahead<const VERTICAL: bool, const RISING: bool>(&self, _: JumpCell) -> u32 {
        u32::MAX
    }

    fn diagonal_reach(&self, _: JumpCell, _: IVec2) -> u32 {
        u32::MAX
    }
}

/// One goal.
impl Stops for JumpCell {
    #[inline(always)]
    fn is_in_line<const VERTICAL: bool>(&self, at: JumpCell) -> bool {
        let axis = usize::from(!VERTICAL);
        self.position[axis] == at.position[axis]
    }

    #[inline(always)]
    fn is_at(&self, at: JumpCell) -> bool {
        self.node == at.node
    }

    #[inline(always)]
    fn ahead<const VERTICAL: bool, const RISING: bool>(&self, from: JumpCell) -> u32 {
        let (goal, here) = (self.index::<VERTICAL>(), from.index::<VERTICAL>());
        match RISING {
            true => goal.wrapping_sub(here),
            false => here.wrapping_sub(goal),
        }
    }

    #[inline(always)]
    fn diagonal_reach(&self, from: JumpCell, step: IVec2) -> u32 {
        let ahead = (self.position.as_ivec2() - from.position.as_ivec2()) * step;
        MAX_DIAGONAL_SCAN + ahead.min_element().max(0) as u32
    }
}

/// Any number of cells.
pub(in crate::grid) struct ForcedStops {
    nodes: NodeMap<()>,
    /// Their indexes along the rows and up the columns, sorted.
    sorted_indexes: [Vec<u32>; 2],
    /// The rows that hold any, and the columns.
    lines: [Bits; 2],
}

impl ForcedStops {
    pub fn new(lattice: &Lattice, listed: impl Iterator<Item = Node>) -> Self {
        let mut forced_stops = Self {
            nodes: default(),
            sorted_indexes: default(),
            lines: [lattice.rows(), lattice.stride].map(|lines| Bits::new(lines as usize)),
        };
        for cell in listed.map(|node| JumpCell::of(lattice, node)) {
            forced_stops.nodes.entry(cell.node, ());
            forced_stops.sorted_indexes[0].push(cell.node);
            forced_stops.sorted_indexes[1].push(cell.by_column);
            forced_stops.lines[0].write(cell.position.y as usize, 1, 1);
            forced_stops.lines[1].write(cell.position.x as usize, 1, 1);
        }
        forced_stops
            .sorted_indexes
            .iter_mut()
            .for_each(|indexes| indexes.sort_unstable());
        forced_stops
    }

    #[inline(always)]
    pub fn contains(&self, node: Node) -> bool {
        self.nodes.get(node).is_some()
    }
}

impl Stops for &ForcedStops {
    const MEETS_EDGES: bool = true;

    #[inline(always)]
    fn is_in_line<const VERTICAL: bool>(&self, at: JumpCell) -> bool {
        self.lines[usize::from(VERTICAL)].get(at.position[usize::from(!VERTICAL)] as usize)
    }

    #[inline(always)]
    fn is_at(&self, at: JumpCell) -> bool {
        self.contains(at.node)
    }

    #[inline(always)]
    fn ahead<const VERTICAL: bool, const RISING: bool>(&self, from: JumpCell) -> u32 {
        if !self.is_in_line::<VERTICAL>(from) {
            return u32::MAX;
        }
        let (indexes, here) = (
            &self.sorted_indexes[usize::from(VERTICAL)],
            from.index::<VERTICAL>(),
        );
        let (behind, beyond) = indexes.split_at(indexes.partition_point(|&index| index < here));
        let next = if RISING {
            beyond.first()
        } else {
            behind.last()
        };
        next.map_or(u32::MAX, |index| index.abs_diff(here))
    }
}
