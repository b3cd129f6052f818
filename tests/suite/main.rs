//! Every integration test, in one binary so that Bevy is linked once.
mod dependency_order;
mod graph_routes;
mod grid_queries;
mod grid_routes;
mod quadtrees;
mod smoothing;
mod state_search;
mod support;
mod turn_planning;
