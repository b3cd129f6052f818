//! What the names and classes in a Tiled map are taken to mean.

use bevy::prelude::*;
use bevy_navgraph::{formats::LevelSettings, prelude::*};

use super::tiled_walls::{drawn, drawn_with, open, with_property};
use crate::support::levels::{assert_contains_all, layer};

fn group(name: &str, inside: &str) -> String {
    format!(r#"<group name="{name}">{inside}</group>"#)
}

fn objects(name: &str, inside: &str) -> String {
    format!(r#"<objectgroup name="{name}">{inside}</objectgroup>"#)
}

/// Its first tile has the global id 10.
fn tileset(tiles: &str) -> String {
    format!(
        r#"<tileset firstgid="10" name="more" tilewidth="16" tileheight="16">{tiles}</tileset>"#
    )
}

fn with_tile(tile: &str, layer_name: &str) -> String {
    tileset(tile) + &layer(layer_name, "01").replace("0,1", "0,10")
}

const TOP_ROW: &str = r#"<object width="64" height="16"/>"#;

#[test]
fn a_wall_layer_is_art_where_a_collision_layer_overlaps_it() {
    for collision in [
        objects("Collisions", TOP_ROW),
        layer("collider_map", "1111/...."),
        layer("COLLISIONMAP", "1111/...."),
        group("Collision", &layer("Buildings", "1111/....")),
    ] {
        for wall in [
            layer("Wall", "1111/1111"),
            layer("stone-walls", "1111/1111"),
            group("Obstacles", &layer("Trees", "1111/1111")),
            objects(
                "Walls",
                r#"<object gid="1" y="32" width="64" height="32"/>"#,
            ),
        ] {
            for body in [wall.clone() + &collision, collision.clone() + &wall] {
                assert_eq!(drawn((4, 2), &body), "####/....", "{body}");
            }
        }
    }
    let body = layer("Wall", "1111/1111") + &objects("Collisions", TOP_ROW);
    assert_contains_all(
        open((4, 2), &body).legend().unwrap(),
        &["\"Wall\" is art", "\"Collisions\" is wall", "wall_layers"],
    );
    let both = LevelSettings {
        wall_layers: Some(vec!["Wall".into(), "Collisions".into()]),
        ..default()
    };
    assert_eq!(drawn_with((4, 2), &body, &both), "####/####");
}

#[test]
fn a_wall_layer_still_counts_if_it_is_left_alone_or_only_brushed() {
    let collision = objects("Collisions", TOP_ROW);
    assert_eq!(
        drawn((4, 2), &(layer("Walls", "..../1..1") + &collision)),
        "####/#..#"
    );
    assert_eq!(
        drawn((2, 1), &(layer("Walls", "1.") + &layer("Collision", ".."))),
        "#."
    );
    let brushed = layer("Walls", "111111111111/............")
        + &layer("Collision", "1.........../1....1......");
    assert_eq!(drawn((12, 2), &brushed), "############/#....#......");
    // Its own property, and a bare shape, are no guesses.
    let solid = with_property(&layer("Walls", "1111/1..."), "solid", "true");
    assert_eq!(drawn((4, 2), &(solid + &collision)), "####/#...");
    let shape = objects("Walls", r#"<object width="16" height="32"/>"#);
    assert_eq!(drawn((4, 2), &(shape + &collision)), "####/#...");
}

#[test]
fn the_shadows_and_decorations_of_walls_are_art() {
    for name in [
        "Wall Shadows",
        "wall_decor",
        "WallDetails",
        "wallshadow",
        "BGWalls",
        "Floor and walls",
    ] {
        assert_eq!(
            drawn((2, 1), &(layer(name, "1.") + &layer("Walls", ".1"))),
            ".#",
            "{name}"
        );
    }
    let grouped = group("Walls", &(layer("Shadows", "1.") + &layer("Bricks", ".1")));
    assert_eq!(drawn((2, 1), &grouped), ".#");
    for name in [
        "Decor collision",
        "Roof colliders",
        "Solid decor",
        "not_walkable",
        "Unwalkable",
        "WallTops",
        "Shop walls",
    ] {
        assert_eq!(drawn((2, 1), &layer(name, "1.")), "#.", "{name}");
    }
    assert_eq!(drawn((2, 1), &layer("Decorations", "13")), ".#");
}

#[test]
fn nothing_overhead_blocks() {
    let world = layer("World", "3...");
    for name in [
        "Above Player",
        "aboveplayer",
        "OVERHEAD",
        "Roofs",
        "tree_tops_over",
        "Treetops",
        "Canopy",
        "Foreground",
        "Walls above",
        "NoCollision",
    ] {
        for above in [layer(name, ".236"), group(name, &layer("Leaves", ".236"))] {
            assert_eq!(drawn((4, 1), &(world.clone() + &above)), "#...", "{above}");
        }
    }
    let body = world + &layer("Roof", ".3..");
    assert_contains_all(
        open((4, 1), &body).legend().unwrap(),
        &["\"Roof\" is overhead", "`LevelSettings::layers`"],
    );
    let named = LevelSettings {
        layers: Some(vec!["World".into(), "Roof".into()]),
        ..default()
    };
    assert_eq!(drawn_with((4, 1), &body, &named), "##..");
    assert_eq!(drawn((2, 1), &layer("Above ground", "3.")), "#.");
    assert_eq!(
        drawn(
            (2, 1),
            &with_property(&layer("Roof", "1."), "solid", "true")
        ),
        "#."
    );
    assert_eq!(
        drawn((2, 1), &group("Roof", &layer("Collision", "1."))),
        "#."
    );
}

#[test]
fn a_foreground_that_has_the_only_walls_is_the_level() {
    let level = layer("Background", "11") + &layer("Foreground", "3.");
    assert_eq!(drawn((2, 1), &level), "#.");
}

#[test]
fn classes_count_as_the_names_of_layers_do() {
    for attribute in ["type", "class"] {
        let tile = |class| format!(r#"<tile id="0" {attribute}="{class}"/>"#);
        for class in ["Wall", "stone_walls", "Collider", "SOLID"] {
            assert_eq!(
                drawn((2, 1), &with_tile(&tile(class), "Tiles")),
                ".#",
                "{class}"
            );
            let object = format!(r#"<object {attribute}="{class}" width="16" height="16"/>"#);
            assert_eq!(drawn((2, 1), &objects("Things", &object)), "#.", "{class}");
        }
        for class in [
            "Wallet",
            "WallTorch",
            "CollisionTrigger",
            "NonSolid",
            "Grass",
        ] {
            assert_eq!(
                drawn((2, 1), &with_tile(&tile(class), "Tiles")),
                "..",
                "{class}"
            );
        }
        assert_eq!(drawn((2, 1), &with_tile(&tile("Wall"), "Overhead")), "..");
        assert_eq!(drawn((2, 1), &with_tile(&tile("Shadow"), "Walls")), "..");
    }
    let body = with_tile(r#"<tile id="0" type="Wall"/>"#, "Tiles");
    assert_contains_all(
        open((2, 1), &body).legend().unwrap(),
        &["class \"Wall\" is wall", "`terrains`"],
    );
    let opened = LevelSettings {
        terrains: [("wall".into(), NavTerrain::OPEN)].into(),
        ..default()
    };
    assert_eq!(drawn_with((2, 1), &body, &opened), "..");
    let secret = r#"<tile id="0" type="Wall"><properties><property name="solid" value="false"/></properties></tile>"#;
    assert_eq!(drawn((2, 1), &with_tile(secret, "Tiles")), "..");
}

#[test]
fn the_members_of_a_class_count_at_any_depth() {
    let class = |name: &str, members: &str| {
        format!(
            r#"<property name="it" type="class" propertytype="{name}"><properties>{members}</properties></property>"#
        )
    };
    let solid = r#"<property name="solid" type="bool" value="true"/>"#;
    for (property, expected) in [
        (class("Physics", solid), ".#"),
        (class("Tile", &class("Physics", solid)), ".#"),
        (
            class(
                "Physics",
                r#"<property name="walkable" type="bool" value="false"/>"#,
            ),
            ".#",
        ),
        (
            class("Nav", r#"<property name="cost" type="int" value="6"/>"#),
            ".6",
        ),
        (class("game::level::Wall", ""), ".#"),
        (class("Collider", &solid.replace("true", "false")), ".."),
        (class("avian2d::CollisionLayers", ""), ".."),
    ] {
        let tile = format!(r#"<tile id="0"><properties>{property}</properties></tile>"#);
        assert_eq!(
            drawn((2, 1), &with_tile(&tile, "Tiles")),
            expected,
            "{property}"
        );
    }
}

#[test]
fn where_only_a_floor_is_painted_the_rest_is_wall() {
    let floor = layer("Floors", ".11.");
    assert_eq!(drawn((4, 1), &floor), "#..#");
    let level = open((4, 1), &floor);
    assert_contains_all(level.legend().unwrap(), &["walls_round_ground"]);
    assert!(level.warnings().is_empty());
    assert_eq!(
        drawn((4, 1), &(floor.clone() + &layer("Walls", "1..."))),
        "#..."
    );
    let unwalled = LevelSettings {
        walls_round_ground: false,
        ..default()
    };
    assert_eq!(drawn_with((4, 1), &floor, &unwalled), "....");
}

#[test]
fn a_games_own_cost_is_left_to_the_game() {
    let priced = |price: &str, shape: &str| {
        format!(
            r#"<object id="7" x="16" width="16" height="16"><properties><property name="cost" value="{price}"/></properties>{shape}</object>"#
        )
    };
    let level = |name, object: String| layer("Walls", "1.") + &objects(name, &object);
    for price in ["500", "-1", "2.5", "three gems"] {
        let body = level("Things", priced(price, ""));
        assert_eq!(drawn((2, 1), &body), "#.");
        assert_contains_all(
            &open((2, 1), &body).warnings().join("\n"),
            &["layer \"Things\", object 7", price, "cost_property"],
        );
    }
    for price in ["0", "5", "500"] {
        for body in [
            level("Things", priced(price, "<point/>")),
            level("Shop items", priced(price, "")),
        ] {
            assert_eq!(drawn((2, 1), &body), "#.");
            assert!(open((2, 1), &body).warnings().is_empty());
        }
    }
}
