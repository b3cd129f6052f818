//! Subgoal graphs (Uras, Koenig and Hernández, 2013): one for uniform octile views, and in `corners`
//! one for any other view of one cost.

mod connections;
mod corners;
mod graph;
mod landmarks;
mod reduction;

pub(super) use corners::{CornerGraph, CornerScratch};
pub(super) use landmarks::{SubgoalBound, sparse_network};
pub(super) use reduction::SubgoalGraph;
