//! Turning a grid into a mesh.

use std::collections::BTreeMap;

use bevy::{
    math::{DVec2, I64Vec2},
    prelude::*,
};

use crate::{
    grid::NavGrid,
    mesh::{HeightLimits, MeshError, NavMesh, Outline},
    model::{
        GridCell, LinkId, MapError, NavLink, NavShape, NavTerrain, Obstacle, ObstacleId, Quantity,
    },
};

/// The thickness of a thin wall, and of a door, in cells.
const WALL_THICKNESS: f32 = 0.02;
const DOOR_THICKNESS: f32 = 0.5;

/// Corners are told apart by their positions in unit space, rounded to one part in this many.
const CORNER_PRECISION: f64 = 16.0;

impl NavMesh {
    /// The ground of a grid of any layout, with its terrains, floors, links, obstacles and profiles. Its
    /// [spacing](Self::with_spacing) is a cell.
    ///
    /// Costs are then in world units and not cells, and those of links are scaled to suit. A thin wall becomes an
    /// [`ObstacleId::Fixed`] shape, a ledge such a wall with a one-way link over it, and a door a strip of its
    /// terrain that is half a cell deep.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// let nav = NavGraph::from(NavMesh::from_grid(&NavGrid::from_ascii("#...\n....\n...#")?)?);
    /// assert_eq!(nav.find_path(vec2(0.0, 0.0), vec2(4.0, 3.0), &default())?.cost(), 5.0);
    /// # Ok::<(), BevyError>(())
    /// ```
    pub fn from_grid(grid: &NavGrid) -> Result<Self, MeshError> {
        grid.check().map_err(MapError::from)?;
        let cell = grid.cell_size().min_element();
        let limits = if grid.floors() > 1 {
            HeightLimits::from_step(f64::from(grid.floor_height()) / 5.0)
        } else {
            HeightLimits::PERSON
        };
        let mesh = Self::from_outlines(&outlines_of(grid)?, limits)?;
        let mut mesh = mesh.with_plane(grid.plane()).with_nearest_spacing(cell)?;
        mesh.profiles = grid.profiles.clone();
        for obstacle in grid.obstacles.iter() {
            mesh.replace_obstacle(obstacle.id, Some(obstacle.clone()));
        }
        let mut next_id = LinkId(0);
        for (id, link) in grid.links() {
            let mut link = link.with_ends(grid.cell_centre(link.from), grid.cell_centre(link.to));
            link.cost = Quantity::LinkCost
                .check(link.cost * cell)
                .unwrap_or(link.cost);
            mesh.set_next_link_id(id);
            next_id = LinkId(mesh.add_link(link)?.0 + 1);
        }
        mesh.set_next_link_id(next_id);
        add_edges(grid, &mut mesh)?;
        Ok(mesh)
    }
}

/// The outlines of each terrain on each floor.
fn outlines_of(grid: &NavGrid) -> Result<Vec<Outline>, MeshError> {
    let (layout, geometry) = (grid.layout(), &grid.geometry);
    let corners: Vec<_> = layout.corners().collect();
    let key = |corner: DVec2| (corner * CORNER_PRECISION).round().as_i64vec2();
    // By floor, terrain, and the corner at which they start: the sides that have other ground on their right.
    let mut sides = BTreeMap::<(i32, u8, [i64; 2], [i64; 2]), DVec2>::new();
    for cell in grid.cells() {
        let Some(terrain) = grid
            .terrain_beneath(cell)
            .filter(|&it| it != NavTerrain::BLOCKED)
        else {
            continue;
        };
        for (side, &step) in layout.sides().iter().enumerate() {
            let neighbour = cell.with_xy(layout.from_axial(layout.to_axial(cell.xy()) + step));
            if grid.terrain_beneath(neighbour) != Some(terrain) {
                let ends = [side + corners.len() - 1, side];
                let [from, to] =
                    ends.map(|at| layout.centre(cell.xy()) + corners[at % corners.len()]);
                sides.insert(
                    (cell.floor, terrain.0, key(from).into(), key(to).into()),
                    from,
                );
            }
        }
        if sides.len() > NavMesh::MAX_VERTICES {
            return Err(MeshError::TooMany {
                things: "vertices",
                limit: NavMesh::MAX_VERTICES,
            });
        }
    }
    let mut outlines = Vec::new();
    while let Some(&(floor, terrain, first, _)) = sides.keys().next() {
        let (mut at, mut heading, mut vertices) = (first, I64Vec2::ZERO, Vec::new());
        while let Some((&side, &from)) = sides
            .range((floor, terrain, at, [i64::MIN; 2])..=(floor, terrain, at, [i64::MAX; 2]))
            .next()
        {
            sides.remove(&side);
            let last = std::mem::replace(&mut heading, I64Vec2::from(side.3) - I64Vec2::from(at));
            if last != heading {
                vertices.push(
                    geometry
                        .unit_to_map(from)
                        .extend(geometry.height_of(floor).into()),
                );
            }
            at = side.3;
        }
        outlines.push((NavTerrain(terrain), vertices));
    }
    Ok(outlines)
}

/// Adds the grid's thin walls, ledges and doors.
fn add_edges(grid: &NavGrid, mesh: &mut NavMesh) -> Result<(), MapError> {
    let fixed = grid
        .obstacles
        .iter()
        .filter_map(|obstacle| match obstacle.id {
            ObstacleId::Fixed(number) => Some(number.saturating_add(1)),
            _ => None,
        });
    let (mut next_number, cell) = (fixed.max().unwrap_or(0), grid.cell_size().min_element());
    let order = |terrain: NavTerrain, from: GridCell| (terrain.rank(), from.y, from.x);
    for (from, to, terrain) in grid.edges() {
        let back = grid.edge(to, from).unwrap_or(NavTerrain::OPEN);
        let Some(ends) = grid
            .edge_ends(from, to)
            .filter(|_| order(terrain, from) > order(back, to))
        else {
            continue;
        };
        let [left, right] = ends.map(|end| grid.plane().to_map(end).0);
        let thickness = if terrain == NavTerrain::BLOCKED {
            WALL_THICKNESS
        } else {
            DOOR_THICKNESS
        };
        let across = (right - left).perp().normalize() * cell * thickness / 2.0;
        let shape = NavShape::from(Polygon::new([
            left - across,
            right - across,
            right + across,
            left + across,
        ]));
        // An obstacle's floor counts only the storeys that there are below it.
        let is_ground = |floor: &i32| {
            grid.terrain_beneath(GridCell {
                floor: *floor,
                ..from
            }) != Some(NavTerrain::BLOCKED)
        };
        let (id, floor) = (
            ObstacleId::Fixed(next_number),
            (0..from.floor).filter(is_ground).count() as i32,
        );
        mesh.replace_obstacle(
            id,
            Some(Obstacle {
                id,
                shape,
                terrain,
                floor,
                heights: Obstacle::ANY_HEIGHT,
            }),
        );
        next_number = next_number.wrapping_add(1);
        if terrain == NavTerrain::BLOCKED && back != NavTerrain::BLOCKED {
            let [top, foot] = [to, from].map(|end| grid.cell_centre(end));
            let drop = NavLink::new(top, foot, top.distance(foot)).one_way();
            mesh.add_link(drop.with_ends(top, foot))?;
        }
    }
    Ok(())
}
