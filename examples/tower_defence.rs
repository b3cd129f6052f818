//! Creeps walk round the towers that you build, and a tower that would seal their path is refused.

mod support;

use std::time::Duration;

use bevy::{camera::ScalingMode, prelude::*, time::common_conditions::on_timer};
use bevy_navgraph::prelude::*;
use support::{Caption, Pointer};

const FIELD: &str = "
    ....#.........#......
    ....#.........#......
    ....#....#....#......
    ....#....#....#...#..
    .........#....#...#..
    .........#........#..
    ....#....#....#...#..
    ....#....#....#...#..
    ....#....#....#......
    ....#....#....#......
    ....#....#....#......
";
const GATE: IVec2 = IVec2::new(0, 9);
const BASE: IVec2 = IVec2::new(20, 5);
const HELP: &str = "Click to build a tower, or to sell one.";

const GOOD: Color = Color::srgb(0.4, 0.9, 0.6);
const BAD: Color = Color::srgb(1.0, 0.35, 0.35);
const CREEP: Color = Color::srgb(1.0, 0.7, 0.3);

#[derive(Component)]
struct Tower(GridCell);

#[derive(Component)]
struct Creep {
    health: f32,
}

fn main() {
    let wave = spawn_creep.run_if(on_timer(Duration::from_millis(700)));
    App::new()
        .add_plugins((
            support::window("Tower defence", HELP),
            NavGraphPlugin::default(),
        ))
        .add_systems(Startup, set_up)
        .add_systems(
            Update,
            (wave, build, shoot, draw_path).before(NavSystems::SyncMap),
        )
        .add_observer(|arrived: On<Arrived>, mut commands: Commands| {
            commands.entity(arrived.entity).despawn();
        })
        .run();
}

fn set_up(mut commands: Commands) -> Result {
    let plan = NavGrid::from_ascii(FIELD)?;
    let grid = NavGrid::new(plan.size())?;
    for cell in grid.cells() {
        let colour = match cell.xy() {
            GATE => CREEP.darker(0.3),
            BASE => GOOD.darker(0.3),
            _ => Color::srgb_u8(30, 37, 55),
        };
        let place = Transform::from_translation(grid.cell_centre(cell).with_z(-1.0));
        commands.spawn((Sprite::from_color(colour, Vec2::splat(0.95)), place));
        if plan.terrain(cell) == Some(NavTerrain::BLOCKED) {
            commands.spawn(tower(&grid, cell));
        }
    }
    let size = grid.size().as_vec2();
    commands.spawn((
        Camera2d,
        Transform::from_translation((size / 2.0 + Vec2::Y * 0.5).extend(0.0)),
        Projection::from(OrthographicProjection {
            scaling_mode: ScalingMode::AutoMin {
                min_width: size.x + 1.0,
                min_height: size.y + 3.0,
            },
            ..OrthographicProjection::default_2d()
        }),
    ));
    commands.insert_resource(NavGraph::from(grid));
    // With no agent nothing moves, but the path is kept up to date.
    commands.spawn(PathRequest::between(GATE, BASE));
    Ok(())
}

/// It blocks its cell for as long as it exists.
fn tower(grid: &NavGrid, cell: GridCell) -> impl Bundle + use<> {
    (
        Tower(cell),
        NavObstacle::new(Rectangle::from_length(1.0)),
        Transform::from_translation(grid.cell_centre(cell)),
        Sprite::from_color(Color::srgb_u8(88, 100, 138), Vec2::splat(0.84)),
        children![(
            Sprite::from_color(Color::srgb_u8(150, 215, 255), Vec2::splat(0.28)),
            Transform::from_xyz(0.0, 0.0, 0.1).with_rotation(Quat::from_rotation_z(0.785)),
        )],
    )
}

fn spawn_creep(mut commands: Commands) {
    commands.spawn((
        Creep { health: 1.0 },
        Sprite::from_color(CREEP, Vec2::splat(0.5)),
        Transform::from_translation((GATE.as_vec2() + 0.5).extend(1.0)),
        NavAgent::new(2.5),
        PathRequest::to(BASE),
    ));
}

fn build(
    pointer: Res<Pointer>,
    mouse: Res<ButtonInput<MouseButton>>,
    nav: Res<NavGraph>,
    towers: Query<(Entity, &Tower)>,
    creeps: Query<&Transform, With<Creep>>,
    mut caption: ResMut<Caption>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) -> Result {
    let grid = nav.grid().ok_or("the field is a grid")?;
    let Some(cell) = pointer.0.and_then(|point| grid.cell_at(point)) else {
        return Ok(());
    };
    let standing = towers.iter().find(|(_, tower)| tower.0 == cell);

    // This asks without changing the map. No creep may be shut in, either.
    let traveller = Traveller::default();
    let seals = |start: Place| nav.navigator(&traveller).would_cut_off(start, BASE, [cell]);
    let refusal = if standing.is_some() {
        None
    } else if seals(GATE.into())? {
        Some("Refused: a tower there would seal the path.")
    } else if creeps
        .iter()
        .any(|creep| seals(creep.translation.into()) == Ok(true))
    {
        Some("Refused: a tower there would trap a creep.")
    } else {
        None
    };

    caption.0 = refusal.unwrap_or(HELP).into();
    let centre = grid.cell_centre(cell).xy();
    gizmos.rect_2d(centre, Vec2::splat(0.95), refusal.map_or(GOOD, |_| BAD));
    if refusal.is_some() {
        gizmos.cross_2d(Isometry2d::new(centre, Rot2::FRAC_PI_4), 0.5, BAD);
    } else if mouse.just_pressed(MouseButton::Left) {
        match standing {
            Some((entity, _)) => commands.entity(entity).despawn(),
            None => _ = commands.spawn(tower(grid, cell)),
        }
    }
    Ok(())
}

fn shoot(
    time: Res<Time>,
    towers: Query<&Transform, With<Tower>>,
    mut creeps: Query<(Entity, &mut Creep, &mut Sprite, &Transform)>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    for (entity, mut creep, mut sprite, transform) in &mut creeps {
        let target = transform.translation.xy();
        let guns = towers.iter().map(|tower| tower.translation.xy());
        for gun in guns.filter(|gun| gun.distance(target) < 1.6) {
            creep.health -= 0.06 * time.delta_secs();
            gizmos.line_2d(gun, target, Color::srgba(0.6, 0.85, 1.0, 0.35));
        }
        sprite.custom_size = Some(Vec2::splat(0.2 + 0.3 * creep.health));
        if creep.health <= 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn draw_path(path: Single<&NavPath, Without<Creep>>, mut gizmos: Gizmos) {
    gizmos.linestrip(path.points().iter().copied(), CREEP.with_alpha(0.4));
}
