//! Bevy's scenes: spawning with `bsn!`, and saving a running game.

mod bsn;
mod round_trip;
