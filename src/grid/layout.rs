//! The geometry of each [`Layout`].
//!
//! Geometry is done in *unit space*, where cells are unit squares or regular hexagons whose centres
//! are 1 apart. An isometric grid is a square one there.

use bevy::{
    math::{DMat2, DVec2},
    prelude::*,
};
#[cfg(feature = "hex")]
use hexx::{Hex, HexOrientation, OffsetHexMode};

use crate::model::Layout;

/// The distance between rows of hexagons: √3 / 2.
pub(crate) const HEX_PITCH: f64 = 0.866_025_403_784_438_6;

const SQUARE_SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
const HEX_SIDES: [IVec2; 6] = [
    IVec2::X,
    IVec2::Y,
    IVec2::new(-1, 1),
    IVec2::NEG_X,
    IVec2::NEG_Y,
    IVec2::new(1, -1),
];

#[cfg(feature = "hex")]
impl Layout {
    #[inline]
    fn hexes(self) -> Option<(OffsetHexMode, HexOrientation)> {
        match self {
            Self::Square | Self::Isometric => None,
            Self::HexOddRows => Some((OffsetHexMode::Odd, HexOrientation::Pointy)),
            Self::HexEvenRows => Some((OffsetHexMode::Even, HexOrientation::Pointy)),
            Self::HexOddColumns => Some((OffsetHexMode::Odd, HexOrientation::Flat)),
            Self::HexEvenColumns => Some((OffsetHexMode::Even, HexOrientation::Flat)),
        }
    }
}

impl Layout {
    /// Whether cells have six sides.
    #[inline]
    pub fn is_hex(self) -> bool {
        !matches!(self, Self::Square | Self::Isometric)
    }

    /// A cell's axial coordinates, as `hexx::Hex` has them. A four-sided cell's are its own.
    #[inline]
    pub fn to_axial(self, cell: IVec2) -> IVec2 {
        #[cfg(feature = "hex")]
        if let Some((mode, orientation)) = self.hexes() {
            return Hex::from_offset_coordinates(cell.into(), mode, orientation)
                .to_array()
                .into();
        }
        cell
    }

    /// The cell with these axial coordinates.
    #[inline]
    pub fn from_axial(self, axial: IVec2) -> IVec2 {
        #[cfg(feature = "hex")]
        if let Some((mode, orientation)) = self.hexes() {
            return Hex::from_array(axial.into())
                .to_offset_coordinates(mode, orientation)
                .into();
        }
        axial
    }

    /// Takes axial steps to unit space.
    #[inline]
    pub(crate) fn basis(self) -> DMat2 {
        #[cfg(feature = "hex")]
        if let Some((_, orientation)) = self.hexes() {
            return DMat2::from_cols_array(&match orientation {
                HexOrientation::Pointy => [1.0, 0.0, 0.5, HEX_PITCH],
                HexOrientation::Flat => [HEX_PITCH, 0.5, 0.0, 1.0],
            });
        }
        DMat2::IDENTITY
    }

    /// The axial step across each side, anticlockwise.
    pub(crate) fn sides(self) -> &'static [IVec2] {
        if self.is_hex() {
            &HEX_SIDES
        } else {
            &SQUARE_SIDES
        }
    }

    #[inline(always)]
    pub(crate) fn centre(self, cell: IVec2) -> DVec2 {
        if self.is_hex() {
            self.basis() * self.to_axial(cell).as_dvec2()
        } else {
            cell.as_dvec2() + 0.5
        }
    }

    /// The cell under a point of unit space. Far points give far cells, short of overflow.
    #[inline]
    pub(crate) fn cell_at(self, point: DVec2) -> IVec2 {
        let point = point.clamp(DVec2::splat(-1e8), DVec2::splat(1e8));
        #[cfg(feature = "hex")]
        if self.is_hex() {
            // Only the fraction is rounded, since `hexx` works in `f32`.
            let axial = self.basis().inverse() * point;
            let whole = round_down(axial);
            let nearby = Hex::round((axial - whole.as_dvec2()).as_vec2().into());
            return self.from_axial(whole + IVec2::from(nearby.to_array()));
        }
        round_down(point)
    }

    /// The corners of a cell, from its centre.
    pub(crate) fn corners(self) -> impl Iterator<Item = DVec2> + Clone {
        let sides = self.sides();
        let share = if self.is_hex() { 1.0 / 3.0 } else { 0.5 };
        let pairs = sides.iter().zip(sides.iter().cycle().skip(1));
        pairs.map(move |(&side, &next)| self.basis() * (side + next).as_dvec2() * share)
    }

    /// The ends of the side that two cells share.
    pub(super) fn side_between(self, from: IVec2, to: IVec2) -> [DVec2; 2] {
        let [from, to] = [from, to].map(|cell| self.centre(cell));
        let half_side = if self.is_hex() { HEX_PITCH / 3.0 } else { 0.5 };
        [-half_side, half_side].map(|along| from.midpoint(to) + (to - from).perp() * along)
    }

    /// Which of the two patterns of neighbours a cell has. Four-sided cells all have the first.
    #[inline]
    pub(crate) fn parity(self, cell: IVec2) -> usize {
        match self.is_hex() {
            false => 0,
            true if self.basis().x_axis.y == 0.0 => (cell.y & 1) as usize,
            true => (cell.x & 1) as usize,
        }
    }

    /// The cells that share a side with both of two cells.
    pub(super) fn flanks(self, from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
        let axial = self.to_axial(from);
        let around = self
            .sides()
            .iter()
            .map(move |&side| self.from_axial(axial + side));
        around.filter(move |&near| self.steps_between(near, to) == 1)
    }

    /// The fewest steps across sides between two cells.
    pub(crate) fn steps_between(self, from: IVec2, to: IVec2) -> i32 {
        let apart = self.to_axial(to) - self.to_axial(from);
        if self.is_hex() {
            apart.abs().max_element().max(apart.element_sum().abs())
        } else {
            apart.abs().element_sum()
        }
    }
}

/// Without SSE4, `floor` is a call. `point` must fit an `i32`.
#[inline]
fn round_down(point: DVec2) -> IVec2 {
    let cut = point.as_ivec2();
    cut - IVec2::from(point.cmplt(cut.as_dvec2()))
}
