//! Jump point search (JPS), for views of one cost with eight neighbours.

mod bitmaps;
mod expander;
mod forced_stops;
mod patched;
mod search;

pub(crate) use bitmaps::{Axis, JumpBitmaps};
pub(crate) use expander::{JumpExpander, octile};
pub(crate) use forced_stops::NoStops;
