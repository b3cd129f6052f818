//! Local queries of a map for one traveller, which need nothing built.
//!
//! These traits are all that path upkeep, requests and agents know of a kind of map. They play
//! the part of Detour's query object with its filter.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{LinkId, NavPath, Place, TacticalSurface};
use crate::search::Node;

/// The nodes that one place stands for.
pub(crate) type Nodes = SmallVec<[Node; 4]>;

/// A map as one traveller meets it.
pub(crate) trait Surface:
    PathSurface + SteeringSurface + SteppingSurface + TacticalSurface
{
    /// The world point of a place, at the map's own height, if it is on the map.
    fn locate(&self, place: Place) -> Option<Vec3>;

    /// The nodes by which the traveller may leave a place: none if it is blocked or off the map, and
    /// several if they are equally near.
    fn anchors(&self, place: Place) -> Nodes;

    /// One of [`Self::anchors`].
    fn anchor(&self, place: Place) -> Option<Node> {
        self.anchors(place).first().copied()
    }

    /// The node that a point of a path counts as being on, where many are sampled and speed matters more.
    fn node_under(&self, point: Vec3) -> Option<Node> {
        self.anchor(point.into())
    }

    /// Where the traveller stands when it is on `node`.
    fn position(&self, node: Node) -> Vec3;

    fn place_of(&self, node: Node) -> Place;

    /// The inverse of [`Self::place_of`], while the map has that place.
    fn node_of(&self, place: Place) -> Option<Node>;

    /// What a query must be given to mean just the node of a path's place. To a query, that place itself
    /// may mean any of several nodes.
    fn exact_place(&self, place: Place) -> Place;

    /// A raycast: whether the traveller's body can go straight between two points.
    fn is_clear(&self, from: Vec3, to: Vec3) -> bool;

    /// Whether a thin wall or a ledge stops the traveller's centre on the line between two points.
    fn is_fenced_off(&self, _from: Vec3, _to: Vec3) -> bool {
        false
    }

    /// Where a traveller at `point` must step to, if it cannot stay. Of equally near places it takes
    /// the one on the side of `toward`. With no `toward` it is idle, and also leaves a wall that it
    /// only brushes.
    fn way_out(&self, point: Vec3, toward: Option<Vec3>) -> Option<(Place, Vec3)>;

    /// Whether a link teleports, unless it has been removed.
    fn link_teleports(&self, link: LinkId) -> Option<bool>;

    /// The traveller's radius, rounded up to one that others of about its size can share a flow field
    /// by. `None` if it must keep its own.
    fn shared_radius(&self) -> Option<f32>;
}

/// Reads the corridor of a path that was found on this kind of map.
pub(crate) trait PathSurface {
    /// What the segment that ends at point `index` costs now, unless it cannot be walked.
    fn segment_cost(&self, path: &NavPath, index: usize) -> Option<f32>;

    /// By how much rounding alone can make that differ from the cost that the path holds.
    fn cost_tolerance(&self) -> f32;

    /// What is left to pay of that segment from `point`, as a path planned from there would count it.
    /// `None` if the whole segment is.
    fn rest_of_segment(
        &self,
        path: &NavPath,
        index: usize,
        point: Vec3,
        committed_to: Option<Place>,
    ) -> Option<f32>;

    /// The first point of any path that starts at `place`.
    fn start_point(&self, place: Place) -> Option<Vec3>;

    /// Cuts off what comes before `start`, which is at `point`, if that lies on the path.
    fn trim_start(
        &self,
        path: &mut NavPath,
        start: Place,
        point: Vec3,
        smooth: bool,
    ) -> Option<Rebased>;

    /// A path from a point goes first to its anchor. This drops that detour if the point is already
    /// past the anchor.
    fn skip_passed_anchor(&self, path: &mut NavPath);
}

/// What is known of a path whose start has been moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rebased {
    StillCheapest,
    /// A search from the new start may find a cheaper one.
    MaybeSuboptimal,
}

/// A wall near a body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wall {
    /// The unit vector to it, as the map is drawn.
    pub toward: Vec2,
    /// How far the body may go that way. It is negative if they overlap.
    pub gap: f32,
}

/// What an agent needs that leaves the line of its path.
pub(crate) trait SteeringSurface {
    /// Whether a body's centre may be at `point`.
    fn is_passable(&self, point: Vec3) -> bool;

    /// A raycast for the traveller's centre alone, for a collider that can slide along a wall.
    fn is_centre_clear(&self, from: Vec3, to: Vec3) -> bool;

    /// Whether there is room for the traveller on the first `reach` of the way between two points. Its
    /// body may brush a corner, round which [`Self::boundary`] will slide it.
    fn can_steer_to(&self, from: Vec3, to: Vec3, reach: f32) -> bool;

    /// Reports the walls that a disc at `point` could touch within `stride`, nearest first.
    fn boundary(&self, point: Vec3, radius: f32, stride: f32, report: &mut dyn FnMut(Wall));

    /// What the most expensive ground on the line between two points costs for each unit of length.
    fn highest_ground_cost(&self, from: Vec3, to: Vec3) -> f32;

    /// Has [`Self::can_steer_to`] and [`Self::boundary`] keep the body's centre off ground that costs
    /// more than this.
    fn limit_ground_cost(&mut self, cost: f32);

    /// What it would cost to go straight from `from` to point `index` of a path, if there is room to
    /// and the map allows such lines.
    fn shortcut_cost(&self, from: Vec3, path: &NavPath, index: usize) -> Option<f32>;

    /// If the way to `to` begins with a gap of no width, which paths may use but the boundary closes,
    /// a point just beyond it.
    fn beyond_pinch(&self, from: Vec3, to: Vec3) -> Option<Vec3>;
}

/// The nodes one step from another.
pub(crate) type Exits = SmallVec<[Node; 8]>;

/// One way across a link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkStep {
    pub id: LinkId,
    pub from: Node,
    pub to: Node,
}

/// The map as nodes to step between.
pub(crate) trait SteppingSurface {
    /// The nodes that the traveller can step to, not counting links.
    fn exits(&self, node: Node) -> Exits;

    /// The same, each with the cost of the step.
    fn exit_costs(&self, node: Node) -> SmallVec<[(Node, f32); 8]>;

    /// The ways across links that the traveller can take. It reads every link of the map.
    fn link_steps(&self) -> Vec<LinkStep>;

    /// Whether the map joins two places by an edge, whatever obstacles lie on it.
    fn has_edge(&self, from: Place, to: Place) -> bool;

    /// The ends of the step that would cross this one, if there is such a step.
    fn crossing_step(&self, from: Node, to: Node) -> Option<[Node; 2]>;

    /// The point that a step must go by, if a straight one would brush a wall.
    fn bend_in_step(&self, from: Node, to: Node) -> Option<Vec3>;

    /// Every cell or waypoint of a path, in order.
    fn places_along(&self, path: &NavPath) -> Vec<Place>;

    /// The node to go by between two of those that no one step joins.
    fn stepping_stone(&self, from: Place, to: Place) -> Option<Node>;
}
