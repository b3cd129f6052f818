//! Tiled's JSON maps, tilesets and templates.

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy::prelude::*;
use serde_json::{Value, json};

use super::{tiled_layouts::infinite, tiled_walls};
use crate::support::levels::{
    assert_contains_all, drawing, error_of, grid_of, layer, numbers, read, read_files,
    size_of_drawing,
};

fn map((width, height): (usize, usize), tilesets: Value, layers: Value) -> Value {
    json!({
        "type": "map", "version": "1.10", "orientation": "orthogonal", "infinite": false, "width": width,
        "height": height, "tilewidth": 16, "tileheight": 16, "tilesets": tilesets, "layers": layers,
    })
}

fn tile_layer(name: &str, rows: &str) -> Value {
    let (width, height) = size_of_drawing(rows);
    json!({ "type": "tilelayer", "name": name, "width": width, "height": height, "data": numbers(rows) })
}

fn property(name: &str, value: impl Into<Value>) -> Value {
    json!([{ "name": name, "value": value.into() }])
}

/// The twin of [`tiled_walls::TILESET`].
fn tileset() -> Value {
    let shape = |x, y| json!({ "type": "objectgroup", "objects": [{ "x": x, "y": y, "width": 4, "height": 4, "type": "" }] });
    json!({
        "type": "tileset", "name": "things", "tilewidth": 16, "tileheight": 16, "image": "things.png",
        "tiles": [
            { "id": 1, "objectgroup": shape(1, 10) },
            { "id": 2, "properties": property("Solid", true) },
            { "id": 3, "properties": [{ "name": "body", "type": "class", "propertytype": "Body", "value": { "inner": { "collides": true } } }] },
            { "id": 4, "properties": property("walkable", false) },
            { "id": 5, "type": "Swamp", "properties": property("cost", 4.0) },
            { "id": 6, "properties": [{ "name": "cost", "value": 1 }, { "name": "tags", "type": "list", "value": [] }] },
            { "id": 7, "properties": property("solid", false), "objectgroup": shape(0, 0) },
        ],
    })
}

const TILES: &str = "1234/5678/..../....";

const XML_OBJECTS: &str = r#"<group name="A &amp; &quot;B&quot;" offsetx="1.5"><objectgroup class="Wall">
    <object x="33" y="50" width="9" height="6" rotation="30"><ellipse/></object>
    <object x="20" y="50"><polygon points="0,0 9.5,0 0,9"/></object>
    <object x="46.5" y="32"><polyline points="0,0 0,16"/></object>
    <object x="56" y="56"><point/></object>
    <object x="48" y="48" width="16" height="16"><text>Hi</text></object>
    </objectgroup></group>
    <objectgroup><object gid="2147483650" x="32" y="48" width="16" height="16"/><object template="crate.tx" x="0" y="64"/></objectgroup>"#;

/// A map with a tileset and a template, which says what [`TILES`] and [`XML_OBJECTS`] do.
pub fn files() -> [(&'static str, String); 3] {
    let tilesets = json!([{ "firstgid": 1, "source": "../sets/things.tsj" }]);
    let shapes = json!([
        { "x": 33, "y": 50, "width": 9, "height": 6, "rotation": 30, "ellipse": true },
        { "x": 20, "y": 50, "polygon": [{ "x": 0, "y": 0 }, { "x": 9.5, "y": 0 }, { "x": 0, "y": 9 }] },
        { "x": 46.5, "y": 32, "ellipse": false, "polyline": [{ "x": 0, "y": 0 }, { "x": 0, "y": 16 }] },
        { "x": 56, "y": 56, "point": true },
        { "x": 48, "y": 48, "width": 16, "height": 16, "text": { "text": "Hi" } },
    ]);
    let layers = json!([
        { "type": "imagelayer", "name": "Sky", "image": "sky.png" },
        tile_layer("Tiles", TILES),
        { "type": "group", "name": "A & \"B\"", "offsetx": 1.5, "layers": [{ "type": "objectgroup", "class": "Wall", "objects": shapes }] },
        { "type": "objectgroup", "objects": [
            { "gid": 2147483650_u32, "x": 32, "y": 48, "width": 16, "height": 16 },
            { "template": "crate.tj", "x": 0, "y": 64 },
        ] },
    ]);
    let template = json!({ "type": "template", "tileset": tilesets[0], "object": { "gid": 3, "width": 16, "height": 16 } });
    [
        ("maps/a.tmj", format!("{:#}", map((4, 4), tilesets, layers))),
        ("sets/things.tsj", format!("{:#}", tileset())),
        ("maps/crate.tj", template.to_string()),
    ]
}

#[test]
fn json_and_xml_files_read_the_same_in_any_mixture() {
    let xml = tiled_walls::files((4, 4), &(layer("Tiles", TILES) + XML_OBJECTS));
    let as_read = |files: &[(&str, String)]| {
        let level = read_files(files, &default()).unwrap();
        [level.map(), level.mesh()].map(|nav| nav.unwrap().to_ron())
    };
    let level = read_files(&xml, &default()).unwrap();
    assert_eq!(drawing(&grid_of(level.map())), ".###/#4../..#./###.");
    let forms = [xml.clone(), files()];
    for mixture in 0..8 {
        let mut chosen = [0, 1, 2].map(|file| forms[mixture >> file & 1][file].clone());
        let [tileset, template] = [1, 2].map(|file| chosen[file].0.split_once('/').unwrap().1);
        for (_, text) in &mut chosen {
            for (old, new) in [
                ("things.tsx", tileset),
                ("things.tsj", tileset),
                ("crate.tx", template),
                ("crate.tj", template),
            ] {
                *text = text.replace(old, new);
            }
        }
        assert_eq!(
            as_read(&chosen),
            as_read(&xml),
            "{:?}",
            chosen.map(|it| it.0)
        );
    }
}

#[test]
fn base64_and_chunks_are_read() {
    let mut walls = tile_layer("Walls", "#./..");
    // These bytes give slashes, which Tiled escapes.
    let ids = [0x00ff_ffff_u32, 0, 0, 0].map(u32::to_le_bytes).concat();
    walls["encoding"] = "base64".into();
    for (compression, bytes) in [
        ("", ids.clone()),
        (
            "zstd",
            ruzstd::encoding::compress_to_vec(&*ids, ruzstd::encoding::CompressionLevel::Fastest),
        ),
    ] {
        walls["compression"] = compression.into();
        walls["data"] = STANDARD.encode(bytes).into();
        let text = map((2, 2), json!([]), json!([walls]))
            .to_string()
            .replace('/', "\\/");
        assert_eq!(drawing(&read("a.json", text)), "#./..");
    }

    let corners = [(-16, -32), (18, -2)];
    let chunks = corners
        .map(|(x, y)| json!({ "x": x, "y": y, "width": 2, "height": 2, "data": [0, 1, 0, 0] }));
    let layer = |name, chunks: &[Value]| json!({ "type": "tilelayer", "name": name, "width": 48, "height": 32, "startx": -16, "chunks": chunks });
    let mut endless = map(
        (9, 9),
        json!([]),
        json!([layer("Walls", &chunks), layer("Unused", &[])]),
    );
    endless["infinite"] = true.into();
    assert_eq!(
        drawing(&read("a.tmj", endless.to_string())),
        drawing(&read("a.tmx", infinite(&corners)))
    );
}

#[test]
fn the_json_of_older_versions_is_read() {
    let tilesets = json!([{
        "firstgid": 1, "tilewidth": 16, "tileheight": 16,
        "tiles": { "1": { "type": "Wall" }, "2": { "terrain": [0, 0, 0, 0] } },
        "tileproperties": { "2": { "cost": "5" }, "3": { "collides": true } },
    }]);
    let mut hedge = tile_layer("Hedge", "....1");
    hedge["properties"] = json!({ "solid": "true" });
    let mut old = map(
        (5, 1),
        tilesets,
        json!([tile_layer("Tiles", "1234."), hedge]),
    );
    old["version"] = 1.into();
    old["type"] = Value::Null;
    assert_eq!(drawing(&read("a.json", old.to_string())), ".#5##");
}

#[test]
fn broken_json_is_refused_with_its_file_and_line() {
    for (file, good, bad, cause) in [
        (0, "\"tilelayer\"", "\"tiles\"", "a layer's `type`"),
        (0, " 7,", " -7,", "a tile's number"),
        (0, "\"x\": 9.5", "\"x\": 9,5", "column"),
        (0, "\"orthogonal\"", "\"round\"", "orientation"),
        (1, "\"id\": 4", "\"id\": \"four\"", "'id'"),
    ] {
        let mut files = files();
        let before = &files[file].1[..files[file].1.find(good).unwrap()];
        let line = 1 + before.matches('\n').count();
        files[file].1 = files[file].1.replacen(good, bad, 1);
        let error = error_of(&files);
        assert_contains_all(&error, &[files[file].0, cause]);
        // That of the value, or of the start of its object.
        let said: usize = error
            .split([' ', ',', ':'])
            .find_map(|word| word.parse().ok())
            .unwrap();
        assert!(
            said == line || said < line && !bad.contains(','),
            "{error}, for line {line}"
        );
    }
    let groups = r#"{"type":"group","layers":["#.repeat(5000) + &"]}".repeat(5000);
    let nested = format!(r#"{{"type":"map","layers":[{groups}]}}"#);
    for (text, cause) in [
        (nested, "nested"),
        (tileset().to_string(), "holds a tileset"),
        (r#"{"scores": [1]}"#.into(), "not a map"),
        (
            r#"{"type": "map", "width": null}"#.into(),
            "expected a number",
        ),
        ("// Exported\n{}".into(), "expected XML or JSON"),
        ("[1]".into(), "expected an object"),
    ] {
        assert_contains_all(&error_of(&[("a.json", text)]), &["a.json", cause]);
    }
}
