//! The saved form of a grid.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    edges::{SavedEdge, restore_edges, saved_edges},
    links::{SavedLink, restore_links},
};
use crate::{
    formats::{FormatError, text::usual_terrain},
    grid::{CornerRule, DiagonalCost, NavGrid, Neighbourhood},
    model::{GridCell, Layout, MapError, NavPlane, NavTerrain},
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Grid", default, deny_unknown_fields)]
pub(super) struct SavedGrid {
    layout: Layout,
    plane: NavPlane,
    origin: [f32; 3],
    cell_size: [f32; 2],
    first_cell: [i32; 2],
    floor_height: f32,
    neighbourhood: Neighbourhood,
    corner_rule: CornerRule,
    diagonal_cost: DiagonalCost,
    /// The characters beyond those of a text map.
    legend: BTreeMap<char, NavTerrain>,
    /// The lowest floor first, each drawn as a text map is.
    floors: Vec<Vec<String>>,
    links: Vec<SavedLink<GridCell>>,
    next_link_id: u32,
    edges: Vec<SavedEdge>,
}

impl Default for SavedGrid {
    fn default() -> Self {
        Self {
            layout: default(),
            plane: default(),
            origin: [0.0; 3],
            cell_size: [1.0; 2],
            first_cell: [0; 2],
            floor_height: 1.0,
            neighbourhood: default(),
            corner_rule: default(),
            diagonal_cost: default(),
            legend: default(),
            floors: default(),
            links: default(),
            next_link_id: 0,
            edges: default(),
        }
    }
}

impl SavedGrid {
    pub fn of(grid: &NavGrid) -> Self {
        let (first, size) = (grid.first_cell(), grid.size().as_ivec2());
        // Latin letters, of which there are enough from U+0100 on.
        let mut letters = ('a'..='z').chain('A'..='Z').chain('\u{100}'..);
        let mut given = [None; 256];
        let mut draw =
            |cell: GridCell| match grid.terrain_beneath(cell).map_or(0, |terrain| terrain.0) {
                0 => '#',
                1 => '.',
                digit @ ..10 => char::from(b'0' + digit),
                other => *given[usize::from(other)]
                    .get_or_insert_with(|| letters.next().unwrap_or_default()),
            };
        let mut row = |y, floor| {
            (first.x..first.x + size.x)
                .map(|x| draw(GridCell { x, y, floor }))
                .collect()
        };
        let floors = (0..grid.floors() as i32)
            .map(|floor| {
                (first.y..first.y + size.y)
                    .rev()
                    .map(|y| row(y, floor))
                    .collect()
            })
            .collect();
        let legend = given.into_iter().zip((0..=u8::MAX).map(NavTerrain));
        Self {
            layout: grid.layout(),
            plane: grid.plane(),
            origin: grid.origin().into(),
            cell_size: grid.cell_size().into(),
            first_cell: first.into(),
            floor_height: grid.floor_height(),
            neighbourhood: grid.neighbourhood(),
            corner_rule: grid.corner_rule(),
            diagonal_cost: grid.diagonal_cost(),
            legend: legend
                .filter_map(|(letter, terrain)| Some((letter?, terrain)))
                .collect(),
            floors,
            links: grid
                .links()
                .map(|(id, link)| SavedLink::of(id, link.clone()))
                .collect(),
            next_link_id: grid.next_link_id().0,
            edges: saved_edges(grid),
        }
    }

    pub fn restore(self) -> Result<NavGrid, FormatError> {
        let mut grid = (self.cells()?)
            .with_layout(self.layout)
            .with_plane(self.plane)
            .with_origin(self.origin.into())
            .with_cell_extent(self.cell_size.into())
            .with_first_cell(self.first_cell.into())
            .with_floor_height(self.floor_height)
            .with_neighbourhood(self.neighbourhood)
            .with_corner_rule(self.corner_rule)
            .with_diagonal_cost(self.diagonal_cost);
        grid.check().map_err(MapError::from)?;
        let next_id = restore_links(self.links, self.next_link_id, |number, id, link| {
            grid.set_next_link_id(id);
            let added = grid.add_link(link).map(drop);
            added.map_err(|cause| FormatError::at(format_args!("link {number}"), cause))
        })?;
        grid.set_next_link_id(next_id);
        restore_edges(self.edges, &mut grid)?;
        Ok(grid)
    }

    fn cells(&self) -> Result<NavGrid, FormatError> {
        let lowest = self.floors.first().ok_or(FormatError::Empty)?;
        let width = lowest.first().ok_or(FormatError::Empty)?.chars().count();
        let height = lowest.len();
        let place = |floor, row| format!("floor {floor}, row {row} from the top");
        for (floor, rows) in self.floors.iter().enumerate() {
            if rows.len() != height {
                let cause = format!("it has {} rows, but floor 0 has {height}", rows.len());
                return Err(FormatError::at(format_args!("floor {floor}"), cause));
            }
            // Before the grid is made, so that one long row cannot claim a huge one.
            if let Some(short) = rows.iter().position(|row| row.len() < width) {
                return Err(FormatError::at(
                    place(floor, short + 1),
                    ragged(&rows[short], width),
                ));
            }
        }

        let mut outcome = Ok(());
        let [x, y, floors] =
            [width, height, self.floors.len()].map(|count| count.try_into().unwrap_or(u32::MAX));
        let grid = NavGrid::from_rows(UVec2::new(x, y), floors, |first, cells| {
            let (floor, row) = (first.floor as usize, height - first.y as usize);
            if let Err(cause) = self.read_row(&self.floors[floor][row - 1], cells) {
                outcome = Err(FormatError::at(place(floor, row), cause));
            }
        })?;
        outcome.map(|()| grid)
    }

    fn read_row(&self, row: &str, cells: &mut [u8]) -> Result<(), String> {
        if self.legend.is_empty() && read_usual_row(row.as_bytes(), cells) {
            return Ok(());
        }
        if row.chars().count() != cells.len() {
            return Err(ragged(row, cells.len()));
        }
        for ((column, cell), found) in (1..).zip(cells).zip(row.chars()) {
            let terrain = self.legend.get(&found).copied().or(usual_terrain(found));
            let unknown = || {
                format!("{found:?} in column {column} is not `.`, `#`, a digit or in the legend")
            };
            *cell = terrain.ok_or_else(unknown)?.0;
        }
        Ok(())
    }
}

fn ragged(row: &str, width: usize) -> String {
    format!(
        "it has {} cells, but the map is {width} wide",
        row.chars().count()
    )
}

/// Reads a row of `.`, `#` and digits with no branch, and returns whether that is what it was.
fn read_usual_row(row: &[u8], cells: &mut [u8]) -> bool {
    let mut highest = 0;
    for (cell, &byte) in cells.iter_mut().zip(row) {
        let digit = if byte == b'#' {
            0
        } else {
            byte.wrapping_sub(b'0')
        };
        *cell = if byte == b'.' { 1 } else { digit };
        highest = highest.max(*cell);
    }
    highest <= 9 && row.len() == cells.len()
}
