//! The subgoal graph of any view whose steps all cost the same, with any links.
//!
//! It reads only the view's legal steps and the ring of directions, so it serves four neighbours, six
//! and eight, every corner rule, and thin walls. Plain octile views have a quicker one.

mod graph;
mod legs;
mod reduction;
mod ring;

pub(crate) use reduction::{CornerGraph, CornerScratch};
