//! The way out for an agent that a wall has landed on, or that was put in one.

use bevy::prelude::*;

use super::transform_sync::{Traversal, TraversalKind};
use crate::{
    grid::{GridSurface, LineCells},
    model::{GridCell, Place},
    nav_graph::MapSurface,
};

/// Where an agent at `point` must step to, if it cannot stay. `toward` is the end of its route.
pub(super) fn way_out(
    surface: &MapSurface,
    point: Vec3,
    toward: Option<Vec3>,
) -> Option<Traversal> {
    let origin = (point.into(), point);
    let (place, point) = match surface {
        MapSurface::Grid(ground) => out_of_cells(ground, point, toward)?,
        MapSurface::Graph(roads) if roads.is_clear(point, point) => return None,
        MapSurface::Graph(roads) => {
            let node = roads
                .graph
                .nearest_first(point)
                .find(|&node| roads.is_open(node))?;
            (roads.graph.id(node).into(), roads.position(node))
        }
    };
    Some(Traversal {
        place,
        point,
        kind: TraversalKind::StepOut,
        origin,
    })
}

fn out_of_cells(ground: &GridSurface, point: Vec3, toward: Option<Vec3>) -> Option<(Place, Vec3)> {
    let cell = ground.grid.cell_at(point)?;
    if let Some(anchor) = ground.anchor(cell, point) {
        // A route leads away from a wall that it only brushes; an idle agent must shift by itself.
        let brushes =
            toward.is_none() && ground.radius > 0.0 && !ground.is_clear(point, point, cell.floor);
        let fit = brushes
            .then(|| ground.nearest_fit(anchor, point))
            .filter(|&fit| fit != point)?;
        return Some((fit.into(), fit));
    }
    // An obstacle must not push it through a wall of the map itself.
    let is_wall = |cell| {
        ground
            .grid
            .terrain_beneath(cell)
            .is_none_or(|terrain| ground.profile.cell_cost(terrain) == 0)
    };
    let stays_this_side = |open: GridCell| {
        let crossed = LineCells::new(
            ground.movement.layout,
            ground.geometry().unit_of(point),
            ground.anchor_point(open.xy()),
        );
        is_wall(cell) || !crossed.map(|xy| cell.with_xy(xy)).any(is_wall)
    };
    let open = ground.nearest_open(cell, point, toward.unwrap_or(point), stays_this_side)?;
    Some((open.into(), ground.position(open)))
}
