//! `NavMesh::bake`, and queries on what it gives.

use bevy::{math::Affine3A, prelude::*};
use bevy_navgraph::prelude::*;

use super::{Model, VOXEL, bridge, ground, hill, path};
use crate::{formats::nav_ron::restored, support::rng::for_seeds};

#[test]
fn flat_ground_has_no_kink_or_gap_at_a_seam() {
    for offset in [Vec3::ZERO, vec3(-20_000.0, 300.0, 9_000.0)] {
        let mut model = ground();
        model
            .vertices
            .iter_mut()
            .for_each(|vertex| *vertex += offset);
        let nav = model.bake();
        for_seeds(50, |rng| {
            let [from, to] = [(); 2].map(|()| {
                offset + vec3(rng.real(1.0, 39.0) as f32, 0.0, rng.real(1.0, 29.0) as f32)
            });
            let path = path(&nav, rng.pick(&[0.0, 0.5]), from, to).unwrap();
            assert_eq!(path.points().len(), 2, "{:?}", path.points());
            assert!(
                path.points()[1].distance(to) < 1e-3,
                "{:?} for {to}",
                path.points()
            );
        });
    }
}

#[test]
fn a_solid_has_no_floor_inside_and_a_sheet_has_one_beneath() {
    let (min, max) = (vec3(5.0, 0.0, 5.0), vec3(25.0, 6.0, 25.0));
    let floors_within = |model: Model| {
        let is_within =
            |at: &Vec3| at.cmpgt(min + vec3(1.0, -1.0, 1.0)).all() && at.cmplt(max - 1.0).all();
        model
            .try_bake(default())
            .unwrap()
            .polygons()
            .filter(|(_, outline)| outline.iter().any(is_within))
            .count()
    };
    assert_eq!(floors_within(ground().with_box(min, max)), 0);
    assert_eq!(
        floors_within(ground().with_box(min - Vec3::Y, max).with_box(min, max)),
        0
    );
    let tower = Affine3A::from_translation(vec3(15.0, 3.0, 15.0));
    assert_eq!(
        floors_within(ground().with_mesh(Cylinder::new(14.5, 6.0), tower)),
        0
    );
    let roof = |model: Model| model.with_floor(min.xz(), max.xz(), 6.0);
    assert!(floors_within(roof(roof(ground()))) > 0);
}

#[test]
fn headroom_steps_and_slopes_are_as_the_settings_say() {
    let crosses = |model: Model, height: f32| {
        path(
            &model.bake(),
            0.3,
            vec3(3.0, 0.0, 15.0),
            vec3(37.0, height, 15.0),
        )
        .is_ok()
    };
    for x in [12.0, 12.75, 20.0] {
        let beam = |height| ground().with_box(vec3(x, height, -1.0), vec3(x + 1.0, 4.0, 31.0));
        assert_eq!(
            [2.0, 1.85].map(|height| crosses(beam(height), 0.0)),
            [true, false],
            "{x}"
        );
        let terrace = |height| ground().with_box(vec3(x, 0.0, -1.0), vec3(41.0, height, 31.0));
        assert_eq!(
            [0.4, 0.5, 0.7].map(|height| crosses(terrace(height), height)),
            [true, false, false],
            "{x}"
        );
        let ramp = |degrees: f32| {
            let top = x + 3.0 / ops::tan(degrees.to_radians());
            let corners = [
                vec3(x, 0.0, 0.0),
                vec3(x, 0.0, 30.0),
                vec3(top, 3.0, 30.0),
                vec3(top, 3.0, 0.0),
            ];
            ground()
                .with_quad(corners)
                .with_floor(vec2(top, 0.0), vec2(40.0, 30.0), 3.0)
        };
        assert_eq!(
            [45.0, 48.0].map(|degrees| crosses(ramp(degrees), 3.0)),
            [true, false],
            "{x}"
        );
    }
}

#[test]
fn one_bake_serves_every_radius_across_storeys() {
    let nav = bridge().bake();
    let (under, over) = (vec3(25.0, 0.0, 11.5), vec3(25.0, 3.0, 11.5));
    let across = path(&nav, 0.4, under - Vec3::Z * 8.0, under + Vec3::Z * 8.0).unwrap();
    assert!((across.cost() - 16.0).abs() < 1e-3, "{:?}", across.points());
    for radius in [0.0, 0.4, 1.0] {
        let up = path(&nav, radius, under, over).unwrap();
        assert!(
            (38.0..48.0).contains(&up.cost()),
            "{radius}: {:?}",
            up.points()
        );
        assert!(up.points().last().unwrap().distance(over) < 0.01);
    }
    assert!(path(&nav, 2.0, under, over).is_err());
}

/// Crates, poles and walls with no thickness, at any angle.
#[test]
fn no_body_overlaps_the_geometry_by_more_than_a_voxel() {
    for_seeds(12, |rng| {
        let (mut model, mut boxes) = (ground(), Vec::new());
        for _ in 0..30 {
            let size = rng.pick(&[
                vec2(1.0, 1.5),
                vec2(0.05, 0.05),
                vec2(0.2, 0.3),
                vec2(7.0, 0.001),
                vec2(4.0, 0.2),
            ]);
            let centre = vec3(rng.real(3.0, 37.0) as f32, 1.5, rng.real(3.0, 27.0) as f32);
            let angle = rng.real(0.0, 3.2) as f32;
            let place = Affine3A::from_rotation_translation(
                Quat::from_rotation_y(rng.pick(&[0.0, angle, angle])),
                centre,
            );
            model = model.with_mesh(Cuboid::new(size.x, 3.0, size.y), place);
            boxes.push((place.inverse(), Rectangle::from_size(size)));
        }
        let gap_at = |point: Vec3| {
            let gaps = boxes
                .iter()
                .map(|(to_local, shape): &(Affine3A, Rectangle)| {
                    let local = to_local.transform_point3(point).xz();
                    shape.closest_point(local).distance(local)
                });
            gaps.fold(f32::MAX, f32::min)
        };
        let (nav, mut found) = (model.bake(), 0);
        for _ in 0..40 {
            let [start, goal] = [1.0, 39.0].map(|x| vec3(x, 0.0, rng.real(1.0, 29.0) as f32));
            let radius = rng.pick(&[0.3, 0.6]);
            let Some(path) = path(&nav, radius, start, goal)
                .ok()
                .filter(|_| gap_at(start) >= radius)
            else {
                continue;
            };
            found += 1;
            for &[from, to] in path.points().array_windows() {
                let samples = (from.distance(to) * 10.0).ceil().max(1.0);
                for point in (0..=samples as u32).map(|at| from.lerp(to, at as f32 / samples)) {
                    assert!(
                        gap_at(point) >= radius - VOXEL,
                        "radius {radius} at {point}"
                    );
                }
            }
        }
        assert!(found >= 20, "{found}");
    });
}

#[test]
fn a_point_cannot_leave_a_pen_whose_walls_have_no_thickness() {
    for_seeds(20, |rng| {
        let (turn, sides) = (rng.real(0.0, 6.3) as f32, rng.int(3, 7));
        let middle = vec3(rng.real(10.0, 30.0) as f32, 0.0, 15.0);
        let post = |at: i32| {
            middle
                + Quat::from_rotation_y(turn + at as f32 * std::f32::consts::TAU / sides as f32)
                    * Vec3::X
                    * 6.0
        };
        let height = Vec3::Y * rng.pick(&[0.6, 3.0]);
        let fence = |model: Model, at| {
            model.with_quad([
                post(at),
                post(at + 1),
                post(at + 1) + height,
                post(at) + height,
            ])
        };
        let nav = (0..sides).fold(ground(), fence).bake();
        assert_eq!(
            path(&nav, 0.0, middle, vec3(1.0, 0.0, 1.0)).err(),
            Some(PathError::Unreachable)
        );
    });
}

#[test]
fn hills_are_within_a_voxel_of_the_ground_and_stay_so_when_saved() {
    let nav = Model::hills(40, hill).bake();
    let [saved, _] = restored(&nav);
    for_seeds(200, |rng| {
        let at = vec2(rng.real(1.0, 39.0) as f32, rng.real(1.0, 39.0) as f32);
        let [baked, loaded] = [&nav, &saved].map(|nav| {
            path(
                nav,
                0.4,
                vec3(20.0, hill(Vec2::splat(20.0)), 20.0),
                vec3(at.x, hill(at), at.y),
            )
            .unwrap()
        });
        let [end, loaded_end] = [&baked, &loaded].map(|path| *path.points().last().unwrap());
        assert!(
            (end.y - hill(at)).abs() <= VOXEL,
            "{end} against {}",
            hill(at)
        );
        assert!(end.distance(loaded_end) < 1e-3, "{end} and {loaded_end}");
        assert!(
            (baked.cost() - at.distance(Vec2::splat(20.0))).abs() < 1e-3,
            "{:?}",
            baked.points()
        );
        assert!((baked.cost() - loaded.cost()).abs() < 1e-3);
    });
}

#[test]
fn ledges_get_one_way_drops_that_are_saved() {
    let (top, below) = (vec3(25.0, 3.0, 11.5), vec3(25.0, 0.0, 20.0));
    let with_drops = |max_drop| {
        NavGraph::from(
            bridge()
                .try_bake(BakeSettings {
                    max_drop,
                    ..default()
                })
                .unwrap(),
        )
    };
    let nav = with_drops(3.0);
    for nav in restored(&nav).iter().chain([&nav]) {
        let [down, up] =
            [[top, below], [below, top]].map(|[from, to]| path(nav, 0.4, from, to).unwrap());
        assert!(down.cost() < 12.5 && down.links().count() == 1, "{down:?}");
        assert!(up.cost() > 35.0 && up.links().count() == 0, "{up:?}");
        assert!(
            nav.mesh()
                .unwrap()
                .links()
                .all(|(_, link)| link.one_way && link.tag == NavMesh::DROP_TAG)
        );
    }
    let lower = with_drops(1.0);
    let falls = Vec::from_iter(
        lower
            .mesh()
            .unwrap()
            .links()
            .map(|(_, link)| link.from.y - link.to.y),
    );
    assert!(
        !falls.is_empty() && falls.iter().all(|fall| (0.35..1.2).contains(fall)),
        "{falls:?}"
    );

    let rail = |model: Model, z| model.with_box(vec3(5.0, 0.0, z), vec3(30.1, 4.0, z + 0.1));
    let railed = [9.9, 13.0]
        .into_iter()
        .fold(bridge(), rail)
        .with_box(vec3(30.0, 0.0, 9.9), vec3(30.1, 4.0, 13.1));
    let railed = NavGraph::from(
        railed
            .try_bake(BakeSettings {
                max_drop: 3.0,
                ..default()
            })
            .unwrap(),
    );
    assert!(path(&railed, 0.4, top, below).unwrap().cost() > 35.0);
}

#[test]
fn geometry_carries_its_terrain() {
    let (ground, strip) = (
        ground(),
        Model::default().with_floor(vec2(18.0, 0.0), vec2(22.0, 30.0), 0.01),
    );
    let cost = |terrain| {
        let parts = [(&ground, NavTerrain::OPEN), (&strip, terrain)];
        let parts =
            parts.map(|(model, terrain)| (&model.vertices[..], &model.triangles[..], terrain));
        let nav = NavMesh::bake_terrains(parts, &default()).unwrap().into();
        path(&nav, 0.0, vec3(10.0, 0.0, 15.0), vec3(30.0, 0.0, 15.0)).map(|path| path.cost())
    };
    let muddy = cost(NavTerrain(3)).unwrap();
    assert!((28.0..=28.0 + 4.0 * VOXEL).contains(&muddy), "{muddy}");
    assert_eq!(cost(NavTerrain::BLOCKED), Err(PathError::Unreachable));
}

#[test]
fn needless_triangles_and_their_order_change_nothing() {
    let (clean, mut messy) = (bridge(), bridge());
    messy.triangles.extend(
        clean
            .triangles
            .iter()
            .flat_map(|&[a, b, c]| [[b, c, a], [a, a, b]]),
    );
    messy.vertices.push(Vec3::NAN);
    let polygons = |model: &Model| Vec::from_iter(model.try_bake(default()).unwrap().polygons());
    assert_eq!(polygons(&clean), polygons(&messy));
    messy = clean.clone();
    messy.triangles.reverse();
    assert_eq!(polygons(&clean), polygons(&messy));
}

#[test]
fn bad_input_is_refused_by_name() {
    let says = |model: Model, settings, words: &str| {
        let error = model.try_bake(settings).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    };
    says(Model::default(), default(), "no floor");
    says(
        Model::default().with_quad([Vec3::ZERO, Vec3::X, vec3(1.0, 5.0, 0.0), Vec3::Y]),
        default(),
        "max_slope",
    );
    says(
        ground().with_floor(Vec2::ZERO, Vec2::ONE, f32::NAN),
        default(),
        "triangle 2 ",
    );
    says(
        Model {
            triangles: vec![[0, 1, 9]],
            ..ground()
        },
        default(),
        "vertex 9",
    );
    says(
        ground().with_floor(Vec2::ZERO, Vec2::splat(9e3), 0.0),
        default(),
        "voxel_size",
    );
    says(
        ground().with_floor(Vec2::splat(1e30), Vec2::splat(2e30), 0.0),
        default(),
        "voxel_size",
    );
    says(
        ground().with_floor(Vec2::ZERO, Vec2::ONE, 9e3),
        default(),
        "voxel_height",
    );
    says(
        ground(),
        BakeSettings {
            max_slope: 45.0,
            ..default()
        },
        "radians",
    );
    says(
        ground(),
        BakeSettings {
            voxel_size: f32::NAN,
            ..default()
        },
        "voxel_size",
    );
    says(
        ground(),
        BakeSettings {
            headroom: 200.0,
            ..default()
        },
        "voxel_height",
    );
}
