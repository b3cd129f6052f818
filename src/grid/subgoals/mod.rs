//! The subgoal graph of a uniform octile view (Uras, Koenig and Hernández, 2013).

mod connections;
mod graph;
mod reduction;

pub(super) use reduction::SubgoalGraph;
