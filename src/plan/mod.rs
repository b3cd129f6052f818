//! From a goal to a path, and keeping that path valid. Nothing here knows a kind of map.

mod cheapest_path;
mod dijkstra_map;
mod ends;
mod field;
mod flee;
mod flee_field;
mod gap_graphs;
mod locator;
mod map_kind;
mod partial;
mod path_shape;
mod planner;
mod rebase;
mod repair;
mod search_options;
mod solve;
mod threats;
mod validate;

pub(crate) use cheapest_path::is_disconnected;
pub(crate) use dijkstra_map::{DijkstraMap, DijkstraQuery, Hop, Reached, hops_back};
pub(crate) use ends::{locate_start, rounding};
pub(crate) use field::{field, field_ends, range, reaching};
pub(crate) use locator::{End, Ends, Located, Locator, Region};
pub(crate) use map_kind::MapKind;
pub(crate) use path_shape::{KeptHop, PathShape};
pub(crate) use planner::{Connectivity, Edges, Extreme, Found, Planner, SearchContext};
pub(crate) use rebase::{AgentLocation, rebase};
pub(crate) use repair::repair;
pub(crate) use search_options::{AnyEnd, NODES_PER_SLICE, SearchOptions, end_on};
pub(crate) use solve::{check_reachable, find_path};
pub(crate) use threats::Threats;
pub(crate) use validate::{PathValidity, cost_left, validate};
