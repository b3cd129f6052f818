//! Random decks, ramps, arches and obstacles, at any angle and on top of each other.

use bevy::{math::Affine3A, prelude::*};
use bevy_navgraph::prelude::*;

use super::{Model, VOXEL, ground, movers, path};
use crate::support::{
    OnFailure,
    app::{Game, NavEvent},
    rng::{TestRng, for_rare_seeds_and},
};

struct Town {
    nav: NavGraph,
    /// Each with the transform from the world to its own space.
    boxes: Vec<(Affine3A, Cuboid)>,
    /// The middle of each polygon.
    spots: Vec<Vec3>,
}

fn anywhere(rng: &mut TestRng) -> Vec3 {
    vec3(rng.real(2.0, 38.0) as f32, 0.0, rng.real(2.0, 28.0) as f32)
}

impl Town {
    fn draw(rng: &mut TestRng) -> Self {
        let (mut model, mut boxes): (Model, _) = (ground(), Vec::new());
        for _ in 0..5 {
            let turn = Quat::from_rotation_y(rng.real(0.0, 6.3) as f32);
            let place = Affine3A::from_rotation_translation(turn, anywhere(rng));
            let (width, rise) = (rng.real(2.0, 5.0) as f32, rng.pick(&[2.6, 3.2, 5.5]));
            let (slope, level) = (Quat::from_rotation_z(ops::atan(rise / 8.0)), Quat::IDENTITY);
            let deck = [
                (vec3(0.0, rise - 0.1, 0.0), level, vec3(8.0, 0.2, width)),
                (
                    vec3(-8.0, rise / 2.0 - 0.1, 0.0),
                    slope,
                    vec3(ops::hypot(8.0, rise), 0.2, 2.0),
                ),
            ];
            let arch = [
                (vec3(0.0, 2.0, -2.0), level, vec3(0.9, 4.0, 2.0)),
                (vec3(0.0, 3.2, 0.0), level, vec3(0.9, 1.6, 2.0)),
                (vec3(0.0, 2.0, 2.0), level, vec3(0.9, 4.0, 2.0)),
            ];
            for &(middle, tilt, size) in if rng.chance(0.7) { &deck[..] } else { &arch } {
                let place = place * Affine3A::from_rotation_translation(tilt, middle);
                model = model.with_mesh(Cuboid::from_size(size), place);
                boxes.push((place.inverse(), Cuboid::from_size(size)));
            }
        }
        let nav = model.bake();
        let middle =
            |(_, corners): (_, Vec<Vec3>)| corners.iter().sum::<Vec3>() / corners.len() as f32;
        let spots = nav.mesh().unwrap().polygons().map(middle).collect();
        Self { nav, boxes, spots }
    }

    /// From a point to the nearest box.
    fn gap_at(&self, point: Vec3) -> f32 {
        let gap = |(to_local, cuboid): &(Affine3A, Cuboid)| {
            let local = to_local.transform_point3(point);
            cuboid.closest_point(local).distance(local)
        };
        self.boxes.iter().map(gap).fold(f32::MAX, f32::min)
    }

    /// Whether a body on the ground is well clear of every box, and has its headroom.
    fn has_room_at(&self, foot: Vec3, radius: f32) -> bool {
        let around = (0..12u8).map(|side| {
            Quat::from_rotation_y(f32::from(side) * std::f32::consts::FRAC_PI_6) * Vec3::X
        });
        let rim = around
            .flat_map(|way| [0.5, 1.0].map(|share| foot + way * share * (radius + VOXEL * 3.0)));
        rim.chain([foot])
            .all(|foot| (0..8u8).all(|up| self.gap_at(foot + Vec3::Y * f32::from(up) * 0.3) > 0.2))
    }
}

#[test]
fn a_line_on_the_ground_that_has_room_is_the_path() {
    // The side of a ramp rises from the ground, and passes over it.
    for_rare_seeds_and(&[219, 240], 12, |rng| {
        let (town, radius, mut tried) = (Town::draw(rng), rng.pick(&[0.3, 0.6]), 0);
        for _ in 0..200 {
            let from = anywhere(rng);
            let to = from.move_towards(anywhere(rng), 6.0);
            if (0..=20u8)
                .all(|step| town.has_room_at(from.lerp(to, f32::from(step) / 20.0), radius))
            {
                tried += 1;
                let cost = path(&town.nav, radius, from, to).map(|path| path.cost());
                assert!(
                    cost.is_ok_and(|cost| cost < from.distance(to) + 1e-3),
                    "{cost:?} from {from} to {to}"
                );
            }
        }
        assert!(tried > 20, "{tried}");
    });
}

/// A raycast reads the mesh's own walls and the obstacles' true shapes, and a search reads a view.
#[test]
fn searches_and_raycasts_agree_among_obstacles_on_any_storey() {
    // An obstacle is between two decks; a wall runs by ground of another height.
    for_rare_seeds_and(&[147, 398, 490], 12, |rng| {
        let Town { mut nav, spots, .. } = Town::draw(rng);
        for id in 0..6u64 {
            let shape = NavShape::from(Rectangle::new(1.0, 2.5))
                .at(NavPlane::XZ.to_map(rng.pick(&spots)).0);
            nav.place_obstacle(id, shape, NavTerrain::BLOCKED, rng.int(0, 1))
                .unwrap();
        }
        let radius = rng.pick(&[0.3, 0.6]);
        let is_clear = |radius, from: Vec3, to: Vec3| {
            nav.navigator(&Traveller::default().with_radius(radius))
                .line_of_sight(from, to)
                == Ok(true)
        };
        for _ in 0..200 {
            let (from, to) = (rng.pick(&spots), rng.pick(&spots));
            let found = path(&nav, radius, from, to);
            let _note = OnFailure(|| format!("radius {radius} from {from} to {to}: {found:?}"));
            if is_clear(radius * 1.15, from, to) {
                assert!(found.as_ref().unwrap().cost() < from.xz().distance(to.xz()) + 1e-3);
            }
            if let (Ok(path), true) = (&found, is_clear(radius, from, from)) {
                assert!((path.points().array_windows()).all(|&[from, to]| is_clear(
                    radius * 0.99,
                    from,
                    to
                )));
            }
        }
    });
}

#[test]
fn agents_of_every_kind_get_wherever_a_path_leads() {
    // A path turns on the edge of a step, or runs along a ledge.
    for_rare_seeds_and(&[85, 122, 496], 14, |rng| {
        let (town, mover) = (Town::draw(rng), rng.pick(&movers()));
        let mut game = Game::on(town.nav.clone()).with_physics();
        for _ in 0..4 {
            let Ok(way) = path(&town.nav, 0.4, rng.pick(&town.spots), rng.pick(&town.spots)) else {
                continue;
            };
            let [start, goal] =
                [way.points().len().min(2) - 1, way.points().len() - 1].map(|at| way.points()[at]);
            let _note = OnFailure(|| format!("{mover:?} from {start} to {goal}"));
            let agent = mover.spawn(&mut game, start);
            game.insert(agent, PathRequest::to(goal));
            for at in game.walk(agent) {
                assert!(
                    at.y.abs().min(town.gap_at(at)) <= VOXEL * 2.0,
                    "in the air at {at}"
                );
                assert!(town.gap_at(at + Vec3::Y) > 0.0, "in a box at {at}");
            }
            assert!(!game.events(agent).contains(&NavEvent::Stuck));
            assert!(
                game.position(agent).distance(goal) < 0.5,
                "at {}",
                game.position(agent)
            );
            game.despawn(agent);
        }
    });
}
