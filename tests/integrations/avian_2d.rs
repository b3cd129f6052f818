//! Avian's colliders as obstacles, on a mesh and on a grid.

use avian2d::prelude::*;
use bevy::prelude::*;
use bevy_navgraph::prelude::*;

const CENTRE: Vec2 = Vec2::splat(10.0);

/// Open ground, 20 by 20.
fn maps() -> [NavGraph; 2] {
    let grid = NavGrid::new(UVec2::splat(20)).unwrap();
    [NavMesh::from_grid(&grid).unwrap().into(), grid.into()]
}

fn game_on(nav: NavGraph) -> App {
    let mut game = crate::game_with(PhysicsPlugins::default());
    game.insert_resource(Gravity::ZERO).insert_resource(nav);
    game.update();
    game
}

fn spawn(game: &mut App, bundle: impl Bundle) -> Entity {
    let place = Transform::from_translation(CENTRE.extend(0.0));
    let entity = game
        .world_mut()
        .spawn((ColliderObstacle::default(), place, bundle))
        .id();
    game.update();
    entity
}

fn is_open(game: &App, [from, to]: [Vec2; 2]) -> bool {
    game.world()
        .resource::<NavGraph>()
        .navigator(&default())
        .line_of_sight(from, to)
        .unwrap()
}

#[test]
fn every_shape_blocks_the_lines_that_avian_says_it_does() {
    let zigzag = vec![
        vec2(-4.0, 0.0),
        vec2(-1.0, 3.0),
        vec2(1.0, -3.0),
        vec2(4.0, 1.0),
    ];
    let colliders = [
        Collider::circle(2.0),
        Collider::rectangle(5.0, 2.0),
        Collider::round_rectangle(4.0, 2.0, 0.5),
        Collider::capsule(1.0, 4.0),
        Collider::ellipse(3.0, 1.0),
        Collider::regular_polygon(3.0, 5),
        Collider::triangle(zigzag[0], zigzag[1], zigzag[2]),
        Collider::segment(zigzag[0], zigzag[3]),
        Collider::convex_hull(zigzag.clone()).unwrap(),
        Collider::polyline(zigzag.clone(), None),
        Collider::trimesh(zigzag, vec![[0, 2, 1], [1, 2, 3]]),
        Collider::heightfield(vec![0.0, 2.0, -1.0], vec2(6.0, 1.0)),
        Collider::half_space(Vec2::Y),
        Collider::voxels(Vec2::splat(2.0), &[ivec2(0, 0), ivec2(-2, 1)]),
        Collider::compound(vec![
            (vec2(-3.0, 0.0), 0.7, Collider::rectangle(1.0, 4.0)),
            (vec2(3.0, 1.0), 0.0, Collider::circle(1.0)),
        ]),
    ];
    let points = (0..49).map(|at| vec2((at % 7) as f32, (at / 7) as f32) * 2.3 + vec2(3.13, 3.21));
    let mut game = game_on(maps()[0].clone());
    for collider in colliders {
        let entity = spawn(&mut game, collider.clone());
        game.world_mut()
            .get_mut::<Transform>(entity)
            .unwrap()
            .rotate_z(0.4);
        game.update();
        let mut blocked = 0;
        for line @ [from, to] in points
            .clone()
            .flat_map(|from| [Vec2::X, Vec2::Y].map(|step| [from, from + step * 2.3]))
        {
            let hits = |aside: f32| {
                let (heading, start) = (
                    (to - from).normalize(),
                    from + (to - from).normalize().perp() * aside,
                );
                let (start, length) = (
                    start - heading * aside.abs(),
                    from.distance(to) + aside.abs() * 2.0,
                );
                let hit =
                    collider.cast_ray(CENTRE, Rotation::radians(0.4), start, heading, length, true);
                hit.is_some_and(|(distance, _)| distance <= length)
            };
            blocked += usize::from(hits(0.0));
            // A curve becomes a polygon just outside it.
            if hits(0.0) || !hits(0.1) && !hits(-0.1) {
                assert_eq!(is_open(&game, line), !hits(0.0), "{line:?} by {collider:?}");
            }
        }
        assert!(blocked > 0, "{collider:?}");
        game.world_mut().despawn(entity);
    }
}

#[test]
fn the_obstacle_follows_its_colliders_shape_scale_and_removal() {
    for nav in maps() {
        let mut game = game_on(nav);
        let open = |game: &mut App| {
            game.update();
            [0.5, 2.5, 5.5].map(|x| is_open(game, [CENTRE + vec2(x, 0.5); 2]))
        };
        let entity = spawn(
            &mut game,
            (RigidBody::Static, Collider::rectangle(1.8, 1.8)),
        );
        assert_eq!(open(&mut game), [false, true, true]);
        game.world_mut().get_mut::<Transform>(entity).unwrap().scale = Vec3::splat(3.0);
        assert_eq!(open(&mut game), [false, false, true]);
        let parts = [0.8, 1.8].map(|x| (vec2(x, 0.15), 0.0, Collider::circle(0.1)));
        game.world_mut()
            .entity_mut(entity)
            .insert(Collider::compound(parts.to_vec()));
        assert_eq!(open(&mut game), [true, false, false]);
        game.world_mut()
            .entity_mut(entity)
            .remove::<ColliderObstacle>();
        assert_eq!(open(&mut game), [true; 3]);
    }
}

#[test]
fn an_agent_goes_round_a_body_that_physics_slides_into_its_way() {
    for nav in maps() {
        let mut game = game_on(nav);
        let wall = spawn(
            &mut game,
            (
                RigidBody::Kinematic,
                Collider::rectangle(1.0, 8.0),
                LinearVelocity(Vec2::Y * -4.0),
            ),
        );
        let (start, goal) = (vec3(2.5, 3.5, 0.0), vec3(17.5, 3.5, 0.0));
        let agent = (
            NavAgent::new(6.0).with_radius(0.4),
            Transform::from_translation(start),
            PathRequest::to(goal),
        );
        let agent = game.world_mut().spawn(agent).id();
        let mut highest = 0f32;
        for frame in 0..400 {
            if frame == 64 {
                game.world_mut()
                    .entity_mut(wall)
                    .insert(LinearVelocity::ZERO);
            }
            game.update();
            highest = highest
                .max((game.world().get::<Transform>(agent).unwrap().translation.y - start.y).abs());
        }
        assert_eq!(
            game.world().get::<PathStatus>(agent),
            Some(&PathStatus::Arrived)
        );
        assert!(highest > 1.5, "it strayed {highest} from the straight line");
    }
}

#[test]
fn the_parts_of_a_collider_that_came_from_a_scene_go_with_it() {
    let parts = [-3.0, 3.0].map(|x| (vec2(x, 0.0), 0.0, Collider::circle(1.0)));
    let collider = Collider::compound(parts.into());
    let mut saved = game_on(maps()[1].clone());
    saved.register_type::<(Transform, ChildOf, Children)>();
    let entity = spawn(&mut saved, collider.clone());
    let (world, registry) = (saved.world(), saved.world().resource::<AppTypeRegistry>());
    let family = world
        .get::<Children>(entity)
        .unwrap()
        .iter()
        .chain([entity]);
    let scene = DynamicWorldBuilder::from_world(world, &registry.read())
        .extract_entities(family)
        .build();

    let (mut game, mut entities) = (game_on(maps()[1].clone()), default());
    scene
        .write_to_world_with(game.world_mut(), &mut entities, &registry.read())
        .unwrap();
    let obstacles = |game: &mut App| {
        game.update();
        game.world().resource::<NavGraph>().obstacles().count()
    };
    assert_eq!(obstacles(&mut game), 2);
    // Avian's colliders are not reflected, so the game puts them back.
    game.world_mut()
        .entity_mut(entities[&entity])
        .insert(collider);
    assert_eq!(obstacles(&mut game), 2);
    game.world_mut()
        .entity_mut(entities[&entity])
        .remove::<Collider>();
    assert_eq!(obstacles(&mut game), 0);
}
