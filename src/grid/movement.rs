//! Which steps are legal, and how long they are.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{footprint::SLACK, hex_bends::HALF_SIDE};
use crate::{
    model::{CELL_COST_ONE, Layout},
    search::Cost,
};

/// The length of a straight step. With [`DIAGONAL`] it gives √2 to 1 part in 10⁷.
pub(super) const STRAIGHT: u32 = 2378;
pub(super) const DIAGONAL: u32 = 3363;

/// A step costs its length times a cell cost, so this is a cost of 1.
pub(super) const COST_UNIT: Cost = STRAIGHT as Cost * CELL_COST_ONE as Cost;

#[inline]
pub(super) fn in_cells(cost: Cost) -> f32 {
    (cost as i64 as f64 / COST_UNIT as f64) as f32
}

/// The eight steps, in the order that their cells have in memory. `7 - d` is the opposite of `d`.
/// In offset coordinates a hexagon's six neighbours are among them too.
pub(super) const DIRECTIONS: [IVec2; 8] = [
    IVec2::new(-1, -1),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
    IVec2::new(-1, 0),
    IVec2::new(1, 0),
    IVec2::new(-1, 1),
    IVec2::new(0, 1),
    IVec2::new(1, 1),
];

/// The index of a step in [`DIRECTIONS`].
#[inline(always)]
pub(super) const fn direction_of(x: i32, y: i32) -> u8 {
    let in_block = y * 3 + x + 4;
    (in_block - (in_block > 4) as i32) as u8
}

/// How many neighbours a four-sided cell has. Hexagons always have six.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(
    alias = "Neighborhood",
    alias = "connectivity",
    alias = "Moore",
    alias = "von Neumann"
)]
pub enum Neighbourhood {
    /// Across sides only.
    Four,
    /// Across corners too.
    #[default]
    Eight,
}

/// When a diagonal step may pass a wall. A traveller with a radius always gets [`Self::Avoid`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "corner cutting")]
pub enum CornerRule {
    /// Both cells beside the step must be open.
    #[default]
    Avoid,
    /// One of them must be open.
    Cut,
    /// Neither need be: a path may squeeze between two corners.
    Squeeze,
}

/// The length of a diagonal step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "octile", alias = "Chebyshev")]
pub enum DiagonalCost {
    /// √2, its true length.
    #[default]
    RootTwo,
    /// 1, as in many board games.
    One,
}

/// The rules for stepping on one grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Movement {
    pub layout: Layout,
    pub neighbourhood: Neighbourhood,
    pub corners: CornerRule,
    pub diagonal: DiagonalCost,
    /// On hexagons, whether the body is wider than the side that a step crosses. One of the two cells
    /// at the ends of that side must then be open, for the path to bend into.
    pub needs_flank: bool,
}

impl Movement {
    /// The rules for a traveller of this radius, in unit space, which is more than zero.
    #[inline]
    pub fn for_body(self, radius: f64) -> Self {
        if self.layout.is_hex() {
            // The rings of a wider footprint keep its steps clear.
            let needs_flank = HALF_SIDE + SLACK < radius && radius <= 0.5 + SLACK;
            return Self {
                needs_flank,
                ..self
            };
        }
        Self {
            corners: CornerRule::Avoid,
            ..self
        }
    }

    #[inline]
    pub fn has_diagonals(self) -> bool {
        !self.layout.is_hex() && self.neighbourhood == Neighbourhood::Eight
    }

    /// Whether these are the rules that jump point search and the subgoal graph are made for.
    #[inline]
    pub fn is_octile(self) -> bool {
        self.has_diagonals()
            && self.corners == CornerRule::Avoid
            && self.diagonal == DiagonalCost::RootTwo
    }

    /// The length of a step that changes both column and row.
    #[inline]
    pub fn diagonal_length(self) -> u32 {
        if self.layout.is_hex() || self.diagonal == DiagonalCost::One {
            STRAIGHT
        } else {
            DIAGONAL
        }
    }

    #[inline]
    pub fn length(self, step: IVec2) -> u32 {
        if step.x != 0 && step.y != 0 {
            self.diagonal_length()
        } else {
            STRAIGHT
        }
    }

    /// Whether `step` leads from `cell` to a neighbour.
    #[inline]
    pub fn is_step(self, cell: IVec2, step: IVec2) -> bool {
        self.has_diagonals() || self.layout.steps_between(cell, cell + step) == 1
    }

    /// The axial step and the number of them, if repeating one step leads from one cell to another.
    #[inline]
    pub fn run_between(self, from: IVec2, to: IVec2) -> Option<(IVec2, i32)> {
        let apart = self.layout.to_axial(to) - self.layout.to_axial(from);
        let (step, count) = (apart.signum(), apart.abs().max_element());
        let is_step = count == 0 || self.has_diagonals() || self.layout.sides().contains(&step);
        (is_step && step * count == apart).then_some((step, count))
    }

    /// Whether a move by `step` gets past the cells on each side of it. `is_open` takes an offset.
    #[inline(always)]
    pub fn clears_corners(self, step: IVec2, is_open: impl Fn(IVec2) -> bool) -> bool {
        if step.x == 0 || step.y == 0 || self.layout.is_hex() {
            return true;
        }
        match self.corners {
            CornerRule::Avoid => is_open(step.with_y(0)) && is_open(step.with_x(0)),
            CornerRule::Cut => is_open(step.with_y(0)) || is_open(step.with_x(0)),
            CornerRule::Squeeze => true,
        }
    }

    /// As [`Self::clears_corners`], under the rule for hexagons too.
    #[inline(always)]
    pub fn clears_walls(self, cell: IVec2, step: IVec2, is_open: impl Fn(IVec2) -> bool) -> bool {
        if self.needs_flank {
            let mut flanks = self.layout.flanks(cell, cell + step);
            return flanks.any(|flank| is_open(flank - cell));
        }
        self.clears_corners(step, is_open)
    }

    /// A bit for each legal step from `cell`, in the order of [`DIRECTIONS`]. `around` has a bit for
    /// each open cell of the 3×3 block, in memory order.
    pub fn legal_steps(self, cell: IVec2, around: u32) -> u8 {
        let is_open = |offset: IVec2| around >> (offset.y * 3 + offset.x + 4) & 1 == 1;
        let is_legal = |step: IVec2| {
            is_open(IVec2::ZERO)
                && is_open(step)
                && self.is_step(cell, step)
                && self.clears_walls(cell, step, is_open)
        };
        (0..8).fold(0, |steps, d| steps | u8::from(is_legal(DIRECTIONS[d])) << d)
    }
}
