//! Writing small level files, reading them, and showing the grids as text.

use std::{fs, io, path::Path};

use bevy::prelude::*;
use bevy_navgraph::{
    formats::{LevelAsset, LevelError, LevelSettings},
    prelude::*,
};

/// Reads the first of these files, which may refer to the others.
pub fn read_files<B: AsRef<[u8]>>(
    files: &[(&str, B)],
    settings: &LevelSettings,
) -> Result<LevelAsset, LevelError> {
    LevelAsset::read(files[0].0, settings, |path| {
        let found = files.iter().find(|(name, _)| Path::new(name) == path);
        Ok(found.ok_or(io::ErrorKind::NotFound)?.1.as_ref().to_vec())
    })
}

pub fn grid_of(map: Result<NavGraph, LevelError>) -> NavGrid {
    map.unwrap_or_else(|error| panic!("{error}"))
        .grid()
        .unwrap()
        .clone()
}

pub fn read_with(name: &str, bytes: impl AsRef<[u8]>, settings: &LevelSettings) -> NavGrid {
    grid_of(read_files(&[(name, bytes)], settings).and_then(|level| level.map()))
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> NavGrid {
    read_with(name, bytes, &default())
}

pub fn error_of<B: AsRef<[u8]>>(files: &[(&str, B)]) -> String {
    let map = read_files(files, &default()).and_then(|level| level.map());
    map.expect_err("the level is refused").to_string()
}

#[track_caller]
pub fn assert_contains_all(message: &str, parts: &[&str]) {
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{message:?} lacks some of {parts:?}"
    );
}

/// The grid as text: `/` parts its rows, top first, and `|` its floors.
pub fn drawing(grid: &NavGrid) -> String {
    let (first, size) = (grid.first_cell(), grid.size().as_ivec2());
    let row = |y, floor| -> String {
        let cells = (first.x..first.x + size.x).map(|x| {
            match grid.terrain(GridCell { x, y, floor }).unwrap().0 {
                0 => '#',
                1 => '.',
                terrain => char::from_digit(terrain.into(), 10).unwrap_or('+'),
            }
        });
        cells.collect()
    };
    let floor =
        |floor| Vec::from_iter((first.y..first.y + size.y).rev().map(|y| row(y, floor))).join("/");
    Vec::from_iter((0..grid.floors() as i32).map(floor)).join("|")
}

/// The world positions of the walls' centres.
pub fn walls(grid: &NavGrid) -> Vec<Vec2> {
    let walls = grid
        .cells()
        .filter(|&cell| grid.terrain(cell) == Some(NavTerrain::BLOCKED));
    walls.map(|cell| grid.cell_centre(cell).xy()).collect()
}

pub fn size_of_drawing(rows: &str) -> (usize, usize) {
    (
        rows.split('/').next().unwrap().len(),
        rows.split('/').count(),
    )
}

/// The numbers in a drawing, where `.` is 0 and `#` is 1.
pub fn numbers(rows: &str) -> Vec<u32> {
    let cells = rows.chars().filter(|&cell| cell != '/');
    cells
        .map(|cell| cell.to_digit(10).unwrap_or((cell == '#').into()))
        .collect()
}

pub fn csv(numbers: &[u32]) -> String {
    Vec::from_iter(numbers.iter().map(u32::to_string)).join(",")
}

pub const ORTHOGONAL: &str = r#"orientation="orthogonal" tilewidth="16" tileheight="16""#;

pub fn tmx(shape: &str, (width, height): (usize, usize), body: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<map version=\"1.10\" {shape} width=\"{width}\" height=\"{height}\">\n{body}\n</map>\n"
    )
}

pub fn layer_of(name: &str, (width, height): (usize, usize), inside: &str) -> String {
    format!("<layer name=\"{name}\" width=\"{width}\" height=\"{height}\">\n{inside}</layer>\n")
}

pub fn layer(name: &str, rows: &str) -> String {
    let data = format!("<data encoding=\"csv\">\n{}\n</data>", csv(&numbers(rows)));
    layer_of(name, size_of_drawing(rows), &data)
}

/// A Tiled map with one layer of walls.
pub fn walled(shape: &str, rows: &str) -> String {
    tmx(shape, size_of_drawing(rows), &layer("Walls", rows))
}

pub fn png(image: impl Into<image::DynamicImage>) -> Vec<u8> {
    let mut bytes = io::Cursor::new(Vec::new());
    image
        .into()
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// A 30×8 level with one wall, at its top left.
pub fn wide_level() -> String {
    format!("#{}", &vec![".".repeat(30); 8].join("/")[1..])
}

pub fn from_disk(path: impl AsRef<Path>) -> Result<NavGraph, LevelError> {
    LevelAsset::read(path, &default(), |path| fs::read(path))?.map()
}
