//! How cells are numbered in flat arrays.

use std::ops::Range;

use bevy::prelude::*;

use super::area::Area;
use crate::{model::GridCell, search::Node};

/// Numbers a grid's cells row by row, floor after floor, with a border of walls round each floor so
/// that every cell has eight neighbours at fixed offsets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lattice {
    pub first: IVec2,
    pub size: UVec2,
    pub floors: u32,
    pub stride: u32,
    /// 2⁴² / stride, rounded up: exact for 26-bit nodes, and far quicker than a division.
    reciprocal: u64,
}

impl Lattice {
    /// A corner of the border, which is no cell's node.
    pub const NOWHERE: Node = 0;

    pub fn new(size: UVec2, floors: u32) -> Self {
        let stride = size.x + 2;
        Self {
            first: IVec2::ZERO,
            size,
            floors,
            stride,
            reciprocal: (1u64 << 42).div_ceil(stride.into()),
        }
    }

    pub fn starting_at(self, first: IVec2) -> Self {
        Self { first, ..self }
    }

    /// The cells of one floor, both corners included.
    pub fn cells(&self) -> IRect {
        IRect::from_corners(self.first, self.last().xy())
    }

    /// The cells that `other` lacks, as up to four rectangles.
    pub fn cells_not_in(&self, other: &Self) -> impl Iterator<Item = IRect> + use<> {
        let (IRect { min, max }, both) = (self.cells(), self.clip(other.cells()));
        let rect = |min, max| IRect { min, max };
        let sides = [
            rect(min, max.with_y(max.y.min(both.min.y - 1))),
            rect(
                min.with_y(both.min.y),
                ivec2(max.x.min(both.min.x - 1), both.max.y),
            ),
            rect(
                ivec2(min.x.max(both.max.x + 1), both.min.y),
                max.with_y(both.max.y),
            ),
            rect(min.with_y(min.y.max(both.max.y + 1)), max),
        ];
        sides
            .into_iter()
            .filter(|side| side.min.cmple(side.max).all())
    }

    /// The first cell and the length of each row of a rectangle, on every floor.
    pub fn rows_of(
        &self,
        IRect { min, max }: IRect,
    ) -> impl Iterator<Item = (GridCell, usize)> + use<> {
        let floors = if min.x <= max.x {
            self.floors as i32
        } else {
            0
        };
        (0..floors).flat_map(move |floor| {
            (min.y..=max.y)
                .map(move |y| (GridCell::new(min.x, y, floor), (max.x - min.x + 1) as usize))
        })
    }

    /// Where a cell that is on the grid is in the arrays.
    pub fn index(&self, cell: GridCell) -> usize {
        self.node(cell).expect("the cell is on the grid") as usize
    }

    pub fn rows(&self) -> u32 {
        self.floors * (self.size.y + 1) + 1
    }

    pub fn nodes(&self) -> usize {
        self.stride as usize * self.rows() as usize
    }

    pub fn last(&self) -> GridCell {
        let last = self.first + self.size.as_ivec2() - 1;
        GridCell::new(last.x, last.y, self.floors as i32 - 1)
    }

    #[inline(always)]
    pub fn node(&self, cell: GridCell) -> Option<Node> {
        let local = cell.xy().wrapping_sub(self.first).as_uvec2();
        let floor = cell.floor as u32;
        (local.x < self.size.x && local.y < self.size.y && floor < self.floors)
            .then(|| (floor * (self.size.y + 1) + local.y + 1) * self.stride + local.x + 1)
    }

    /// A node's column and row in the whole array, borders included.
    #[inline(always)]
    pub fn position(&self, node: Node) -> UVec2 {
        let row = ((u128::from(node) * u128::from(self.reciprocal)) >> 42) as u32;
        UVec2::new(node - row * self.stride, row)
    }

    #[inline(always)]
    pub fn node_at(&self, position: UVec2) -> Node {
        position.y * self.stride + position.x
    }

    #[inline]
    pub fn cell(&self, node: Node) -> GridCell {
        self.cell_at(self.position(node))
    }

    #[inline]
    pub fn cell_at(&self, position: UVec2) -> GridCell {
        let floor = if self.floors == 1 {
            0
        } else {
            position.y / (self.size.y + 1)
        };
        let local = position - UVec2::new(0, floor * (self.size.y + 1));
        let cell = local.as_ivec2() + self.first - 1;
        GridCell::new(cell.x, cell.y, floor as i32)
    }

    /// What to add to a node to move by `step`.
    #[inline(always)]
    pub fn offset(&self, step: IVec2) -> i32 {
        step.y * self.stride as i32 + step.x
    }

    /// The part of a rectangle of cells, both corners included, that lies on the grid.
    pub fn clip(&self, cells: IRect) -> IRect {
        IRect {
            min: cells.min.max(self.first),
            max: cells.max.min(self.last().xy()),
        }
    }

    /// `area` and `margin` nodes round it, short of the array's outermost ring.
    pub(super) fn grow(&self, area: &Area, margin: u32) -> Area {
        let grown = |range: &Range<u32>, len: u32| {
            range.start.saturating_sub(margin).max(1)..(range.end + margin).min(len - 1)
        };
        Area {
            columns: grown(&area.columns, self.stride),
            rows: grown(&area.rows, self.rows()),
        }
    }
}

/// Every cell of a rectangle, both corners included.
pub(crate) fn cells_in(cells: IRect) -> impl Iterator<Item = IVec2> {
    (cells.min.y..=cells.max.y)
        .flat_map(move |y| (cells.min.x..=cells.max.x).map(move |x| IVec2::new(x, y)))
}

/// The cells within a step of each corner of a rectangle. Where its edges zigzag, as a grid of
/// hexagons' do, those that reach farthest out are among them.
pub(crate) fn outermost(IRect { min, max }: IRect) -> impl Iterator<Item = IVec2> {
    let ends = |low: i32, high: i32| [low, (low + 1).min(high), (high - 1).max(low), high];
    let columns = ends(min.x, max.x).into_iter();
    columns.flat_map(move |x| ends(min.y, max.y).map(|y| IVec2::new(x, y)))
}
