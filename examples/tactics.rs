//! Three kinds of unit share one map of hexagons, and each has its own movement range. They pass
//! through each other, go round fences, stop beside an enemy, and advance towards what is out of range.

mod support;

use bevy::{camera::ScalingMode, prelude::*};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_navgraph::{prelude::*, route::PathTree};
use support::{Caption, Pointer};

const LAND: &str = "
    22..33##3..44..22
    222..3#33.444...2
    .22...33..44..3..
    ..........44.33#.
    ...22....444..33.
    ..2222...44......
    ...22.....4...22.
    3.......444..2222
    33..2..44444..22.
    #33...4444444....
    ##3..444444444...
";
const PLAIN: NavTerrain = NavTerrain::OPEN;
const FOREST: NavTerrain = NavTerrain(2);
const HILL: NavTerrain = NavTerrain(3);
const WATER: NavTerrain = NavTerrain(4);

/// Each fence runs down the east sides of these hexagons.
const FENCES: [&[IVec2]; 2] = [
    &[ivec2(7, 7), ivec2(8, 6), ivec2(7, 5)],
    &[ivec2(12, 6), ivec2(12, 5), ivec2(13, 4)],
];
const ENEMIES: [IVec2; 2] = [ivec2(3, 4), ivec2(15, 6)];

const FENCE: Color = Color::srgb(0.98, 0.85, 0.5);
const ENEMY: Color = Color::srgb(0.9, 0.25, 0.25);

struct Kind {
    name: &'static str,
    moves: f32,
    /// It cannot enter a terrain that is not listed.
    costs: &'static [(NavTerrain, f32)],
    starts: &'static [IVec2],
}

const KINDS: [Kind; 3] = [
    Kind {
        name: "Rider: fast in the open, slow in forest",
        moves: 5.0,
        costs: &[(PLAIN, 1.0), (FOREST, 3.0)],
        starts: &[ivec2(6, 5), ivec2(13, 5)],
    },
    Kind {
        name: "Infantry: climbs hills and wades",
        moves: 4.0,
        costs: &[(PLAIN, 1.0), (FOREST, 1.0), (HILL, 2.0), (WATER, 3.0)],
        starts: &[ivec2(5, 7), ivec2(7, 4), ivec2(13, 8)],
    },
    Kind {
        name: "Boat: keeps to the water",
        moves: 6.0,
        costs: &[(WATER, 1.0)],
        starts: &[ivec2(9, 1)],
    },
];

/// Its index in [`KINDS`].
#[derive(Component)]
struct Unit(u8);

impl Unit {
    /// Profile 0 stays the default one, which can stand on any ground.
    fn profile(&self) -> ProfileId {
        ProfileId(self.0 + 1)
    }
}

#[derive(Resource)]
struct Selected(Entity);

/// The hexagons beside an enemy. A unit that enters one stops there.
#[derive(Resource)]
struct Zones(Vec<GridCell>);

/// The selected unit's range, while it stands still.
#[derive(Resource, Default)]
struct Range(Option<PathTree>);

#[derive(Component)]
struct Tile(GridCell, [Handle<ColorMaterial>; 2]);

fn main() {
    App::new()
        .add_plugins((support::window("Tactics", ""), NavGraphPlugin::default()))
        .init_resource::<Range>()
        .add_systems(Startup, (set_up, (build_fences, place_enemies)).chain())
        .add_systems(
            Update,
            (find_range, select_or_move, light_range, outline_zones).chain(),
        )
        .add_systems(EguiPrimaryContextPass, label)
        .run();
}

fn set_up(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) -> Result {
    let grid = NavGrid::from_ascii(LAND)?.with_layout(Layout::HexOddRows);
    let hexagon = meshes.add(RegularPolygon::new(0.55, 6));
    let paints = [0x8a90a6, 0x9dbb6f, 0x3f8a5c, 0xc09c68, 0x4a8fd0].map(|rgb: u32| {
        let [_, red, green, blue] = rgb.to_be_bytes();
        let lit = Color::srgb_u8(red, green, blue);
        [lit.mix(&Color::srgb_u8(13, 16, 25), 0.55), lit].map(|colour| materials.add(colour))
    });
    for cell in grid.cells() {
        let paints = &paints[usize::from(grid.terrain(cell).unwrap_or(PLAIN).0)];
        commands.spawn((
            Tile(cell, paints.clone()),
            Mesh2d(hexagon.clone()),
            MeshMaterial2d(paints[0].clone()),
            Transform::from_translation(grid.cell_centre(cell)),
        ));
    }

    let mut nav = NavGraph::from(grid.clone());
    let (token, ink) = (
        meshes.add(Circle::new(0.33)),
        materials.add(Color::srgb_u8(24, 28, 44)),
    );
    for (id, kind) in (0..).zip(&KINDS) {
        let mut profile = NavProfile::impassable();
        for &(terrain, cost) in kind.costs {
            profile = profile.with_cost(terrain, cost)?;
        }
        nav.set_profile(Unit(id).profile(), profile)?;
        for &start in kind.starts {
            let place = Transform::from_translation(grid.cell_centre(start).with_z(1.0));
            let looks = (Mesh2d(token.clone()), MeshMaterial2d(ink.clone()));
            let unit = commands
                .spawn((Unit(id), NavAgent::new(5.0), place, looks))
                .id();
            if start == KINDS[0].starts[0] {
                commands.insert_resource(Selected(unit));
            }
        }
    }
    commands.insert_resource(nav);
    commands.spawn((
        Camera2d,
        Transform::from_xyz(8.25, 4.9, 0.0),
        Projection::from(OrthographicProjection {
            scaling_mode: ScalingMode::AutoMin {
                min_width: 18.3,
                min_height: 12.0,
            },
            ..OrthographicProjection::default_2d()
        }),
    ));
    Ok(())
}

/// The hexagons that share a side with `cell`.
fn neighbours(grid: &NavGrid, cell: IVec2) -> Vec<GridCell> {
    let shares_side = |&other: &GridCell| grid.edge(cell, other).is_some();
    grid.cells().filter(shares_side).collect()
}

fn build_fences(
    mut nav: ResMut<NavGraph>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) -> Result {
    let grid = nav.grid_mut().ok_or("the map is a grid")?;
    let (rail, paint) = (meshes.add(Capsule2d::new(0.06, 0.58)), materials.add(FENCE));
    for fence in FENCES {
        for &cell in fence {
            for other in neighbours(grid, cell) {
                let (here, there) = (grid.cell_centre(cell), grid.cell_centre(other));
                if there.x > here.x && !fence.contains(&other.xy()) {
                    grid.set_edge(cell, other, NavTerrain::BLOCKED)?;
                    let place = Transform::from_translation(here.midpoint(there).with_z(0.5))
                        .with_rotation(Quat::from_rotation_z((there - here).xy().to_angle()));
                    commands.spawn((Mesh2d(rail.clone()), MeshMaterial2d(paint.clone()), place));
                }
            }
        }
    }
    Ok(())
}

fn place_enemies(
    nav: Res<NavGraph>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) -> Result {
    let grid = nav.grid().ok_or("the map is a grid")?;
    let (token, paint) = (meshes.add(Circle::new(0.33)), materials.add(ENEMY));
    for cell in ENEMIES {
        let place = Transform::from_translation(grid.cell_centre(cell).with_z(1.0));
        commands.spawn((Mesh2d(token.clone()), MeshMaterial2d(paint.clone()), place));
    }
    let zones = ENEMIES.iter().flat_map(|&cell| neighbours(grid, cell));
    commands.insert_resource(Zones(zones.collect()));
    Ok(())
}

/// A unit's own costs, and the rules of a turn. Its own hexagon does not count against it.
fn traveller(unit: &Unit, units: &Query<(Entity, &Unit, &Transform)>, zones: &Zones) -> Traveller {
    Traveller::default()
        .with_profile(unit.profile())
        .avoiding(ENEMIES)
        .not_ending_on(units.iter().map(|(.., transform)| transform.translation))
        .stopping_at(zones.0.iter().copied())
}

fn find_range(
    nav: Res<NavGraph>,
    selected: Res<Selected>,
    units: Query<(Entity, &Unit, &Transform)>,
    zones: Res<Zones>,
    moving: Query<(), With<PathRequest>>,
    mut range: ResMut<Range>,
    mut caption: ResMut<Caption>,
) -> Result {
    let (_, unit, transform) = units.get(selected.0)?;
    let Kind { name, moves, .. } = KINDS[usize::from(unit.0)];
    caption.0 = format!(
        "{name}, with {moves} moves. Click a hexagon to advance towards it, or another unit. Red outlines end a move."
    );
    let traveller = traveller(unit, &units, &zones);
    let find = || {
        nav.navigator(&traveller)
            .movement_range(transform.translation, moves)
    };
    range.0 = moving.is_empty().then(find).transpose()?;
    Ok(())
}

fn select_or_move(
    nav: Res<NavGraph>,
    range: Res<Range>,
    zones: Res<Zones>,
    pointer: Res<Pointer>,
    mouse: Res<ButtonInput<MouseButton>>,
    units: Query<(Entity, &Unit, &Transform)>,
    mut selected: ResMut<Selected>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) -> Result {
    let (_, unit, transform) = units.get(selected.0)?;
    gizmos.circle_2d(transform.translation.xy(), 0.36, Color::WHITE);
    let (Some(_), Some(point), Some(grid)) = (&range.0, pointer.0, nav.grid()) else {
        return Ok(());
    };
    let (cell, is_click) = (grid.cell_at(point), mouse.just_pressed(MouseButton::Left));
    if let Some((other, ..)) = units
        .iter()
        .find(|(.., at)| grid.cell_at(at.translation) == cell)
    {
        if is_click {
            selected.0 = other;
        }
    } else if let Some(cell) = cell {
        let (traveller, moves) = (
            traveller(unit, &units, &zones),
            KINDS[usize::from(unit.0)].moves,
        );
        let (navigator, goal) = (nav.navigator(&traveller), Goal::at(cell).or_nearest());
        let find = |range| {
            (navigator.with_range(range)).find_path(transform.translation, goal.clone(), &default())
        };
        // The whole way is drawn faintly, and this turn's part of it in white.
        for (range, alpha) in [(f32::INFINITY, 0.25), (moves, 1.0)] {
            let (path, colour) = (find(range)?, Color::WHITE.with_alpha(alpha));
            gizmos.linestrip(path.points().iter().copied(), colour);
            gizmos.lineloop(
                grid.cell_corners(path.cells().last().unwrap_or(cell)),
                colour,
            );
        }
        if is_click {
            let request = PathRequest::to(cell).with_range(moves).or_nearest();
            commands
                .entity(selected.0)
                .insert(request.with_traveller(traveller));
        }
    }
    Ok(())
}

fn outline_zones(zones: Res<Zones>, tiles: Query<(&Tile, &Transform)>, mut gizmos: Gizmos) {
    for (_, at) in tiles.iter().filter(|(tile, _)| zones.0.contains(&tile.0)) {
        gizmos.primitive_2d(&RegularPolygon::new(0.47, 6), at.translation.xy(), ENEMY);
    }
}

fn light_range(range: Res<Range>, mut tiles: Query<(&Tile, &mut MeshMaterial2d<ColorMaterial>)>) {
    for (Tile(cell, paints), mut material) in &mut tiles {
        let is_in_range = range
            .0
            .as_ref()
            .is_some_and(|range| range.cost(*cell).is_some());
        material.set_if_neq(MeshMaterial2d(paints[usize::from(is_in_range)].clone()));
    }
}

/// Writes its cost on each hexagon in range, and its initial on each unit.
fn label(
    mut contexts: EguiContexts,
    camera: Single<(&Camera, &GlobalTransform)>,
    range: Res<Range>,
    tiles: Query<(&Tile, &Transform)>,
    units: Query<(&Unit, &Transform)>,
) -> Result {
    let painter = contexts
        .ctx_mut()?
        .layer_painter(egui::LayerId::background());
    let write = |at: &Transform, text: &str, colour| {
        if let Ok(pixel) = camera.0.world_to_viewport(camera.1, at.translation) {
            let font = egui::FontId::proportional(17.0);
            painter.text(
                pixel.to_array().into(),
                egui::Align2::CENTER_CENTER,
                text,
                font,
                colour,
            );
        }
    };
    for (tile, at) in &tiles {
        if let Some(cost @ 1.0..) = range.0.as_ref().and_then(|range| range.cost(tile.0)) {
            write(at, &format!("{cost:.0}"), egui::Color32::BLACK);
        }
    }
    for (unit, at) in &units {
        write(
            at,
            &KINDS[usize::from(unit.0)].name[..1],
            egui::Color32::WHITE,
        );
    }
    Ok(())
}
