//! `grid_pathfinding`: jump point search. It always cuts corners, which `PathQuality` counts as
//! illegal.

use bevy::prelude::IVec2;
use grid_pathfinding::PathingGrid;
use grid_util::{ValueGrid, point::Point};

use crate::{
    harness::{Comparison, Result, measure_build},
    maps::ByteGrid,
};

pub fn measure(comparison: &mut Comparison<ByteGrid>) -> Result {
    let map = &comparison.case.space;
    let (grid, built) = measure_build(|| {
        let mut grid = PathingGrid::new(map.size.x as usize, map.size.y as usize, false);
        // The crate is faster with this off.
        grid.improved_pruning = false;
        for cell in map.cells().filter(|&cell| map.cost_at(cell) == 0) {
            grid.set(cell.x, cell.y, true);
        }
        grid.generate_components();
        grid
    });
    let point = |node| Point::new(map.cell(node).x, map.cell(node).y);
    let node = |point: Point| map.node(IVec2::new(point.x, point.y));
    comparison.peer(
        "grid_pathfinding",
        Some(built),
        |query| grid.get_path_single_goal(point(query.start), point(query.goal), false),
        |_, path| Some(path?.into_iter().map(node).collect()),
    )?;
    Ok(())
}
