//! What the demo needs to know of whichever map is open.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use rand::{RngExt, seq::IndexedRandom};

use crate::SeededRng;

/// The plane, extent and scale of the open map. It is replaced whenever the map is.
#[derive(Resource)]
pub struct MapInfo {
    pub plane: NavPlane,
    /// As the map is drawn: right and up.
    pub bounds: Rect,
    /// The width of a cell, or of something that would look like one on a waypoint graph.
    pub cell: f32,
    waypoints: Vec<Vec3>,
}

pub fn plugin(app: &mut App) {
    app.add_observer(
        |_: On<Insert, NavGraph>, nav: Res<NavGraph>, mut commands: Commands| {
            commands.insert_resource(MapInfo::of(&nav));
        },
    );
}

impl MapInfo {
    fn of(nav: &NavGraph) -> Self {
        let plane = nav.plane();
        let waypoints = nav
            .waypoints()
            .into_iter()
            .flat_map(WaypointGraph::waypoints);
        let waypoints: Vec<_> = waypoints.map(|(_, position)| position).collect();
        let points = waypoints.iter().map(|&point| plane.to_map(point).0);
        let bounds = nav
            .grid()
            .map(NavGrid::bounds)
            .or(nav.mesh().map(NavMesh::bounds))
            .unwrap_or(Rect::EMPTY);
        let bounds = points.fold(bounds, |bounds, point| bounds.union_point(point));
        let bounds = match bounds.size().max_element() {
            ..0.0 => Rect::from_center_size(Vec2::ZERO, Vec2::ONE),
            0.0 => bounds.inflate(1.0),
            _ => bounds,
        };
        let cell = nav
            .grid()
            .map(|grid| grid.cell_size().min_element())
            .or(nav.mesh().map(NavMesh::spacing));
        Self {
            plane,
            bounds,
            cell: cell.unwrap_or(bounds.size().max_element() / 96.0),
            waypoints,
        }
    }

    /// A random waypoint, point of a mesh, or centre of an open cell of the lowest floor. `None` if 200 tries
    /// find no room.
    pub fn random_position(&self, nav: &NavGraph, rng: &mut SeededRng) -> Option<Vec3> {
        if nav.mesh().is_some() {
            let body = Traveller::default().with_radius(self.cell / 2.0);
            return (0..200).find_map(|_| {
                let share = vec2(rng.random(), rng.random());
                let point = self
                    .plane
                    .to_world(self.bounds.min + self.bounds.size() * share, 0.0);
                (nav.navigator(&body).line_of_sight(point, point) == Ok(true)).then_some(point)
            });
        }
        let Some(grid) = nav.grid() else {
            return self.waypoints.choose(&mut rng.0).copied();
        };
        (0..200).find_map(|tries| {
            let offset = grid.size().map(|side| side - 1).as_ivec2().to_array();
            let cell =
                grid.first_cell() + IVec2::from(offset.map(|last| rng.random_range(0..=last)));
            // Plain ground is preferred to rivers.
            let terrain = grid.terrain(cell)?;
            let is_suitable =
                terrain == NavTerrain::OPEN || tries > 20 && terrain != NavTerrain::BLOCKED;
            is_suitable.then(|| grid.cell_centre(cell))
        })
    }
}
