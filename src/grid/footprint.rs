//! The cells that a wide traveller covers.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{lattice::cells_in, layout::HEX_PITCH};
use crate::model::{GridCell, InvalidValue, Layout, Quantity};

/// A traveller's width in whole cells. Travellers of one width share a view.
///
/// On squares it is a disc. One of even width stands where four cells meet, so that a traveller two
/// cells wide fits a gap of two. Such a node is numbered as the cell whose top right corner it is,
/// but belongs to all four alike. A wall's distance from a point splits by axis, so a disc that fits
/// at both ends of a legal step fits all along it. On hexagons it is rings of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Footprint(u8);

/// Rounding must not push a traveller that is exactly as wide as a gap into the next class.
pub(super) const SLACK: f64 = 1e-4;

/// Distances that differ by less than this many cells differ only by rounding.
pub(super) const TIE: f64 = 1e-3;

impl Footprint {
    pub const ONE_CELL: Self = Self(1);

    /// `radius` is in unit space.
    #[inline]
    pub fn of(radius: f64, layout: Layout) -> Result<Self, InvalidValue> {
        if radius <= 0.5 + SLACK {
            return Ok(Self::ONE_CELL);
        }
        Quantity::Width.check((radius * 2.0) as f32)?;
        let width = if layout.is_hex() {
            // A path passes within half a side of a corner, and each ring adds a row to that.
            ((radius - HEX_PITCH / 3.0 - SLACK) / HEX_PITCH).ceil() * 2.0 + 1.0
        } else {
            ((radius - SLACK) * 2.0).ceil()
        };
        Ok(Self(width as u8))
    }

    pub fn of_width(cells: u8) -> Self {
        Self(cells)
    }

    #[inline]
    pub fn width(self) -> u8 {
        self.0
    }

    /// How many columns or rows away a covered cell can be.
    pub fn reach(self) -> u32 {
        u32::from(self.0 / 2)
    }

    /// Whether the traveller stands on the corners of cells, and not on their centres.
    #[inline]
    pub fn is_even(self) -> bool {
        self.0.is_multiple_of(2)
    }

    /// From the centre of its cell to where the traveller stands, in unit space.
    #[inline]
    pub fn shift(self) -> DVec2 {
        DVec2::splat(if self.is_even() { 0.5 } else { 0.0 })
    }

    /// From a node's own cell to each cell that the node belongs to.
    #[inline]
    fn shared_by(self) -> &'static [IVec2] {
        const ROUND_CORNER: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
        &ROUND_CORNER[..if self.is_even() { 4 } else { 1 }]
    }

    /// The cells under the traveller's centre when it is on `node`, always in the same order.
    #[inline]
    pub fn cells_under(self, node: GridCell) -> impl Iterator<Item = GridCell> {
        self.shared_by().iter().map(move |&by| node.offset(by))
    }

    /// The nodes that belong to `cell`: the inverse of [`Self::cells_under`].
    #[inline]
    pub fn nodes_on(self, cell: GridCell) -> impl Iterator<Item = GridCell> {
        self.shared_by().iter().map(move |&by| cell.offset(-by))
    }

    /// Whether the traveller covers `cell` when it is on `node`.
    #[inline]
    pub fn covers(self, layout: Layout, node: IVec2, cell: IVec2) -> bool {
        let (width, reach) = (i32::from(self.0), self.reach() as i32);
        if (cell - node).abs().max_element() > reach {
            return false;
        }
        if layout.is_hex() {
            return layout.steps_between(node, cell) <= reach;
        }
        let gap_in_halves = (((cell - node) * 2 - (1 - width % 2)).abs() - 1).max(IVec2::ZERO);
        gap_in_halves.length_squared() < width * width
    }

    /// The offsets of the cells covered from `cell`.
    pub fn offsets(self, layout: Layout, cell: IVec2) -> impl Iterator<Item = IVec2> {
        let reach = self.reach() as i32;
        cells_in(IRect::new(-reach, -reach, reach, reach))
            .filter(move |&offset| self.covers(layout, cell, cell + offset))
    }

    /// Those of `nodes` that pass `is_open` and stand nearest a point of unit space. It keeps all that
    /// tie, so that no direction is favoured.
    pub fn nearest(
        self,
        layout: Layout,
        nodes: impl Iterator<Item = GridCell>,
        unit: DVec2,
        is_open: impl Fn(GridCell) -> bool,
    ) -> SmallVec<[GridCell; 4]> {
        let gap = |node: GridCell| (layout.centre(node.xy()) + self.shift()).distance(unit);
        let mut by_gap: SmallVec<[_; 9]> = nodes.map(|node| (gap(node), node)).collect();
        by_gap.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut nearest, mut limit) = (SmallVec::new(), f64::INFINITY);
        for (gap, node) in by_gap {
            if gap <= limit && is_open(node) {
                limit = limit.min(gap + TIE);
                nearest.push(node);
            }
        }
        nearest
    }
}
