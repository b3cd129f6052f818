//! What the mouse does on the map.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_egui::{
    EguiContexts, EguiPrimaryContextPass,
    egui::{self, Key, PointerButton, Pos2, Response, Sense},
};
use bevy_navgraph::{debug::NavInspector, prelude::*};

use super::{camera::View, ground::Repaint, meshes::drawn_radius};
use crate::{armies::Camps, map_info::MapInfo};

/// The terrain that dragging paints.
#[derive(Resource)]
pub struct Brush(pub NavTerrain);

impl Brush {
    pub const CHOICES: [(NavTerrain, &str); 4] = [
        (NavTerrain::BLOCKED, "Wall"),
        (NavTerrain(4), "Swamp"),
        (NavTerrain(8), "Water"),
        (NavTerrain::OPEN, "Erase"),
    ];
    /// In logical pixels.
    const RADIUS: f32 = 10.0;
}

/// What the mouse has done to the map in this frame.
#[derive(Resource, Deref)]
pub struct MapInput(Response);

pub fn plugin(app: &mut App) {
    app.insert_resource(Brush(NavTerrain::BLOCKED)).add_systems(
        EguiPrimaryContextPass,
        (
            read_input,
            pan_and_zoom,
            command_agents.run_if(not(any_with_component::<Camps>)),
            paint,
        )
            .chain()
            .run_if(resource_exists::<MapInfo>.and_then(resource_exists::<NavGraph>)),
    );
}

/// The map is an egui widget behind all the others, so a click on a panel never reaches it.
pub fn read_input(mut contexts: EguiContexts, mut commands: Commands) -> Result {
    let context = contexts.ctx_mut()?;
    let backdrop = egui::Area::new("map".into()).order(egui::Order::Background);
    let map = backdrop.fixed_pos(Pos2::ZERO).show(context, |ui| {
        ui.allocate_rect(context.viewport_rect(), Sense::click_and_drag())
    });
    commands.insert_resource(MapInput(map.inner));
    Ok(())
}

pub fn pixel(position: Pos2) -> Vec2 {
    vec2(position.x, position.y)
}

fn pan_and_zoom(map: Res<MapInput>, map_info: Res<MapInfo>, mut view: ResMut<View>) {
    if map.dragged_by(PointerButton::Secondary) || map.dragged_by(PointerButton::Middle) {
        view.pan(pixel(map.drag_delta().to_pos2()));
    }
    if let Some(position) = map.hover_pos() {
        let zoom = |input: &egui::InputState| {
            input.zoom_delta() * (input.smooth_scroll_delta.y / 250.0).exp()
        };
        view.zoom(map.ctx.input(zoom), pixel(position), map_info.cell);
    }
    if !map.ctx.egui_wants_keyboard_input() && map.ctx.input(|input| input.key_pressed(Key::F)) {
        view.fit();
    }
}

fn command_agents(
    map: Res<MapInput>,
    agents: Query<(Entity, &NavAgent, &Transform)>,
    map_info: Res<MapInfo>,
    view: Res<View>,
    mut inspector: ResMut<NavInspector>,
    mut commands: Commands,
) {
    let Some(position) = map.interact_pointer_pos() else {
        return;
    };
    let point = view.point_at(pixel(position));
    if map.clicked() {
        let gaps = agents.iter().map(|(entity, agent, transform)| {
            let distance = map_info
                .plane
                .to_map(transform.translation)
                .0
                .distance(point);
            (entity, distance - drawn_radius(agent, &map_info, &view))
        });
        // Generous, since the target is moving.
        let near = gaps.filter(|&(_, gap)| gap < 14.0 * view.scale);
        if let Some((entity, _)) = near.min_by(|a, b| a.1.total_cmp(&b.1)) {
            inspector.selected = Some(entity);
        }
    } else if map.secondary_clicked()
        && let Some(Ok((entity, _, transform))) =
            inspector.selected.map(|entity| agents.get(entity))
    {
        let (_, height) = map_info.plane.to_map(transform.translation);
        let goal = map_info.plane.to_world(point, height);
        commands
            .entity(entity)
            .insert(PathRequest::to(goal).or_nearest());
    }
}

fn paint(
    map: Res<MapInput>,
    brush: Res<Brush>,
    map_info: Res<MapInfo>,
    view: Res<View>,
    mut nav: ResMut<NavGraph>,
    mut repaints: MessageWriter<Repaint>,
    camps: Query<(), With<Camps>>,
    mut last: Local<Option<Pos2>>,
) -> Result {
    // Among armies, a plain drag selects.
    let has_brush = camps.is_empty() || map.ctx.input(|input| input.modifiers.shift);
    let position = map
        .interact_pointer_pos()
        .filter(|_| has_brush && map.dragged_by(PointerButton::Primary));
    let before = std::mem::replace(&mut *last, position);
    let (Some(to), Some(grid)) = (position, nav.grid()) else {
        return Ok(());
    };
    let from = before
        .or(map.ctx.input(|input| input.pointer.press_origin()))
        .unwrap_or(to);
    let [from, to] = [from, to].map(|end| view.point_at(pixel(end)));

    // Points of the stroke, close enough together to miss no cell.
    let (step, radius) = (map_info.cell * 0.4, Brush::RADIUS * view.scale);
    let (along, across) = (
        (from.distance(to) / step) as i32 + 1,
        (radius / step) as i32,
    );
    let heading = (to - from).normalize_or(Vec2::X);
    let mut cells = HashSet::new();
    for forward in -across..=along + across {
        for side in -across..=across {
            let point = from + heading.rotate(ivec2(forward, side).as_vec2() * step);
            if ivec2(forward - forward.clamp(0, along), side).length_squared() <= across * across {
                cells.extend(grid.cell_at(map_info.plane.to_world(point, 0.0)));
            }
        }
    }
    cells.retain(|&cell| grid.terrain_beneath(cell) != Some(brush.0));
    for cell in cells {
        nav.set_terrain(cell, brush.0)?;
        repaints.write(Repaint(cell));
    }
    Ok(())
}
