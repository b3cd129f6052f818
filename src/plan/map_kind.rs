//! What a kind of map must supply.

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::{
    dijkstra_map::Hop,
    path_shape::PathShape,
    planner::{Planner, SearchContext},
};
use crate::{
    index::{View, ViewKey},
    model::{
        InvalidValue, LinkId, MapError, MapExtent, MapGeometry, NavPath, NavProfile, Nodes,
        Numbering, Place, Surface, Traveller,
    },
    search::{Heuristic, Node},
};

/// A kind of map: the type that a game builds and edits, and the types that query it.
///
/// `NavGraph` also forwards to members that every kind has under the same names: the fields
/// `profiles`, `obstacles` and `revision`, and the methods `plane`, `replace_obstacle`,
/// `changes_since`, `link`, `link_end`, `add_link` and `remove_link`.
pub(crate) trait MapKind: MapGeometry + Sized + 'static {
    /// The map for one traveller, with nothing built.
    type Surface<'a>: Surface;
    /// The map for all travellers of one profile and size, as searches read it.
    type View: View<Map = Self>;
    /// A surface and a view together, for one query.
    type Planner<'a>: Planner<Map = Self>;

    /// Whether paths go from node to node. If not, its nodes are only a sample of its places.
    const PATHS_KEEP_TO_NODES: bool = true;

    /// `start` is exempt from the traveller's avoided places.
    fn surface<'a>(
        &'a self,
        traveller: &Traveller,
        profile: &'a NavProfile,
        start: Option<Place>,
    ) -> Result<Self::Surface<'a>, InvalidValue>;

    /// The view that this traveller shares with all of its profile and size.
    fn view_key(&self, surface: &Self::Surface<'_>) -> ViewKey;

    fn planner<'a>(
        context: SearchContext<'a, Self>,
        surface: &'a Self::Surface<'a>,
    ) -> Self::Planner<'a>;

    fn extent(&self) -> MapExtent;

    /// How many places a search could visit.
    fn node_count(&self) -> usize;

    /// The place that a node stands for.
    fn place_of(&self, node: Node) -> Place;

    /// [`Surface::anchors`] for a traveller of this radius, where they can be found with no surface.
    /// They may be blocked.
    fn quick_anchors(&self, place: Place, radius: f32) -> Option<Nodes>;

    /// Whether a traveller of this radius stands between places, so that each node belongs to several.
    fn shares_nodes(&self, _radius: f32) -> bool {
        false
    }

    /// Every place that a node belongs to, starting with [`Self::place_of`]. The lists of all nodes are
    /// in the same order.
    fn places_sharing(&self, node: Node, _radius: f32) -> SmallVec<[Place; 4]> {
        smallvec![self.place_of(node)]
    }

    /// Whether a place that both maps have means the same on each, and is left by the same steps.
    /// Its node may differ: see [`Self::numbering`].
    fn has_same_places_as(&self, other: &Self) -> bool;

    /// The default is for a kind whose nodes keep their numbers.
    fn numbering(&self) -> Numbering {
        Numbering::default()
    }

    /// Gives `nodes` of an older revision their numbers on this one, which keeps their order. One that
    /// the map no longer has becomes a node that no step leads to, and that `Surface::node_of` never gives.
    fn renumber<'a>(&self, _old: Numbering, _nodes: impl Iterator<Item = &'a mut Node>) {}

    /// The world point that the map moves with. This and the next two have defaults for a kind that
    /// cannot move.
    fn origin(&self) -> Vec3 {
        Vec3::ZERO
    }

    /// Whether this is the map `old` and not another, given that `old` was last seen at `offset` from
    /// its own origin.
    fn is_moved(&self, _old: &Self, _offset: Vec3) -> bool {
        false
    }

    /// Lays a snapshot, which will not be edited, at an origin that the map once had.
    fn put_back(&mut self, _origin: Vec3) {}

    /// A cost that no path falls below, for each world unit between its ends as the map is drawn. Zero
    /// if none is known.
    fn least_cost_per_length(&self, _profile: &NavProfile) -> f32 {
        0.0
    }

    /// About how many searches take as long as the least field that a follower can read. Zero for a kind
    /// whose fields grow only as far as they are needed.
    fn searches_per_field(&self) -> usize {
        0
    }

    /// Refuses a floor that an obstacle cannot be placed on.
    fn check_floor(&self, floor: i32) -> Result<(), MapError>;

    /// Whether `heuristic` may be inadmissible.
    fn can_overestimate(&self, heuristic: Heuristic) -> bool;

    /// The path from `start`, which is anchored at `first`, along `hops` to `goal`, or a straighter
    /// one that `shape` allows.
    fn build_path(
        &self,
        surface: &Self::Surface<'_>,
        first: Node,
        hops: Vec<Hop>,
        start_and_goal: [Vec3; 2],
        shape: PathShape,
    ) -> NavPath;

    /// Whether a [`Hop`] between two places, found on an earlier revision, can still be made.
    fn can_hop(&self, surface: &Self::Surface<'_>, ends: [Place; 2], link: Option<LinkId>) -> bool;
}
