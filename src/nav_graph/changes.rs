//! What differs between two snapshots of a map, and whom that touches.

use bevy::prelude::*;

use super::map::{Map, NavGraph};
use crate::{grid::GridChanges, model::GridCell};

/// What differs between two snapshots of a map.
#[derive(Clone, Debug)]
pub(crate) struct Changes {
    pub any_increase: bool,
    pub any_decrease: bool,
    /// Whether the old map's cells and waypoints may no longer mean the same places.
    pub is_another_map: bool,
    /// Where a grid got dearer, if that is known.
    tiles: Option<GridChanges>,
}

impl Changes {
    pub fn between(old: &NavGraph, new: &NavGraph) -> Self {
        let (mut tiles, mut costs) = (None, (true, true));
        let is_another_map = !old.has_same_places_as(new);
        match (&old.map, &new.map) {
            _ if is_another_map => {}
            (Map::Grid(old), Map::Grid(new)) => {
                tiles = GridChanges::between(old, new);
                costs = tiles
                    .as_ref()
                    .map_or(costs, |tiles| (tiles.any_increase, tiles.any_decrease));
            }
            (Map::Waypoints(old), Map::Waypoints(new)) => costs = new.compare(old),
            _ => {}
        }
        Self {
            any_increase: costs.0,
            any_decrease: costs.1,
            is_another_map,
            tiles,
        }
    }

    /// Whether anything under a traveller at `point` may have got dearer.
    pub fn touch_point(&self, nav: &NavGraph, point: Vec3, radius: f32) -> bool {
        let Some(grid) = nav.grid().filter(|_| self.any_increase) else {
            return self.any_increase;
        };
        let cell = grid.cell_at(point);
        self.touch(
            cell,
            cell,
            margin(f64::from(radius) / grid.geometry.least_scale()),
        )
    }

    /// Whether anything within `margin` cells of the rectangle between two cells may have got dearer.
    #[inline]
    pub fn touch(&self, from: Option<GridCell>, to: Option<GridCell>, margin: i32) -> bool {
        match (&self.tiles, from, to) {
            (Some(tiles), Some(from), Some(to)) => tiles.touches_line(from.xy(), to.xy(), margin),
            _ => self.any_increase,
        }
    }
}

/// How many cells from its own a traveller can touch. `radius` is in cells.
pub(crate) fn margin(radius: f64) -> i32 {
    if radius == 0.0 {
        1
    } else {
        (radius.min(64.0) * 1.2) as i32 + 2
    }
}
