//! Jump point search (JPS), for *uniform octile* views: those of one cost, with eight neighbours,
//! diagonals of √2 and no corner cutting.

mod bitmaps;
mod edge_bitmaps;
mod expander;
mod forced_stops;
mod patched;
mod search;
mod sparse;

pub(super) use bitmaps::{Axis, JumpBitmaps};
pub(super) use expander::{JumpExpander, octile};
pub(super) use forced_stops::NoStops;
