//! `grid_pathfinding`: jump point search. It always cuts corners, which the tally calls illegal.

use bevy::prelude::IVec2;
use grid_pathfinding::PathingGrid;
use grid_util::{ValueGrid, point::Point};

use crate::{
    harness::{Race, Result, build},
    maps::Board,
};

pub fn enter(race: &mut Race<Board>) -> Result {
    let board = &race.case.space;
    let (grid, built) = build(|| {
        let mut grid = PathingGrid::new(board.size.x as usize, board.size.y as usize, false);
        // It is faster without.
        grid.improved_pruning = false;
        for cell in board.cells().filter(|&cell| board.cost_at(cell) == 0) {
            grid.set(cell.x, cell.y, true);
        }
        grid.generate_components();
        grid
    });
    let point = |node| Point::new(board.cell(node).x, board.cell(node).y);
    let node = |point: Point| board.node(IVec2::new(point.x, point.y));
    race.peer(
        "grid_pathfinding",
        Some(built),
        |query| grid.get_path_single_goal(point(query.start), point(query.goal), false),
        |_, route| Some(route?.into_iter().map(node).collect()),
    )?;
    Ok(())
}
