//! Drawing maps and paths with Bevy's gizmos.

mod map;
#[cfg(feature = "mesh")]
mod mesh;
mod routes;

use bevy::{prelude::*, transform::TransformSystems};

#[cfg(feature = "inspector")]
pub(super) use routes::{draw_explored, draw_route};

/// Draws every map, its obstacles, the paths on it and what their searches explored, in 2D or 3D.
/// It needs Bevy's own gizmos, which `DefaultPlugins` has. [`NavGizmos`] chooses what is drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct NavGizmosPlugin;

impl Plugin for NavGizmosPlugin {
    fn build(&self, app: &mut App) {
        let lines = |width| GizmoConfig {
            line: GizmoLineConfig { width, ..default() },
            // Lines lie in the floor, and would flicker against the game's own.
            depth_bias: -0.01,
            ..default()
        };
        app.insert_gizmo_config(NavGizmos::default(), lines(1.5))
            .insert_gizmo_config(BoldGizmos, lines(1.5 * BOLDNESS))
            .add_systems(
                PostUpdate,
                (
                    match_bold_to_plain,
                    (map::draw_maps, routes::draw_routes)
                        .chain()
                        .run_if(is_enabled),
                )
                    .chain()
                    .in_set(Drawing)
                    .after(TransformSystems::Propagate),
            );
    }
}

/// What [`NavGizmosPlugin`] draws. Like any gizmo group, it is changed in the `GizmoConfigStore`,
/// beside its line width, its render layers and the switch for all of it.
///
/// The work in a frame is bounded, whatever the size of the map or the crowd.
#[derive(Clone, Debug, PartialEq, Reflect, GizmoConfigGroup)]
#[reflect(Default)]
#[non_exhaustive]
pub struct NavGizmos {
    /// Cells, walls and links, waypoints and edges, or polygons. Of a large map, only the part that the camera
    /// points at.
    pub map: bool,
    /// On a mesh, the radius of the body whose polygons are drawn: all the ground that its centre may be on.
    pub mesh_radius: f32,
    /// The outlines of obstacles.
    pub obstacles: bool,
    /// What is left of each path.
    #[doc(alias = "paths")]
    pub routes: bool,
    /// What searches expanded, where `SearchSettings::record_explored` kept it. A large search is
    /// drawn as an even sample.
    pub explored: bool,
    /// The most paths to draw.
    #[doc(alias = "max_paths")]
    pub max_routes: usize,
}

impl Default for NavGizmos {
    fn default() -> Self {
        Self {
            map: true,
            mesh_radius: 0.0,
            obstacles: true,
            routes: true,
            explored: true,
            max_routes: 200,
        }
    }
}

impl NavGizmos {
    /// The colour of an entity's path: one of twelve.
    #[doc(alias("route_color", "path_color", "path_colour"))]
    pub fn route_colour(entity: Entity) -> Color {
        // Five is coprime to twelve, so neighbours differ widely and every hue is used.
        Color::oklch(0.8, 0.13, (entity.index_u32() % 12 * 5 % 12 * 30) as f32)
    }

    /// The colour of a place that was explored this far through its search, from 0 to 1.
    #[doc(alias = "explored_color")]
    pub fn explored_colour(share: f32) -> Color {
        let (first, last) = (Srgba::rgb(0.5, 0.3, 1.0), Srgba::rgb(1.0, 0.45, 0.45));
        first.mix(&last, share).into()
    }
}

const BOLDNESS: f32 = 2.4;

/// Wider lines, since a group has one width.
#[derive(Default, Reflect, GizmoConfigGroup)]
pub(super) struct BoldGizmos;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Drawing;

fn is_enabled(store: Res<GizmoConfigStore>) -> bool {
    store.config::<NavGizmos>().0.enabled
}

fn match_bold_to_plain(mut store: ResMut<GizmoConfigStore>) {
    if store.is_changed() {
        let mut config = store.config::<NavGizmos>().0.clone();
        config.line.width *= BOLDNESS;
        *store.config_mut::<BoldGizmos>().0 = config;
    }
}
