//! Dragging and turning the shapes on a mesh.

use bevy::prelude::*;
use bevy_egui::{EguiPrimaryContextPass, egui::PointerButton};
use bevy_navgraph::prelude::*;

use super::{
    camera::View,
    meshes::fill,
    pointer::{MapInput, pixel, read_input},
    theme,
};
use crate::{map_info::MapInfo, scenes::Draggable, wanderers::AgentSettings};

pub fn plugin(app: &mut App) {
    let is_open = resource_exists::<MapInfo>;
    app.add_systems(
        EguiPrimaryContextPass,
        drag.after(read_input).run_if(resource_exists::<MapInput>),
    )
    .add_systems(Update, (add_meshes, draw_for_agents_radius.run_if(is_open)));
}

fn drag(
    map: Res<MapInput>,
    view: Res<View>,
    mut shapes: Query<(Entity, &NavObstacle, &mut Transform), With<Draggable>>,
    mut held: Local<Option<(Entity, Vec2)>>,
) {
    let (Some(position), true) = (
        map.interact_pointer_pos(),
        map.dragged_by(PointerButton::Primary),
    ) else {
        *held = None;
        return;
    };
    if map.drag_started() {
        let pressed = view.point_at(pixel(
            map.ctx
                .input(|input| input.pointer.press_origin())
                .unwrap_or(position),
        ));
        let mut under = shapes.iter().filter(|(_, obstacle, transform)| {
            let own = transform
                .compute_affine()
                .inverse()
                .transform_point3(pressed.extend(0.0));
            is_inside(&obstacle.shape.outline(), own.xy())
        });
        *held = under.next().map(|(entity, ..)| (entity, pressed));
    }
    let Some((entity, last)) = &mut *held else {
        return;
    };
    let to = view.point_at(pixel(position));
    let from = std::mem::replace(last, to);
    let Ok((.., mut transform)) = shapes.get_mut(*entity) else {
        return;
    };
    // Writing the `Transform` is all that it takes.
    if map.ctx.input(|input| input.modifiers.shift) {
        let [from, to] =
            [from, to].map(|end| (end - transform.translation.xy()).normalize_or(Vec2::X));
        transform.rotate_z(from.angle_to(to));
    } else {
        transform.translation += (to - from).extend(0.0);
    }
}

/// The outline is convex, and runs anticlockwise.
fn is_inside(outline: &[Vec2], point: Vec2) -> bool {
    let mut sides = outline.iter().zip(outline.iter().cycle().skip(1));
    sides.all(|(&from, &to)| (to - from).perp_dot(point - from) >= 0.0)
}

fn add_meshes(
    shapes: Query<(Entity, &NavObstacle), Added<Draggable>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    for (entity, obstacle) in &shapes {
        commands.entity(entity).insert((
            Mesh2d(meshes.add(fill(&obstacle.shape))),
            MeshMaterial2d(materials.add(Color::from(theme::terrain(obstacle.terrain)))),
        ));
    }
}

fn draw_for_agents_radius(
    agents: Res<AgentSettings>,
    map_info: Res<MapInfo>,
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    gizmos.config_mut::<NavGizmos>().1.mesh_radius = agents.radius * map_info.cell;
}
