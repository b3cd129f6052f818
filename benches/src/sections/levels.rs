//! Loading a 1024×1024 level, beside its parser alone.

use std::{
    io::{self, Cursor, Write},
    path::Path,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy::prelude::*;
use bevy_navgraph::{formats::LevelAsset, prelude::*};
use flate2::{Compression, write::ZlibEncoder};
use serde::Deserialize;
use serde_json::json;

use crate::{
    harness::{Bench, Result, Table, bytes, duration, ratio},
    maps::generate,
};

const SIDE: u32 = 1024;
/// The most that loading may take, over parsing alone.
const TARGET: f64 = 1.5;

/// A name, a file's name, its bytes, and its parser with that parser's name.
type Format = (
    &'static str,
    &'static str,
    Vec<u8>,
    &'static str,
    fn(Vec<u8>) -> Result,
);

pub fn run(bench: &Bench) -> Result {
    let map = generate::caves(SIDE, 32, 0.4);
    let top_first = (0..SIDE as i32)
        .rev()
        .flat_map(|y| (0..SIDE as i32).map(move |x| IVec2::new(x, y)));
    let walls: Vec<u32> = top_first
        .map(|cell| (map.cost_at(cell) == 0).into())
        .collect();
    let formats: [Format; 5] = [
        (
            "Tiled, CSV",
            "a.tmx",
            tmx(r#"encoding="csv""#, &csv(&walls)),
            "tiled",
            parse_tmx,
        ),
        (
            "Tiled, zlib",
            "a.tmx",
            tmx(r#"encoding="base64" compression="zlib""#, &zlib(&walls)?),
            "tiled",
            parse_tmx,
        ),
        ("LDtk", "a.ldtk", ldtk(&walls), "serde_json", parse_ldtk),
        ("PNG", "a.png", png(&walls)?, "image", parse_png),
        (
            "RON",
            "a.nav.ron",
            map.nav().to_ron().into(),
            "ron",
            parse_ron,
        ),
    ];

    let columns = [
        "Format",
        "File",
        "Parser",
        "Parser alone",
        "Loaded",
        "Ratio",
    ];
    let mut table = Table::new("Loading a 1024×1024 level", &columns)
        .with_note("From bytes in memory to a `NavGraph`, beside the parser's own result.");
    for (name, file, content, parser, parse) in formats {
        if !bench.wants(name) {
            continue;
        }
        bench.set_status(name);
        let load = |_| LevelAsset::read(file, &default(), |_| Ok(content.clone()))?.map();
        let loaded = bench.time(1, load, |_, nav| {
            let nav = nav?;
            let is_wall = |cell| {
                nav.grid()
                    .and_then(|grid| grid.terrain(cell))
                    .map(|terrain| terrain == NavTerrain::BLOCKED)
            };
            match map
                .cells()
                .find(|&cell| is_wall(cell) != Some(map.cost_at(cell) == 0))
            {
                Some(cell) => Err(format!("{name}: cell {cell} was misread").into()),
                None => Ok(()),
            }
        })?;
        let alone = bench.time(1, |_| parse(content.clone()), |_, parsed| parsed)?;
        let over = loaded.mean / alone.mean;
        table.row([
            name.into(),
            bytes(content.len()),
            format!("`{parser}`"),
            duration(alone.mean),
            duration(loaded.mean),
            ratio(over),
        ]);
        let measure = format!("Levels, {name}: loading over parsing alone");
        bench.target(
            &measure,
            ratio(over),
            format!("at most {}", ratio(TARGET)),
            over <= TARGET,
        );
    }
    bench.print(&table);
    Ok(())
}

fn csv(walls: &[u32]) -> String {
    let row = |row: &[u32]| Vec::from_iter(row.iter().map(u32::to_string)).join(",");
    Vec::from_iter(walls.chunks(SIDE as usize).map(row)).join(",\n")
}

fn zlib(walls: &[u32]) -> Result<String> {
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::default());
    packed.write_all(&Vec::from_iter(
        walls.iter().flat_map(|id| id.to_le_bytes()),
    ))?;
    Ok(STANDARD.encode(packed.finish()?))
}

fn tmx(encoding: &str, data: &str) -> Vec<u8> {
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="{SIDE}" height="{SIDE}" tilewidth="16" tileheight="16">
        <tileset firstgid="1" name="rock" tilewidth="16" tileheight="16" tilecount="1" columns="1"/>
        <layer name="Walls" width="{SIDE}" height="{SIDE}"><data {encoding}>{data}</data></layer></map>"#
    )
    .into()
}

fn parse_tmx(content: Vec<u8>) -> Result {
    let reader = |_: &Path| io::Result::Ok(&content[..]);
    tiled::Loader::with_reader(reader)
        .load_tmx_map("a.tmx")
        .map(discard)
        .map_err(Into::into)
}

fn ldtk(walls: &[u32]) -> Vec<u8> {
    let definition = json!({ "__type": "IntGrid", "identifier": "Walls", "gridSize": 16 });
    let layer = json!({ "__identifier": "Walls", "__cWid": SIDE, "__cHei": SIDE, "__gridSize": 16, "intGridCsv": walls });
    let level = json!({ "identifier": "Caves", "pxWid": SIDE * 16, "pxHei": SIDE * 16, "layerInstances": [layer] });
    json!({ "defs": { "layers": [definition] }, "levels": [level] })
        .to_string()
        .into()
}

/// Straight into numbers, which is far quicker than into a `serde_json::Value`.
fn parse_ldtk(content: Vec<u8>) -> Result {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Part {
        levels: Vec<Part>,
        layer_instances: Vec<Part>,
        int_grid_csv: Vec<u32>,
    }
    Ok(serde_json::from_str::<Part>(str::from_utf8(&content)?).map(discard)?)
}

fn png(walls: &[u32]) -> Result<Vec<u8>> {
    let shade = |x, y| {
        image::Rgb(
            [if walls[(y * SIDE + x) as usize] == 1 {
                0_u8
            } else {
                255
            }; 3],
        )
    };
    let mut content = Cursor::new(Vec::new());
    image::RgbImage::from_fn(SIDE, SIDE, shade).write_to(&mut content, image::ImageFormat::Png)?;
    Ok(content.into_inner())
}

fn parse_png(content: Vec<u8>) -> Result {
    Ok(image::load_from_memory(&content).map(discard)?)
}

/// Straight into rows of text.
fn parse_ron(content: Vec<u8>) -> Result {
    #[derive(Deserialize)]
    struct Saved {
        map: Map,
    }
    #[derive(Deserialize)]
    enum Map {
        Grid { floors: Vec<Vec<String>> },
    }
    let Map::Grid { floors } = ron::from_str::<Saved>(str::from_utf8(&content)?)?.map;
    discard(floors);
    Ok(())
}

/// Keeps the compiler from skipping the work that made `parsed`.
fn discard<T>(parsed: T) {
    std::hint::black_box(parsed);
}
