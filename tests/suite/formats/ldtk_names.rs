//! What the names in an LDtk project are taken to mean.

use bevy::prelude::*;
use bevy_navgraph::{
    formats::{LevelAsset, LevelSettings},
    prelude::*,
};
use serde_json::{Value, json};

use super::ldtk::{instance, level, project};
use crate::support::levels::{assert_contains_all, drawing, grid_of, read_files};

/// A layer's name, the names of its values, and what it holds in each level.
type Layer<'a> = (&'a str, &'a [&'a str], &'a [&'a str]);

/// Its levels are called "0", "1" and so on.
fn project_of(layers: &[Layer]) -> Value {
    let levels = layers[0].2.iter().enumerate().map(|(index, rows)| {
        let mut level = level(&index.to_string(), [index as i32 * 160, 0], rows);
        level["layerInstances"] =
            (layers.iter().map(|it| instance(it.0, 16, it.2[index]))).collect();
        level
    });
    let mut project = project("Free", &Vec::from_iter(levels));
    let definition = |&(name, values, _): &Layer| {
        let value = |(value, name): (u32, &&str)| json!({ "value": value, "identifier": (!name.is_empty()).then_some(name) });
        json!({ "__type": "IntGrid", "identifier": name, "gridSize": 16, "intGridValues": Vec::from_iter((1..).zip(values).map(value)) })
    };
    project["defs"]["layers"] = layers.iter().map(definition).collect();
    project
}

fn open(project: &Value, settings: &LevelSettings) -> LevelAsset {
    read_files(&[("a.ldtk", project.to_string())], settings).unwrap()
}

fn drawn_with(layers: &[Layer], settings: &LevelSettings) -> String {
    let level = open(&project_of(layers), settings);
    let levels =
        (0..layers[0].2.len()).map(|index| drawing(&grid_of(level.map_of(&index.to_string()))));
    Vec::from_iter(levels).join(" ")
}

fn drawn(layers: &[Layer]) -> String {
    drawn_with(layers, &default())
}

const WALLS: Layer = ("Walls", &[""], &["1..."]);

#[test]
fn the_values_of_a_ground_layer_are_ground_unless_their_names_say_otherwise() {
    for name in [
        "Floor",
        "FLOORS",
        "ground_layer",
        "GroundTiles",
        "floortiles",
        "Grass2",
        "Walkable",
    ] {
        assert_eq!(
            drawn(&[WALLS, (name, &["", ""], &["1212"])]),
            "#...",
            "{name}"
        );
    }
    assert_eq!(
        drawn(&[("Floor", &["wood", "Water", "pit", "wall"], &["1234"])]),
        ".###"
    );
    assert_eq!(drawn(&[WALLS, ("Water", &[""], &["...1"])]), "#..#");
}

#[test]
fn a_value_takes_the_meaning_of_its_group() {
    let mut project = project_of(&[("Map", &["", "oak"], &["12."])]);
    let layer = &mut project["defs"]["layers"][0];
    layer["intGridValuesGroups"] = json!([{ "uid": 1, "identifier": "Floors" }]);
    layer["intGridValues"][1]["groupUid"] = 1.into();
    assert_eq!(drawing(&grid_of(open(&project, &default()).map())), "#..");
}

#[test]
fn where_only_ground_is_painted_the_rest_is_wall() {
    let floor: [Layer; 1] = [("Tiles", &["floor", "wall"], &[".11."])];
    assert_eq!(drawn(&floor), "#..#");
    assert_eq!(
        drawn(&[("Ground", &[""], &[".11."]), ("Walls", &[""], &["...."])]),
        "#..#"
    );
    assert_eq!(
        drawn(&[("Tiles", &["floor", "wall"], &[".12.", ".11.", "...."])]),
        "..#. #..# ...."
    );
    assert_eq!(
        drawn(&[("Tiles", &["road", "wall"], &[".12.", ".11."])]),
        "..#. ...."
    );
    assert_contains_all(
        open(&project_of(&floor), &default()).legend().unwrap(),
        &["only ground is painted in \"0\"", "walls_round_ground"],
    );

    let with = |change: fn(&mut LevelSettings), layers: &[Layer]| {
        let mut settings = LevelSettings::default();
        change(&mut settings);
        drawn_with(layers, &settings)
    };
    assert_eq!(with(|it| it.walls_round_ground = false, &floor), "....");
    assert_eq!(with(|it| it.empty = NavTerrain(7), &floor), "7..7");
    let mud: [Layer; 1] = [("Tiles", &["mud"], &[".11."])];
    assert_eq!(
        with(|it| it.values = [(1, NavTerrain(3))].into(), &mud),
        ".33."
    );
}

#[test]
fn a_collision_layer_decides() {
    let collision: Layer = ("Collisions", &[""], &["1...", "...1"]);
    let cliffs: Layer = ("Terrain", &["", "mud"], &["1112", "1111"]);
    assert_eq!(drawn(&[cliffs, collision]), "#... ...#");
    assert_eq!(
        drawn(&[collision, ("Wall", &[""], &["11..", ".1.."])]),
        "#... ...#"
    );
    assert_eq!(
        drawn(&[collision, ("Wall", &[""], &[".1..", ".1.."])]),
        "##.. .#.#"
    );
    assert_eq!(
        drawn(&[("Collisions", &[""], &["...."]), ("Map", &[""], &[".1.."])]),
        ".#.."
    );
    assert_contains_all(
        open(&project_of(&[cliffs, collision]), &default())
            .legend()
            .unwrap(),
        &["\"Terrain\" is art", "`LevelSettings::layers`"],
    );

    let muddy = LevelSettings {
        terrains: [("mud".into(), NavTerrain(3))].into(),
        ..default()
    };
    assert_eq!(drawn_with(&[cliffs, collision], &muddy), "#..3 ...#");
    let both = LevelSettings {
        layers: Some(vec!["Terrain".into(), "Collisions".into()]),
        ..default()
    };
    assert_eq!(drawn_with(&[cliffs, collision], &both), "###. ####");
}

#[test]
fn art_and_what_is_overhead_block_nothing() {
    for name in [
        "Wall_shadows",
        "Decorations",
        "Background",
        "Roof",
        "AbovePlayer",
        "Foreground",
    ] {
        assert_eq!(drawn(&[(name, &[""], &[".11."]), WALLS]), "#...", "{name}");
    }
    assert_eq!(drawn(&[("Biome", &["", ""], &["1122"]), WALLS]), "#...");
    assert_eq!(
        drawn(&[(
            "Map",
            &["wall", "wall_shadow", "spawn", "ceiling"],
            &["1234"]
        )]),
        "#..#"
    );
    assert_eq!(
        drawn(&[
            ("Foreground", &[""], &[".1"]),
            ("Background", &[""], &["11"])
        ]),
        ".#"
    );
}

#[test]
fn fine_art_does_not_make_the_grid_fine() {
    let mut project = project_of(&[("Collision", &[""], &["1."]), ("Moss", &[""], &[".."])]);
    project["defs"]["layers"][1]["gridSize"] = 8.into();
    project["levels"][0]["layerInstances"][1] = instance("Moss", 8, "...1/....");
    assert_eq!(drawing(&grid_of(open(&project, &default()).map())), "#.");
}

#[test]
fn the_settings_name_the_wall_layers_of_a_platformer() {
    let settings = LevelSettings {
        wall_layers: Some(vec!["ground".into()]),
        ..default()
    };
    let layers: [Layer; 2] = [
        ("Ground", &["", "grass"], &["12.."]),
        ("Spikes", &[""], &["...1"]),
    ];
    assert_eq!(drawn_with(&layers, &settings), "##..");
}

#[test]
fn a_layer_of_tiles_that_is_named_for_walls_marks_them() {
    for name in ["Collision", "Walls"] {
        let mut project = project_of(&[(name, &[], &["../.."])]);
        project["defs"]["layers"][0]["__type"] = "Tiles".into();
        let layer = &mut project["levels"][0]["layerInstances"][0];
        layer["intGridCsv"] = json!([]);
        layer["gridTiles"] = json!([{ "px": [16, 0] }, { "px": [-16, 99] }]);
        assert_eq!(drawing(&grid_of(open(&project, &default()).map())), ".#/..");
    }
}

#[test]
fn levels_that_are_all_wall_or_all_open_are_named() {
    let level = open(
        &project_of(&[("Map", &["", ""], &["12", "1.", ".."])]),
        &default(),
    );
    let [walled, open] = level.warnings() else {
        panic!("{:?}", level.warnings());
    };
    assert_contains_all(walled, &["level \"0\" is all wall", "`values`"]);
    assert_contains_all(open, &["level \"2\" is all open", "`empty`"]);
}
