//! The best-first search, its settings, and searches of a game's own states.

mod dependency_order;
mod settings;
mod states;
