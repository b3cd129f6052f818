//! Agents wander over three floors in 3D, by two flights of stairs and a one-way teleporter. Both
//! are off-mesh links.

mod support;

use bevy::{camera::ScalingMode, core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_navgraph::{agents::LinkReached, prelude::*};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IteratorRandom};
use support::Caption;

/// From the ground up: where each floor's lower left corner is, and its plan as seen from above.
#[rustfmt::skip]
const PLANS: [(IVec2, &[&str]); 3] = [
    (ivec2(0, 0), &[
        "     .....#.....",
        "....#..#..#.....",
        "....#..#..###.##",
        "....#..#........",
        ".......#........",
    ]),
    (ivec2(0, 6), &[
        ".......",
        "..#....",
        "..#.###",
        ".......",
    ]),
    (ivec2(10, 6), &[
        "..#...",
        "..#...",
        "..#.#.",
        "....#.",
    ]),
];
const STAIRS: [[GridCell; 2]; 2] = [
    [GridCell::new(0, 3, 0), GridCell::new(0, 6, 1)],
    [GridCell::new(6, 8, 1), GridCell::new(10, 8, 2)],
];
const TELEPORTER: [GridCell; 2] = [GridCell::new(15, 6, 2), GridCell::new(14, 4, 0)];
const STOREY: f32 = 2.0;
const GLOW: Color = Color::srgb(0.3, 0.95, 1.0);

#[derive(Resource)]
struct SeededRng(Xoshiro256PlusPlus);

fn main() {
    let caption = "Stairs go both ways. The teleporter only leads down.";
    App::new()
        .add_plugins((
            support::window("Floors", caption),
            NavGraphPlugin::default(),
        ))
        .add_plugins(NavGizmosPlugin)
        .insert_resource(SeededRng(Xoshiro256PlusPlus::seed_from_u64(1)))
        .add_systems(Startup, (make_map, make_scenery, make_agents).chain())
        .add_systems(Update, (wander, draw_teleporter))
        .add_observer(count_jumps)
        .run();
}

/// `.` is floor, `#` is a wall, and a space is thin air.
fn drawn_at(cell: GridCell) -> u8 {
    let (corner, plan) = PLANS[cell.floor as usize];
    let drawn = UVec2::try_from(cell.xy() - corner).ok().and_then(|at| {
        plan.iter()
            .rev()
            .nth(at.y as usize)?
            .as_bytes()
            .get(at.x as usize)
    });
    drawn.copied().unwrap_or(b' ')
}

fn make_map(mut commands: Commands) -> Result {
    let terrain = |cell| NavTerrain((drawn_at(cell) == b'.').into());
    let mut grid = NavGrid::from_floors(uvec2(16, 10), 3, terrain)?
        .with_plane(NavPlane::XZ)
        .with_floor_height(STOREY);
    for [foot, head] in STAIRS {
        grid.add_link(NavLink::new(foot, head, 5.0))?;
    }
    grid.add_link(
        NavLink::new(TELEPORTER[0], TELEPORTER[1], 1.0)
            .one_way()
            .teleporting(),
    )?;
    commands.insert_resource(NavGraph::from(grid));
    Ok(())
}

fn random_position(nav: &NavGraph, rng: &mut SeededRng) -> Option<Vec3> {
    let grid = nav.grid()?;
    let open = grid.cells().filter(|&cell| drawn_at(cell) == b'.');
    Some(grid.cell_centre(open.choose(&mut rng.0)?))
}

/// The height of a point picks its floor.
fn wander(
    idle: Query<Entity, (With<NavAgent>, Without<PathRequest>)>,
    nav: Res<NavGraph>,
    mut rng: ResMut<SeededRng>,
    mut commands: Commands,
) {
    for entity in &idle {
        if let Some(goal) = random_position(&nav, &mut rng) {
            commands.entity(entity).insert(PathRequest::to(goal));
        }
    }
}

fn draw_teleporter(nav: Res<NavGraph>, mut gizmos: Gizmos) {
    if let Some([from, to]) = nav
        .grid()
        .map(|grid| TELEPORTER.map(|pad| grid.cell_centre(pad)))
    {
        gizmos
            .arrow(from, to, GLOW.with_alpha(0.25))
            .with_tip_length(0.5);
    }
}

/// A game would play a sound here, or insert `Held` and animate the crossing itself.
fn count_jumps(
    reached: On<LinkReached>,
    nav: Res<NavGraph>,
    mut caption: ResMut<Caption>,
    mut jumps: Local<u32>,
) {
    let link = nav.grid().and_then(|grid| grid.link(reached.link));
    if link.is_some_and(|link| link.teleports) {
        *jumps += 1;
        caption.0 = format!(
            "Stairs go both ways. Trips down the teleporter: {}.",
            *jumps
        );
    }
}

fn make_agents(
    nav: Res<NavGraph>,
    mut rng: ResMut<SeededRng>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let body = meshes.add(
        Capsule3d::new(0.22, 0.4)
            .mesh()
            .build()
            .translated_by(Vec3::Y * 0.42),
    );
    for position in (0..9).filter_map(|_| random_position(&nav, &mut rng)) {
        let mut agent = commands.spawn((NavAgent::new(2.5), Transform::from_translation(position)));
        let paint = materials.add(NavGizmos::route_colour(agent.id()));
        agent.insert((Mesh3d(body.clone()), MeshMaterial3d(paint)));
    }
}

fn make_scenery(
    nav: Res<NavGraph>,
    mut gizmos: ResMut<GizmoConfigStore>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) -> Result {
    let grid = nav.grid().ok_or("the building is a grid")?;
    let (lines, drawn) = gizmos.config_mut::<NavGizmos>();
    lines.line.width = 3.0;
    drawn.map = false;

    let cube = meshes.add(Cuboid::default());
    let mut block = |top: Vec3, size: Vec3, paint: &Handle<StandardMaterial>| {
        let place = Transform::from_translation(top - Vec3::Y * size.y / 2.0).with_scale(size);
        commands.spawn((Mesh3d(cube.clone()), MeshMaterial3d(paint.clone()), place));
    };
    let floors = [225.0, 200.0, 265.0].map(|hue| materials.add(Color::hsl(hue, 0.28, 0.3)));
    let wall = materials.add(Color::srgb_u8(140, 152, 190));
    let wood = materials.add(Color::srgb_u8(205, 150, 90));
    let glow = materials.add(StandardMaterial {
        unlit: true,
        ..GLOW.into()
    });
    for cell in grid.cells() {
        let centre = grid.cell_centre(cell);
        match drawn_at(cell) {
            b'.' => block(centre, vec3(0.96, 0.3, 0.96), &floors[cell.floor as usize]),
            b'#' => block(centre + Vec3::Y * 0.5, vec3(1.0, 0.8, 1.0), &wall),
            _ => {}
        }
    }
    for [foot, head] in STAIRS.map(|ends| ends.map(|cell| grid.cell_centre(cell))) {
        let run = (head - foot).with_y(0.0).abs();
        for step in 1..10 {
            let tread = Vec3::select(run.cmpgt(Vec3::ZERO), run / 10.0, vec3(0.9, 0.12, 0.9));
            block(foot.lerp(head, step as f32 / 10.0), tread, &wood);
        }
    }
    for pad in TELEPORTER {
        block(
            grid.cell_centre(pad) + Vec3::Y * 0.03,
            vec3(0.7, 0.05, 0.7),
            &glow,
        );
    }

    let middle = vec3(8.0, 2.2, -5.0);
    commands.spawn((
        Camera3d::default(),
        Tonemapping::None,
        Projection::from(OrthographicProjection {
            scaling_mode: ScalingMode::AutoMin {
                min_width: 20.0,
                min_height: 14.5,
            },
            ..OrthographicProjection::default_3d()
        }),
        Transform::from_translation(middle + vec3(-6.0, 15.0, 18.0)).looking_at(middle, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight {
            illuminance: 4000.0,
            ..default()
        },
        Transform::from_xyz(-1.0, 4.0, 2.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    Ok(())
}
