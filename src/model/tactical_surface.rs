//! The local queries that the rules of turns and fights need.

use bevy::prelude::*;

use super::{Nodes, Place, Traveller};
use crate::search::Node;

/// The test of whether one target can be seen from a point.
pub(crate) type Sight<'a> = Box<dyn Fn(Vec3) -> bool + Send + Sync + 'a>;

/// What a [`Surface`](super::Surface) tells of who stands where, and who sees whom.
pub(crate) trait TacticalSurface {
    /// The nodes on which the traveller's body covers a place, whether or not they are open.
    fn nodes_covering(&self, place: Place) -> Nodes;

    /// Sight is a raycast for [`Traveller::as_viewer_of`], which whatever is solid at `target` does
    /// not stop. `traveller` is this surface's.
    fn sight_of(&self, traveller: &Traveller, target: Vec3) -> Sight<'_>;

    /// Has steering and stepping keep the traveller off `node`, while every way past it stays open.
    fn keep_off(&mut self, node: Node);
}
