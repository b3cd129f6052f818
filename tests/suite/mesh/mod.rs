//! Navigation meshes, through direct queries.

mod public_data;
mod scenes;

use bevy_navgraph::prelude::*;

/// Asserts that a path has a length, to 1 part in 100,000 and the rounding of its points.
#[track_caller]
fn assert_costs(path: &NavPath, expected: f64) {
    let cost = f64::from(path.cost());
    assert!(
        (cost - expected).abs() <= expected * 1e-5 + 1e-4,
        "it costs {cost}, not {expected}: {:?}",
        path.points()
    );
}
