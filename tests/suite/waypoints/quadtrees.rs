//! Waypoint graphs built round obstacle shapes.

use bevy::{math::Affine2, prelude::*};
use bevy_navgraph::{
    map::{ObstacleId, Quadtree, QuadtreeError},
    prelude::*,
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// A turned box, or a disc, whose distances are worked out apart from the crate's geometry.
#[derive(Clone, Copy)]
struct Rock {
    place: Isometry2d,
    half_size: Vec2,
    is_round: bool,
}

impl Rock {
    fn gap(&self, point: Vec2) -> f32 {
        let local = self.place.inverse_transform_point(point);
        match self.is_round {
            true => (local.length() - self.half_size.x).max(0.0),
            false => (local.abs() - self.half_size).max(Vec2::ZERO).length(),
        }
    }
}

impl From<&Rock> for NavShape {
    fn from(rock: &Rock) -> Self {
        let shape = match rock.is_round {
            true => Self::from(Circle::new(rock.half_size.x)),
            false => Self::from(Rectangle {
                half_size: rock.half_size,
            }),
        };
        shape.transformed(Affine2::from_angle_translation(
            rock.place.rotation.as_radians(),
            rock.place.translation,
        ))
    }
}

fn gap_along(rocks: &[Rock], from: Vec2, to: Vec2) -> f32 {
    let samples = (from.distance(to) * 10.0) as u32 + 1;
    let points = (0..=samples).map(|sample| from.lerp(to, sample as f32 / samples as f32));
    let gaps = points.flat_map(|point| rocks.iter().map(move |rock| rock.gap(point)));
    gaps.fold(f32::MAX, f32::min)
}

fn point_in(bounds: Rect, rng: &mut Xoshiro256PlusPlus) -> Vec2 {
    bounds.min + bounds.size() * Vec2::new(rng.random(), rng.random())
}

#[test]
fn random_worlds_match_brute_force() {
    let mut found = 0;
    for seed in 0..24 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let bounds = Rect::new(
            -20.0,
            5.0,
            rng.random_range(0.0..50.0),
            rng.random_range(20.0..60.0),
        );
        let rocks = Vec::from_iter((0..5).map(|_| Rock {
            place: Isometry2d::new(
                point_in(bounds, rng),
                Rot2::radians(rng.random_range(0.0..3.0)),
            ),
            half_size: Vec2::new(rng.random_range(0.1..4.0), rng.random_range(0.1..12.0)),
            is_round: rng.random(),
        }));
        let plane = [NavPlane::XY, NavPlane::XZ][seed as usize % 2];
        let clearance = [0.0, 0.0, 1.3][seed as usize % 3];
        let tree = Quadtree::new(bounds, 1.0)
            .with_plane(plane)
            .with_clearance(clearance);
        let (graph, cells) = (tree.build(&rocks).unwrap(), tree.cells(&rocks).unwrap());
        let flat = |point: Vec3| plane.to_map(point).0;

        assert_eq!(graph.len(), cells.len());
        for ((from, start), cell) in graph.waypoints().zip(&cells) {
            assert!(cell.center().distance(flat(start)) < 1e-4 && bounds.contains(flat(start)));
            assert!(cell.size().min_element() > 0.999);
            for ((to, end), other) in graph.waypoints().zip(&cells) {
                let touches = from != to && !cell.inflate(0.01).intersect(*other).is_empty();
                assert_eq!(
                    graph.edge_cost(from, to),
                    touches.then(|| start.distance(end)),
                    "seed {seed}"
                );
                if touches && from < to {
                    assert!(
                        gap_along(&rocks, flat(start), flat(end)) > clearance,
                        "seed {seed}"
                    );
                }
            }
        }

        let nav = NavGraph::from(graph);
        for _ in 0..60 {
            let (from, to) = (point_in(bounds, rng), point_in(bounds, rng));
            match nav.find_path(
                plane.to_world(from, 0.0),
                plane.to_world(to, 0.0),
                &default(),
            ) {
                Ok(path) => {
                    found += 1;
                    for segment in path.points().windows(2) {
                        assert!(
                            gap_along(&rocks, flat(segment[0]), flat(segment[1])) > 0.0,
                            "seed {seed}"
                        );
                    }
                }
                // Only a gap under four cells wide may be missed.
                Err(error) => assert!(
                    gap_along(&rocks, from, to) < clearance + 2.0,
                    "seed {seed}: {error}"
                ),
            }
        }
    }
    assert!(found > 700);
}

#[test]
fn a_point_beside_a_thin_wall_stays_on_its_own_side() {
    // Just past a line that would otherwise be the side of a huge empty cell.
    let wall = NavShape::from(Rectangle::new(0.1, 3_000.0)).at(Vec2::new(0.3, 0.0));
    let tree = Quadtree::new(Rect::new(-2048.0, -2048.0, 2048.0, 2048.0), 2.0);
    let nav = NavGraph::from(tree.build([wall]).unwrap());
    let path = nav.find_path(Vec2::new(0.2, 0.0), Vec2::new(0.4, 0.0), &default());
    assert!((3_000.0..3_100.0).contains(&path.unwrap().length()));
    assert!(
        nav.obstacles()
            .map(|(id, ..)| id)
            .eq([ObstacleId::Fixed(0)])
    );
}

#[test]
fn the_bay_of_a_concave_shape_is_open_and_its_inside_is_not() {
    let corners = [
        (0, 0),
        (9, 0),
        (9, 9),
        (6, 9),
        (6, 3),
        (3, 3),
        (3, 9),
        (0, 9),
    ];
    let cup = Polygon::new(corners.map(|corner| IVec2::from(corner).as_vec2() * 10.0));
    let graph = Quadtree::new(Rect::new(-50.0, -50.0, 150.0, 150.0), 1.0).build([cup]);
    let nav = NavGraph::from(graph.unwrap());
    let from_below = |goal| nav.find_path(Vec2::new(45.0, -10.0), goal, &default());
    assert!(from_below(Vec2::new(45.0, 40.0)).unwrap().length() > 200.0);
    assert!(matches!(
        from_below(Vec2::splat(15.0)),
        Err(PathError::GoalBlocked(_))
    ));
}

#[test]
fn a_world_of_a_million_cells_a_side_needs_few_waypoints() {
    let rock = |n| NavShape::from(Circle::new(5.0)).at(Vec2::splat(n as f32 * 45_000.0));
    let graph = Quadtree::new(Rect::new(0.0, 0.0, 1e6, 1e6), 1.0)
        .build((1..=20).map(rock))
        .unwrap();
    assert!(graph.len() < 10_000, "{}", graph.len());
    assert!(
        NavGraph::from(graph)
            .find_path(Vec2::ZERO, Vec2::splat(1e6), &default())
            .is_ok()
    );
}

const NOTHING: [Circle; 0] = [];

#[test]
fn the_greatest_cell_size_splits_empty_space() {
    let tree = Quadtree::new(Rect::new(0.0, 0.0, 256.0, 256.0), 1.0).with_max_cell_size(20.0);
    assert!(
        tree.cells(NOTHING)
            .unwrap()
            .iter()
            .map(Rect::width)
            .eq([16.0; 256])
    );
}

#[test]
fn bad_input_is_refused_by_name() {
    let bounds = Rect::new(0.0, 0.0, 4096.0, 4096.0);
    let tree = Quadtree::new(bounds, 1.0);
    let refusal = |tree: Quadtree| tree.build(NOTHING).unwrap_err();
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let bad_bounds = Rect {
            max: Vec2::new(9.0, bad),
            ..bounds
        };
        assert!(matches!(
            refusal(Quadtree::new(bad_bounds, 1.0)),
            QuadtreeError::Bounds(_)
        ));
        assert!(
            refusal(Quadtree::new(bounds, bad))
                .to_string()
                .contains(&format!("size is {bad},"))
        );
    }
    assert!(matches!(
        refusal(Quadtree::new(bounds, 1e-4)),
        QuadtreeError::MinCellSize { .. }
    ));
    assert_eq!(
        refusal(tree.with_clearance(-1.0)),
        QuadtreeError::Clearance(-1.0)
    );
    assert_eq!(
        refusal(tree.with_max_cell_size(0.5)),
        QuadtreeError::MaxCellSize(0.5)
    );
    assert_eq!(
        refusal(tree.with_max_cell_size(1.0)),
        QuadtreeError::TooManyCells
    );
    let error = tree
        .build([Circle::new(1.0), Circle::new(-2.0)])
        .unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("obstacle 1 is refused: the shape's size is -2")
    );
}

/// A wall along x = 50, with a slit 2 wide at y = 30 and a gap 7 wide at `gap_y`.
fn wall_with_slit_and_gap(gap_y: f32) -> [Rock; 3] {
    [(-9.0, 29.0), (31.0, gap_y - 3.5), (gap_y + 3.5, 109.0)].map(|(low, high): (f32, f32)| Rock {
        place: Isometry2d::from_xy(50.0, low.midpoint(high)),
        half_size: Vec2::new(2.0, (high - low) / 2.0),
        is_round: false,
    })
}

#[test]
fn each_body_takes_the_nearest_gap_that_it_fits() {
    for (step, min_cell) in (0..12).flat_map(|step| [(step, 0.25), (step, 0.5), (step, 0.6)]) {
        let gap_y = 70.0 + step as f32 * 0.19;
        let rocks = wall_with_slit_and_gap(gap_y);
        let tree = Quadtree::new(Rect::new(0.0, 0.0, 100.0, 100.0), min_cell);
        let nav = NavGraph::from(tree.build(&rocks).unwrap());
        let takes_the_gap = |radius| {
            let traveller = Traveller::default().with_radius(radius);
            let path = nav.navigator(&traveller).find_path(
                vec2(20.0, 30.0),
                vec2(80.0, 30.0),
                &default(),
            )?;
            for ends in path.points().windows(2) {
                assert!(gap_along(&rocks, ends[0].xy(), ends[1].xy()) >= radius * 0.998);
            }
            Ok(path.points().iter().any(|point| point.y > 60.0))
        };
        let expected = [
            Ok(false),
            Ok(false),
            Ok(true),
            Ok(true),
            Err(PathError::Unreachable),
        ];
        assert_eq!(
            [0.0, 0.4, 2.5, 2.8, 3.6].map(takes_the_gap),
            expected,
            "{gap_y}, {min_cell}"
        );
    }
}

#[test]
fn the_clearance_of_a_tree_and_the_radius_of_a_traveller_do_not_add_up() {
    let tree = Quadtree::new(Rect::new(0.0, 0.0, 100.0, 100.0), 0.25).with_clearance(3.0);
    let nav = NavGraph::from(tree.build(&wall_with_slit_and_gap(70.0)).unwrap());
    let cost = |radius| {
        let traveller = Traveller::default().with_radius(radius);
        let path =
            nav.navigator(&traveller)
                .find_path(vec2(20.0, 30.0), vec2(80.0, 30.0), &default());
        path.unwrap().cost()
    };
    assert_eq!(cost(3.0), cost(0.0));
}
