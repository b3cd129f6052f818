//! What every map has: places and obstacles.

mod obstacles;
mod places;
