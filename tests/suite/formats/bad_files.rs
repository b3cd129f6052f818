//! Files as people really save them, and files that are broken.

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy::prelude::*;
use bevy_navgraph::{formats::LevelError, prelude::*};

use super::{
    images, ldtk, nav_ron, tiled_json,
    tiled_layouts::{encodings, infinite},
    tiled_walls,
};
use crate::support::{
    OnFailure,
    levels::{
        ORTHOGONAL, assert_contains_all, error_of, layer, layer_of, png, read_files, tmx, walled,
    },
    rng::{TestRng, for_seeds},
};

type Files = Vec<(&'static str, Vec<u8>)>;

/// A small level of each kind, with the files that it refers to.
fn samples() -> Vec<Files> {
    let mut stub = ldtk::level("B", [32, 0], "..");
    (stub["layerInstances"], stub["externalRelPath"]) = (serde_json::Value::Null, "b.ldtkl".into());
    let project = ldtk::project("Free", &[ldtk::level("A", [0, 0], "#2/3."), stub]);
    let shapes = r#"<group offsetx="3"><objectgroup name="Walls"><object x="5" y="5" rotation="30"><polygon points="0,0 9,0 0,9"/></object>
        <object x="9" y="9"><polyline points="0,0 9,0"/></object><object x="1" y="1" width="8" height="4"><ellipse/></object></objectgroup></group>"#;
    let mut texts = vec![
        tiled_walls::files(
            (4, 3),
            &(layer("Tiles", "1234/5678/....") + tiled_walls::MARKED_OBJECTS + shapes),
        )
        .to_vec(),
        tiled_json::files().to_vec(),
        vec![("a.tmx", infinite(&[(-16, 0), (4, 4)]))],
        vec![
            ("a.ldtk", format!("{project:#}")),
            ("b.ldtkl", ldtk::level("B", [32, 0], ".#").to_string()),
        ],
        vec![("a.nav.ron", nav_ron::GRID.into())],
        vec![("a.nav.ron", nav_ron::ROADS.into())],
        vec![("a.txt", "..#\n5..\n".into())],
        vec![(
            "a.map",
            "type octile\nheight 2\nwidth 3\nmap\n.@T\nS..\n".into(),
        )],
    ];
    let orientations = ["orthogonal", "isometric", "staggered", "hexagonal"]
        .iter()
        .cycle();
    for (data, orientation) in encodings(&[1, 0, 0, 1, 1, 0]).into_iter().zip(orientations) {
        let shape = format!(
            r#"orientation="{orientation}" tilewidth="16" tileheight="8" hexsidelength="4""#
        );
        texts.push(vec![(
            "a.tmx",
            tmx(&shape, (3, 2), &(layer_of("Walls", (3, 2), &data) + shapes)),
        )]);
    }
    let as_bytes = |files: Vec<(_, String)>| {
        files
            .into_iter()
            .map(|(name, text)| (name, text.into_bytes()))
            .collect()
    };
    texts
        .into_iter()
        .map(as_bytes)
        .chain([vec![("a.png", png(images::picture()))]])
        .collect()
}

/// The outcome of reading a level, and the most memory that it held at once.
fn measured<B: AsRef<[u8]>>(files: &[(&str, B)]) -> (Result<NavGraph, LevelError>, u64) {
    let mut outcome = None;
    let heap = allocation_counter::measure(|| {
        outcome = Some(read_files(files, &default()).and_then(|level| level.map()));
    });
    (outcome.unwrap(), heap.bytes_max)
}

const LITTLE: u64 = 1 << 20;

#[test]
fn crlf_a_byte_order_mark_blank_lines_and_capitals_change_nothing() {
    for clean in samples().into_iter().filter(|files| files[0].0 != "a.png") {
        let name = clean[0]
            .0
            .replace(".tmx", ".TMX")
            .replace(".tmj", ".TMJ")
            .replace(".ldtk", ".LDtk")
            .replace(".nav.ron", ".NAV.RON");
        let name = name.replace(".txt", ".TXT").replace(".map", ".MAP");
        let mut saved = Vec::from_iter(clean.iter().map(|(name, bytes)| {
            (
                *name,
                format!("\u{feff}{}\n\n \n", str::from_utf8(bytes).unwrap()).replace('\n', "\r\n"),
            )
        }));
        saved[0].0 = &name;
        assert_eq!(
            measured(&saved).0.unwrap().to_ron(),
            measured(&clean).0.unwrap().to_ron(),
            "{name}"
        );
    }
}

#[test]
fn a_file_cut_short_anywhere_is_refused_by_name() {
    // A text map that loses whole rows is still a map.
    for mut files in samples().into_iter().filter(|files| files[0].0 != "a.txt") {
        // Nothing of the level is in the last checksum, or the last `>`.
        let spare = match files[0].0 {
            "a.png" => 4,
            "a.tmx" | "maps/a.tmx" => 1,
            _ => 0,
        };
        for length in (0..files[0].1.trim_ascii_end().len() - spare)
            .rev()
            .step_by(3)
        {
            files[0].1.truncate(length);
            assert_contains_all(&error_of(&files), &[files[0].0]);
        }
    }
}

#[test]
fn broken_files_are_refused_with_the_place_and_the_cause_in_little_memory() {
    let good = walled(ORTHOGONAL, "#./..");
    let bomb = &encodings(&vec![0; 1 << 19])[3];
    let claims = |side: &str| good.replace("\"2\"", side);
    let project = ldtk::project("Free", &[ldtk::level("A", [0, 0], "#.")]).to_string();
    let far_apart = infinite(&[(-5000, 0), (4, 5000)]);
    // A window of a gigabyte, then runs of 128 kB of zeros.
    let runs = [
        &[0x28, 0xb5, 0x2f, 0xfd, 0, 0xa0][..],
        &[2, 0, 0x10, 0].repeat(100),
    ]
    .concat();
    let zstd_bomb = format!(
        r#"<data encoding="base64" compression="zstd">{}</data>"#,
        STANDARD.encode(runs)
    );
    let cases = [
        (
            "a.tmx",
            tmx(ORTHOGONAL, (2, 2), &layer_of("Walls", (2, 2), &zstd_bomb)),
            ["line 4", "holds more"],
        ),
        (
            "a.tmx",
            far_apart.replace("0,0</chunk></data>", "0</chunk></data>"),
            ["line 4", "the data holds 3"],
        ),
        (
            "a.tmx",
            good.replace("1,0,0,0", "1,0,\nx,0"),
            ["line 6", "\"x\""],
        ),
        (
            "a.tmx",
            good.replace("1,0,0,0", "1,0,0"),
            ["line 4", "takes 4 tiles, but the data holds 3"],
        ),
        ("a.tmx", good.replace("csv", "hex"), ["line 4", "\"hex\""]),
        (
            "a.tmx",
            good.replace("</layer>", "</lair>"),
            ["line 6", "lair"],
        ),
        (
            "a.tmx",
            good.replace("orthogonal", "round"),
            ["line 2", "orientation"],
        ),
        (
            "a.tmx",
            good.replace("tilewidth=\"16\"", "tilewidth=\"0\""),
            ["<map>", "cell size is 0"],
        ),
        (
            "a.tmx",
            claims("\"5000\""),
            ["line 4", "takes 25000000 tiles"],
        ),
        (
            "a.tmx",
            claims("\"4000000000\""),
            ["line 4", "4000000000×4000000000"],
        ),
        (
            "a.tmx",
            tmx(ORTHOGONAL, (2, 2), &layer_of("Walls", (2, 2), bomb)),
            ["line 4", "holds more"],
        ),
        (
            "a.tmx",
            tmx(ORTHOGONAL, (2, 2), &"<group>".repeat(50_000)),
            ["line 3", "nested"],
        ),
        (
            "a.tmx",
            tmx(
                ORTHOGONAL,
                (2, 2),
                r#"<tileset firstgid="1" source="b.tsx"/>"#,
            ),
            ["line 3", "\"b.tsx\""],
        ),
        (
            "a.tmx",
            infinite(&[(i32::MIN, 0)]),
            ["line 4", "-2147483648"],
        ),
        (
            "a.tmx",
            infinite(&[(-900_000, 0)]),
            ["900016×16", "not allowed"],
        ),
        (
            "a.tmj",
            "{\"type\": \"map\"}".into(),
            ["line 1", "orientation"],
        ),
        (
            "a.tsx",
            tiled_walls::TILESET.into(),
            ["not a map", "`.tmx`"],
        ),
        (
            "a.ldtk",
            project.replace("[1,0]", "[1]"),
            ["level \"A\", layer \"Map\"", "takes 2 values"],
        ),
        (
            "a.ldtk",
            project.replace("[1,0]", "[1,-4]"),
            ["line 1, column", "-4"],
        ),
        (
            "a.ldtk",
            project.replace("\"pxWid\":32", "\"pxWid\":90000"),
            ["layer \"Map\"", "90000"],
        ),
        (
            "a.ldtk",
            project.replace("\"IntGrid\"", "\"Tiles\""),
            ["no IntGrid layer", "\"Map\""],
        ),
        (
            "a.map",
            "type octile\nheight 5000\nwidth 5000\nmap\n..\n".into(),
            ["line 5", "5000 rows"],
        ),
        ("a.png", "not an image".into(), ["PNG", "broken"]),
        ("a.ldtk", String::new(), ["a.ldtk: ", "the file is empty"]),
        ("a.doc", "..".into(), ["must end in", ".tmx"]),
    ];
    for (name, text, parts) in cases {
        let (outcome, bytes) = measured(&[(name, text)]);
        assert_contains_all(
            &outcome.unwrap_err().to_string(),
            &[name, parts[0], parts[1]],
        );
        assert!(bytes < LITTLE, "{parts:?} took {bytes} bytes");
    }
    assert_contains_all(
        &error_of(&[("a.txt", b"..\n.\xe9")]),
        &["a.txt: line 2", "UTF-8"],
    );
}

#[test]
fn tilesets_and_templates_cannot_exhaust_memory_or_the_stack() {
    let mut files = tiled_walls::files((4, 3), tiled_walls::MARKED_OBJECTS);
    files[1].1 = files[1]
        .1
        .replace("tilecount=\"9\"", "tilecount=\"4000000000\"");
    let (outcome, bytes) = measured(&files);
    assert!(outcome.is_ok() && bytes < LITTLE);

    files[2].1 = r#"<template><object template="../maps/crate.tx"/></template>"#.into();
    assert_contains_all(
        &error_of(&files),
        &["crate.tx: line 1", "refers back to itself"],
    );

    files[1].1 = files[1].1.replace("id=\"3\"", "id=\"three\"");
    assert_contains_all(&error_of(&files), &["things.tsx: line 5", "'id'"]);
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut TestRng) {
    const NUMBERS: [&str; 14] = [
        "0",
        "-1",
        "1",
        "7",
        "5000",
        "65536",
        "2147483647",
        "-2147483648",
        "4294967295",
        "99999999999999999999",
        "1e38",
        "1e-40",
        "NaN",
        "inf",
    ];
    if bytes.is_empty() {
        return;
    }
    let at = rng.index(bytes.len());
    let span = at..(at + rng.index(40)).min(bytes.len());
    match rng.index(10) {
        0 => bytes[at] ^= 1 << rng.index(8),
        1 => bytes[at] = bytes[rng.index(bytes.len())],
        2 => drop(bytes.drain(span)),
        3 => {
            let (copy, to) = (bytes[span].to_vec(), rng.index(bytes.len()));
            bytes.splice(to..to, copy);
        }
        4 => {
            let mut lines = Vec::from_iter(bytes.split(|&byte| byte == b'\n'));
            let line = lines.remove(rng.index(lines.len()));
            for _ in 0..rng.index(3) {
                lines.insert(rng.index(lines.len() + 1), line);
            }
            *bytes = lines.join(&b'\n');
        }
        _ => {
            let start = at
                + bytes[at..]
                    .iter()
                    .take_while(|byte| !byte.is_ascii_digit())
                    .count();
            let end = start
                + bytes[start..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_digit())
                    .count();
            bytes.splice(start..end, rng.pick(&NUMBERS).bytes());
        }
    }
}

#[test]
fn mutated_files_never_panic_or_take_more_memory_than_their_map() {
    let samples = samples();
    let (mut loaded, mut refused) = (0, 0);
    for_seeds(12_000, |rng| {
        let mut files = rng.pick(&samples);
        for _ in 0..rng.int(1, 3) {
            let file = rng.index(files.len());
            mutate(&mut files[file].1, rng);
        }
        let _shown = OnFailure(|| {
            String::from_iter(
                files
                    .iter()
                    .map(|(_, bytes)| String::from_utf8_lossy(bytes)),
            )
        });
        let (outcome, bytes) = measured(&files);
        let cells = outcome
            .iter()
            .filter_map(NavGraph::grid)
            .map(|grid| grid.size().element_product() * grid.floors());
        assert!(
            bytes < LITTLE + 16 * u64::from(cells.sum::<u32>()),
            "{bytes} bytes for {outcome:?}"
        );
        *(if outcome.is_ok() {
            &mut loaded
        } else {
            &mut refused
        }) += 1;
    });
    assert!(loaded > 0 && refused > 0, "both outcomes are tried");
}
