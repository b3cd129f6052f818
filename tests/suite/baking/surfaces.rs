//! Ground that an artist has modelled, which needs no bake.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Model, hill, movers, path};
use crate::support::app::{Game, NavEvent};

fn surface(model: &Model) -> NavGraph {
    NavMesh::from_surface(&model.vertices, &model.triangles)
        .unwrap()
        .into()
}

/// A point of a ramp that winds round the Y axis, and rises by 3 in a turn.
fn on_spiral(turns: f32, radius: f32) -> Vec3 {
    let flat = Vec2::from_angle(turns * TAU) * radius;
    vec3(flat.x, turns * 3.0, flat.y)
}

/// Three turns of 24 steps, from a radius of 2 to one of 6.
fn spiral() -> Model {
    (0..72u8).fold(Model::default(), |model, step| {
        let [from, to] = [step, step + 1].map(|step| f32::from(step) / 24.0);
        model.with_quad(
            [(from, 2.0), (from, 6.0), (to, 6.0), (to, 2.0)]
                .map(|(turns, radius)| on_spiral(turns, radius)),
        )
    })
}

#[test]
fn a_path_winds_up_a_spiral_to_the_point_above_its_start() {
    let [foot, head] = [0.5, 2.5].map(|turns| on_spiral(turns, 2.0));
    let nav = surface(&spiral());
    let inner_edge = 48.0 * 4.0 * ops::sin(TAU / 48.0);
    for _ in 0..2 {
        let cost = path(&nav, 0.0, foot, head).unwrap().cost();
        assert!(
            (cost - inner_edge).abs() < 1e-3,
            "{cost} against {inner_edge}"
        );
        nav.prepare();
    }
    let [foot, head] = [0.5, 2.5].map(|turns| on_spiral(turns, 4.0));
    assert!(path(&nav, 1.8, foot, head).is_ok() && path(&nav, 2.2, foot, head).is_err());
}

#[test]
fn agents_walk_up_a_spiral_past_an_obstacle_on_the_turn_above() {
    for mover in movers() {
        let mut game = Game::on(surface(&spiral())).with_physics();
        game.spawn((
            NavObstacle::new(Circle::new(2.5)),
            Transform::from_translation(on_spiral(2.7, 4.0)),
        ));
        let (agent, goal) = (
            mover.spawn(&mut game, on_spiral(0.2, 4.0)),
            on_spiral(2.2, 4.0),
        );
        game.insert(agent, PathRequest::to(goal));
        for at in game.walk(agent) {
            let off = (at.y / 3.0 - at.xz().to_angle() / TAU + 0.5).rem_euclid(1.0) - 0.5;
            assert!(off.abs() * 3.0 < 0.2, "{mover:?} is at {at}");
        }
        assert!(
            matches!(game.events(agent).last(), Some(NavEvent::Arrived(_))),
            "{mover:?}"
        );
        assert!(game.position(agent).distance(goal) < 0.3, "{mover:?}");
        assert!(path(game.nav(), 0.0, goal, on_spiral(2.95, 4.0)).is_err());
    }
}

#[test]
fn its_heights_are_those_of_its_vertices() {
    let model = Model::hills(30, hill);
    let nav = surface(&model);
    for &vertex in &model.vertices {
        let end = *path(&nav, 0.0, Vec3::ONE, vertex + Vec3::Y)
            .unwrap()
            .points()
            .last()
            .unwrap();
        assert!(end.distance(vertex) < 1e-4, "{end} is not {vertex}");
    }
}

#[test]
fn a_bad_surface_is_refused_by_name() {
    let refusal = |vertices: &[Vec3], triangle| {
        NavMesh::from_surface(vertices, &[triangle])
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&[Vec3::ZERO, Vec3::X, Vec3::Z], [0, 1, 7]).contains('7'));
    assert!(refusal(&[Vec3::ZERO, Vec3::X, Vec3::NAN], [0, 1, 2]).contains("NaN"));
    assert!(refusal(&[Vec3::ZERO, Vec3::X, Vec3::Y], [0, 1, 2]).contains("area"));
}
