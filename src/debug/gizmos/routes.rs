//! The lines that show paths, and what their searches explored.

use bevy::prelude::*;

use super::NavGizmos;
use crate::{
    agents::RouteProgress,
    model::{NavPath, Place},
    nav_graph::NavGraph,
    requests::OnMap,
    world::LiveMaps,
};

/// The most points of paths that a frame draws.
const MAX_POINTS: usize = 50_000;
/// The most explored places that a frame draws.
const MAX_MARKS: usize = 6000;

pub(super) fn draw_routes(
    routes: Query<(Entity, &NavPath, Option<&RouteProgress>, Option<&OnMap>)>,
    maps: LiveMaps,
    mut gizmos: Gizmos<NavGizmos>,
) {
    let config = gizmos.config_ext;
    let shown = || routes.iter().take(config.max_routes);
    if config.explored {
        let total = shown().map(|(_, path, ..)| path.explored().len()).sum();
        for (_, path, _, on_map) in shown() {
            if let Some(nav) = maps.get(OnMap::key(on_map)) {
                draw_explored(&mut gizmos, nav, path.explored(), usize::MAX, total);
            }
        }
    }
    if config.routes {
        let share = MAX_POINTS / shown().count().max(1);
        for (entity, path, progress, on_map) in shown() {
            let colour = NavGizmos::route_colour(entity).with_alpha(0.3);
            let nav = maps.get(OnMap::key(on_map));
            draw_route(&mut gizmos, nav, path, progress, share.max(2), colour);
        }
    }
}

/// Draws the next `points` of a path.
pub(in crate::debug) fn draw_route<Group: GizmoConfigGroup>(
    gizmos: &mut Gizmos<Group>,
    nav: Option<&NavGraph>,
    path: &NavPath,
    progress: Option<&RouteProgress>,
    points: usize,
    colour: Color,
) {
    let colour = LinearRgba::from(colour);
    match progress {
        Some(progress) => {
            gizmos.linestrip(draped(nav, progress.points_left(path)).take(points), colour)
        }
        None => gizmos.linestrip(
            draped(nav, path.points().iter().copied()).take(points),
            colour,
        ),
    }
}

/// A path has points only where it turns, so on hills its lines would run under the ground.
#[cfg(feature = "mesh")]
fn draped(
    nav: Option<&NavGraph>,
    points: impl Iterator<Item = Vec3>,
) -> impl Iterator<Item = Vec3> {
    let (mesh, mut last) = (nav.and_then(NavGraph::mesh), None);
    points.flat_map(move |to| {
        let from = last.replace(to).unwrap_or(to);
        mesh.map_or_else(|| smallvec::smallvec![to], |mesh| mesh.draped([from, to]))
    })
}

#[cfg(not(feature = "mesh"))]
fn draped<Points>(_: Option<&NavGraph>, points: Points) -> Points {
    points
}

/// Marks the first `count` of a search's places, thinned so that `total` places would fit the frame.
pub(in crate::debug) fn draw_explored<Group: GizmoConfigGroup>(
    gizmos: &mut Gizmos<Group>,
    nav: &NavGraph,
    places: &[Place],
    count: usize,
    total: usize,
) {
    let stride = total.div_ceil(MAX_MARKS).max(1);
    for (order, place) in places.iter().enumerate().take(count).step_by(stride) {
        let colour = NavGizmos::explored_colour(order as f32 / places.len() as f32);
        let colour = LinearRgba::from(colour.with_alpha(0.5));
        match (*place, nav.grid(), nav.waypoints()) {
            (Place::Cell(cell), Some(grid), _) => {
                let centre = grid.cell_centre(cell);
                let corners = grid.cell_corners(cell);
                gizmos.lineloop(corners.map(|corner| centre.lerp(corner, 0.5)), colour);
            }
            (Place::Waypoint(id), _, Some(graph)) => {
                let Some(centre) = graph.position(id) else {
                    continue;
                };
                // A waypoint has no size, so it is marked by its half of each edge.
                let ends = graph.edges(id).filter_map(|(to, _)| graph.position(to));
                for end in ends.take(8) {
                    gizmos.line(centre, centre.midpoint(end), colour);
                }
            }
            _ => {}
        }
    }
}
