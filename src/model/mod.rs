//! What every kind of map has: places, profiles, shapes, obstacles, links, goals and paths.

mod cell;
mod cost_change;
mod distances;
mod goal;
mod map_error;
mod obstacles;
mod path;
mod path_error;
mod place;
mod plane;
mod profile;
mod shape;
mod shared_vec;
mod traveller;

pub use cell::{GridCell, NavTerrain};
pub(crate) use cost_change::CostChange;
pub(crate) use distances::{distance_to_polygon, edges, nearest_on_segment};
pub use goal::Goal;
pub(crate) use goal::Reach;
pub use map_error::{InvalidValue, MapError, Quantity};
pub use obstacles::ObstacleId;
pub(crate) use obstacles::{Obstacle, Obstacles, stamped};
pub use path::{Method, NavPath};
pub(crate) use path::{PathPoint, Segment};
pub use path_error::{MapExtent, PathError};
pub use place::Place;
pub use plane::NavPlane;
pub(crate) use profile::{CELL_COST_ONE, CellCost, Profiles, to_cell_cost};
pub use profile::{NavProfile, ProfileId};
pub use shape::NavShape;
pub(crate) use shared_vec::{Revision, SharedVec};
pub use traveller::Traveller;
