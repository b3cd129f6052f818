//! What `NavGraph` does for every kind of map.

mod bad_queries;
mod snapshots;
