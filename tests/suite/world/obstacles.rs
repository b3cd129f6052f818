//! Entities that stand on the map.

use std::f32::consts::FRAC_PI_2;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_navgraph::{map::NavShape, prelude::*, world::ObstacleRefused};

use crate::support::app::{ARRIVED, Game, NavEvent, ascii_grid, centre, delayed};

fn bar(length: f32) -> NavObstacle {
    NavObstacle::new(Rectangle::new(length, 1.0))
}

fn at(x: i32, y: i32) -> Transform {
    Transform::from_translation(centre(x, y))
}

/// Runs a frame, and asserts that the map then reads as drawn.
#[track_caller]
fn assert_becomes(game: &mut Game, rows: &str) {
    game.step();
    let terrain =
        |grid: &NavGrid| Vec::from_iter(grid.cells().map(|cell| grid.terrain(cell).unwrap().0));
    assert_eq!(
        terrain(game.nav().grid().unwrap()),
        terrain(&ascii_grid(rows))
    );
}

#[test]
fn the_map_tracks_obstacles_that_move_grow_overlap_and_go() {
    let mut game = Game::from_ascii("...../.2345/.....");
    let first = game.spawn((bar(1.0), at(1, 1))).id();
    assert_becomes(&mut game, "...../.#345/.....");
    game.set_position(first, centre(2, 1));
    assert_becomes(&mut game, "...../.2#45/.....");
    game.insert(first, bar(3.0));
    assert_becomes(&mut game, "...../.###5/.....");
    let second = game
        .spawn((
            bar(3.0),
            at(3, 1).with_rotation(Quat::from_rotation_z(FRAC_PI_2)),
        ))
        .id();
    assert_becomes(&mut game, "...#./.###5/...#.");
    game.despawn(first);
    assert_becomes(&mut game, "...#./.23#5/...#.");
    game.insert(second, Disabled);
    assert_becomes(&mut game, "...../.2345/.....");
    game.entity_mut(second).remove::<Disabled>();
    game.set_terrain(3, 0, NavTerrain(7));
    assert_becomes(&mut game, "...#./.23#5/...#.");
    game.entity_mut(second)
        .remove::<NavObstacle>()
        .insert(bar(1.0));
    assert_becomes(&mut game, "...../.23#5/...7.");
    game.entity_mut(second).remove::<NavObstacle>();
    assert_becomes(&mut game, "...../.2345/...7.");
}

#[test]
fn a_child_obstacle_follows_its_parent() {
    let mut game = Game::from_ascii(".....");
    let parent = game.spawn(at(0, 0)).id();
    let child = game
        .spawn((
            bar(1.0),
            Transform::from_xyz(1.0, 0.0, 0.0),
            ChildOf(parent),
        ))
        .id();
    assert_becomes(&mut game, ".#...");
    game.insert(parent, at(0, 0).with_scale(vec3(3.0, 1.0, 1.0)));
    assert_becomes(&mut game, "..###");
    game.entity_mut(child).remove::<ChildOf>();
    assert_becomes(&mut game, "##...");
    game.insert(child, ChildOf(parent));
    game.despawn(parent);
    assert_becomes(&mut game, ".....");
}

#[test]
fn an_obstacle_lies_flat_on_its_own_floor_of_the_xz_plane() {
    let grid = NavGrid::from_floors(uvec2(3, 3), 2, |_| NavTerrain::OPEN).unwrap();
    let mut game = Game::on(grid.with_plane(NavPlane::XZ).with_floor_height(3.0));
    let turned =
        Transform::from_xyz(0.5, 3.5, -1.5).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    game.spawn((bar(3.0), turned));
    game.step();
    let grid = game.nav().grid().unwrap();
    let walls = grid
        .cells()
        .filter(|&cell| grid.terrain(cell) == Some(NavTerrain::BLOCKED));
    assert_eq!(
        Vec::from_iter(walls),
        [0, 1, 2].map(|y| GridCell::new(0, y, 1))
    );
}

#[test]
fn obstacles_are_stamped_on_a_map_that_is_late_new_or_put_back() {
    let mut game = Game::with_plugin(default());
    let [first, second] = [0, 1].map(|x| game.spawn((bar(1.0), at(x, 0))).id());
    game.steps(2);
    game.insert_resource(NavGraph::from(ascii_grid("...")));
    assert_becomes(&mut game, "##.");
    let copy = game.nav().clone();
    game.insert_resource(NavGraph::from(ascii_grid("....")));
    assert_becomes(&mut game, "##..");
    game.despawn(first);
    game.set_position(second, centre(2, 0));
    assert_becomes(&mut game, "..#.");
    game.insert_resource(copy);
    assert_becomes(&mut game, "..#");
    let other = game.spawn(NavMap(ascii_grid("...").into())).id();
    game.insert(second, OnMap(other));
    assert_becomes(&mut game, "...");
    assert_eq!(game.get::<NavMap>(other).unwrap().obstacles().count(), 1);
}

#[test]
fn an_obstacle_that_keeps_still_leaves_the_map_unchanged() {
    let mut game = Game::from_ascii("...");
    let obstacle = game.spawn((bar(1.0), at(1, 0))).id();
    game.step();
    let changed = game.resource_ref::<NavGraph>().last_changed();
    game.set_position(obstacle, centre(1, 0));
    game.steps(3);
    assert_eq!(game.resource_ref::<NavGraph>().last_changed(), changed);
}

#[test]
fn an_agent_ignores_its_own_obstacle_and_no_other() {
    for (delay, is_on_child) in [(0, false), (3, false), (0, true), (3, true)] {
        let mut game = Game::from_ascii(".........").executing(delayed(delay));
        let agent = game.spawn_agent(NavAgent::new(4.0), centre(1, 0), ivec2(7, 0));
        match is_on_child {
            true => _ = game.spawn((bar(1.5), ChildOf(agent))),
            false => game.insert(agent, bar(1.5)),
        }
        let other = game
            .spawn(PathRequest::between(IVec2::ZERO, ivec2(4, 0)))
            .id();
        game.step();
        assert!(game.is_wall(centre(1, 0)));
        game.walk(agent);
        game.steps(40);
        assert_eq!(game.position(agent), centre(7, 0));
        assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);
        assert_eq!(game.status(other), Some(PathStatus::Found));
    }
}

#[test]
fn a_door_lets_only_some_profiles_through() {
    let (door, key) = (NavTerrain(7), ProfileId(1));
    let mut game = Game::from_ascii(".....");
    game.nav_mut()
        .set_profile(ProfileId::DEFAULT, NavProfile::default().without(door))
        .unwrap();
    game.nav_mut()
        .set_profile(key, NavProfile::default().with_cost(door, 1.0).unwrap())
        .unwrap();
    let gate = game.spawn((bar(1.0).with_terrain(door), at(2, 0))).id();
    let [holder, stranger] =
        [(); 2].map(|()| game.spawn_agent(NavAgent::new(9.0), centre(0, 0), ivec2(4, 0)));
    game.insert(holder, PathRequest::to(ivec2(4, 0)).with_profile(key));
    game.walk(holder);
    assert_eq!(
        game.events(stranger),
        [NavEvent::Failed(PathError::Unreachable)]
    );
    game.despawn(gate);
    game.walk(stranger);
}

#[test]
fn an_obstacle_does_not_push_an_agent_through_a_wall() {
    let mut game = Game::from_ascii(".#......");
    let agent = game.spawn((NavAgent::new(9.0), at(2, 0))).id();
    game.spawn((bar(3.0), at(3, 0)));
    game.steps(40);
    assert_eq!(game.position(agent), centre(5, 0));
}

#[test]
fn a_bad_obstacle_is_refused_once_and_the_game_goes_on() {
    #[derive(Resource, Default)]
    struct Refusals(Vec<(Entity, String)>);
    let mut game = Game::from_ascii("....");
    game.init_resource::<Refusals>();
    game.add_observer(|on: On<ObstacleRefused>, mut all: ResMut<Refusals>| {
        all.0.push((on.entity, on.error.to_string()))
    });
    let shrunken = game
        .spawn((NavObstacle::new(Circle::new(-1.0)), at(0, 0)))
        .id();
    let lost = game.spawn((bar(1.0), at(2, 0))).id();
    game.step();
    for _ in 0..3 {
        game.set_position(lost, Vec3::NAN);
        assert_becomes(&mut game, "..#.");
    }
    let [(first, size), (second, position)] = &game.resource::<Refusals>().0[..] else {
        panic!("{:?}", game.resource::<Refusals>().0);
    };
    assert_eq!([*first, *second], [shrunken, lost]);
    assert!(
        size.contains("size is -1") && position.contains("NaN"),
        "{size}; {position}"
    );
    game.set_position(lost, centre(3, 0));
    assert_becomes(&mut game, "...#");
}

/// The cells that an obstacle blocks, in the middle of a 15×15 grid. It is turned by `own`, under a
/// parent that is turned by `parent`.
fn footprint(
    plane: NavPlane,
    shape: &NavShape,
    scale: Vec3,
    [parent, own]: [Quat; 2],
) -> Vec<GridCell> {
    let grid = NavGrid::new(uvec2(15, 15)).unwrap().with_plane(plane);
    let middle = Transform::from_translation(grid.cell_centre(ivec2(7, 7)));
    let mut game = Game::on(grid);
    let parent = game.spawn(middle.with_rotation(parent)).id();
    let transform = Transform::from_rotation(own).with_scale(scale);
    game.spawn((NavObstacle::new(shape.clone()), transform, ChildOf(parent)));
    game.step();
    let grid = game.nav().grid().unwrap();
    let is_wall = |&cell: &GridCell| grid.terrain(cell) == Some(NavTerrain::BLOCKED);
    grid.cells().filter(is_wall).collect()
}

#[test]
fn only_the_turn_about_the_up_axis_counts() {
    let wedge = Triangle2d::new(vec2(-1.2, -0.8), vec2(3.3, -0.8), vec2(-1.2, 2.1));
    let shapes: [NavShape; 3] = [
        Circle::new(4.0).into(),
        Rectangle::new(6.2, 1.2).into(),
        wedge.into(),
    ];
    for plane in [NavPlane::XY, NavPlane::XZ] {
        let yaw = Quat::from_axis_angle(plane.up(), 0.6);
        let tilt = |axis, angle| Quat::from_axis_angle(plane.to_world(axis, 0.0), angle);
        let tilts = [
            tilt(Vec2::X, -FRAC_PI_2),
            tilt(Vec2::Y, FRAC_PI_2),
            tilt(vec2(0.6, 0.8), 2.0),
        ];
        for shape in &shapes {
            for scale in [Vec3::ONE, vec3(-1.3, 0.7, 0.7)] {
                let upright = footprint(plane, shape, scale, [Quat::IDENTITY, yaw]);
                assert!(upright.len() > 6);
                for tilt in tilts {
                    // The last turns about an axis of a tilted parent that points up in the world.
                    for turns in [
                        [yaw, tilt],
                        [Quat::IDENTITY, yaw * tilt],
                        [tilt, tilt.inverse() * yaw * tilt],
                    ] {
                        assert_eq!(
                            footprint(plane, shape, scale, turns),
                            upright,
                            "{plane:?} {shape:?} {turns:?}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_sprite_that_is_flipped_over_is_mirrored() {
    let shape = NavShape::from(Rectangle::new(3.0, 1.0)).at(vec2(3.0, 2.0));
    let blocked = |scale, turn| footprint(NavPlane::XY, &shape, scale, [Quat::IDENTITY, turn]);
    let mirrored = blocked(vec3(-1.0, 1.0, 0.0), Quat::IDENTITY);
    assert_eq!(mirrored, [3, 4, 5].map(|x| GridCell::new(x, 9, 0)));
    assert_eq!(
        blocked(Vec3::ONE, Quat::from_rotation_y(2.0 * FRAC_PI_2)),
        mirrored
    );
}

#[test]
fn nothing_moves_when_its_parent_is_disabled() {
    let mut game = Game::from_ascii("....../......");
    let parent = game.spawn(Transform::from_xyz(3.0, 0.0, 0.0)).id();
    game.spawn((bar(1.0), at(0, 1), ChildOf(parent)));
    let target = game.spawn((at(2, 0), ChildOf(parent))).id();
    let request = PathRequest::follow(target);
    let agent = game
        .spawn((NavAgent::new(8.0), at(-2, 0), request, ChildOf(parent)))
        .id();
    game.steps(3);
    game.insert(parent, Disabled);
    assert_becomes(&mut game, "...#../......");
    assert_eq!(game.walk(agent).last(), Some(&centre(2, 0)));
    assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);
}
