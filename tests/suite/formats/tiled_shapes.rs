//! Lines, points and collision shapes in a Tiled map, on a grid and on a mesh.

use bevy::prelude::*;
use bevy_navgraph::{formats::LevelAsset, prelude::*};

use super::tiled_walls::open;
use crate::support::levels::{
    ORTHOGONAL, drawing, grid_of, layer, layer_of, read, read_files, tmx, walls,
};

const ISOMETRIC: &str = r#"orientation="isometric" tilewidth="64" tileheight="32""#;

fn on_collisions(objects: &str) -> String {
    format!(r#"<objectgroup name="Collisions">{objects}</objectgroup>"#)
}

fn polyline(points: &str) -> String {
    on_collisions(&format!(
        r#"<object x="0" y="0"><polyline points="{points}"/></object>"#
    ))
}

/// The pairs of cells with a thin wall between them.
fn thin_walls(grid: &NavGrid) -> Vec<[(i32, i32); 2]> {
    let walls = grid
        .edges()
        .filter(|&(.., terrain)| terrain == NavTerrain::BLOCKED);
    let pairs = walls.map(|(from, to, _)| [(from.x, from.y), (to.x, to.y)]);
    let mut pairs = Vec::from_iter(pairs.filter(|[from, to]| from < to));
    pairs.sort();
    pairs
}

#[test]
fn a_line_along_a_border_is_a_thin_wall() {
    let across = vec![[(1, 0), (1, 1)], [(2, 0), (2, 1)]];
    for (body, expected) in [
        (polyline("16,32 48,32"), across.clone()),
        (polyline("48.5,31 15,33"), across.clone()),
        (
            on_collisions(r#"<object x="16" y="32" width="32"/>"#),
            across.clone(),
        ),
        (
            on_collisions(
                r#"<object x="48" y="32" rotation="180"><polyline points="0,0 32,0"/></object>"#,
            ),
            across,
        ),
        (
            polyline("16,0 16,16 0,16"),
            vec![[(0, 1), (0, 2)], [(0, 2), (1, 2)]],
        ),
        (
            polyline("48,2 48,22"),
            vec![[(2, 1), (3, 1)], [(2, 2), (3, 2)]],
        ),
        (polyline("16,-90000 16,16"), vec![[(0, 2), (1, 2)]]),
        (polyline("0,0 64,0 64,48 0,48 0,0"), vec![]),
    ] {
        for shape in [
            ORTHOGONAL,
            &ISOMETRIC.replace("64", "48").replace("32", "16"),
        ] {
            let grid = read("a.tmx", tmx(shape, (4, 3), &body));
            assert_eq!(drawing(&grid), "..../..../....", "{body}");
            assert_eq!(thin_walls(&grid), expected, "{body}");
        }
    }
}

#[test]
fn a_fence_parts_a_grid_and_a_mesh_even_where_it_cuts_through_cells() {
    for points in [
        "64,0 64,48",
        "64,0 64,16 80,32 80,48",
        "65,0 63,17 52,30 48,32 48,48",
    ] {
        let level = open((7, 3), &polyline(points));
        assert!(level.warnings().is_empty());
        for nav in [level.map().unwrap(), level.mesh().unwrap()] {
            let goes_to = |goal| nav.find_path(vec2(0.0, 32.0), goal, &default()).is_ok();
            assert!(
                goes_to(Vec2::ZERO) && !goes_to(vec2(96.0, 32.0)),
                "{points}"
            );
        }
    }
}

#[test]
fn lines_follow_the_sides_of_hexagons_and_staggered_tiles() {
    for (shape, points, count) in [
        (
            r#"orientation="hexagonal" hexsidelength="32""#,
            "0,48 32,64 64,48 64,16",
            3,
        ),
        (
            r#"orientation="hexagonal" hexsidelength="20""#,
            "32,64 64,42 64,22",
            2,
        ),
        (r#"orientation="staggered""#, "64,32 128,96", 2),
    ] {
        let shape =
            format!(r#"{shape} tilewidth="64" tileheight="64" staggeraxis="y" staggerindex="odd""#);
        let bare = read("a.tmx", tmx(&shape, (3, 4), ""));
        let grid = read("a.tmx", tmx(&shape, (3, 4), &polyline(points)));
        assert_eq!(drawing(&grid), drawing(&bare), "{shape}");
        // The first side of the first line is on the edge of the map.
        let on_the_edge = usize::from(points.starts_with("0,"));
        assert_eq!(thin_walls(&grid).len(), count - on_the_edge, "{shape}");
    }
}

/// A map whose only tile has these collision shapes. `gids` are the tiles of its one layer.
fn shaped(tileset: &str, shapes: &str, size: (usize, usize), gids: &str) -> LevelAsset {
    let tileset = format!(
        r#"<tileset firstgid="1" {tileset}<tile id="0"><objectgroup>{shapes}</objectgroup></tile></tileset>"#
    );
    let tiles = layer_of(
        "Tiles",
        size,
        &format!(r#"<data encoding="csv">{gids}</data>"#),
    );
    read_files(
        &[("a.tmx", tmx(ORTHOGONAL, size, &(tileset + &tiles)))],
        &default(),
    )
    .unwrap()
}

const SMALL_TILES: &str = r#"tilewidth="16" tileheight="16">"#;

#[test]
fn points_labels_and_sensors_are_no_walls() {
    for shape in [
        r#"<object x="8" y="8"><point/></object>"#,
        r#"<object x="8" y="8"/>"#,
        r#"<object width="16" height="16"><text>Mind the gap</text></object>"#,
        r#"<object type="Trigger" width="16" height="16"/>"#,
    ] {
        let level = shaped(SMALL_TILES, shape, (1, 1), "1");
        assert_eq!(drawing(&grid_of(level.map())), ".", "{shape}");
        assert_eq!(
            drawing(&grid_of(open((1, 1), &on_collisions(shape)).map())),
            ".",
            "{shape}"
        );
    }
    let beside = r#"<object x="8" y="8"><point/></object><object width="4" height="4"/>"#;
    assert_eq!(
        drawing(&grid_of(shaped(SMALL_TILES, beside, (1, 1), "1").map())),
        "#"
    );
}

#[test]
fn a_tile_whose_shape_is_a_line_on_its_border_is_a_thin_wall() {
    let left_side = r#"<object x="0" y="0"><polyline points="0,0 0,16"/></object>"#;
    let flipped = 1_u32 << 31 | 1;
    let grid = grid_of(shaped(SMALL_TILES, left_side, (4, 1), &format!("0,1,{flipped},0")).map());
    assert_eq!(drawing(&grid), "....");
    assert_eq!(thin_walls(&grid), [[(0, 0), (1, 0)], [(2, 0), (3, 0)]]);
}

/// The box round a mesh's obstacles.
fn walled_box(level: &LevelAsset) -> Rect {
    let nav = level.mesh().unwrap();
    let vertices = nav.obstacles().flat_map(|(_, shape, ..)| shape.outline());
    vertices.fold(Rect::EMPTY, |all, vertex| all.union_point(vertex))
}

#[test]
fn on_a_mesh_a_tile_walls_only_its_shape_however_it_is_flipped() {
    // At the top left, 8 wide and 2 high. The tile spans -8 to 8.
    let corner = r#"<object width="8" height="2"/>"#;
    for (flips, expected) in [
        (0b000, Rect::new(-8.0, 6.0, 0.0, 8.0)),
        (0b100, Rect::new(0.0, 6.0, 8.0, 8.0)),
        (0b010, Rect::new(-8.0, -8.0, 0.0, -6.0)),
        (0b110, Rect::new(0.0, -8.0, 8.0, -6.0)),
        (0b001, Rect::new(-8.0, 0.0, -6.0, 8.0)),
        (0b101, Rect::new(6.0, 0.0, 8.0, 8.0)),
        (0b011, Rect::new(-8.0, -8.0, -6.0, 0.0)),
        (0b111, Rect::new(6.0, -8.0, 8.0, 0.0)),
    ] {
        let level = shaped(
            SMALL_TILES,
            corner,
            (2, 1),
            &format!("{},0", (flips as u32) << 29 | 1),
        );
        assert_eq!(walled_box(&level), expected, "{flips:03b}");
        assert_eq!(drawing(&grid_of(level.map())), "#.");
        let nav = level.mesh().unwrap();
        let reaches = |goal| nav.find_path(vec2(16.0, 0.0), goal, &default()).is_ok();
        assert!(
            reaches(-expected.center()) && !reaches(expected.center()),
            "{flips:03b}"
        );
    }
}

#[test]
fn a_large_tile_stands_on_the_bottom_left_of_its_cell() {
    let trunk = r#"<object x="12" y="40" width="8" height="8"/>"#;
    for (tileset, expected) in [
        (
            r#"tilewidth="32" tileheight="48">"#,
            Rect::new(4.0, -8.0, 12.0, 0.0),
        ),
        (
            r#"tilewidth="32" tileheight="48"><tileoffset x="-8" y="-4"/>"#,
            Rect::new(-4.0, -4.0, 4.0, 4.0),
        ),
        (
            r#"tilewidth="64" tileheight="64" tilerendersize="grid">"#,
            Rect::new(-5.0, -4.0, -3.0, -2.0),
        ),
    ] {
        assert_eq!(
            walled_box(&shaped(tileset, trunk, (2, 1), "1,0")),
            expected,
            "{tileset}"
        );
    }
}

#[test]
fn the_shapes_of_neighbouring_tiles_leave_no_slit_and_whole_tiles_need_none() {
    let rail = r#"<object x="6" width="4" height="16"/>"#;
    let nav = shaped(SMALL_TILES, rail, (3, 3), "0,1,0,0,1,0,0,1,0")
        .mesh()
        .unwrap();
    let goes_to = |x| {
        nav.find_path(vec2(0.0, 8.0), vec2(x, 8.0), &default())
            .is_ok()
    };
    assert!(goes_to(13.0) && !goes_to(32.0));

    let nav = shaped(
        SMALL_TILES,
        r#"<object width="16" height="16"/>"#,
        (3, 1),
        "0,1,0",
    )
    .mesh()
    .unwrap();
    assert_eq!(nav.obstacles().count(), 0);
    assert!(
        nav.find_path(Vec2::ZERO, vec2(32.0, 0.0), &default())
            .is_err()
    );
}

#[test]
fn collision_shapes_follow_an_isometric_tilesets_grid() {
    let tileset = r#"<tileset firstgid="1" tilewidth="64" tileheight="96"><grid orientation="isometric" width="64" height="32"/>
        <tile id="0"><objectgroup><object x="4" y="4" width="24" height="24"/></objectgroup></tile></tileset>"#;
    let placed =
        r#"<objectgroup><object gid="1" x="96" y="64" width="64" height="96"/></objectgroup>"#;
    let levels = [placed, &layer("Tiles", "..../..1./....")].map(|body| {
        let file = tmx(ISOMETRIC, (4, 3), &(tileset.to_owned() + body));
        read_files(&[("a.tmx", file)], &default()).unwrap()
    });
    for level in levels {
        let grid = grid_of(level.map());
        assert_eq!(drawing(&grid), "..../..#./....");
        assert_eq!(
            walled_box(&level),
            Rect::from_center_size(walls(&grid)[0], vec2(48.0, 24.0))
        );
    }
}

#[test]
fn odd_sizes_of_hexagons_and_staggered_tiles_are_halved_as_integers() {
    // The centre of tile (40, 40), as the editor draws it.
    for (shape, x, y) in [
        (
            r#"orientation="hexagonal" tilewidth="65" tileheight="89" hexsidelength="45" staggeraxis="y""#,
            40 * 64 + 32,
            40 * 67 + 44,
        ),
        (
            r#"orientation="hexagonal" tilewidth="89" tileheight="65" hexsidelength="44" staggeraxis="x""#,
            40 * 66 + 44,
            40 * 64 + 32,
        ),
        (
            r#"orientation="staggered" tilewidth="65" tileheight="33" staggeraxis="y""#,
            40 * 64 + 32,
            40 * 16 + 16,
        ),
    ] {
        let shape = format!(r#"{shape} staggerindex="odd""#);
        let object = on_collisions(&format!(
            r#"<object x="{x}" y="{y}" width="1" height="1"/>"#
        ));
        let mut rows = vec![".".repeat(42); 42];
        rows[40].replace_range(40..41, "#");
        let [by_object, by_tile] = [object, layer("Walls", &rows.join("/"))]
            .map(|body| drawing(&read("a.tmx", tmx(&shape, (42, 42), &body))));
        assert_eq!(by_object, by_tile, "{shape}");
    }
}
