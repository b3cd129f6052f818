//! The kinds of map, each of which can be built from a floor plan.

use bevy::prelude::*;
use bevy_navgraph::{map::ObstacleId, prelude::*};

use crate::support::{app::ascii_grid, tiling::Tiling};

pub const MAPS: [(&str, &dyn MapKind); 7] = [
    ("square grid", &Grid(|grid| grid)),
    (
        "isometric grid",
        &Grid(|grid| {
            grid.with_layout(Layout::Isometric)
                .with_cell_extent(vec2(2.0, 1.0))
        }),
    ),
    (
        "hexagonal grid",
        &Grid(|grid| grid.with_layout(Layout::HexOddRows)),
    ),
    (
        "grid on the XZ plane",
        &Grid(|grid| {
            grid.with_plane(NavPlane::XZ)
                .with_origin(vec3(-4.0, 2.0, 5.0))
        }),
    ),
    ("waypoint graph", &Waypoints(NavPlane::XY)),
    ("waypoint graph on the XZ plane", &Waypoints(NavPlane::XZ)),
    ("mesh on the XZ plane", &Mesh(NavPlane::XZ)),
];

/// A floor plan is a text map of open tiles and walls. Each kind of map lays the tiles out about one
/// world unit apart, and joins at least those that share a side in the text.
pub trait MapKind {
    fn build(&self, plan: &str) -> NavGraph;

    /// The world point at the middle of a tile.
    fn centre(&self, tile: IVec2) -> Vec3;

    /// The tile that holds a world point, which may be outside the plan.
    fn tile_at(&self, point: Vec3) -> IVec2;

    /// Edits the map, so that an open tile becomes a wall.
    fn close(&self, nav: &mut NavGraph, tile: IVec2);

    /// Edits the map, so that a wall becomes an open tile.
    fn open(&self, nav: &mut NavGraph, tile: IVec2);

    /// Adds a two-way link.
    fn add_link(&self, nav: &mut NavGraph, ends: [IVec2; 2], teleports: bool);

    /// How far into a wall's tile the centre of a steered agent of this radius may go.
    fn wall_overlap(&self, _radius: f32) -> f32 {
        0.0
    }

    /// Whether it has nodes for an agent with `Stepping` to step between.
    fn allows_stepping(&self) -> bool {
        true
    }
}

pub fn open_tiles(plan: &str) -> Vec<IVec2> {
    let grid = ascii_grid(plan);
    let is_open = |&cell: &GridCell| grid.terrain(cell) == Some(NavTerrain::OPEN);
    grid.cells().filter(is_open).map(GridCell::xy).collect()
}

/// A cell for each tile. The function sets the grid's layout and position.
struct Grid(fn(NavGrid) -> NavGrid);

impl Grid {
    fn tiling(&self) -> Tiling {
        Tiling::of(&self.0(ascii_grid(".")))
    }
}

impl MapKind for Grid {
    fn build(&self, plan: &str) -> NavGraph {
        self.0(ascii_grid(plan)).into()
    }

    fn centre(&self, tile: IVec2) -> Vec3 {
        self.0(ascii_grid(".")).cell_centre(tile)
    }

    fn tile_at(&self, point: Vec3) -> IVec2 {
        let tiling = self.tiling();
        tiling.cell_under(tiling.unit(point).0, 0).xy()
    }

    fn close(&self, nav: &mut NavGraph, tile: IVec2) {
        nav.set_terrain(tile, NavTerrain::BLOCKED).unwrap();
    }

    fn open(&self, nav: &mut NavGraph, tile: IVec2) {
        nav.set_terrain(tile, NavTerrain::OPEN).unwrap();
    }

    fn add_link(&self, nav: &mut NavGraph, [from, to]: [IVec2; 2], teleports: bool) {
        let mut link = NavLink::new(from, to, 1.0);
        link.teleports = teleports;
        nav.grid_mut().unwrap().add_link(link).unwrap();
    }
}

/// A waypoint on each open tile, with edges to the four beside it.
struct Waypoints(NavPlane);

impl Waypoints {
    fn waypoint(&self, graph: &WaypointGraph, tile: IVec2) -> Option<WaypointId> {
        let centre = self.centre(tile);
        graph
            .nearest(centre)
            .filter(|&id| graph.position(id) == Some(centre))
    }
}

impl MapKind for Waypoints {
    fn build(&self, plan: &str) -> NavGraph {
        let mut nav = WaypointGraph::new().with_plane(self.0).into();
        for tile in open_tiles(plan) {
            self.open(&mut nav, tile);
        }
        nav
    }

    fn centre(&self, tile: IVec2) -> Vec3 {
        self.0.to_world(tile.as_vec2(), 0.0)
    }

    fn tile_at(&self, point: Vec3) -> IVec2 {
        self.0.to_map(point).0.round().as_ivec2()
    }

    fn close(&self, nav: &mut NavGraph, tile: IVec2) {
        let graph = nav.waypoints_mut().unwrap();
        graph.remove(self.waypoint(graph, tile).unwrap()).unwrap();
    }

    fn open(&self, nav: &mut NavGraph, tile: IVec2) {
        let graph = nav.waypoints_mut().unwrap();
        let id = graph.add(self.centre(tile)).unwrap();
        for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            if let Some(neighbour) = self.waypoint(graph, tile + side) {
                graph.connect(id, neighbour, 1.0).unwrap();
            }
        }
    }

    fn add_link(&self, nav: &mut NavGraph, ends: [IVec2; 2], teleports: bool) {
        let graph = nav.waypoints_mut().unwrap();
        let [from, to] = ends.map(|end| self.waypoint(graph, end).unwrap());
        let mut link = NavLink::new(from, to, 1.0);
        link.teleports = teleports;
        graph.add_link(link).unwrap();
    }

    /// An agent keeps within three radii of its edge, and a wall begins half a tile from that.
    fn wall_overlap(&self, radius: f32) -> f32 {
        (3.0 * radius - 0.5).max(0.0)
    }
}

/// A rectangle of ground, with a square obstacle on each wall.
struct Mesh(NavPlane);

impl Mesh {
    fn obstacle_on(tile: IVec2) -> ObstacleId {
        ObstacleId::Fixed((tile.y << 16 | tile.x) as u32)
    }
}

impl MapKind for Mesh {
    fn build(&self, plan: &str) -> NavGraph {
        let (grid, open) = (ascii_grid(plan), open_tiles(plan));
        let mesh = NavMesh::from_rect(Rect::from_corners(Vec2::ZERO, grid.size().as_vec2()));
        let mut nav = mesh
            .unwrap()
            .with_plane(self.0)
            .with_spacing(1.0)
            .unwrap()
            .into();
        for tile in grid
            .cells()
            .map(GridCell::xy)
            .filter(|tile| !open.contains(tile))
        {
            self.close(&mut nav, tile);
        }
        nav
    }

    fn centre(&self, tile: IVec2) -> Vec3 {
        self.0.to_world(tile.as_vec2() + 0.5, 0.0)
    }

    fn tile_at(&self, point: Vec3) -> IVec2 {
        self.0.to_map(point).0.floor().as_ivec2()
    }

    fn close(&self, nav: &mut NavGraph, tile: IVec2) {
        let shape = NavShape::from(Rectangle::from_length(1.0)).at(tile.as_vec2() + 0.5);
        nav.place_obstacle(Self::obstacle_on(tile), shape, NavTerrain::BLOCKED, 0)
            .unwrap();
    }

    fn open(&self, nav: &mut NavGraph, tile: IVec2) {
        nav.remove_obstacle(Self::obstacle_on(tile));
    }

    fn add_link(&self, nav: &mut NavGraph, [from, to]: [IVec2; 2], teleports: bool) {
        let mut link = NavLink::new(self.centre(from), self.centre(to), 1.0);
        link.teleports = teleports;
        nav.add_link(link).unwrap();
    }

    /// The path of a point touches the corners that it turns at.
    fn wall_overlap(&self, radius: f32) -> f32 {
        if radius == 0.0 { 1e-4 } else { 0.0 }
    }

    fn allows_stepping(&self) -> bool {
        false
    }
}
