//! A small map of any kind, with floors, links, a door, and perhaps thin walls and ledges.

use bevy::prelude::*;
use bevy_navgraph::{map::LinkId, prelude::*};

use crate::support::{
    app::Game,
    grid_edges::{add_random_fence, crossed_edge},
    rng::TestRng,
};

pub const SIZE: IVec2 = ivec2(15, 10);
const STOREY: f32 = 3.0;
/// The column of the wall that parts each floor in two.
const WALL: i32 = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Grid(Layout, Neighbourhood),
    /// A waypoint on each open cell of a square grid, with edges to the four beside it.
    Waypoints,
}

#[derive(Clone, Debug)]
pub struct Level {
    pub kind: Kind,
    plane: NavPlane,
    origin: Vec3,
    floors: u32,
    /// The rows of the gaps in the wall. The first has the door.
    gaps: Vec<i32>,
    pillars: Vec<IVec2>,
    /// The ends of each, and whether it teleports.
    links: Vec<([GridCell; 2], bool)>,
    /// Seeds the drawing of its edges, if it has any.
    pub fence_seed: Option<u64>,
    /// Whether the game gets the grid as a mesh.
    pub is_mesh: bool,
}

impl Level {
    pub fn draw(rng: &mut TestRng) -> Self {
        let kinds = [
            Kind::Grid(Layout::Square, Neighbourhood::Eight),
            Kind::Grid(Layout::Square, Neighbourhood::Four),
            Kind::Grid(Layout::Isometric, Neighbourhood::Eight),
            Kind::Grid(Layout::HexOddRows, Neighbourhood::Eight),
            Kind::Grid(Layout::HexEvenColumns, Neighbourhood::Eight),
            Kind::Waypoints,
        ];
        let plane = rng.pick(&[NavPlane::XY, NavPlane::XZ]);
        let far = rng.pick(&[0.0, 0.0, -17_000.0, 100_000.0]);
        let (door, gap) = (rng.int(0, 3), rng.int(5, 7));
        let mut level = Self {
            kind: rng.pick(&kinds),
            plane,
            origin: plane.to_world(Vec2::splat(far), 0.0),
            floors: rng.pick(&[1, 1, 2]),
            gaps: [door].into_iter().chain(gap..gap + rng.int(0, 3)).collect(),
            pillars: (0..rng.int(0, 12))
                .map(|_| ivec2(rng.int(0, SIZE.x - 1), rng.int(0, SIZE.y - 1)))
                .filter(|pillar| pillar.x != WALL)
                .collect(),
            links: Vec::new(),
            fence_seed: None,
            is_mesh: false,
        };
        let top = level.floors as i32 - 1;
        for _ in 0..rng.int(top, 2) {
            let from = GridCell {
                floor: 0,
                ..level.any_cell(rng)
            };
            let to = GridCell {
                floor: top,
                ..level.any_cell(rng)
            };
            if from != to {
                level.links.push(([from, to], rng.chance(0.3)));
            }
        }
        level
    }

    pub fn plane(&self) -> NavPlane {
        self.plane
    }

    fn door(&self) -> GridCell {
        GridCell::new(WALL, self.gaps[0], 0)
    }

    /// The door counts as open.
    fn is_open(&self, cell: GridCell) -> bool {
        (cell.x != WALL || self.gaps.contains(&cell.y)) && !self.pillars.contains(&cell.xy())
    }

    /// An open cell, but not the door.
    pub fn any_cell(&self, rng: &mut TestRng) -> GridCell {
        loop {
            let floor = rng.int(0, self.floors as i32 - 1);
            let cell = GridCell::new(rng.int(0, SIZE.x - 1), rng.int(0, SIZE.y - 1), floor);
            if self.is_open(cell) && cell.xy() != self.door().xy() {
                return cell;
            }
        }
    }

    pub fn lay_out(&self) -> Ground {
        let terrain = |cell| NavTerrain(self.is_open(cell).into());
        let mut grid = NavGrid::from_floors(SIZE.as_uvec2(), self.floors, terrain).unwrap();
        if let Kind::Grid(layout, neighbourhood) = self.kind {
            grid = grid.with_layout(layout).with_neighbourhood(neighbourhood);
            if layout == Layout::Isometric {
                grid = grid.with_cell_extent(vec2(2.0, 1.5));
            }
        }
        if let (Kind::Grid(..), Some(seed)) = (self.kind, self.fence_seed) {
            let mut rng = TestRng::new(seed);
            (0..3 * self.floors).for_each(|_| add_random_fence(&mut grid, &mut rng));
        }
        let grid = grid
            .with_plane(self.plane)
            .with_origin(self.origin)
            .with_floor_height(STOREY);
        let open_cells = grid.cells().filter(|&cell| self.is_open(cell)).collect();
        Ground {
            level: self.clone(),
            grid,
            open_cells,
        }
    }
}

/// A level in the world, and the test's own record of it.
pub struct Ground {
    level: Level,
    grid: NavGrid,
    pub open_cells: Vec<GridCell>,
}

impl Ground {
    pub fn centre(&self, cell: GridCell) -> Vec3 {
        self.grid.cell_centre(cell)
    }

    /// How far the game's map has moved from where the level was laid out.
    pub fn offset_in(&self, game: &Game) -> Vec3 {
        game.nav()
            .grid()
            .map_or(Vec3::ZERO, |grid| grid.origin() - self.grid.origin())
    }

    /// Where an entity is on the level as it was laid out.
    pub fn position_in(&self, game: &Game, entity: Entity) -> Vec3 {
        game.position(entity) - self.offset_in(game)
    }

    pub fn door(&self) -> Vec3 {
        self.centre(self.level.door())
    }

    pub fn build(&self) -> NavGraph {
        let mut nav = self.without_links();
        self.add_links(&mut nav);
        nav
    }

    pub fn without_links(&self) -> NavGraph {
        match self.level.kind {
            Kind::Grid(..) if self.level.is_mesh => NavMesh::from_grid(&self.grid).unwrap().into(),
            Kind::Grid(..) => self.grid.clone().into(),
            Kind::Waypoints => NavGraph::from(self.waypoints()),
        }
    }

    /// Returns each with the tag that it was given.
    pub fn add_links(&self, nav: &mut NavGraph) -> Vec<(LinkId, u32)> {
        let add = |(&(ends, teleports), tag): (&([GridCell; 2], bool), u32)| {
            let [from, to] = ends.map(|end| self.centre(end));
            let mut link = NavLink::new(from, to, from.distance(to)).with_tag(tag);
            link.teleports = teleports;
            (nav.add_link(link).unwrap(), tag)
        };
        self.level.links.iter().zip(1..).map(add).collect()
    }

    fn waypoints(&self) -> WaypointGraph {
        let mut graph = WaypointGraph::new().with_plane(self.level.plane);
        let mut added: Vec<(GridCell, WaypointId)> = Vec::new();
        for &cell in &self.open_cells {
            let id = graph.add(self.centre(cell)).unwrap();
            for &(other, other_id) in &added {
                if other.floor == cell.floor && other.xy().manhattan_distance(cell.xy()) == 1 {
                    graph.connect(id, other_id, 1.0).unwrap();
                }
            }
            added.push((cell, id));
        }
        graph
    }

    /// A blocked edge that a move of at most `travel` must have crossed, unless it may be along a link.
    pub fn crossed_edge(&self, ends: [Vec3; 2], travel: f32) -> Option<[GridCell; 2]> {
        let is_by_link = |&(link, _): &([GridCell; 2], bool)| {
            let [from, to] = link.map(|end| self.centre(end) - ends[1]);
            Segment3d::new(from, to).closest_point(Vec3::ZERO).length() < 2.0
        };
        crossed_edge(&self.grid, ends, travel).filter(|_| !self.level.links.iter().any(is_by_link))
    }

    /// Whether a blocked edge lies on the line between two points.
    pub fn is_fenced_off(&self, ends: [Vec3; 2]) -> bool {
        crossed_edge(&self.grid, ends, 0.0).is_some()
    }

    /// Whether a link leads from within `tolerance` of `point` to one of `cells`.
    pub fn is_link_between(&self, point: Vec3, cells: &[GridCell], tolerance: f32) -> bool {
        let leads =
            |from, to| self.centre(from).distance(point) <= tolerance && cells.contains(&to);
        (self.level.links.iter()).any(|&([a, b], _)| leads(a, b) || leads(b, a))
    }

    /// Whether `point` is within `tolerance` of open ground, or within `link_width` of a link that is walked.
    pub fn is_open_near(&self, point: Vec3, tolerance: f32, link_width: f32) -> bool {
        let is_open = |side: Vec2| {
            let point = point + self.level.plane.to_world(side * tolerance, 0.0);
            self.grid
                .cell_at(point)
                .is_some_and(|cell| self.level.is_open(cell))
        };
        let is_on_link = |&(ends, teleports): &([GridCell; 2], bool)| {
            let [from, to] = ends.map(|end| self.centre(end) - point);
            !teleports && Segment3d::new(from, to).closest_point(Vec3::ZERO).length() < link_width
        };
        let mut sides = (0..9).map(|index| (ivec2(index % 3, index / 3) - 1).as_vec2());
        sides.any(is_open) || self.level.links.iter().any(is_on_link)
    }
}
