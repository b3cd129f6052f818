//! What counts as a wall, or as a terrain, in a Tiled map.

use bevy::prelude::*;
use bevy_navgraph::{
    formats::{LevelAsset, LevelSettings},
    prelude::*,
};

use crate::support::levels::{
    ORTHOGONAL, assert_contains_all, drawing, grid_of, layer, read_files, tmx,
};

pub const TILESET: &str = r##"<tileset name="things" tilewidth="16" tileheight="16" tilecount="9" columns="9">
 <image source="things.png" width="144" height="16"/>
 <tile id="1"><objectgroup><object x="1" y="10" width="4" height="4"/></objectgroup></tile>
 <tile id="2"><properties><property name="Solid" type="bool" value="true"/></properties></tile>
 <tile id="3"><properties><property name="collides" value="true"/></properties></tile>
 <tile id="4"><properties><property name="walkable" type="bool" value="false"/></properties></tile>
 <tile id="5" type="Swamp"><properties><property name="cost" type="float" value="4"/></properties></tile>
 <tile id="6"><properties><property name="cost" type="int" value="1"/><property name="tint" type="color" value=""/></properties></tile>
 <tile id="7">
  <properties><property name="solid" type="bool" value="false"/></properties>
  <objectgroup><object width="4" height="4"/></objectgroup>
 </tile>
 <tile id="8"><properties><property name="cost" type="float" value="0.5"/></properties></tile>
</tileset>"##;

const TEMPLATE: &str = r#"<template><tileset firstgid="1" source="../sets/things.tsx"/><object gid="3" width="16" height="16"/></template>"#;

pub fn files(size: (usize, usize), body: &str) -> [(&'static str, String); 3] {
    let body = format!(r#"<tileset firstgid="1" source="../sets/things.tsx"></tileset>{body}"#);
    [
        ("maps/a.tmx", tmx(ORTHOGONAL, size, &body)),
        ("sets/things.tsx", TILESET.into()),
        ("maps/crate.tx", TEMPLATE.into()),
    ]
}

pub fn open(size: (usize, usize), body: &str) -> LevelAsset {
    read_files(&files(size, body), &default()).unwrap()
}

pub fn drawn_with(size: (usize, usize), body: &str, settings: &LevelSettings) -> String {
    drawing(&grid_of(
        read_files(&files(size, body), settings).and_then(|level| level.map()),
    ))
}

pub fn drawn(size: (usize, usize), body: &str) -> String {
    drawn_with(size, body, &default())
}

pub fn with_property(layer: &str, name: &str, value: &str) -> String {
    layer.replace(
        "<data",
        &format!(r#"<properties><property name="{name}" value="{value}"/></properties><data"#),
    )
}

#[test]
fn shapes_and_the_usual_properties_mark_tiles() {
    assert_eq!(drawn((9, 1), &layer("Tiles", "012345678")), "..####4..");
}

#[test]
fn a_layer_marks_its_tiles_by_name_or_by_property() {
    for name in [
        "collision",
        "COLLISIONS",
        "Walls",
        "wALLs",
        "CollisionLayer",
        "wall_2",
        "InnerWalls",
    ] {
        assert_eq!(drawn((2, 1), &layer(name, "1.")), "#.", "{name}");
    }
    for name in ["Wallpaper", "No collision", "Ground", "Swallows"] {
        assert_eq!(drawn((2, 1), &layer(name, "1.")), "..", "{name}");
    }
    assert_eq!(
        drawn(
            (2, 1),
            &with_property(&layer("Trees", "1."), "solid", "true")
        ),
        "#."
    );
    assert_eq!(
        drawn((2, 1), &with_property(&layer("Trees", "1."), "cost", "7")),
        "7."
    );
    assert_eq!(
        drawn(
            (2, 1),
            &with_property(&layer("Wall art", "12"), "solid", "false")
        ),
        ".."
    );
    let hidden = format!(
        r#"<group name="Collision" visible="0"><group>{}</group></group>"#,
        layer("Any", "1.")
    );
    assert_eq!(drawn((2, 1), &(hidden + &layer("After", ".1"))), "#.");
}

#[test]
fn a_wall_on_any_layer_wins_and_otherwise_the_topmost_cost() {
    assert_eq!(
        drawn((5, 1), &(layer("Ground", "66636") + &layer("Top", "71.73"))),
        ".44##"
    );
}

#[test]
fn objects_block_the_cells_that_they_cover() {
    let cases = [
        (
            r#"<object x="16" y="16" width="32" height="16"/>"#,
            "..../.##./....",
        ),
        (
            r#"<object x="32" y="0" width="48" height="16" rotation="90"/>"#,
            ".#../.#../.#..",
        ),
        (
            r#"<object x="0" y="0" width="32" height="16"><ellipse/></object>"#,
            "##../..../....",
        ),
        (
            r#"<object x="0" y="32" width="48" height="16"><capsule/></object>"#,
            "..../..../###.",
        ),
        (
            r#"<object x="0" y="0"><polygon points="0,0 30,0 0,30"/></object>"#,
            "##../#.../....",
        ),
        (
            r#"<object x="44" y="2"><polyline points="0,0 8,20"/></object>"#,
            "..##/...#/....",
        ),
        (
            r#"<object x="16" y="32"><point/></object>"#,
            "..../..../....",
        ),
        (
            r#"<object gid="1" x="16" y="32" width="32" height="32"/>"#,
            ".##./.##./....",
        ),
    ];
    for (object, expected) in cases {
        let on = |name| format!("<objectgroup name=\"{name}\">{object}</objectgroup>");
        assert_eq!(drawn((4, 3), &on("Colliders")), expected, "{object}");
        assert_eq!(drawn((4, 3), &on("Spawns")), "..../..../....", "{object}");
    }
}

pub const MARKED_OBJECTS: &str = r#"<objectgroup name="Things">
    <object gid="2" x="0" y="32" width="32" height="32"/>
    <object gid="2147483650" x="32" y="32" width="32" height="32"/>
    <object template="crate.tx" x="16" y="16"/>
    <object x="0" y="32" width="32" height="16"><properties><property name="cost" value="5"/></properties></object>
    </objectgroup>"#;

#[test]
fn objects_bring_their_own_shapes_properties_and_templates() {
    let level = read_files(&files((4, 3), MARKED_OBJECTS), &default()).unwrap();
    assert_eq!(drawing(&grid_of(level.map())), ".#../#..#/55..");
    assert_eq!(
        level.map().unwrap().obstacles().count(),
        0,
        "they are part of the terrain"
    );
}

#[test]
fn settings_override_every_default() {
    let body =
        layer("Tiles", "0123456.") + &layer("Walls", ".1......") + &layer("Roof", ".......1");
    let with = |change: fn(&mut LevelSettings)| {
        let mut settings = LevelSettings::default();
        change(&mut settings);
        drawn_with((8, 1), &body, &settings)
    };
    assert_eq!(with(|_| ()), ".#####4.");
    assert_eq!(
        with(|set| set.layers = Some(vec!["walls".into()])),
        ".#......"
    );
    assert_eq!(
        with(|set| set.wall_layers = Some(vec!["roof".into()])),
        "..####4#"
    );
    assert_eq!(
        with(|set| set.wall_properties = vec!["collides".into()]),
        ".##.##4."
    );
    assert_eq!(with(|set| set.ground_properties.clear()), ".####.4.");
    assert_eq!(with(|set| set.cost_property = None), ".#####..");
    assert_eq!(with(|set| set.collision_shapes = false), ".#.###4.");
    assert_eq!(
        with(|set| set.terrains = [("swamp".into(), NavTerrain(9))].into()),
        ".#####9."
    );
    assert_eq!(with(|set| set.empty = NavTerrain::BLOCKED), "######4.");
}

#[test]
fn a_level_without_walls_loads_with_one_warning_that_lists_its_layers() {
    let warnings = |body: &str, settings| {
        read_files(&files((1, 1), body), &settings)
            .unwrap()
            .warnings()
            .to_vec()
    };
    let [warning] = &warnings(&(layer("Floor", "1") + &layer("Bushes", "1")), default())[..] else {
        panic!("one warning");
    };
    assert_contains_all(warning, &["nothing marks a wall", r#""Floor", "Bushes""#]);
    assert!(open((2, 1), &layer("Walls", "1.")).warnings().is_empty());
    assert_contains_all(
        &warnings(&layer("Walls", "1"), default())[0],
        &["is all wall", "\"Walls\"", "wall_layers"],
    );

    let misspelt = LevelSettings {
        wall_layers: Some(vec!["Wals".into()]),
        ..default()
    };
    assert_contains_all(
        &warnings(&layer("Walls", "1"), misspelt)[0],
        &["\"Wals\"", "\"Walls\""],
    );
}

#[test]
fn a_cost_that_is_no_terrain_is_reported_with_its_tile() {
    let level = open((2, 1), &layer("Tiles", "93"));
    assert_eq!(drawing(&grid_of(level.map())), ".#");
    assert_contains_all(
        &level.warnings()[0],
        &["tile 8 of tileset \"things\"", "\"0.5\"", "cost_property"],
    );
}

#[test]
fn many_long_diagonal_lines_each_block_their_own_cells() {
    let line = |index: usize| {
        let x = 16 * 4 * index + 8;
        format!(r#"<object x="{x}" y="8"><polyline points="0,0 9600,9600"/></object>"#)
    };
    let lines: String = (0..100).map(line).collect();
    let body = format!(r#"<objectgroup name="Walls">{lines}</objectgroup>"#);
    let drawing = drawn((1024, 601), &body);
    let rows: Vec<_> = drawing.split(['/', '\n']).collect();
    for (y, row) in rows.iter().enumerate().take(601) {
        for index in 0..100 {
            let x = y + 4 * index;
            assert_eq!([&row[x..=x], &row[x + 2..=x + 2]], ["#", "."], "row {y}");
        }
    }
}
