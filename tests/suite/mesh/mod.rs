//! Navigation meshes, through direct queries.

mod agents;
mod cases;
mod levels;
mod memory;
mod public_data;
mod regions;
mod scenes;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::scene::rectangle;

/// Open ground, 20 by 20.
fn ground() -> NavGraph {
    NavMesh::from_rect(Rect::new(0.0, 0.0, 20.0, 20.0))
        .unwrap()
        .into()
}

fn block(nav: &mut NavGraph, id: u64, min: Vec2, max: Vec2) {
    nav.place_obstacle(
        id,
        Polygon::new(rectangle(min, max)),
        NavTerrain::BLOCKED,
        0,
    )
    .unwrap();
}

/// [`ground`] with a wall up the middle, which has doors from 4 to 5 and from 14 to 17.
fn rooms() -> NavGraph {
    let mut nav = ground();
    for (id, (from, to)) in (0..).zip([(0.0, 4.0), (5.0, 14.0), (17.0, 20.0)]) {
        block(&mut nav, id, vec2(9.5, from), vec2(10.5, to));
    }
    nav
}

fn with_radius(radius: f32) -> Traveller {
    Traveller::default().with_radius(radius)
}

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
