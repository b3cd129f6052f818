//! An overlay on the borders of square blocks, which is exact for any costs and any layout.
//!
//! A block has a *side* of 16 cells along each border, and more sides for the ends of its links. A
//! search crosses a block from all of one side to all of the others at once, with vector instructions
//! (Block A*: Yap, Burch, Holte and Schaeffer, 2011). Every step's cost comes from the view, so it knows
//! nothing of terrain, doors or bodies.

mod block;
mod ends;
mod flood;
mod frontier;
mod graph;
mod index;
mod kernels;
mod landmarks;
mod lanes;
mod partition;
mod query;
mod search;

pub(super) use index::OverlayIndex;
pub(super) use query::OverlayScratch;
