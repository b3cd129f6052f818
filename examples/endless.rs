//! A world with no end. The grid is a window of chunks that slides with the player, whom a horde chases.

mod support;

use bevy::{camera::ScalingMode, platform::collections::HashMap, prelude::*};
use bevy_navgraph::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use support::{Caption, Pointer};

/// The cells along a chunk's side.
const CHUNK: i32 = 16;
/// How many chunks are loaded on each side of the player's.
const REACH: IVec2 = ivec2(2, 1);
const HORDE: usize = 400;
/// A chaser that is left this far behind is despawned.
const FORGOTTEN: f32 = 64.0;
const MARSH: NavTerrain = NavTerrain(3);

const CHASING: Color = Color::srgb(1.0, 0.42, 0.35);
const WAITING: Color = Color::srgb(0.4, 0.36, 0.45);

#[derive(Component)]
struct Player;

#[derive(Component)]
struct Chaser;

fn main() {
    App::new()
        .add_plugins((support::window("Endless", ""), NavGraphPlugin::default()))
        .add_systems(Startup, set_up)
        .add_systems(
            Update,
            (
                (steer_player, slide_window, draw_chunks, muster)
                    .chain()
                    .before(NavSystems::SyncMap),
                (follow_player, show_horde).after(NavSystems::Move),
            ),
        )
        .run();
}

/// The whole world, as a function of the cell.
fn terrain_at(cell: GridCell) -> NavTerrain {
    let point = cell.xy().as_vec2();
    if noise(point / 4.0, 1) > 0.72 && point.length() > 5.0 {
        NavTerrain::BLOCKED
    } else if noise(point / 9.0, 2) > 0.7 {
        MARSH
    } else {
        NavTerrain::OPEN
    }
}

/// Value noise, from 0 to 1.
fn noise(point: Vec2, layer: u64) -> f32 {
    let at = |corner: Vec2| {
        let [x, y] = (point.floor() + corner)
            .to_array()
            .map(|it| it as i64 as u64);
        Xoshiro256PlusPlus::seed_from_u64(x << 32 ^ y << 2 ^ layer).random::<f32>()
    };
    let share = point - point.floor();
    let [low, high] = [0.0, 1.0].map(|y| at(vec2(0.0, y)).lerp(at(vec2(1.0, y)), share.x));
    low.lerp(high, share.y)
}

fn set_up(mut commands: Commands) -> Result {
    commands.insert_resource(NavGraph::from(NavGrid::new(UVec2::ONE)?));
    let player = commands.spawn((
        Player,
        Sprite::from_color(Color::WHITE, Vec2::splat(1.1)),
        Transform::from_xyz(0.5, 0.5, 2.0),
        NavAgent::new(6.0).with_radius(0.4),
    ));
    let field = FlowField::follow(player.id());
    commands.spawn(field);
    commands.spawn((
        Camera2d,
        Projection::from(OrthographicProjection {
            scaling_mode: ScalingMode::AutoMin {
                min_width: 110.0,
                min_height: 72.0,
            },
            ..OrthographicProjection::default_2d()
        }),
    ));
    Ok(())
}

/// The player goes to a click, and otherwise roams east.
fn steer_player(
    pointer: Res<Pointer>,
    mouse: Res<ButtonInput<MouseButton>>,
    player: Single<(Entity, &Transform, Has<PathRequest>), With<Player>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let (entity, transform, is_under_way) = *player;
    let roam = transform.translation.xy() + vec2(20.0, 10.0 * ops::sin(time.elapsed_secs()));
    let click = pointer.0.filter(|_| mouse.just_pressed(MouseButton::Left));
    if let Some(goal) = click.or((!is_under_way).then_some(roam)) {
        let request = PathRequest::to(goal).or_nearest().smoothed();
        commands.entity(entity).insert(request);
    }
}

/// This is all that streaming takes. It does nothing until the player enters another chunk.
fn slide_window(player: Single<&Transform, With<Player>>, mut nav: ResMut<NavGraph>) -> Result {
    let chunk = (player.translation.xy() / CHUNK as f32).floor().as_ivec2();
    let size = (REACH * 2 + 1) * CHUNK;
    Ok(nav.set_cells((chunk - REACH) * CHUNK, size.as_uvec2(), terrain_at)?)
}

/// Keeps the horde's numbers up, from round the edge of the window.
fn muster(
    nav: Res<NavGraph>,
    player: Single<&Transform, With<Player>>,
    chasers: Query<(Entity, &Transform), With<Chaser>>,
    field: Single<Entity, With<FlowField>>,
    mut attempts: Local<u64>,
    mut commands: Commands,
) -> Result {
    for (chaser, transform) in &chasers {
        if transform.translation.distance(player.translation) > FORGOTTEN {
            commands.entity(chaser).despawn();
        }
    }
    let grid = nav.grid().ok_or("the world is a grid")?;
    for _ in chasers.count()..HORDE {
        *attempts += 1;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(*attempts);
        let offset =
            Vec2::from_angle(random.random_range(0.0..7.0)) * random.random_range(24.0..48.0);
        let point = player.translation.xy() + offset;
        if grid.cell_at(point).and_then(|cell| grid.terrain(cell)) == Some(NavTerrain::OPEN) {
            commands.spawn((
                Chaser,
                Sprite::from_color(CHASING, Vec2::splat(0.55)),
                Transform::from_translation(point.extend(1.0)),
                NavAgent::new(random.random_range(2.5..5.8)).with_radius(0.3),
                Avoidance::default(),
                PathRequest::along(*field).within(2.0),
            ));
        }
    }
    Ok(())
}

/// Gives each chunk of the window its sprites, and despawns those of the chunks that have left it.
fn draw_chunks(
    nav: Res<NavGraph>,
    mut drawn: Local<HashMap<IVec2, Entity>>,
    mut commands: Commands,
) -> Result {
    let grid = nav.grid().ok_or("the world is a grid")?;
    for (_, entity) in drawn.extract_if(|&corner, _| grid.terrain(corner).is_none()) {
        commands.entity(entity).despawn();
    }
    let square = |colour, side, centre: Vec2, z| {
        let place = Transform::from_translation(centre.extend(z));
        (Sprite::from_color(colour, Vec2::splat(side)), place)
    };
    let is_corner = |cell: &IVec2| *cell % CHUNK == IVec2::ZERO;
    for corner in grid.cells().map(GridCell::xy).filter(is_corner) {
        drawn.entry(corner).or_insert_with(|| {
            let (side, middle) = (CHUNK as f32, (corner + CHUNK / 2).as_vec2());
            let mut chunk = commands.spawn(square(
                Color::srgb_u8(30, 37, 55),
                side - 0.15,
                middle,
                -2.0,
            ));
            for cell in (0..CHUNK * CHUNK).map(|at| corner + ivec2(at % CHUNK, at / CHUNK)) {
                let colour = match grid.terrain(cell) {
                    Some(NavTerrain::BLOCKED) => Color::srgb_u8(88, 100, 138),
                    Some(MARSH) => Color::srgb_u8(32, 66, 66),
                    _ => continue,
                };
                chunk.with_child(square(
                    colour,
                    1.0,
                    grid.cell_centre(cell).xy() - middle,
                    1.0,
                ));
            }
            chunk.id()
        });
    }
    Ok(())
}

fn follow_player(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) {
    camera.translation = player.translation;
}

fn show_horde(
    mut chasers: Query<(&PathStatus, &mut Sprite), With<Chaser>>,
    mut caption: ResMut<Caption>,
) {
    let mut waiting = 0;
    for (status, mut sprite) in &mut chasers {
        let is_outside = matches!(status, PathStatus::Failed(PathError::StartOutside { .. }));
        sprite.color = if is_outside { WAITING } else { CHASING };
        waiting += usize::from(is_outside);
    }
    caption.0 = format!("Click to run there. {waiting} chasers wait for their ground to return.");
}
