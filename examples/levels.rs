//! Agents wander levels straight from the editors, and follow each save.
//!
//! Run `cargo run --example levels`, then edit `assets/levels/keep.tmx` in Tiled or
//! `assets/levels/caves.ldtk` in LDtk. Space changes the level, and a click calls the agents.

use bevy::{
    asset::RenderAssetUsages, camera::ScalingMode, input::common_conditions::input_just_pressed,
    mesh::PrimitiveTopology, prelude::*,
};
use bevy_navgraph::{agents::RouteProgress, formats::LevelSettings, prelude::*};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IteratorRandom};

const MUD: NavTerrain = NavTerrain(3);
const AGENT_COLOUR: Color = Color::srgb(0.1, 0.45, 0.85);

#[derive(Resource)]
struct SeededRng(Xoshiro256PlusPlus);

#[derive(Component)]
struct Ground;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, NavGraphPlugin::default()))
        .insert_resource(SeededRng(SeedableRng::seed_from_u64(1)))
        .add_systems(Startup, (spawn_camera, next_level))
        .add_systems(
            Update,
            (
                next_level.run_if(input_just_pressed(KeyCode::Space)),
                draw_ground.run_if(resource_exists_and_changed::<NavGraph>),
                wander.run_if(resource_exists::<NavGraph>),
                call_agents.run_if(input_just_pressed(MouseButton::Left)),
                draw_paths,
            )
                .chain()
                .after(NavSystems::Move),
        )
        .run();
}

fn next_level(
    asset_server: Res<AssetServer>,
    level: Option<Res<NavLevel>>,
    agents: Query<Entity, With<NavAgent>>,
    mut window: Single<&mut Window>,
    mut commands: Commands,
) {
    let keep = asset_server.load("levels/keep.tmx");
    let next = if level.is_some_and(|level| *level.handle() == keep) {
        // An IntGrid value has no cost of its own, so the settings give it one.
        let with_mud =
            |settings: &mut LevelSettings| settings.terrains = [("mud".into(), MUD)].into();
        asset_server
            .load_builder()
            .with_settings(with_mud)
            .load("levels/caves.ldtk")
    } else {
        keep
    };
    if let Some(path) = next.path() {
        window.title = format!("assets/{path}: save it to update the map. Space changes the level");
    }
    commands.insert_resource(NavLevel::new(next));
    for agent in &agents {
        commands.entity(agent).despawn();
    }
}

/// Fills an empty level with agents, and gives the idle ones somewhere to go.
fn wander(
    nav: Res<NavGraph>,
    agents: Query<(Entity, Option<&PathStatus>), With<NavAgent>>,
    mut rng: ResMut<SeededRng>,
    mut commands: Commands,
) {
    let Some(grid) = nav.grid() else { return };
    let mut anywhere = || {
        let open = grid
            .cells()
            .filter(|&cell| grid.terrain(cell) != Some(NavTerrain::BLOCKED));
        open.choose(&mut rng.0).map(|cell| grid.cell_centre(cell))
    };
    if agents.is_empty() {
        for start in (0..6).filter_map(|_| anywhere()) {
            commands.spawn((
                Sprite::from_color(AGENT_COLOUR, Vec2::splat(16.0)),
                Transform::from_translation(start.with_z(1.0)),
                NavAgent::new(90.0),
            ));
        }
    }
    for (agent, status) in &agents {
        if !matches!(status, Some(PathStatus::Pending | PathStatus::Found))
            && let Some(goal) = anywhere()
        {
            commands
                .entity(agent)
                .insert(PathRequest::to(goal).or_nearest());
        }
    }
}

fn call_agents(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    agents: Query<Entity, With<NavAgent>>,
    mut commands: Commands,
) {
    let (camera, placement) = *camera;
    let cursor = window.cursor_position();
    if let Some(click) = cursor.and_then(|at| camera.viewport_to_world_2d(placement, at).ok()) {
        for agent in &agents {
            commands
                .entity(agent)
                .insert(PathRequest::to(click).or_nearest());
        }
    }
}

fn spawn_camera(mut commands: Commands, mut materials: ResMut<Assets<ColorMaterial>>) {
    commands.spawn(Camera2d);
    commands.spawn((Ground, MeshMaterial2d(materials.add(Color::WHITE))));
}

/// Draws the cells, and frames them. A game would draw the same file with a tilemap crate.
fn draw_ground(
    nav: Res<NavGraph>,
    ground: Single<Entity, With<Ground>>,
    camera: Single<(&mut Transform, &mut Projection)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut commands: Commands,
) {
    let Some(grid) = nav.grid() else { return };
    let (mut positions, mut colours, bounds) = (Vec::new(), Vec::new(), grid.bounds());
    for cell in grid.cells() {
        let colour = match grid.terrain(cell) {
            Some(NavTerrain::BLOCKED) => Color::srgb_u8(84, 90, 110),
            Some(NavTerrain::OPEN) => Color::srgb_u8(214, 208, 190),
            _ => Color::srgb_u8(170, 136, 98),
        };
        let centre = grid.cell_centre(cell);
        let corners = Vec::from_iter(grid.cell_corners(cell).map(|at| at.lerp(centre, 0.04)));
        for side in corners[1..].windows(2) {
            positions.extend([corners[0], side[0], side[1]]);
        }
        colours.resize(positions.len(), colour.to_linear().to_f32_array());
    }
    let mesh = Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
    .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours);
    commands.entity(*ground).insert(Mesh2d(meshes.add(mesh)));

    let (mut placement, mut projection) = camera.into_inner();
    let [min_width, min_height] = (bounds.size() + grid.cell_size()).into();
    placement.translation = bounds.center().extend(0.0);
    *projection = Projection::Orthographic(OrthographicProjection {
        scaling_mode: ScalingMode::AutoMin {
            min_width,
            min_height,
        },
        ..OrthographicProjection::default_2d()
    });
}

fn draw_paths(agents: Query<(&RouteProgress, &NavPath)>, mut gizmos: Gizmos) {
    for (progress, path) in &agents {
        gizmos.linestrip(progress.points_left(path), AGENT_COLOUR);
    }
}
