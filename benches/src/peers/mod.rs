//! Other crates, each called in the way that suits it best.

pub mod contraction;
mod jump_points;
pub mod navmesh;
#[cfg(feature = "northstar")]
pub mod northstar;
pub mod yardstick;

use crate::{
    harness::{Race, Result},
    maps::Board,
};

/// Enters every peer that was asked for, and that can search this eight-neighbour grid.
pub fn enter(race: &mut Race<Board>) -> Result {
    if !race.bench.wants_peers() {
        return Ok(());
    }
    let board = &race.case.space;
    if board.cells().all(|cell| board.cost_at(cell) <= 1) {
        jump_points::enter(race)?;
    }
    #[cfg(feature = "northstar")]
    northstar::enter(race)?;
    if race.bench.options.all_peers {
        contraction::enter(race)?;
    }
    Ok(())
}
