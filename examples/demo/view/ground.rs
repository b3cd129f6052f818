//! A grid as two textures: its terrain, and an overlay of the cells that the inspected search expanded.

use bevy::prelude::*;
use bevy_navgraph::{debug::NavInspector, prelude::*};

use super::{canvas::Canvas, theme};
use crate::map_info::MapInfo;

/// The most explored cells that one frame paints.
const MAX_PAINTED_PER_FRAME: usize = 60_000;

/// The brush has changed this cell.
#[derive(Message)]
pub struct Repaint(pub GridCell);

#[derive(Component)]
struct Terrain;

#[derive(Component, Default)]
struct ExploredOverlay {
    version: u64,
    painted: usize,
}

pub fn plugin(app: &mut App) {
    app.add_message::<Repaint>().add_systems(
        Update,
        (
            spawn_canvases.run_if(
                resource_exists_and_changed::<MapInfo>.or_else(resource_removed::<MapInfo>),
            ),
            paint_terrain,
            paint_explored,
        )
            .chain()
            .after(NavSystems::Move),
    );
}

fn spawn_canvases(
    map_info: Option<Res<MapInfo>>,
    nav: Option<Res<NavGraph>>,
    old: Query<Entity, With<Canvas>>,
    mut images: ResMut<Assets<Image>>,
    mut inspector: ResMut<NavInspector>,
    mut gizmos: ResMut<GizmoConfigStore>,
    mut commands: Commands,
) {
    old.iter()
        .for_each(|entity| commands.entity(entity).despawn());
    let (Some(map_info), Some(nav)) = (map_info, nav) else {
        return;
    };
    // Gizmos draw waypoint graphs, meshes and links, and textures the rest.
    let (_, drawn) = gizmos.config_mut::<NavGizmos>();
    drawn.map = nav.grid().is_none_or(|grid| grid.links().next().is_some());
    drawn.obstacles = false;
    inspector.marks_explored = nav.grid().is_none();
    if let Some(grid) = nav.grid() {
        let detail = (1280.0 / grid.size().max_element() as f32)
            .clamp(1.0, 48.0)
            .round();
        let (terrain, overlay) = match grid.layout() {
            Layout::Square => (detail, 1.0),
            _ => (detail * 2.0, detail * 2.0),
        };
        commands.spawn((
            Terrain,
            Canvas::bundle(&map_info, terrain, 0.0, &mut images),
        ));
        commands.spawn((
            ExploredOverlay::default(),
            Canvas::bundle(&map_info, overlay, 1.0, &mut images),
        ));
    }
}

fn paint_terrain(
    canvas: Single<Ref<Canvas>, With<Terrain>>,
    nav: If<Res<NavGraph>>,
    mut repaints: MessageReader<Repaint>,
    mut images: ResMut<Assets<Image>>,
) {
    if !canvas.is_added() && repaints.is_empty() {
        return;
    }
    let (Some(grid), Some(mut image)) = (nav.grid(), images.get_mut(&canvas.image)) else {
        return;
    };
    let rim = if grid.layout() == Layout::Square {
        0.03
    } else {
        0.1
    };
    let palette: [_; 256] = std::array::from_fn(|terrain| {
        let colour = theme::terrain(NavTerrain(terrain as u8));
        [colour, colour.mix(&Srgba::WHITE, rim)].map(Srgba::to_u8_array)
    });
    let texels = image.data.get_or_insert_default();
    let mut paint = |cell| {
        if let Some(terrain) = grid.terrain_beneath(cell) {
            canvas.paint(texels, grid, cell, palette[usize::from(terrain.0)]);
        }
    };
    repaints.read().for_each(|repaint| paint(repaint.0));
    if canvas.is_added() {
        grid.cells()
            .take_while(|cell| cell.floor == 0)
            .for_each(paint);
    }
}

fn paint_explored(
    canvas: Single<(&Canvas, &mut ExploredOverlay)>,
    nav: If<Res<NavGraph>>,
    inspector: Res<NavInspector>,
    gizmos: Res<GizmoConfigStore>,
    mut images: ResMut<Assets<Image>>,
) {
    let (canvas, mut overlay) = canvas.into_inner();
    let (config, drawn) = gizmos.config::<NavGizmos>();
    let wanted = if config.enabled && drawn.explored {
        inspector.explored_shown()
    } else {
        0
    };
    if (overlay.version, overlay.painted) == (inspector.explored_version(), wanted) {
        return;
    }
    let (Some(grid), Some(mut image)) = (nav.grid(), images.get_mut(&canvas.image)) else {
        return;
    };
    let texels = image.data.get_or_insert_default();
    if overlay.version != inspector.explored_version() || overlay.painted > wanted {
        texels.fill(0);
        overlay.version = inspector.explored_version();
        overlay.painted = 0;
    }
    let palette: [_; 256] = std::array::from_fn(|step| {
        let colour = NavGizmos::explored_colour(step as f32 / 255.0);
        [colour.with_alpha(0.2).to_srgba().to_u8_array(); 2]
    });
    let (places, end) = (
        inspector.explored(),
        wanted.min(overlay.painted + MAX_PAINTED_PER_FRAME),
    );
    for order in overlay.painted..end {
        // For a frame after a scene closes, the places are still the old map's.
        if let Some(cell) = grid.cell_at(places[order]).filter(|cell| cell.floor == 0) {
            canvas.paint(texels, grid, cell, palette[order * 256 / places.len()]);
        }
    }
    overlay.painted = end;
}
