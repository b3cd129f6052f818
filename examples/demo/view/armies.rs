//! What the armies and their flow field look like, and how the mouse commands them.

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Color32, PointerButton, Pos2},
};
use bevy_navgraph::prelude::*;

use super::{
    camera::View,
    pointer::{MapInput, pixel, read_input},
};
use crate::{
    armies::{Camps, Unit, send_in_formation},
    wanderers::AgentSettings,
};

const ARMIES: [Color; 2] = [Color::srgb(0.35, 0.72, 1.0), Color::srgb(1.0, 0.52, 0.36)];
const SELECTED: Color = Color::srgb(0.75, 1.0, 0.55);
const FLOW: Color = Color::srgba(0.6, 0.55, 1.0, 0.22);
/// The logical pixels between the field's arrows, at least.
const ARROW_SPACING: f32 = 22.0;

/// A unit that the next right-click sends.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Selected;

#[derive(Resource)]
struct UnitAssets {
    body: Handle<Mesh>,
    armies: [Handle<ColorMaterial>; 2],
    selected: Handle<ColorMaterial>,
}

impl FromWorld for UnitAssets {
    fn from_world(world: &mut World) -> Self {
        let rim = (0..9).map(|corner| Vec2::from_angle(2.4 + corner as f32 * 0.578) * 0.85);
        let teardrop = ConvexPolygon::new_unchecked(rim.chain([Vec2::Y * 1.2]));
        Self {
            body: world.add_asset(teardrop),
            armies: ARMIES.map(|colour| world.add_asset(colour)),
            selected: world.add_asset(SELECTED),
        }
    }
}

#[derive(Default, Reflect, GizmoConfigGroup)]
struct Arrows;

pub fn plugin(app: &mut App) {
    let mut thin = GizmoConfig::default();
    thin.line.width = 1.0;
    app.init_resource::<UnitAssets>()
        .insert_gizmo_config(Arrows, thin)
        .add_observer(|_: On<Add, Camps>, store: ResMut<GizmoConfigStore>| show_paths(store, false))
        .add_observer(|_: On<Remove, Camps>, store: ResMut<GizmoConfigStore>| {
            show_paths(store, true)
        })
        .add_systems(
            Update,
            (
                add_unit_meshes,
                (draw_field, draw_places).run_if(resource_exists::<NavGraph>),
            )
                .after(NavSystems::Move),
        )
        .add_systems(
            EguiPrimaryContextPass,
            (select_units, send_selected)
                .after(read_input)
                .run_if(any_with_component::<Camps>.and_then(resource_exists::<MapInput>))
                .run_if(resource_exists::<NavGraph>),
        );
}

/// A crowd's paths would hide its field.
fn show_paths(mut store: ResMut<GizmoConfigStore>, is_shown: bool) {
    store.config_mut::<NavGizmos>().1.routes = is_shown;
}

fn add_unit_meshes(
    mut units: Query<(Entity, &Unit, &NavAgent, &mut Transform, Has<Mesh2d>), Changed<NavAgent>>,
    assets: Res<UnitAssets>,
    mut commands: Commands,
) {
    for (entity, unit, agent, mut transform, has_mesh) in &mut units {
        // Avoidance gives an agent with no radius this one.
        transform.scale = Vec3::splat(if agent.radius > 0.0 {
            agent.radius
        } else {
            0.35
        });
        if !has_mesh {
            let material = MeshMaterial2d(assets.armies[unit.army()].clone());
            commands
                .entity(entity)
                .insert((Mesh2d(assets.body.clone()), material));
        }
    }
}

/// Draws the field that the selected units follow, or else the first army's.
fn draw_field(
    units: Query<(&Unit, &PathRequest, Has<Selected>)>,
    fields: Query<&FlowField>,
    nav: Res<NavGraph>,
    view: Res<View>,
    mut gizmos: Gizmos<Arrows>,
) {
    let shown = units
        .iter()
        .min_by_key(|&(unit, _, is_selected)| (!is_selected, unit.army()));
    let field = shown.and_then(|(_, request, _)| fields.get(request.field?).ok());
    let (Some(field), Some(grid)) = (field, nav.grid()) else {
        return;
    };
    let spacing = (ARROW_SPACING * view.scale).ceil();
    let is_shown = |cell: &GridCell| cell.xy() % spacing as i32 == IVec2::splat(spacing as i32 / 2);
    for cell in grid.cells().filter(is_shown) {
        if let Some(direction) = field.direction(&nav, cell) {
            let (middle, half) = (grid.cell_centre(cell).xy(), direction.xy() * spacing * 0.22);
            let (tip, barb) = (middle + half, half.perp() * 0.6);
            gizmos.linestrip_2d([middle + barb, tip, middle - barb], FLOW);
            gizmos.line_2d(middle - half, tip, FLOW);
        }
    }
    if let [Place::PlanePoint(goal)] = field.goal.places() {
        gizmos.circle_2d(*goal, 8.0 * view.scale, Color::WHITE);
    }
}

/// Marks the place that each unit of a formation is making for.
fn draw_places(units: Query<(&Unit, &NavPath)>, mut gizmos: Gizmos<Arrows>) {
    for (_, path) in units.iter().filter(|(unit, _)| unit.camp.is_none()) {
        if let Some(place) = path.points().last() {
            gizmos.circle_2d(place.xy(), 0.3, SELECTED).resolution(8);
        }
    }
}

fn select_units(
    map: Res<MapInput>,
    view: Res<View>,
    assets: Res<UnitAssets>,
    mut units: Query<(
        Entity,
        &Unit,
        &Transform,
        &mut MeshMaterial2d<ColorMaterial>,
    )>,
    mut anchor: Local<Option<Pos2>>,
    mut commands: Commands,
) {
    if map.drag_started_by(PointerButton::Primary) {
        let origin = |input: &egui::InputState| {
            input
                .pointer
                .press_origin()
                .filter(|_| !input.modifiers.shift)
        };
        *anchor = map.ctx.input(origin);
    }
    let Some(pointer) = map.interact_pointer_pos() else {
        return;
    };
    let area = match *anchor {
        Some(anchor) => egui::Rect::from_two_pos(anchor, pointer),
        None if map.clicked() => egui::Rect::from_center_size(pointer, egui::Vec2::splat(12.0)),
        None => return,
    };
    if map.dragged() {
        let (fill, edge) = (Color32::from_white_alpha(8), (1.0, Color32::WHITE));
        (map.ctx.layer_painter(map.layer_id)).rect(area, 0.0, fill, edge, egui::StrokeKind::Inside);
        return;
    }
    *anchor = None;
    let area = Rect::from_corners(
        view.point_at(pixel(area.min)),
        view.point_at(pixel(area.max)),
    );
    for (entity, unit, transform, mut material) in &mut units {
        if area.contains(transform.translation.xy()) {
            commands.entity(entity).insert(Selected);
            material.0 = assets.selected.clone();
        } else if material.0 == assets.selected {
            commands.entity(entity).remove::<Selected>();
            material.0 = assets.armies[unit.army()].clone();
        }
    }
}

fn send_selected(
    map: Res<MapInput>,
    view: Res<View>,
    nav: Res<NavGraph>,
    agent_settings: Res<AgentSettings>,
    mut selected: Query<(Entity, &mut Unit, &Transform), With<Selected>>,
    mut commands: Commands,
) {
    if let Some(pointer) = map
        .interact_pointer_pos()
        .filter(|_| map.secondary_clicked())
    {
        let units = selected.iter_mut().map(|(entity, mut unit, transform)| {
            unit.camp = None;
            (entity, transform.translation)
        });
        let traveller = Traveller::default().with_radius(agent_settings.radius);
        let goal = view.point_at(pixel(pointer));
        send_in_formation(
            &mut commands,
            nav.navigator(&traveller),
            units.unzip(),
            goal,
        );
    }
}
