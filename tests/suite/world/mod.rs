//! Obstacle entities, level assets and index builds, in a running app.

mod index_builds;
mod level_app;
mod level_files;
mod level_loader;
mod levels;
mod memory_budget;
mod obstacles;
