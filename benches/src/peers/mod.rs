//! Other crates, each called in the way that suits it best.

pub mod baseline;
pub mod contraction;
mod jps;
pub mod navmesh;
#[cfg(feature = "northstar")]
pub mod northstar;

use crate::{
    harness::{Comparison, Result},
    maps::ByteGrid,
};

/// Times every peer that was asked for, and that can search this eight-neighbour grid.
pub fn measure(comparison: &mut Comparison<ByteGrid>) -> Result {
    if !comparison.bench.wants_peers() {
        return Ok(());
    }
    let map = &comparison.case.space;
    if map.cells().all(|cell| map.cost_at(cell) <= 1) {
        jps::measure(comparison)?;
    }
    #[cfg(feature = "northstar")]
    northstar::measure(comparison)?;
    if comparison.bench.options.all_peers {
        contraction::measure(comparison)?;
    }
    Ok(())
}
