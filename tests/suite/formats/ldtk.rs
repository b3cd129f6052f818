//! LDtk projects.

use bevy::prelude::*;
use bevy_navgraph::{
    formats::{LevelAsset, LevelSettings},
    prelude::*,
};
use serde_json::{Value, json};

use crate::support::levels::{
    assert_contains_all, drawing, error_of, grid_of, numbers, read_files, read_with,
    size_of_drawing, walls, wide_level,
};

pub fn instance(name: &str, cell: usize, rows: &str) -> Value {
    let (width, height) = size_of_drawing(rows);
    json!({
        "__identifier": name, "__cWid": width, "__cHei": height, "__gridSize": cell,
        "intGridCsv": numbers(rows),
    })
}

pub fn level(name: &str, [x, y]: [i32; 2], rows: &str) -> Value {
    let (width, height) = size_of_drawing(rows);
    json!({
        "identifier": name, "iid": format!("{name}-iid"), "worldX": x, "worldY": y,
        "pxWid": width * 16, "pxHei": height * 16, "layerInstances": [instance("Map", 16, rows)],
    })
}

fn definition(name: &str, cell: usize) -> Value {
    let names = [
        json!(null),
        "Grass".into(),
        "water".into(),
        "stone_floor".into(),
        "GrassWall".into(),
        "not_walkable".into(),
    ];
    let values = (1..)
        .zip(names)
        .map(|(value, name)| json!({ "value": value, "identifier": name }));
    json!({ "__type": "IntGrid", "identifier": name, "gridSize": cell, "intGridValues": Vec::from_iter(values) })
}

pub fn project(layout: &str, levels: &[Value]) -> Value {
    json!({ "worldLayout": layout, "defs": { "layers": [definition("Map", 16)] }, "levels": levels })
}

fn open(project: &Value) -> LevelAsset {
    read_files(&[("a.ldtk", project.to_string())], &default()).unwrap()
}

#[test]
fn the_top_left_wall_of_a_wide_level_lies_under_its_tile() {
    let project = project("Free", &[level("Only", [160, 320], &wide_level())]);
    // `bevy_ecs_ldtk` puts a level's bottom left corner on the origin.
    assert_eq!(
        walls(&grid_of(open(&project).map())),
        [Vec2::new(8.0, 7.5 * 16.0)]
    );
}

#[test]
fn a_value_is_a_wall_unless_its_name_is_of_ground() {
    let level = open(&project("Free", &[level("A", [0, 0], "01234567")]));
    assert_eq!(drawing(&grid_of(level.map())), ".#.#.###");
    assert_contains_all(
        level.legend().unwrap(),
        &[
            "\"Map\"",
            "1 is a wall",
            "2 (Grass) is open",
            "3 (water) is a wall",
        ],
    );
}

#[test]
fn settings_give_values_terrains_by_name_or_number() {
    let settings = LevelSettings {
        terrains: [("Water".into(), NavTerrain(5))].into(),
        values: [
            (1, NavTerrain::OPEN),
            (2, NavTerrain(2)),
            (3, NavTerrain(9)),
        ]
        .into(),
        empty: NavTerrain::BLOCKED,
        ..default()
    };
    let project = project("Free", &[level("A", [0, 0], "01234")]).to_string();
    assert_eq!(drawing(&read_with("a.ldtk", project, &settings)), "#.25.");
}

#[test]
fn levels_lie_as_the_world_has_them_or_one_lies_at_the_origin() {
    let levels = [
        level("West", [-32, 16], "#./.."),
        level("East", [0, 32], "../.#"),
    ];
    let project = open(&project("GridVania", &levels));
    let world = grid_of(project.map());
    assert_eq!(drawing(&world), "#.##/..../##.#");
    assert_eq!(world.origin(), Vec3::new(-32.0, -64.0, 0.0));
    assert!(project.warnings().is_empty());
    for name in ["East", "east", "East-iid"] {
        assert_eq!(
            walls(&grid_of(project.map_of(name))),
            [Vec2::new(24.0, 8.0)]
        );
    }
    assert_contains_all(
        &project.map_of("North").unwrap_err().to_string(),
        &["a.ldtk", "\"North\"", r#""West", "East""#],
    );
}

#[test]
fn linear_worlds_go_end_to_end_and_any_world_can_be_chosen() {
    let levels = [level("A", [-1, -1], "#./.."), level("B", [-1, -1], ".#")];
    let mut project = project("Free", &[]);
    project["worlds"] = json!([
        { "identifier": "Along", "worldLayout": "LinearHorizontal", "levels": levels },
        { "identifier": "Down", "worldLayout": "LinearVertical", "levels": levels },
    ]);
    assert_eq!(drawing(&grid_of(open(&project).map())), "#..#/..##");
    assert_eq!(drawing(&grid_of(open(&project).map_of("Down"))), "#./../.#");
}

#[test]
fn depths_become_floors_and_a_sprite_stays_on_the_first() {
    let mut levels = ["#..", ".#.", "..#"].map(|rows| level("A", [0, 0], rows));
    (levels[0]["worldDepth"], levels[2]["worldDepth"]) = ((-1).into(), 1.into());
    let grid = grid_of(open(&project("Free", &levels)).map());
    assert_eq!(drawing(&grid), ".#.|..#|#..");
    assert_eq!(
        grid.cell_at(Vec3::new(8.0, -8.0, 100.0)),
        Some(GridCell::new(0, 0, 0))
    );
}

#[test]
fn layers_of_several_sizes_share_the_finest_grid() {
    let mut project = project("Free", &[level("A", [0, 0], "#.")]);
    project["defs"]["layers"] = json!([definition("Fine", 8), definition("Map", 16)]);
    project["levels"][0]["layerInstances"] =
        json!([instance("Fine", 8, "2.../...#"), instance("Map", 16, "#.")]);
    assert_eq!(drawing(&grid_of(open(&project).map())), "##../##.#");

    let coarse = LevelSettings {
        layers: Some(vec!["Map".into()]),
        ..default()
    };
    assert_eq!(
        drawing(&read_with("a.ldtk", project.to_string(), &coarse)),
        "#."
    );
}

#[test]
fn a_level_of_part_cells_rests_on_the_origin() {
    let mut project = project("Free", &[level("A", [0, 0], "#./.#")]);
    (project["levels"][0]["pxWid"], project["levels"][0]["pxHei"]) = (20.into(), 24.into());
    assert_eq!(
        walls(&grid_of(open(&project).map())),
        [Vec2::new(24.0, 8.0), Vec2::new(8.0, 24.0)]
    );
}

#[test]
fn walls_off_the_grid_block_what_they_touch_with_a_warning() {
    let project = open(&project(
        "Free",
        &[level("A", [0, 0], ".."), level("B", [24, 0], ".#..")],
    ));
    assert_eq!(drawing(&grid_of(project.map())), "..##..");
    assert_contains_all(&project.warnings()[0], &["\"B\"", "16 pixels"]);
}

#[test]
fn levels_in_files_of_their_own_are_fetched() {
    let mut stub = level("A", [0, 0], "..");
    (stub["layerInstances"], stub["externalRelPath"]) = (Value::Null, "a/A.ldtkl".into());
    let mut files = [
        ("maps/a.ldtk", project("Free", &[stub]).to_string()),
        ("maps/a/A.ldtkl", level("A", [0, 0], ".#").to_string()),
    ];
    assert_eq!(
        drawing(&grid_of(read_files(&files, &default()).unwrap().map())),
        ".#"
    );
    assert_contains_all(
        &error_of(&files[..1]),
        &["a.ldtk", "level \"A\"", "a/A.ldtkl"],
    );
    files[1].1.truncate(40);
    assert_contains_all(&error_of(&files), &["A.ldtkl: line 1, column 40"]);
}

#[test]
fn a_world_too_large_for_one_grid_still_gives_its_levels() {
    let project = open(&project(
        "Free",
        &[
            level("Near", [0, 0], ".#"),
            level("Far", [1 << 30, 0], "#."),
        ],
    ));
    assert_contains_all(
        &project.map().unwrap_err().to_string(),
        &["is not allowed", "with_level"],
    );
    assert_eq!(drawing(&grid_of(project.map_of("Far"))), "#.");
}
