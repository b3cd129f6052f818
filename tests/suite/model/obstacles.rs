//! Obstacles of every shape cover the terrain without changing it.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{assert_says, cases::open_map};

#[test]
fn obstacles_move_grow_and_overlap_without_harming_the_terrain() {
    let mut nav = NavGraph::from(NavGrid::from_ascii("234567").unwrap());
    let row = |nav: &NavGraph| -> String {
        let grid = nav.grid().unwrap();
        grid.cells()
            .map(|cell| grid.terrain(cell).unwrap().0.to_string())
            .collect()
    };
    let place = |nav: &mut NavGraph, id: u64, left: f32, right: f32| {
        let shape = NavShape::from(Rectangle::new(right - left, 1.0));
        nav.place_obstacle(
            id,
            shape.at(vec2(left.midpoint(right), 0.5)),
            NavTerrain::BLOCKED,
            0,
        )
        .unwrap();
        row(nav)
    };
    assert_eq!(place(&mut nav, 1, 0.0, 1.0), "034567");
    assert_eq!(place(&mut nav, 1, 1.0, 2.0), "204567");
    assert_eq!(place(&mut nav, 1, 1.0, 4.0), "200067");
    assert_eq!(place(&mut nav, 2, 3.0, 5.0), "200007");
    nav.set_terrain(ivec2(3, 0), NavTerrain(9)).unwrap();
    nav.remove_obstacle(1);
    assert_eq!(row(&nav), "234007");
    nav.remove_obstacle(2);
    assert_eq!(row(&nav), "234967");
}

#[test]
fn bevys_rounder_shapes_are_obstacles_too() {
    let kite = ConvexPolygon::new([
        vec2(-2.4, 0.0),
        vec2(0.0, -0.4),
        vec2(0.9, 0.0),
        vec2(0.0, 0.4),
    ]);
    for (shape, expected) in [
        (NavShape::from(Ellipse::new(2.3, 0.6)), ".###./#####/.###."),
        (RegularPolygon::new(0.9, 4).into(), "..#../.###./..#.."),
        (kite.unwrap().into(), "...../####./....."),
    ] {
        let mut nav = NavGraph::from(NavGrid::new(uvec2(5, 3)).unwrap());
        nav.place_obstacle(0, shape.at(vec2(2.5, 1.5)), NavTerrain::BLOCKED, 0)
            .unwrap();
        let (grid, expected) = (
            nav.grid().unwrap(),
            crate::support::app::ascii_grid(expected),
        );
        assert!(
            grid.cells()
                .all(|cell| grid.terrain(cell) == expected.terrain(cell))
        );
    }
}

#[test]
fn a_bad_shape_leaves_the_old_one_in_place() {
    let mut nav = open_map(3, 1);
    let block = NavShape::from(Circle::new(0.3)).at(vec2(1.5, 0.5));
    nav.place_obstacle(1, block.clone(), NavTerrain::BLOCKED, 0)
        .unwrap();
    for (shape, message) in [
        (Circle { radius: -1.0 }.into(), "size is -1,"),
        (Circle { radius: f32::NAN }.into(), "size is NaN,"),
        (
            Rectangle {
                half_size: vec2(1.0, -1.0),
            }
            .into(),
            "size is -2,",
        ),
        (
            Rectangle {
                half_size: vec2(f32::NAN, 1.0),
            }
            .into(),
            "is NaN,",
        ),
        (
            Capsule2d {
                radius: 1.0,
                half_length: -2.0,
            }
            .into(),
            "size is -4,",
        ),
        (Polygon::new([Vec2::ZERO, Vec2::X]).into(), "this one has 2"),
        (Polygon::new([]).into(), "this one has 0"),
        (block.clone().at(Vec2::INFINITY), "the shape is inf,"),
    ] {
        assert_says(
            nav.place_obstacle(1, shape, NavTerrain::BLOCKED, 0),
            message,
        );
    }
    assert!(nav.obstacles().map(|(_, shape, ..)| shape).eq([&block]));
    assert_eq!(
        nav.grid().unwrap().terrain(IVec2::X),
        Some(NavTerrain::BLOCKED)
    );
}
