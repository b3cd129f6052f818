//! Every integration test, in one binary so that Bevy is linked once.
mod dependency_order;
mod quadtrees;
mod state_search;
mod turn_planning;
