//! The lines that show a map.

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::NavGizmos;
use crate::{
    grid::{NavGrid, cells_in},
    model::{GridCell, NavPlane, NavTerrain, Place, Revision, WaypointId},
    nav_graph::{Map, NavGraph},
    requests::NavMap,
    waypoints::WaypointGraph,
};

const MAX_CELLS: u32 = 128 * 128;
const MAX_WAYPOINTS: usize = 4096;
pub(super) const MAX_EDGES: usize = 32_768;
pub(super) const MAX_LINKS: usize = 2048;
const MAX_OBSTACLES: usize = 1024;

const LATTICE: Srgba = Srgba::new(0.6, 0.7, 0.9, 0.08);
pub(super) const EDGE: Srgba = Srgba::new(0.55, 0.65, 0.9, 0.1);
pub(super) const WALL: Srgba = Srgba::new(0.95, 0.4, 0.4, 0.9);
pub(super) const ROUGH: Srgba = Srgba::new(0.3, 0.8, 0.6, 0.7);
const ONE_WAY: Srgba = Srgba::new(0.35, 0.8, 0.85, 0.3);
const DOOR: Srgba = Srgba::new(1.0, 0.8, 0.3, 0.9);
const LINK: Srgba = Srgba::new(0.4, 0.85, 1.0, 0.9);
const OBSTACLE: Srgba = Srgba::new(1.0, 0.6, 0.3, 0.9);

/// The part of a map that is drawn.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Cells(IRect),
    Around(WaypointId),
    Whole,
}

/// A map's lines, kept until the map or the part in view changes.
#[derive(Default)]
pub(super) struct Sketch {
    subject: Option<(Revision, Part)>,
    /// Where the map lay when they were made.
    origin: Vec3,
    ends: Vec<Vec3>,
    colours: Vec<LinearRgba>,
    #[cfg(feature = "mesh")]
    pub(super) mesh: super::mesh::MeshSketcher,
}

pub(super) fn draw_maps(
    resource: Option<Res<NavGraph>>,
    on_entities: Query<(Entity, &NavMap)>,
    cameras: Query<(&Camera, &GlobalTransform)>,
    mut sketches: Local<FxHashMap<Option<Entity>, Sketch>>,
    mut gizmos: Gizmos<NavGizmos>,
) {
    // Later cameras are usually overlays.
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let eye = active.min_by_key(|(camera, _)| camera.order);
    let eye = eye.map_or(GlobalTransform::IDENTITY, |(_, eye)| *eye);

    sketches.retain(|key, _| key.is_none_or(|entity| on_entities.contains(entity)));
    let on_entities = on_entities.iter().map(|(id, map)| (Some(id), &map.0));
    let resource = resource.as_deref().map(|nav| (None, nav));
    for (key, nav) in resource.into_iter().chain(on_entities) {
        if gizmos.config_ext.map {
            let sketch = sketches.entry(key).or_default();
            sketch.update(nav, focus(nav, &eye), gizmos.config_ext);
            let moved = nav.origin() - sketch.origin;
            gizmos
                .list_positions
                .extend(sketch.ends.iter().map(|&end| end + moved));
            gizmos.list_colors.extend(&sketch.colours);
        }
        if gizmos.config_ext.obstacles {
            draw_obstacles(nav, &mut gizmos);
        }
    }
}

/// Where the camera's axis meets the map, or the camera's own position if it looks away.
fn focus(nav: &NavGraph, eye: &GlobalTransform) -> Vec3 {
    let ray = Ray3d::new(eye.translation(), eye.forward());
    let ground = InfinitePlane3d::new(nav.plane().up());
    ray.intersect_plane(ground_point(nav, 0), ground)
        .map_or(ray.origin, |distance| ray.get_point(distance))
}

fn ground_point(nav: &NavGraph, floor: i32) -> Vec3 {
    match nav.grid() {
        Some(grid) => grid.cell_centre(GridCell::new(0, 0, floor)),
        None => nav.project(Vec3::ZERO),
    }
}

fn draw_obstacles(nav: &NavGraph, gizmos: &mut Gizmos<NavGizmos>) {
    let plane = nav.plane();
    for (_, shape, terrain, floor) in nav.obstacles().take(MAX_OBSTACLES) {
        let (_, height) = plane.to_map(ground_point(nav, floor));
        let outline = shape.outline().into_iter();
        let is_wall = terrain == NavTerrain::BLOCKED;
        gizmos.lineloop(
            outline.map(|vertex| plane.to_world(vertex, height)),
            if is_wall { OBSTACLE } else { ROUGH },
        );
    }
}

fn cells_in_view(grid: &NavGrid, focus: Vec3) -> IRect {
    let (size, budget) = (grid.size(), MAX_CELLS / grid.floors());
    let rows = size.y.min(budget / size.x.min(budget.isqrt()));
    let span = UVec2::new(size.x.min(budget / rows), rows).as_ivec2();
    let first = grid.first_cell();
    let centre = grid.geometry.locate(Place::Point(focus));
    let centre = centre.map_or(first, |(cell, _)| cell.xy());
    // In steps, so that a gliding camera does not redraw it on every frame.
    let step = (span / 16).max(IVec2::ONE);
    let min = ((centre - span / 2) / step * step).clamp(first, first + size.as_ivec2() - span);
    IRect::from_corners(min, min + span - 1)
}

impl Sketch {
    #[cfg_attr(not(feature = "mesh"), expect(unused_variables))]
    fn update(&mut self, nav: &NavGraph, focus: Vec3, config: &NavGizmos) {
        let part = match &nav.map {
            Map::Grid(grid) => Part::Cells(cells_in_view(grid, focus)),
            Map::Waypoints(graph) if graph.len() <= MAX_WAYPOINTS => Part::Whole,
            Map::Waypoints(graph) => graph.nearest(focus).map_or(Part::Whole, Part::Around),
            #[cfg(feature = "mesh")]
            Map::Mesh(mesh) => return self.update_mesh(nav, mesh, config.mesh_radius, focus),
        };
        let subject = Some((nav.revision(), part));
        if self.subject == subject {
            return;
        }
        *self = Self {
            subject,
            origin: nav.origin(),
            ..default()
        };
        match (&nav.map, part) {
            (Map::Grid(grid), Part::Cells(cells)) => {
                self.add_cells(grid, cells);
                self.add_links(grid, cells);
            }
            (Map::Waypoints(graph), Part::Around(_)) => {
                let near = graph.nearest_first(focus).take(MAX_WAYPOINTS);
                self.add_edges(graph, near.map(|node| graph.id(node)));
            }
            (Map::Waypoints(graph), _) => {
                self.add_edges(graph, graph.waypoints().map(|(id, _)| id));
            }
            _ => {}
        }
    }

    #[cfg(feature = "mesh")]
    pub(super) fn clear(&mut self, nav: &NavGraph) {
        self.subject = None;
        self.origin = nav.origin();
        self.ends.clear();
        self.colours.clear();
    }

    pub(super) fn add_line(&mut self, from: Vec3, to: Vec3, colour: LinearRgba) {
        self.ends.extend([from, to]);
        self.colours.extend([colour; 2]);
    }

    fn add_arrow(&mut self, from: Vec3, to: Vec3, plane: NavPlane, colour: LinearRgba) {
        self.add_line(from, to, colour);
        let (tip, back) = (from.lerp(to, 0.58), (from - to) * 0.12);
        let across = back.cross(plane.up()).normalize_or(Vec3::X) * back.length() * 0.55;
        self.add_line(tip, tip + back + across, colour);
        self.add_line(tip, tip + back - across, colour);
    }

    /// Each side is drawn once, by the more expensive of the two cells that share it.
    fn add_cells(&mut self, grid: &NavGrid, cells: IRect) {
        let [lattice, wall, rough] = [LATTICE, WALL, ROUGH].map(LinearRgba::from);
        let (layout, first) = (grid.layout(), grid.first_cell());
        let corners = grid.cell_corners(first);
        let spokes: SmallVec<[Vec3; 6]> = corners.map(|at| at - grid.cell_centre(first)).collect();
        let rank = |cell| Some(grid.terrain(cell)?.rank());
        for floor in 0..grid.floors() as i32 {
            for xy in cells_in(cells) {
                let cell = GridCell::new(xy.x, xy.y, floor);
                let (own, centre) = (rank(cell), grid.cell_centre(cell));
                let (axial, count) = (layout.to_axial(xy), spokes.len());
                for (side, &step) in layout.sides().iter().enumerate() {
                    let neighbour = cell.with_xy(layout.from_axial(axial + step));
                    let other = rank(neighbour);
                    if self.add_cell_edge(grid, cell, neighbour) {
                        continue;
                    }
                    let colour = match own {
                        Some(u8::MAX) if own > other => wall,
                        Some(1..) if own > other => rough,
                        Some(..u8::MAX) if other.is_none() || own == other && side < count / 2 => {
                            lattice
                        }
                        _ => continue,
                    };
                    let before = side.checked_sub(1).unwrap_or(count - 1);
                    self.add_line(centre + spokes[before], centre + spokes[side], colour);
                }
            }
        }
    }

    /// Draws a cell's share of any thin wall, ledge or door between it and its neighbour, and returns
    /// whether there is one. Where the two ways differ, an arrow shows the easier.
    fn add_cell_edge(&mut self, grid: &NavGrid, cell: GridCell, neighbour: GridCell) -> bool {
        if !grid.has_edges() {
            return false;
        }
        let ways = grid.edge(cell, neighbour).zip(grid.edge(neighbour, cell));
        let Some((out, back)) = ways.filter(|&ways| ways != (NavTerrain::OPEN, NavTerrain::OPEN))
        else {
            return false;
        };
        let order = |terrain: NavTerrain, from: GridCell| (terrain.rank(), from.y, from.x);
        if order(out, cell) > order(back, neighbour)
            && let Some([left, right]) = grid.edge_ends(cell, neighbour)
        {
            let colour = LinearRgba::from(if out == NavTerrain::BLOCKED {
                WALL
            } else {
                DOOR
            });
            self.add_line(left, right, colour);
            if out != back {
                let tip = left.midpoint(right).lerp(grid.cell_centre(cell), 0.5);
                self.add_line(left.lerp(right, 0.3), tip, colour);
                self.add_line(left.lerp(right, 0.7), tip, colour);
            }
        }
        true
    }

    fn add_links(&mut self, grid: &NavGrid, cells: IRect) {
        let links = grid.links().map(|(_, link)| link);
        let in_view = links.filter(|link| {
            [link.from, link.to]
                .iter()
                .any(|end| cells.contains(end.xy()))
        });
        for link in in_view.take(MAX_LINKS) {
            let (from, to) = (grid.cell_centre(link.from), grid.cell_centre(link.to));
            self.add_link(from, to, link.one_way, grid.plane());
        }
    }

    pub(super) fn add_link(&mut self, from: Vec3, to: Vec3, is_one_way: bool, plane: NavPlane) {
        if is_one_way {
            self.add_arrow(from, to, plane, LINK.into());
        } else {
            self.add_line(from, to, LINK.into());
        }
    }

    fn add_edges(&mut self, graph: &WaypointGraph, ids: impl Iterator<Item = WaypointId>) {
        let [edge, one_way, wall, rough] = [EDGE, ONE_WAY, WALL, ROUGH].map(LinearRgba::from);
        for (_, link) in graph.links().take(MAX_LINKS) {
            if let Some((from, to)) = graph.position(link.from).zip(graph.position(link.to)) {
                self.add_link(from, to, link.one_way, graph.plane());
            }
        }
        let edges = ids.flat_map(|from| graph.edges(from).map(move |(to, _)| (from, to)));
        for (from, to) in edges.take(MAX_EDGES) {
            let (Some(start), Some(end)) = (graph.position(from), graph.position(to)) else {
                continue;
            };
            let obstructed = match graph.edge_terrain(from, to) {
                Some(NavTerrain::BLOCKED) => Some(wall),
                Some(NavTerrain::OPEN) | None => None,
                Some(_) => Some(rough),
            };
            if graph.edge_cost(to, from).is_none() {
                self.add_arrow(start, end, graph.plane(), obstructed.unwrap_or(one_way));
            } else if from < to {
                self.add_line(start, end, obstructed.unwrap_or(edge));
            }
        }
    }
}
