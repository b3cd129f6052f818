//! Baking a glTF scene that is still loading.

use std::path::Path;

use bevy::{
    asset::io::{
        AssetSourceBuilder, AssetSourceId,
        memory::{Dir, MemoryAssetReader},
    },
    camera::primitives::Aabb,
    gltf::{GltfMaterialName, GltfMeshName, GltfPlugin, GltfSceneName},
    mesh::MeshPlugin,
    prelude::*,
    world_serialization::WorldSerializationPlugin,
};
use bevy_navgraph::prelude::*;

use crate::{game_with, run_until};

/// A square of 2 by 2, used twice: as a floor of 20 by 20 and, stood up, as a wall of 10 across its middle.
const LEVEL: &str = r#"{
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [
        {"children": [1, 2]},
        {"mesh": 0, "scale": [10, 1, 10]},
        {"mesh": 0, "scale": [3, 1, 5], "rotation": [0, 0, 0.70710678, 0.70710678]}
    ],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-1, 0, -1], "max": [1, 0, 1]}],
    "bufferViews": [{"buffer": 0, "byteLength": 72}],
    "buffers": [{"uri": "square.bin", "byteLength": 72}]
}"#;

fn game() -> App {
    let corners = [[-1, -1], [-1, 1], [1, 1], [-1, -1], [1, 1], [1, -1i8]];
    let numbers = corners
        .into_iter()
        .flat_map(|[x, z]| [x, 0, z].map(f32::from));
    let root = Dir::default();
    root.insert_asset_text(Path::new("level.gltf"), LEVEL);
    root.insert_asset(
        Path::new("square.bin"),
        Vec::from_iter(numbers.flat_map(f32::to_le_bytes)),
    );
    let files = move |app: &mut App| {
        let root = root.clone();
        let source =
            AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
        app.register_asset_source(AssetSourceId::Default, source);
    };
    let assets = AssetPlugin {
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut game = game_with((
        files,
        assets,
        MeshPlugin,
        WorldSerializationPlugin,
        GltfPlugin::default(),
    ));
    // Bevy's default features would register these.
    game.register_type::<(
        Transform,
        GlobalTransform,
        TransformTreeChanged,
        ChildOf,
        Children,
        Name,
    )>()
    .register_type::<(
        Visibility,
        InheritedVisibility,
        ViewVisibility,
        Mesh3d,
        Aabb,
    )>()
    .register_type::<(GltfSceneName, GltfMeshName, GltfMaterialName)>()
    .insert_resource(NavBake::default());
    game
}

fn spawn_scene(game: &mut App, file: &'static str, x: f32) {
    let scene = game
        .world()
        .resource::<AssetServer>()
        .load(GltfAssetLabel::Scene(0).from_asset(file));
    game.world_mut().spawn((
        WorldAssetRoot(scene),
        NavGeometry,
        Transform::from_xyz(x, 0.0, 0.0),
    ));
}

fn spawn_floor(game: &mut App) {
    let floor = game
        .world_mut()
        .resource_mut::<Assets<Mesh>>()
        .add(Plane3d::new(Vec3::Y, Vec2::splat(10.0)));
    game.world_mut().spawn((Mesh3d(floor), NavGeometry));
}

/// The cost of a request's first result, from the origin.
fn first_cost(game: &mut App, goal: Vec3) -> Option<f32> {
    let request = game
        .world_mut()
        .spawn(PathRequest::between(Vec3::ZERO, goal))
        .id();
    run_until(game, |world| {
        world.get::<PathStatus>(request) != Some(&PathStatus::Pending)
    });
    game.world().get::<NavPath>(request).map(NavPath::cost)
}

#[test]
fn requests_wait_for_a_scene_though_other_geometry_is_there() {
    let mut game = game();
    spawn_floor(&mut game);
    spawn_scene(&mut game, "level.gltf", 20.0);
    let round_the_wall = vec2(20.0, 5.0).length() + vec2(5.0, 5.0).length();
    let cost = first_cost(&mut game, Vec3::X * 25.0).unwrap();
    assert!(
        (round_the_wall..round_the_wall + 0.6).contains(&cost),
        "{cost}"
    );
}

#[test]
fn a_scene_that_cannot_load_holds_nothing_up_and_a_later_one_is_added() {
    let mut game = game();
    spawn_floor(&mut game);
    spawn_scene(&mut game, "missing.gltf", 20.0);
    assert_eq!(first_cost(&mut game, Vec3::X * 5.0), Some(5.0));

    spawn_scene(&mut game, "level.gltf", 20.0);
    run_until(&mut game, |world| {
        (world
            .resource::<NavGraph>()
            .find_path(Vec3::ZERO, Vec3::X * 25.0, &default()))
        .is_ok()
    });
}
