//! The levels that ship with the crate.

use std::{env, path::Path};

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::levels::{from_disk, walls};

#[test]
fn every_open_cell_of_our_own_levels_can_be_reached() {
    for name in ["keep.tmx", "caves.ldtk"] {
        let nav = from_disk(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("assets/levels")
                .join(name),
        )
        .unwrap();
        let grid = nav.grid().unwrap();
        assert!(walls(grid).len() > 60, "{name}");
        for cell in grid
            .cells()
            .filter(|&cell| grid.terrain(cell) != Some(NavTerrain::BLOCKED))
        {
            assert!(
                nav.find_path(IVec2::ONE, cell, &default()).is_ok(),
                "{name}: {cell}"
            );
        }
    }
}
