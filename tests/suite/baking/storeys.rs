//! What is on one storey leaves the others alone, even where they are joined close by.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Model, bridge, ground, path};
use crate::support::{assert_close, rng::for_seeds};

fn assert_straight(nav: &NavGraph, radius: f32, from: Vec3, to: Vec3) {
    let path = path(nav, radius, from, to).unwrap_or_else(|error| panic!("from {from}: {error}"));
    assert_close(path.cost(), from.xz().distance(to.xz()));
}

#[test]
fn the_top_of_a_wall_does_not_close_the_doorway_in_it() {
    for_seeds(10, |rng| {
        let door = vec3(rng.real(5.0, 35.0) as f32, 0.0, rng.real(5.0, 25.0) as f32);
        let boxes = [[0.0, -4.0, -1.0], [2.4, -1.0, 1.0], [0.0, 1.0, 4.0]];
        let model = boxes
            .into_iter()
            .fold(ground(), |model, [bottom, from, to]| {
                model.with_box(door + vec3(0.0, bottom, from), door + vec3(0.9, 4.0, to))
            });
        assert_straight(
            &model.bake(),
            0.5,
            door - Vec3::X * 3.0,
            door + Vec3::X * 3.0,
        );
    });
}

#[test]
fn the_edges_of_a_deck_do_not_close_the_way_under_it() {
    for_seeds(10, |rng| {
        let (mut model, shift) = (bridge(), rng.offset(6.0).as_vec2().extend(0.0).xzy());
        model
            .vertices
            .iter_mut()
            .for_each(|vertex| *vertex += shift);
        let nav = model.bake();
        for x in [12.0, 13.0, 15.0, 18.0, 22.0] {
            assert_straight(
                &nav,
                0.5,
                shift + vec3(x, 0.0, 5.0),
                shift + vec3(x, 0.0, 18.0),
            );
        }
    });
}

#[test]
fn an_obstacle_at_the_head_of_stairs_leaves_the_ground_under_it_alone() {
    const WATER: NavTerrain = NavTerrain(7);
    let [near, far] = [5.0, 18.0].map(|z| vec3(12.0, 0.0, z));
    for terrain in [NavTerrain::BLOCKED, WATER] {
        let mut nav = bridge().bake();
        let traveller = Traveller::default().with_radius(0.5);
        nav.set_profile(ProfileId::DEFAULT, NavProfile::default().without(WATER))
            .unwrap();
        let shape = NavShape::from(Rectangle::new(4.0, 3.6)).at(vec2(12.5, -11.5));
        nav.place_obstacle(1u64, shape, terrain, 1).unwrap();
        assert_straight(&nav, 0.5, near, far);
        assert_eq!(nav.navigator(&traveller).line_of_sight(near, far), Ok(true));
        assert_eq!(
            path(&nav, 0.5, near, vec3(25.0, 3.0, 11.5)).err(),
            Some(PathError::Unreachable)
        );
    }
}

#[test]
fn a_shore_on_a_deck_is_kept_clear_of_on_that_deck_alone() {
    const WATER: NavTerrain = NavTerrain(7);
    let (level, pool) = (
        bridge(),
        Model::default().with_floor(vec2(11.4, 10.0), vec2(20.0, 11.0), 3.0),
    );
    let parts = [(&level, NavTerrain::OPEN), (&pool, WATER)]
        .map(|(it, terrain)| (&it.vertices[..], &it.triangles[..], terrain));
    let mut nav = NavGraph::from(NavMesh::bake_terrains(parts, &default()).unwrap());
    nav.set_profile(ProfileId::DEFAULT, NavProfile::default().without(WATER))
        .unwrap();
    assert_straight(&nav, 0.5, vec3(12.0, 0.0, 5.0), vec3(12.0, 0.0, 18.0));
    let beside_pool = path(&nav, 0.5, vec3(10.0, 2.6, 11.0), vec3(25.0, 3.0, 11.0)).unwrap();
    assert!(
        beside_pool.points().iter().any(|at| at.z > 11.4),
        "{beside_pool:?}"
    );
}
