//! From a goal to a path, and keeping that path valid. Nothing here knows a kind of map.

mod dijkstra_map;
mod partial;
mod planner;
mod rebase;
mod repair;
mod search_options;
mod solve;
mod validate;

pub(crate) use dijkstra_map::{DijkstraMap, Reached};
pub(crate) use planner::{Connectivity, End, Located, Planner, begin_dijkstra, with_planner};
pub(crate) use rebase::{AgentLocation, rebase};
pub(crate) use repair::repair;
pub(crate) use search_options::{AnyEnd, NODES_A_SLICE, SearchOptions, end_on};
pub(crate) use solve::{check_reachable, field_ends, find_path};
pub(crate) use validate::{PathValidity, cost_left, validate};
