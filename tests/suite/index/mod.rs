//! Landmarks, hub labels and the cache of views.

mod edits;
mod memory_budget;
mod overlay;
