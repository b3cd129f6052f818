//! What is derived from a view to answer faster.

mod beacons;
mod bends;
mod components;
mod contraction;
mod corner_labels;
mod corners;
mod fast_graph;
mod fast_grid;
mod hubs;
mod index;
mod join;
mod jump_planes;
mod jump_search;
mod landmarks;
mod regions;
mod road_labels;
mod shelving;
mod views;
mod workshop;

pub(crate) use beacons::{Beacons, Metric};
pub(crate) use bends::{Bends, is_line_clear};
pub(crate) use corner_labels::CornerLabels;
pub(crate) use fast_graph::FastGraph;
pub(crate) use fast_grid::FastGrid;
pub(crate) use index::{Held, Kind, Progress};
pub(crate) use join::Join;
pub(crate) use jump_search::JumpSearch;
pub(crate) use landmarks::{Bounds, Landmarks};
pub(crate) use road_labels::{Reply, RoadLabels};
pub(crate) use shelving::Basis;
pub(crate) use views::ViewKey;
pub(crate) use workshop::Workshop;
