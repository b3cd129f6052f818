//! From a goal to the end of a path.

mod blocked_ends;
mod fleeing;
mod goals;
