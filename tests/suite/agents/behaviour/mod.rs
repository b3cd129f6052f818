//! What every agent does, on every kind of map and with every way of moving.
//!
//! A test draws a floor plan as text, and [`case::for_each_case`] runs it once for each pair from
//! [`maps::MAPS`] and [`movers::MOVERS`]. A new kind of map, or way of moving, is one more entry there.

mod arrival;
mod bodies;
mod carried_obstacles;
mod case;
mod control;
mod doors;
mod links;
mod map_edits;
pub(super) mod maps;
pub mod movers;
mod patrols;
mod range;
mod saving;
mod sight;
mod targets;
mod terrain;
mod turns;

/// Open ground, 9 cells by 3.
const FIELD: &str = "........./........./.........";

/// Two rooms of 4 cells by 3, with doors at (4, 0) and (4, 2).
const TWO_DOORS: &str = "........./....#..../.........";
