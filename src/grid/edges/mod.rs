//! Thin walls, ledges and doors on the sides of cells.

mod edits;
mod partitions;
mod rules;
mod storage;
mod view;

pub(super) use rules::EdgeRules;
pub(super) use storage::CellEdges;
pub(super) use view::ViewEdges;
