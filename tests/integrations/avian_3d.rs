//! Baking from Avian's colliders, and bodies that walk on the result.

use avian3d::{parry::shape::SharedShape, prelude::*};
use bevy::prelude::*;
use bevy_navgraph::{prelude::*, world::BakeStatus};

use crate::{game_with, run_until};

const VOXEL: f32 = 0.2;

fn spawn(game: &mut App, bundle: impl Bundle) -> Entity {
    game.world_mut().spawn((NavGeometry, bundle)).id()
}

/// With a floor of 30 by 30 round the origin.
fn game() -> App {
    let mut game = game_with(PhysicsPlugins::default());
    game.insert_resource(NavBake::default());
    let floor = (
        Collider::cuboid(30.0, 1.0, 30.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    );
    spawn(&mut game, (RigidBody::Static, floor));
    game
}

fn crossing(game: &mut App, z: f32) -> NavPath {
    game.update();
    let nav = game.world().resource::<NavGraph>();
    let [from, to] = [-12.0, 12.0].map(|x| vec3(x, 0.0, z));
    (nav.navigator(&Traveller::default().with_radius(0.4))
        .find_path(from, to, &default()))
    .unwrap()
}

fn is_clear(game: &mut App, z: f32) -> bool {
    crossing(game, z).cost() < 24.001
}

#[test]
fn paths_go_round_every_shape_and_keep_close_to_it() {
    let (corners, faces) = Collider::cuboid(3.0, 4.0, 5.0)
        .trimesh_builder()
        .build()
        .map(|it| (it.vertices, it.indices))
        .unwrap();
    let colliders = [
        Collider::cuboid(3.0, 4.0, 5.0),
        Collider::round_cuboid(2.0, 4.0, 2.0, 1.0),
        Collider::from(SharedShape::round_cylinder(2.0, 1.0, 1.0)),
        Collider::sphere(3.0),
        Collider::cylinder(2.0, 4.0),
        Collider::capsule(1.5, 3.0),
        Collider::cone(2.0, 9.0),
        Collider::convex_hull(corners.clone()).unwrap(),
        Collider::trimesh(corners, faces),
        Collider::voxels(
            Vec3::splat(2.0),
            &[IVec3::ZERO, ivec3(0, 0, -1), ivec3(0, -1, 0)],
        ),
        Collider::compound(vec![
            (
                vec3(-2.0, 0.0, 1.0),
                Quat::from_rotation_y(0.7),
                Collider::cuboid(1.0, 4.0, 5.0),
            ),
            (vec3(2.0, 0.0, -1.0), Quat::IDENTITY, Collider::sphere(2.0)),
        ]),
    ];
    let (mut game, place) = (
        game(),
        Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(0.3)),
    );
    for collider in colliders {
        let entity = spawn(&mut game, (collider.clone(), place));
        let path = crossing(&mut game, 0.0);
        let points = (path.points().array_windows())
            .flat_map(|&[from, to]| (0..100).map(move |step| from.lerp(to, step as f32 / 100.0)));
        let gap = (points.flat_map(|at| [0.5, 1.0, 1.5].map(|height| at + Vec3::Y * height)))
            .map(|at| collider.distance_to_point(place.translation, place.rotation, at, true))
            .fold(f32::MAX, f32::min);
        assert!(
            (0.4 - VOXEL..0.4 + VOXEL * 3.0).contains(&gap),
            "{gap} from {collider:?}"
        );
        game.world_mut().despawn(entity);
        assert!(is_clear(&mut game, 0.0));
    }
}

#[test]
fn it_follows_a_colliders_shape_scale_and_state() {
    let mut game = game();
    let place = Transform::from_xyz(0.0, 1.0, 0.0);
    let entity = spawn(
        &mut game,
        (RigidBody::Static, Collider::cuboid(2.0, 2.0, 2.0), place),
    );
    let mut assert_after = |change: &dyn Fn(&mut EntityWorldMut), clear: [bool; 3]| {
        change(&mut game.world_mut().entity_mut(entity));
        // Avian scales the collider itself on the first of these, which must not count twice.
        game.update();
        assert_eq!([0.0, 2.5, 6.0].map(|z| is_clear(&mut game, z)), clear);
    };
    assert_after(&|_| (), [false, true, true]);
    assert_after(
        &|it| _ = it.insert(place.with_scale(Vec3::splat(3.0))),
        [false, false, true],
    );
    assert_after(&|it| _ = it.insert(Sensor), [true; 3]);
    assert_after(&|it| _ = it.remove::<Sensor>(), [false, false, true]);
    assert_after(
        &|it| _ = it.insert(Collider::cuboid(1.0, 1.0, 4.0)),
        [false; 3],
    );
    assert_after(&|it| _ = it.insert(ColliderDisabled), [true; 3]);
    assert_after(&|it| _ = it.remove::<ColliderDisabled>(), [false; 3]);
    assert_after(&|it| _ = it.remove::<Collider>(), [true; 3]);
}

#[test]
fn a_half_space_is_refused_by_name() {
    let mut game = game();
    spawn(&mut game, Collider::half_space(Vec3::Y));
    assert!(is_clear(&mut game, 0.0));
    let error = game.world().resource::<BakeStatus>().error.unwrap();
    assert!(error.to_string().contains("half space"), "{error}");
}

#[test]
fn a_crate_that_physics_pushes_is_baked_where_it_comes_to_rest_and_then_no_more() {
    let mut game = game();
    let crate_ = (
        RigidBody::Dynamic,
        Collider::cuboid(1.5, 1.5, 1.5),
        LinearVelocity(Vec3::Z * 7.0),
    );
    let crate_ = spawn(&mut game, (crate_, Transform::from_xyz(0.0, 0.8, 0.0)));
    assert!(!is_clear(&mut game, 0.0));
    (0..200).for_each(|_| game.update());
    let rest = game.world().get::<Transform>(crate_).unwrap().translation;
    let baked = game.world().resource::<BakeStatus>().tiles_baked;
    assert!(rest.z > 2.0 && is_clear(&mut game, 0.0) && !is_clear(&mut game, rest.z));
    (0..50).for_each(|_| game.update());
    assert_eq!(game.world().resource::<BakeStatus>().tiles_baked, baked);
}

/// Their origins are at their middles, and gravity gives them their height.
#[test]
fn dynamic_bodies_pass_each_other_on_hills_and_a_ramp() {
    let hill = |x: f32, z: f32| ops::sin(x * 0.25) * ops::cos(z * 0.2) * 2.0;
    for avoids in [false, true] {
        let mut game = game_with(PhysicsPlugins::default());
        game.insert_resource(NavBake::default()).add_systems(
            Update,
            (|mut bodies: Query<(&DesiredVelocity, &mut LinearVelocity)>| {
                for (desired, mut velocity) in &mut bodies {
                    velocity.0 = desired.0.with_y(velocity.y.min(0.0));
                }
            })
            .after(NavSystems::Move),
        );
        let row = |x: u8| {
            Vec::from_iter((0..41u8).map(|z| hill(f32::from(x) - 20.0, f32::from(z) - 20.0)))
        };
        let ground = Collider::heightfield((0..41).map(row).collect(), vec3(40.0, 1.0, 40.0));
        let level = spawn(&mut game, (RigidBody::Static, ground));
        let deck = (
            Collider::cuboid(4.0, 0.3, 6.0),
            Transform::from_xyz(0.0, 3.85, 12.0),
        );
        let slope = Transform::from_xyz(0.0, 1.85, 4.4).with_rotation(Quat::from_rotation_x(-0.41));
        spawn(&mut game, (RigidBody::Static, deck));
        spawn(
            &mut game,
            (RigidBody::Static, Collider::cuboid(3.0, 0.3, 10.2), slope),
        );

        let on_hill = |x, z| vec3(x, hill(x, z), z);
        let trips = [
            [on_hill(-16.0, -8.0), on_hill(16.0, -8.3)],
            [on_hill(16.0, -8.0), on_hill(-16.0, -8.3)],
            [on_hill(-14.0, 12.0), vec3(0.0, 4.0, 13.0)],
            [on_hill(14.0, 12.0), on_hill(-10.0, 12.0)],
        ];
        let agents = trips.map(|[start, goal]| {
            let mut agent = game.world_mut().spawn((
                (
                    RigidBody::Dynamic,
                    Collider::capsule(0.4, 1.0),
                    LockedAxes::ROTATION_LOCKED,
                ),
                Friction::ZERO.with_combine_rule(CoefficientCombine::Min),
                NavAgent::new(4.0).with_radius(0.4).velocity_only(),
                (
                    PathRequest::to(goal),
                    Transform::from_translation(start + Vec3::Y),
                    ChildOf(level),
                ),
            ));
            if avoids {
                agent.insert(Avoidance::default());
            }
            agent.id()
        });
        let mut on_the_way = Vec::from_iter(agents.into_iter().zip(trips));
        let mut frames = 0;
        run_until(&mut game, |world| {
            frames += 1;
            on_the_way.retain(|&(agent, [_, goal])| {
                let at = world.get::<Transform>(agent).unwrap().translation - Vec3::Y * 0.9;
                let status = world.get::<PathStatus>(agent).unwrap();
                assert!(
                    frames < 64 * 20,
                    "{status:?} at {at}, bound for {goal}; avoids: {avoids}"
                );
                assert!(
                    *status != PathStatus::Arrived || at.distance(goal) < 0.5,
                    "{at} is not {goal}"
                );
                *status != PathStatus::Arrived
            });
            on_the_way.is_empty()
        });
    }
}
