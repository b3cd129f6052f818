//! Landmarks, hub labels and the cache of views.

mod corners;
mod edits;
mod memory_budget;
mod overlay;
mod threads;
