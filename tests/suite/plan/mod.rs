//! From a goal to the end of a path.

mod blocked_ends;
mod fleeing;
mod formation;
mod goals;
mod sight;
mod trial;
mod turns;
