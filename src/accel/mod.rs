//! What is derived from a view to answer faster.

mod beacons;
mod components;
mod fast_graph;
mod fast_grid;
mod jump_planes;
mod jump_search;
mod regions;
mod views;
mod workshop;

pub(crate) use beacons::{Beacons, Metric};
pub(crate) use fast_graph::FastGraph;
pub(crate) use fast_grid::FastGrid;
pub(crate) use jump_search::{JumpSearch, bend_between, is_line_clear};
pub(crate) use workshop::Workshop;
