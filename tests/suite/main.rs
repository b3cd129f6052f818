//! Every integration test, in one binary so that Bevy is linked once.
//!
//! The folders are those of `src/`. The files beside this one test the crate as a whole, and
//! `support/` holds what the tests share.

mod agents;
mod baking;
mod debug;
mod determinism;
mod formats;
mod grid;
mod index;
mod mesh;
mod model;
mod nav_graph;
mod plan;
mod prelude;
mod requests;
mod saved_scenes;
mod scenes;
mod search;
mod soak;
mod support;
mod turns;
mod waypoints;
mod world;
