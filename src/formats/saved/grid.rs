//! The saved form of a grid.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    formats::{FormatError, text::usual_terrain},
    map::{
        CornerRule, DiagonalCost, GridCell, Layout, MapError, NavGrid, NavLink, NavPlane,
        NavTerrain, Neighbourhood,
    },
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
    links: Vec<NavLink>,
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
            links: grid.links().map(|(_, link)| link.clone()).collect(),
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
        for (number, link) in (1..).zip(self.links) {
            (grid.add_link(link))
                .map_err(|cause| FormatError::at(format_args!("link {number}"), cause))?;
        }
        Ok(grid)
    }

    fn cells(&self) -> Result<NavGrid, FormatError> {
        let lowest = self.floors.first().ok_or(FormatError::Empty)?;
        let (width, height) = (
            lowest.first().ok_or(FormatError::Empty)?.chars().count(),
            lowest.len(),
        );
        for (floor, rows) in self.floors.iter().enumerate() {
            if rows.len() != height {
                let cause = format!("it has {} rows, but floor 0 has {height}", rows.len());
                return Err(FormatError::at(format_args!("floor {floor}"), cause));
            }
            let mut lengths = (1..).zip(rows.iter().map(|row| row.chars().count()));
            if let Some((row, found)) = lengths.find(|&(_, found)| found != width) {
                return Err(FormatError::at(
                    format_args!("floor {floor}, row {row} from the top"),
                    format_args!("it has {found} cells, but the map is {width} wide"),
                ));
            }
        }

        let terrain = |character| {
            self.legend
                .get(&character)
                .copied()
                .or(usual_terrain(character))
        };
        let ascii: [_; 128] = std::array::from_fn(|code| terrain(char::from(code as u8)));
        let mut fault = None;
        let [x, y, floors] =
            [width, height, self.floors.len()].map(|count| count.try_into().unwrap_or(u32::MAX));
        let grid = NavGrid::from_rows(
            UVec2::new(x, y),
            floors,
            |GridCell { y, floor, .. }, cells| {
                let row = height - y as usize;
                let characters = self.floors[floor as usize][row - 1].chars();
                for ((column, cell), found) in (1..).zip(cells).zip(characters) {
                    match ascii
                        .get(found as usize)
                        .copied()
                        .unwrap_or_else(|| terrain(found))
                    {
                        Some(terrain) => *cell = terrain.0,
                        None => fault = Some((floor, row, column, found)),
                    }
                }
            },
        )?;
        fault.map_or(Ok(grid), |(floor, row, column, found)| {
            Err(FormatError::at(
                format_args!("floor {floor}, row {row} from the top, column {column}"),
                format_args!("{found:?} is not `.`, `#` or a digit, and is not in the legend"),
            ))
        })
    }
}
