//! From a question about a map to its answer.

mod board;
mod error;
mod field;
mod flood;
mod goal;
mod graph_board;
mod graph_search;
mod grid_board;
mod grid_route;
mod grid_search;
mod grid_zones;
mod indexing;
mod mend;
mod nav_graph;
mod navigator;
mod path;
mod path_cells;
mod searching;
mod smoothing;
mod solve;
mod survey;
mod sweep;
mod tree;

pub use error::{MapExtent, PathError};
pub use field::DistanceField;
pub use goal::Goal;
pub(crate) use goal::Reach;
pub use indexing::IndexStatus;
pub(crate) use mend::Foothold;
pub(crate) use nav_graph::Map;
pub use nav_graph::NavGraph;
pub use navigator::Navigator;
pub(crate) use path::Leg;
pub use path::{Method, NavPath};
pub(crate) use survey::{Changes, Footing};
pub use tree::PathTree;
