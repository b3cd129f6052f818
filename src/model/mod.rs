//! What every kind of map has: places, profiles, shapes, obstacles, links, goals and paths.

mod cell;
mod changes;
mod cost_change;
mod distances;
mod goal;
mod goal_area;
mod ground;
mod layout;
mod links;
mod map_error;
mod map_geometry;
mod numbering;
mod obstacles;
mod path;
mod path_error;
mod place;
mod plane;
mod profile;
mod shape;
mod shared_vec;
mod surface;
mod traveller;
mod waypoint_id;

pub use cell::{GridCell, NavTerrain};
pub(crate) use cell::{MAX_GRID_CELLS, MAX_GRID_FLOORS, MAX_GRID_SIDE};
pub(crate) use changes::{Changes, TileMask};
pub(crate) use cost_change::CostChange;
pub(crate) use distances::{distance_to_polygon, edges, nearest_on_segment};
pub use goal::Goal;
pub(crate) use goal::Reach;
pub(crate) use goal_area::GoalArea;
pub(crate) use ground::{Border, Ground};
pub use layout::Layout;
pub use links::{IntoLinkEnd, LinkId, NavLink};
pub(crate) use links::{Links, MAX_LINKS};
pub use map_error::{InvalidValue, MapError, Quantity};
pub(crate) use map_geometry::MapGeometry;
pub(crate) use numbering::Numbering;
pub use obstacles::ObstacleId;
pub(crate) use obstacles::{Obstacle, Obstacles, stamped};
pub(crate) use path::BUDGET_SLACK;
pub use path::{Method, NavPath};
pub(crate) use path::{PathPoint, Segment, check_range};
pub use path_error::{MapExtent, PathError};
pub use place::Place;
pub use plane::NavPlane;
pub(crate) use profile::{CELL_COST_ONE, CellCost, Profiles, to_cell_cost};
pub use profile::{NavProfile, ProfileId};
pub use shape::NavShape;
pub(crate) use shared_vec::{Revision, SharedVec};
pub(crate) use surface::{
    Exits, LinkStep, Nodes, PathSurface, Rebased, SteeringSurface, SteppingSurface, Surface, Wall,
};
pub use traveller::Traveller;
pub use waypoint_id::WaypointId;
