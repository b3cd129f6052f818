//! Paths and other queries on waypoint graphs.

mod bad_input;
mod cases;
mod limits;
mod links;
mod public_data;
mod quadtrees;
mod queries;
mod storeys;
