//! `bevy_northstar`: hierarchical A*, in its `Refined` mode.

use bevy::prelude::*;
use bevy_northstar::prelude::{
    GridSettingsBuilder, Nav, OrdinalGrid, PathfindArgs, filter::NoCornerCutting,
};

use crate::{
    harness::{Comparison, Result, measure_build},
    maps::{ByteGrid, Node},
};

const CHUNK: u32 = 16;

/// Its heuristic is scaled by 1000, so cells that cost 1 make it greedy, and cells that cost 1000
/// cancel the scaling.
const SCALES: [(&str, u32); 2] = [("bevy_northstar", 1000), ("bevy_northstar, greedy", 1)];

pub fn position(map: &ByteGrid, node: Node) -> UVec3 {
    map.cell(node).as_uvec2().extend(0)
}

pub fn grid(map: &ByteGrid, scale: u32) -> OrdinalGrid {
    let size = map.size.map(|side| side.next_multiple_of(CHUNK));
    let settings = GridSettingsBuilder::new_2d(size.x, size.y)
        .chunk_size(CHUNK)
        .default_impassable()
        .add_neighbor_filter(NoCornerCutting);
    let mut grid = OrdinalGrid::new(&settings.build());
    for cell in map.cells().filter(|&cell| map.cost_at(cell) > 0) {
        let cost = u32::from(map.cost_at(cell)) * scale;
        grid.set_nav(cell.as_uvec2().extend(0), Nav::Passable(cost));
    }
    grid.build();
    grid
}

pub fn measure(comparison: &mut Comparison<ByteGrid>) -> Result {
    let map = &comparison.case.space;
    for (name, scale) in SCALES {
        comparison
            .bench
            .set_status(format!("{}, building {name}", comparison.case.name));
        let (grid, built) = measure_build(|| grid(map, scale));
        comparison.peer(
            name,
            Some(built),
            |query| {
                let (start, goal) = (position(map, query.start), position(map, query.goal));
                grid.pathfind(&mut PathfindArgs::new(start, goal).refined())
            },
            |query, path| {
                let path = path?;
                let cells = path.path().iter().map(|at| map.node(at.xy().as_ivec2()));
                // Its paths may leave out the start.
                let mut path: Vec<_> = [query.start].into_iter().chain(cells).collect();
                path.dedup();
                Some(path)
            },
        )?;
    }
    Ok(())
}
