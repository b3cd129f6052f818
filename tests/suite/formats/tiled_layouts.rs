//! Where Tiled's tiles land, and the ways that they are stored.

use std::io::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use flate2::{
    Compression,
    write::{GzEncoder, ZlibEncoder},
};

use crate::support::levels::{
    ORTHOGONAL, csv, drawing, layer, layer_of, numbers, read, size_of_drawing, tmx, walled, walls,
    wide_level,
};

const LEVELS: [&str; 3] = [
    "#...#/.##../...#./#.#..",
    "#..#/.#../..##",
    "#./../.#/##/..",
];

/// Asserts that each tile has a cell of its own, centred where `centre` says, with its terrain.
fn assert_tiles_at(shape: &str, rows: &str, centre: impl Fn(f32, f32) -> Vec2) -> NavGrid {
    let grid = read("a.tmx", walled(shape, rows));
    let (width, height) = size_of_drawing(rows);
    let anchor = centre(0.0, height as f32 - 1.0);
    for (index, number) in numbers(rows).into_iter().enumerate() {
        let pixel = centre((index % width) as f32, (index / width) as f32) - anchor;
        let world = Vec2::new(pixel.x, -pixel.y);
        let cell = grid
            .cell_at(world)
            .unwrap_or_else(|| panic!("{shape}: tile {index} is off the grid"));
        assert!(
            grid.cell_centre(cell).xy().distance(world) < 1e-3,
            "{shape}: tile {index} of {rows}"
        );
        assert_eq!(
            grid.terrain(cell),
            Some(NavTerrain(1 - number as u8)),
            "{shape}: tile {index} of {rows}"
        );
    }
    let open = grid.cells().count() - walls(&grid).len();
    assert_eq!(
        open,
        rows.matches('.').count(),
        "{shape}: only tiles are open"
    );
    grid
}

#[test]
fn the_top_left_wall_of_a_wide_level_lies_under_its_tile() {
    let grid = read("a.tmx", walled(ORTHOGONAL, &wide_level()));
    // `bevy_ecs_tilemap` centres the bottom left tile on the origin.
    assert_eq!(walls(&grid), [Vec2::new(0.0, 7.0 * 16.0)]);
    assert_eq!(grid.terrain(IVec2::new(0, 7)), Some(NavTerrain::BLOCKED));
}

#[test]
fn orthogonal_and_isometric_tiles_keep_their_numbers_and_places() {
    for rows in LEVELS {
        let shape = r#"orientation="orthogonal" tilewidth="32" tileheight="20""#;
        let grid = assert_tiles_at(shape, rows, |x, y| Vec2::new(x * 32.0, y * 20.0));
        assert_eq!(drawing(&grid), rows);

        let shape = r#"orientation="isometric" tilewidth="64" tileheight="32""#;
        let grid = assert_tiles_at(shape, rows, |x, y| {
            Vec2::new((x - y) * 32.0, (x + y) * 16.0)
        });
        assert_eq!(
            (drawing(&grid).as_str(), grid.layout()),
            (rows, Layout::Isometric)
        );
    }
}

#[test]
fn staggered_and_hexagonal_tiles_land_as_the_editor_draws_them() {
    for (orientation, side) in [("staggered", 0.0), ("hexagonal", 24.0), ("hexagonal", 10.0)] {
        for (index, parity) in [("even", 0.0), ("odd", 1.0)] {
            for rows in LEVELS {
                let shape = |axis| {
                    format!(
                        r#"orientation="{orientation}" tilewidth="60" tileheight="48" hexsidelength="{side}" staggeraxis="{axis}" staggerindex="{index}""#
                    )
                };
                let shift = |line: f32| if line % 2.0 == parity { 0.5 } else { 0.0 };
                let by_rows = assert_tiles_at(&shape("y"), rows, |x, y| {
                    Vec2::new((x + shift(y)) * 60.0, y * (48.0 + side) / 2.0)
                });
                let by_columns = assert_tiles_at(&shape("x"), rows, |x, y| {
                    Vec2::new(x * (60.0 + side) / 2.0, (y + shift(x)) * 48.0)
                });
                for grid in [by_rows, by_columns] {
                    assert_eq!(grid.layout().is_hex(), orientation == "hexagonal");
                    assert!(!grid.layout().is_hex() || drawing(&grid) == rows);
                }
            }
        }
    }
}

/// The `<data>` of these tiles in every encoding.
pub fn encodings(ids: &[u32]) -> Vec<String> {
    let raw: Vec<u8> = ids.iter().flat_map(|id| id.to_le_bytes()).collect();
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(&raw).and(gzip.write_all(&raw)).unwrap();
    let zstd =
        ruzstd::encoding::compress_to_vec(&*raw, ruzstd::encoding::CompressionLevel::Fastest);
    let packed = [
        ("", raw),
        ("zlib", zlib.finish().unwrap()),
        ("gzip", gzip.finish().unwrap()),
        ("zstd", zstd),
    ];
    let packed = packed.map(|(name, bytes)| {
        format!(
            "<data encoding=\"base64\" compression=\"{name}\">\n  {}\n </data>",
            STANDARD.encode(bytes)
        )
    });
    let tiles = ids.iter().map(|&id| {
        if id == 0 {
            "<tile/>".into()
        } else {
            format!("<tile gid=\"{id}\"/>")
        }
    });
    let plain = [
        format!("<data>{}</data>", String::from_iter(tiles)),
        format!("<data encoding=\"csv\">{}</data>", csv(ids)),
    ];
    [&plain[..], &packed].concat()
}

#[test]
fn every_encoding_and_flip_reads_the_same() {
    let tilesets = r#"<tileset firstgid="1" name="a" tilewidth="16" tileheight="16" tilecount="2">
        <tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile>
        </tileset><tileset firstgid="3" name="b" tilewidth="16" tileheight="16" tilecount="2"/>"#;
    let ids = [
        2,
        0,
        2 | 1 << 31,
        2 | 1 << 30,
        1 | 7 << 29,
        2 | 1 << 29,
        2 | 1 << 28,
        4,
    ];
    for data in encodings(&ids) {
        let level = tmx(
            ORTHOGONAL,
            (4, 2),
            &(tilesets.to_owned() + &layer_of("Tiles", (4, 2), &data)),
        );
        assert_eq!(drawing(&read("a.tmx", level)), "#.##/.##.", "{data}");
    }
}

pub fn infinite(chunks: &[(i32, i32)]) -> String {
    let chunk = |(x, y): &(i32, i32)| {
        format!(r#"<chunk x="{x}" y="{y}" width="2" height="2">0,1,0,0</chunk>"#)
    };
    let data = format!(
        "<data encoding=\"csv\">{}</data>",
        String::from_iter(chunks.iter().map(chunk))
    );
    let layers =
        layer_of("Walls", (9, 9), &data) + &layer_of("Unused", (9, 9), "<data encoding=\"csv\"/>");
    tmx(&format!("{ORTHOGONAL} infinite=\"1\""), (9, 9), &layers)
}

#[test]
fn an_infinite_map_spans_whole_chunks_from_its_bottom_left() {
    let grid = read("a.tmx", infinite(&[(-16, -32), (18, -2)]));
    // As in `bevy_ecs_tiled`, it reaches down to the chunk of tile (0, 0).
    assert_eq!(grid.size(), UVec2::new(48, 48));
    assert_eq!(
        walls(&grid),
        [Vec2::new(35.0, 17.0) * 16.0, Vec2::new(1.0, 47.0) * 16.0]
    );
}

#[test]
fn the_offsets_of_layers_and_groups_move_walls() {
    let walls = layer("Walls", "#.#/...").replace("<layer ", "<layer offsety=\"15\" ");
    let level = tmx(
        ORTHOGONAL,
        (3, 2),
        &format!("<group offsetx=\"16\">{walls}</group>"),
    );
    assert_eq!(drawing(&read("a.tmx", level)), ".../.#.");
}

#[test]
fn isometric_objects_run_along_the_tiles() {
    let shape = r#"orientation="isometric" tilewidth="64" tileheight="32""#;
    let objects =
        r#"<objectgroup name="Walls"><object x="32" y="0" width="64" height="32"/></objectgroup>"#;
    assert_eq!(
        drawing(&read("a.tmx", tmx(shape, (4, 3), objects))),
        ".##./..../...."
    );
}
