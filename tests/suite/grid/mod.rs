//! Paths and other queries on grids.

mod bad_input;
mod clearance;
mod corners;
mod costs;
mod edges;
mod jps;
mod limits;
mod paths;
mod public_data;
mod queries;
mod set_cells;
mod smoothing;
mod symmetry;
mod ties;
