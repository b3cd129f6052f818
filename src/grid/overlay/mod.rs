//! An overlay on the borders of square blocks, which is exact for any costs and any layout.
//!
//! Every cell on a border is a node, and so is each end of a link. An edge is a cheapest path across
//! one block that meets no other node on the way. It takes every step's cost from the view, so it
//! knows nothing of terrain, doors or bodies.

mod block;
mod ends;
mod expander;
mod flood;
mod graph;
mod index;
mod partition;

mod search;

pub(super) use index::OverlayIndex;
pub(super) use search::OverlayScratch;
