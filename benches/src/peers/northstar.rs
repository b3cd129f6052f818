//! `bevy_northstar`: hierarchical A*, in its `Refined` mode.

use bevy::prelude::*;
use bevy_northstar::prelude::{
    GridSettingsBuilder, Nav, OrdinalGrid, PathfindArgs, filter::NoCornerCutting,
};

use crate::{
    harness::{Race, Result, build},
    maps::{Board, Node},
};

const CHUNK: u32 = 16;

/// Its heuristic is scaled by 1000, so cells that cost 1 make it greedy, and 1000 make it careful.
const SCALES: [(&str, u32); 2] = [("bevy_northstar", 1000), ("bevy_northstar, greedy", 1)];

pub fn position(board: &Board, node: Node) -> UVec3 {
    board.cell(node).as_uvec2().extend(0)
}

pub fn grid(board: &Board, scale: u32) -> OrdinalGrid {
    let size = board.size.map(|side| side.next_multiple_of(CHUNK));
    let settings = GridSettingsBuilder::new_2d(size.x, size.y)
        .chunk_size(CHUNK)
        .default_impassable()
        .add_neighbor_filter(NoCornerCutting);
    let mut grid = OrdinalGrid::new(&settings.build());
    for cell in board.cells().filter(|&cell| board.cost_at(cell) > 0) {
        let cost = u32::from(board.cost_at(cell)) * scale;
        grid.set_nav(cell.as_uvec2().extend(0), Nav::Passable(cost));
    }
    grid.build();
    grid
}

pub fn enter(race: &mut Race<Board>) -> Result {
    let board = &race.case.space;
    for (name, scale) in SCALES {
        race.bench
            .doing(format!("{}, building {name}", race.case.name));
        let (grid, built) = build(|| grid(board, scale));
        race.peer(
            name,
            Some(built),
            |query| {
                let (start, goal) = (position(board, query.start), position(board, query.goal));
                grid.pathfind(&mut PathfindArgs::new(start, goal).refined())
            },
            |query, path| {
                let path = path?;
                let cells = path.path().iter().map(|at| board.node(at.xy().as_ivec2()));
                // Its routes may leave out the start.
                let mut route: Vec<_> = [query.start].into_iter().chain(cells).collect();
                route.dedup();
                Some(route)
            },
        )?;
    }
    Ok(())
}
