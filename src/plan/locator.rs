//! Finding the nodes that places and goals stand for.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    model::{NavPath, Place},
    search::Node,
};

/// A node, and the world point that a path starts or ends at when it uses it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End {
    pub node: Node,
    pub point: Vec3,
    /// Which of the goal's places it serves.
    pub index: u32,
}

pub(crate) type Ends = SmallVec<[End; 1]>;

/// Where a place is on a map.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub point: Vec3,
    pub is_inside: bool,
    /// The ways to leave or reach it: none if it is blocked, and several if they are equally near.
    pub anchors: Ends,
}

/// A node that may see a target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewpoint {
    pub node: Node,
    /// If not, it takes a raycast to tell.
    pub is_certain: bool,
}

/// A set of open nodes, whether or not they can be reached.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Region {
    /// Those from which one step would lead onto a place.
    NextTo(Place),
    /// At least the first that any path meets after it crosses a circle.
    Circle {
        centre: Vec3,
        radius: f32,
    },
    /// As [`Self::Circle`], and all those inside it.
    Disc {
        centre: Vec3,
        radius: f32,
    },
    /// The one that is nearest a point, or several that tie.
    Nearest(Vec3),
    /// All up to some small distance from a point, which the map chooses and may be zero.
    CloseTo(Vec3),
    Everywhere,
}

/// Turns places and regions into nodes, for one traveller.
pub(crate) trait Locator {
    /// `None` if the place means nothing on this map.
    fn locate(&self, place: Place) -> Option<Located>;

    fn position(&self, node: Node) -> Vec3;

    /// The node that a path ends on.
    fn last_node(&self, path: &NavPath) -> Option<Node>;

    fn nodes_in(&self, region: Region) -> Vec<Node>;

    /// At least the open nodes within `distance` of `target` that see it, if this kind of map can tell
    /// without testing every node that near.
    async fn nodes_that_may_see(&self, _target: Vec3, _distance: f32) -> Option<Vec<Viewpoint>> {
        None
    }

    /// The indexes of at least those `places` that any of `nodes` is at, next to or within `distance` of,
    /// if this kind of map can tell that much faster than it can locate them.
    fn places_near(&self, _places: &[Place], _nodes: &[Node], _distance: f32) -> Option<Vec<u32>> {
        None
    }

    /// Whether a path may end exactly on `point`, by way of `node`.
    fn fits(&self, node: Node, point: Vec3) -> bool;

    /// Where a partial path should end, if `node` is the nearest to `target` that it can reach.
    fn partial_end(&self, node: Node, _target: Vec3) -> Vec3 {
        self.position(node)
    }
}
