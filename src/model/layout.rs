//! The shapes that cells can have. Their geometry is in `grid/layout.rs`.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The shape of a grid's cells, and how they are laid out in the world.
///
/// Hexagonal cells are addressed by column and row (offset coordinates), and cell (0, 0) is centred
/// on the origin. Their size is the distance between neighbours' centres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Layout {
    /// Cell (x, y) covers [x, x+1) × [y, y+1) times the cell size.
    #[default]
    Square,
    /// Diamonds. The origin is the left tip of cell (0, 0); x runs down to the right, and y up to it.
    Isometric,
    /// Pointy-topped hexagons, with odd rows shifted right.
    #[cfg(feature = "hex")]
    HexOddRows,
    /// Pointy-topped hexagons, with even rows shifted right.
    #[cfg(feature = "hex")]
    HexEvenRows,
    /// Flat-topped hexagons, with odd columns shifted up.
    #[cfg(feature = "hex")]
    HexOddColumns,
    /// Flat-topped hexagons, with even columns shifted up.
    #[cfg(feature = "hex")]
    HexEvenColumns,
}
