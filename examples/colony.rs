//! Guards patrol and haulers go to and fro, through doors that take time to open and mud that slows them.

mod support;

use bevy::{camera::ScalingMode, prelude::*};
use bevy_navgraph::prelude::*;
use support::{Caption, Pointer};

const LAND: &str = "
    ...............222........
    ...............22.........
    ..########.....22...#####.
    ..#......#....2222..#...#.
    ..#......3....2222..3...#.
    ..#......#...22222..#...#.
    ..####3###...2222...#####.
    .............2222.........
    ............2222..........
    ..#####.....2222...###3##.
    ..#...#....22222...#....#.
    ..#...3.....222....#....#.
    ..#####.....222....######.
    ...........2222...........
";
const MUD: NavTerrain = NavTerrain(2);
const DOOR: NavTerrain = NavTerrain(3);
const MUD_SPEED: f32 = 0.4;
const SECONDS_TO_OPEN: f32 = 0.8;
/// A door shuts once no one is this near.
const DOORWAY: f32 = 1.2;

const POSTS: [IVec2; 4] = [ivec2(1, 6), ivec2(11, 12), ivec2(18, 12), ivec2(17, 1)];
/// Each hauler fetches from the first cell, and delivers to the second.
const HAULS: [[IVec2; 2]; 4] = [
    [ivec2(4, 9), ivec2(22, 9)],
    [ivec2(22, 2), ivec2(7, 10)],
    [ivec2(4, 2), ivec2(21, 3)],
    [ivec2(22, 10), ivec2(4, 3)],
];
const GUARD_COLOUR: Color = Color::srgb_u8(240, 110, 100);
const HAULER_COLOUR: Color = Color::srgb_u8(120, 200, 255);

#[derive(Component)]
struct Tile(GridCell);

/// How far open it is, from 0 to 1.
#[derive(Component, Default)]
struct Door(f32);

/// The door that a held agent is waiting at.
#[derive(Component)]
struct WaitingAt(Entity);

fn main() {
    App::new()
        .add_plugins((
            support::window("Colony", "Drag to spread mud, or right-drag to dry it."),
            NavGraphPlugin::default(),
        ))
        .add_systems(Startup, (build_land, hire).chain())
        .add_systems(Update, (swing_doors, let_through, spread_mud, draw_paths))
        .add_observer(knock)
        .run();
}

fn colour_of(terrain: Option<NavTerrain>) -> Color {
    match terrain {
        Some(NavTerrain::BLOCKED) => Color::srgb_u8(138, 144, 166),
        Some(MUD) => Color::srgb_u8(96, 68, 46),
        _ => Color::srgb_u8(44, 74, 56),
    }
}

fn build_land(mut commands: Commands) -> Result {
    let grid = NavGrid::from_ascii(LAND)?;
    for cell in grid.cells() {
        let (terrain, centre) = (grid.terrain(cell), grid.cell_centre(cell));
        let ground = Sprite::from_color(colour_of(terrain), Vec2::splat(0.97));
        commands.spawn((Tile(cell), ground, Transform::from_translation(centre)));
        if terrain == Some(DOOR) {
            let leaf = Sprite::from_color(Color::srgb_u8(236, 186, 84), Vec2::splat(0.9));
            commands.spawn((
                Door::default(),
                leaf,
                Transform::from_translation(centre.with_z(1.0)),
            ));
        }
    }
    commands.spawn((
        Camera2d,
        Transform::from_translation((grid.bounds().center() + Vec2::Y).extend(0.0)),
        Projection::from(OrthographicProjection {
            scaling_mode: ScalingMode::AutoMin {
                min_width: 27.0,
                min_height: 17.5,
            },
            ..OrthographicProjection::default_2d()
        }),
    ));

    // Mud costs as much as it slows, so the cheapest path is also the quickest.
    let walker = NavProfile::default()
        .with_speed(MUD, MUD_SPEED)?
        .with_cost(MUD, 1.0 / MUD_SPEED)?;
    let mut nav = NavGraph::from(grid);
    nav.set_profile(ProfileId::DEFAULT, walker)?;
    commands.insert_resource(nav);
    Ok(())
}

fn hire(
    nav: Res<NavGraph>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) -> Result {
    let grid = nav.grid().ok_or("the land is a grid")?;
    let disc = meshes.add(Circle::new(0.3));
    let mut colonist = |start: IVec2, colour| {
        (
            NavAgent::new(3.0).with_radius(0.3).with_acceleration(12.0),
            Avoidance::default(),
            Transform::from_translation(grid.cell_centre(start).with_z(2.0)),
            Mesh2d(disc.clone()),
            MeshMaterial2d(materials.add(colour)),
        )
    };
    for [source, store] in HAULS {
        let errand = PathRequest::to(source).via([store]).looping().smoothed();
        commands.spawn((colonist(source, HAULER_COLOUR), errand));
    }
    for first in [0, 2] {
        let mut posts = POSTS;
        posts.rotate_left(first);
        let [home, round @ ..] = posts;
        let patrol = PathRequest::to(home).via(round).looping().smoothed();
        commands
            .spawn((colonist(home, GUARD_COLOUR), patrol))
            .observe(
                move |reached: On<ViaReached>, mut caption: ResMut<Caption>| {
                    let post = (first + reached.index + 1) % POSTS.len() + 1;
                    caption.0 = format!(
                        "Post {post}: all is well. Drag to spread mud, or right-drag to dry it."
                    );
                },
            );
    }
    Ok(())
}

/// Holds an agent outside a door that is not yet open.
fn knock(
    reached: On<TerrainReached>,
    doors: Query<(Entity, &Door, &Transform)>,
    mut commands: Commands,
) {
    for (entity, door, place) in &doors {
        if reached.terrain == DOOR && place.translation.xy() == reached.to.xy() && door.0 < 1.0 {
            commands
                .entity(reached.entity)
                .insert((Held, WaitingAt(entity)));
        }
    }
}

fn swing_doors(
    mut doors: Query<(Entity, &mut Door, &mut Transform), Without<NavAgent>>,
    agents: Query<(&Transform, Option<&WaitingAt>), With<NavAgent>>,
    time: Res<Time>,
) {
    for (entity, mut door, mut place) in &mut doors {
        let is_wanted = agents.iter().any(|(agent, waiting)| {
            let is_near = agent.translation.xy().distance(place.translation.xy()) < DOORWAY;
            waiting.is_some_and(|at| at.0 == entity) || is_near && door.0 > 0.0
        });
        let swing = time.delta_secs() / SECONDS_TO_OPEN;
        door.0 = (door.0 + if is_wanted { swing } else { -swing }).clamp(0.0, 1.0);
        place.scale = Vec3::splat(1.0 - door.0 * 0.8);
    }
}

fn let_through(waiting: Query<(Entity, &WaitingAt)>, doors: Query<&Door>, mut commands: Commands) {
    for (agent, at) in &waiting {
        if doors.get(at.0).is_ok_and(|door| door.0 == 1.0) {
            commands.entity(agent).remove::<(Held, WaitingAt)>();
        }
    }
}

fn spread_mud(
    pointer: Res<Pointer>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut nav: ResMut<NavGraph>,
    mut tiles: Query<(&Tile, &mut Sprite)>,
) -> Result {
    let (old, new) = match buttons.get_pressed().next() {
        Some(MouseButton::Left) => (NavTerrain::OPEN, MUD),
        Some(MouseButton::Right) => (MUD, NavTerrain::OPEN),
        _ => return Ok(()),
    };
    let grid = nav.grid().ok_or("the land is a grid")?;
    let cell = pointer.0.and_then(|point| grid.cell_at(point));
    let cell = cell.filter(|&cell| grid.terrain(cell) == Some(old));
    if let Some((tile, mut sprite)) = tiles.iter_mut().find(|(tile, _)| Some(tile.0) == cell) {
        nav.set_terrain(tile.0, new)?;
        sprite.color = colour_of(Some(new));
    }
    Ok(())
}

fn draw_paths(
    agents: Query<(&NavPath, &MeshMaterial2d<ColorMaterial>)>,
    materials: Res<Assets<ColorMaterial>>,
    mut gizmos: Gizmos,
) {
    for post in POSTS {
        gizmos.circle_2d(post.as_vec2() + 0.5, 0.42, GUARD_COLOUR);
    }
    for (path, material) in &agents {
        let colour = materials.get(material).map_or(Color::WHITE, |it| it.color);
        gizmos.linestrip(path.points().iter().copied(), colour.with_alpha(0.08));
    }
}
