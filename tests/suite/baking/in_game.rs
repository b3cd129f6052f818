//! `NavBake`, with agents on what it makes.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use bevy_navgraph::{
    prelude::*,
    requests::Execution,
    world::{BakeFailed, BakeStatus},
};

use super::{Model, VOXEL, bridge, ground, hill, movers, path};
use crate::support::{
    app::{ARRIVED, Game, NavEvent, delayed},
    process::in_processes,
};

pub fn baking(execution: Execution) -> Game {
    let mut app = App::new();
    app.add_plugins(AssetPlugin::default()).init_asset::<Mesh>();
    let mut game = Game::in_app(app, default())
        .executing(execution)
        .with_physics()
        .single_threaded();
    game.insert_resource(NavBake::default());
    game
}

impl From<Model> for Mesh {
    fn from(model: Model) -> Self {
        Self::new(
            PrimitiveTopology::TriangleList,
            RenderAssetUsages::default(),
        )
        .with_inserted_attribute(Self::ATTRIBUTE_POSITION, model.vertices)
        .with_inserted_indices(Indices::U32(model.triangles.concat()))
    }
}

fn model(game: &mut Game, mesh: impl Into<Mesh>) -> Mesh3d {
    Mesh3d(game.resource_mut::<Assets<Mesh>>().add(mesh))
}

pub fn add(game: &mut Game, mesh: impl Into<Mesh>, at: Vec3) -> Entity {
    let mesh = model(game, mesh);
    game.spawn((mesh, Transform::from_translation(at), NavGeometry))
        .id()
}

pub fn status(game: &Game) -> BakeStatus {
    *game.resource()
}

/// Returns how many tiles that took.
pub fn catch_up(game: &mut Game) -> u64 {
    let before = status(game).tiles_baked;
    game.steps(2);
    game.run_until(|game| status(game).progress.is_none());
    status(game).tiles_baked - before
}

const WEST: Vec3 = vec3(2.0, 0.0, 20.0);
const EAST: Vec3 = vec3(38.0, 0.0, 20.0);

fn is_straight(game: &Game) -> bool {
    path(game.nav(), 0.4, WEST, EAST).unwrap().cost() < 36.001
}

#[test]
fn agents_wait_for_the_mesh_and_keep_their_feet_on_hills() {
    let point = |x, z| vec3(x, hill(vec2(x, z)), z);
    for mover in movers() {
        let mut game = baking(delayed(2));
        let agent = mover.spawn(&mut game, point(3.0, 4.0));
        game.insert(agent, PathRequest::to(point(27.0, 25.0)));
        game.steps(5);
        assert_eq!(game.status(agent), Some(PathStatus::Pending));
        add(&mut game, Model::hills(30, hill), Vec3::ZERO);
        for at in game.walk(agent) {
            assert!(
                (at.y - hill(at.xz())).abs() <= VOXEL,
                "{mover:?} is at {at}, and the ground at {}",
                hill(at.xz())
            );
        }
        assert_eq!(game.events(agent).last(), Some(&ARRIVED), "{mover:?}");
    }
}

#[test]
fn agents_climb_stairs_and_take_no_notice_of_those_on_another_storey() {
    for mover in movers() {
        let mut game = baking(delayed(0));
        add(&mut game, bridge(), Vec3::ZERO);
        let goal = vec3(28.0, 3.0, 11.5);
        game.spawn((
            NavAgent::new(0.0).with_radius(0.9),
            Avoidance::default(),
            Transform::from_xyz(20.0, 0.0, 11.5),
        ));
        game.spawn((
            NavObstacle::new(Rectangle::new(1.0, 6.0)),
            Transform::from_xyz(24.0, 0.0, 11.5),
        ));
        let agent = mover.spawn(&mut game, vec3(2.0, 0.0, 11.5));
        game.insert(agent, PathRequest::to(goal));
        for at in game.walk(agent) {
            let ground = (((at.x - 5.0) / 0.4).ceil() * 0.2).clamp(0.0, 3.0);
            assert!(
                (at.y - ground).abs() <= VOXEL * 1.5 && (at.z - 11.5).abs() < 0.01,
                "{mover:?} is at {at}"
            );
        }
        assert!(game.position(agent).distance(goal) < 0.3, "{mover:?}");
    }
}

#[test]
fn a_crate_bakes_only_its_tiles_and_other_agents_walk_on() {
    for execution in [delayed(0), Execution::Background] {
        let mut game = baking(execution);
        add(&mut game, ground(), Vec3::ZERO);
        assert!(catch_up(&mut game) >= 12 && is_straight(&game));
        let link = game
            .nav_mut()
            .add_link(NavLink::new(vec3(1.0, 0.0, 1.0), vec3(1.0, 0.0, 3.0), 9.0))
            .unwrap();
        let [near, far] = [20.0, 2.0].map(|z| {
            game.spawn_agent(
                NavAgent::new(0.01).with_radius(0.4),
                WEST.with_z(z),
                EAST.with_z(z),
            )
        });
        game.wait_for_result(near);
        game.wait_for_result(far);

        let crate_ = add(&mut game, Cuboid::from_length(2.0), vec3(19.0, 1.0, 20.0));
        assert_eq!(catch_up(&mut game), 1);
        assert!(!is_straight(&game));
        game.run_until(|game| game.path(near).is_some_and(|path| path.points().len() > 2));
        game.set_position(crate_, vec3(19.001, 1.0, 20.0));
        assert_eq!(catch_up(&mut game), 0);
        game.set_position(crate_, vec3(31.0, 1.0, 16.0));
        assert_eq!(catch_up(&mut game), 2);
        assert!(is_straight(&game));
        game.run_until(|game| game.path(near).is_some_and(|path| path.cost() < 36.001));
        game.despawn(crate_);
        assert_eq!(catch_up(&mut game), 1);

        assert_eq!(game.events(far), [NavEvent::Found]);
        assert!(game.nav_mut().remove_link(link).is_ok());
    }
}

#[test]
fn it_follows_descendants_their_meshes_and_their_terrains() {
    let mut game = baking(delayed(0));
    add(&mut game, ground(), Vec3::ZERO);
    let root = game
        .spawn((NavGeometry, Transform::from_xyz(20.0, 0.0, 20.0)))
        .id();
    let (node, handle) = (
        game.spawn((Transform::default(), ChildOf(root))).id(),
        game.resource::<Assets<Mesh>>().reserve_handle(),
    );
    let part = game.spawn((Mesh3d(handle.clone()), ChildOf(node))).id();
    let assert_becomes = |game: &mut Game, straight: bool| {
        catch_up(game);
        assert_eq!(is_straight(game), straight);
    };
    assert_becomes(&mut game, true);
    let set_mesh = |game: &mut Game, size| {
        game.resource_mut::<Assets<Mesh>>()
            .insert(&handle, Cuboid::from_size(size).into())
            .unwrap()
    };
    set_mesh(&mut game, Vec3::splat(3.0));
    assert_becomes(&mut game, false);
    game.set_position(node, Vec3::Z * 5.0);
    assert_becomes(&mut game, true);
    set_mesh(&mut game, vec3(3.0, 3.0, 12.0));
    assert_becomes(&mut game, false);
    set_mesh(&mut game, vec3(3.0, 0.1, 12.0));
    assert_becomes(&mut game, true);
    game.insert(root, GeometryTerrain(NavTerrain::BLOCKED));
    assert_becomes(&mut game, false);
    game.entity_mut(part).remove::<ChildOf>();
    assert_becomes(&mut game, true);
    game.insert(part, ChildOf(node));
    assert_becomes(&mut game, false);
    game.entity_mut(root).remove::<NavGeometry>();
    assert_becomes(&mut game, true);
}

#[test]
fn a_level_that_is_built_bit_by_bit_gives_the_paths_of_one_bake() {
    let settings = BakeSettings {
        max_drop: 3.0,
        ..default()
    };
    let annex = |model: Model| model.with_floor(vec2(40.0, 0.0), vec2(90.0, 10.0), 0.0);
    let mut game = baking(delayed(0));
    game.insert_resource(NavBake { settings });
    let first = add(&mut game, ground(), Vec3::ZERO);
    catch_up(&mut game);
    let agent = game.spawn_agent(
        NavAgent::new(9.0).with_radius(0.4),
        WEST,
        vec3(85.0, 0.0, 5.0),
    );
    add(&mut game, bridge(), Vec3::ZERO);
    game.despawn(first);
    catch_up(&mut game);
    add(&mut game, annex(default()), Vec3::ZERO);
    let tiles = catch_up(&mut game);
    assert!(tiles <= 12, "{tiles}");
    game.run_until(|game| game.status(agent) == Some(PathStatus::Arrived));

    let whole = NavGraph::from(annex(bridge()).try_bake(settings).unwrap());
    let count = |nav: &NavGraph| nav.mesh().unwrap().links().count();
    assert_eq!(count(game.nav()), count(&whole));
    let places = [
        WEST,
        vec3(25.0, 3.0, 11.5),
        vec3(25.0, 0.0, 11.5),
        vec3(85.0, 0.0, 5.0),
    ];
    for (from, to) in places
        .into_iter()
        .flat_map(|from| places.map(|to| (from, to)))
    {
        let [live, whole] =
            [game.nav(), &whole].map(|nav| path(nav, 0.4, from, to).unwrap().cost());
        assert!(
            (live - whole).abs() < 1e-3,
            "{live} against {whole}, from {from} to {to}"
        );
    }
}

#[test]
fn bad_geometry_is_reported_and_the_rest_is_baked() {
    #[derive(Resource, Default)]
    struct Failures(Vec<Option<Entity>>);

    let mut game = baking(delayed(0));
    game.init_resource::<Failures>();
    game.add_observer(|on: On<BakeFailed>, mut failures: ResMut<Failures>| {
        failures.0.push(on.entity)
    });
    let floor = add(&mut game, ground(), Vec3::ZERO);
    let bad = [Vec3::NAN, Vec3::X * 1e7].map(|at| Some(add(&mut game, Cuboid::default(), at)));
    catch_up(&mut game);
    assert!(
        bad.iter()
            .all(|entity| game.resource::<Failures>().0.contains(entity))
    );
    assert!(status(&game).error.is_some() && is_straight(&game));

    game.despawn(floor);
    catch_up(&mut game);
    assert!(path(game.nav(), 0.4, WEST, EAST).is_err());
    add(&mut game, ground(), Vec3::ZERO);
    catch_up(&mut game);
    assert!(status(&game).error.is_none() && is_straight(&game));
}

#[test]
fn an_agent_in_a_marked_scene_is_not_geometry() {
    let mut game = baking(delayed(0));
    let level = add(&mut game, ground(), Vec3::ZERO);
    let (agent, body) = (
        game.spawn((Transform::from_translation(WEST), ChildOf(level)))
            .id(),
        model(&mut game, Cuboid::new(1.0, 4.0, 1.0)),
    );
    game.spawn((body, ChildOf(agent)));
    catch_up(&mut game);
    game.insert(
        agent,
        (NavAgent::new(9.0).with_radius(0.4), PathRequest::to(EAST)),
    );
    assert_eq!(catch_up(&mut game), 1);
    let baked = status(&game).tiles_baked;
    game.walk(agent);
    assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);
    assert_eq!(status(&game).tiles_baked, baked);
}

#[test]
fn geometry_moves_with_an_unmarked_ancestor() {
    let mut game = baking(delayed(0));
    add(&mut game, ground(), Vec3::ZERO);
    let room = game.spawn(Transform::default()).id();
    let table = add(&mut game, Cuboid::from_length(2.0), vec3(19.0, 1.0, 20.0));
    game.insert(table, ChildOf(room));
    catch_up(&mut game);
    assert!(!is_straight(&game));
    let house = game.spawn(Transform::default()).add_child(room).id();
    assert_eq!(catch_up(&mut game), 0);
    game.set_position(house, Vec3::Z * 5.0);
    catch_up(&mut game);
    assert!(is_straight(&game));
}

#[test]
fn a_large_mesh_is_read_over_several_frames_though_it_keeps_changing() {
    let mut game = baking(Execution::Background);
    let mut fine = Model::hills(300, |_| 0.0);
    fine.vertices.iter_mut().for_each(|vertex| *vertex *= 0.14);
    let mesh = model(&mut game, fine);
    game.spawn((mesh.clone(), NavGeometry));
    let request = game.spawn(PathRequest::between(WEST, EAST)).id();
    game.run_until(|game| {
        (game.resource_mut::<Assets<Mesh>>().get_mut(&mesh).unwrap()).enable_raytracing ^= true;
        game.status(request) != Some(PathStatus::Pending)
    });
    assert_eq!(game.path_cost(request), 36.0);
}

#[test]
fn an_obstacle_keeps_its_storey_when_the_one_under_it_is_baked_later() {
    let mut game = baking(delayed(0));
    let deck = Model::default().with_floor(vec2(1.0, 18.0), vec2(39.0, 22.0), 4.0);
    add(&mut game, deck, Vec3::ZERO);
    game.spawn((
        NavObstacle::new(Rectangle::new(1.0, 6.0)),
        Transform::from_xyz(20.0, 4.0, 20.0),
    ));
    catch_up(&mut game);
    add(&mut game, ground(), Vec3::ZERO);
    catch_up(&mut game);
    assert!(is_straight(&game));
    assert!(path(game.nav(), 0.4, WEST.with_y(4.0), EAST.with_y(4.0)).is_err());
}

#[test]
fn a_bake_is_the_same_on_any_number_of_threads() {
    let test = "baking::in_game::a_bake_is_the_same_on_any_number_of_threads";
    let reports = in_processes(test, &[(1, ()), (4, ())], |()| {
        let level = Model::hills(40, hill).with_box(vec3(9.0, -3.0, 9.0), vec3(14.0, 5.0, 30.0));
        let direct = Vec::from_iter(level.try_bake(default()).unwrap().polygons());
        let mut game = baking(Execution::Background);
        add(&mut game, level, Vec3::ZERO);
        catch_up(&mut game);
        assert_eq!(
            Vec::from_iter(game.nav().mesh().unwrap().polygons()),
            direct
        );
        format!("{direct:?}")
    });
    assert!(reports.is_none_or(|reports| reports[0] == reports[1]));
}

#[test]
fn a_body_that_the_game_moves_keeps_its_path_over_a_hill() {
    let mound = |at: Vec2| 5.0 * ops::exp(at.distance_squared(Vec2::splat(20.0)) / -60.0);
    for mover in movers() {
        let mut game = baking(delayed(0));
        add(&mut game, Model::hills(40, mound), Vec3::ZERO);
        let agent = mover.spawn(&mut game, WEST);
        game.insert(agent, PathRequest::to(EAST));
        game.walk(agent);
        assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED], "{mover:?}");
    }
}
