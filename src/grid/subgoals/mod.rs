//! The subgoal graph of a view of one cost, and hub labels on it.

mod connections;
mod graph;
mod labels;

pub(crate) use labels::SubgoalLabels;
