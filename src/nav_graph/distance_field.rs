//! The cheapest paths to one goal.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU32, Ordering},
};

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{map::NavGraph, navigator::Navigator, reached_places::ReachedPlaces};
use crate::{
    model::{Goal, NavPath, Place, Shift},
    plan::{End, ExactField, Field, FieldMap, NodeTree, Threats, TurnRules},
    search::Node,
    task::block_on,
};

const SAME_QUERY: &str = "this field was made with the same map and traveller";

/// The cost from every place to the nearest of some sources, and the way there, for any number of
/// units to share. It describes the map as it was when it was made.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let nav = NavGraph::from(NavGrid::from_ascii(".....")?);
/// let towards = nav.navigator(&default()).distance_field(IVec2::new(0, 0))?;
/// let here = IVec2::new(2, 0);
/// assert_eq!(towards.cost(here), Some(2.0));
/// assert_eq!(towards.next(here), Some(IVec2::new(1, 0).into()));
/// assert_eq!(towards.fleeing().next(here), Some(IVec2::new(3, 0).into()));
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(
    alias = "DijkstraMap",
    alias = "flow field",
    alias = "integration field"
)]
pub struct DistanceField {
    reached: ReachedPlaces<FieldMap>,
    ends: FxHashMap<Node, End>,
    threats: Option<Threats>,
    /// Its goal, on a map where each place that is asked about is searched from.
    searched: Option<Goal>,
    /// It spares most of those searches.
    exact: Option<Arc<dyn ExactField>>,
    /// Takes the place of `reached`, if that was left empty until it is needed.
    deferred: Option<Arc<OnceLock<Self>>>,
    /// From the space that it was made in to the world. A flow field keeps this up with its map.
    offset: Arc<[AtomicU32; 3]>,
}

impl DistanceField {
    pub(super) fn new(navigator: Navigator, rules: &TurnRules, field: Field) -> Self {
        Self {
            reached: ReachedPlaces::new(navigator, None, rules, field.nodes),
            ends: (field.ends.iter().rev())
                .map(|&end| (end.node, end))
                .collect(),
            threats: field.threats,
            searched: None,
            exact: None,
            deferred: None,
            offset: default(),
        }
    }

    /// The same field, given the goal that it leads to.
    pub(super) fn leading_to(mut self, goal: &Goal, exact: Option<Arc<dyn ExactField>>) -> Self {
        self.exact = exact;
        self.searched = (!self.reached.nav.paths_keep_to_nodes()).then(|| goal.clone());
        self
    }

    /// For a field that [`Self::leading_to`] has answer for any point, and whose nodes have not been searched.
    pub(super) fn deferring_nodes(mut self) -> Self {
        self.deferred = Some(default());
        self
    }

    fn all_reached(&self) -> &ReachedPlaces<FieldMap> {
        let Some((whole, goal)) = self.deferred.as_ref().zip(self.searched.as_ref()) else {
            return &self.reached;
        };
        let search = || block_on(self.reached.navigator().node_field(goal)).expect(SAME_QUERY);
        &whole.get_or_init(search).reached
    }

    pub(super) fn nodes_mut(&mut self) -> &mut FieldMap {
        &mut self.reached.nodes
    }

    pub(crate) fn bytes(&self) -> usize {
        self.exact.as_ref().map_or(0, |exact| exact.bytes())
            + self.reached.nodes.bytes()
            + self.ends.capacity() * size_of::<(Node, End)>()
    }

    /// Has the public methods take and give points that are `offset` from where it was made.
    pub(crate) fn lay_at(&self, offset: Vec3) {
        for (bits, part) in self.offset.iter().zip(offset.to_array()) {
            bits.store(part.to_bits(), Ordering::Relaxed);
        }
    }

    fn to_world(&self) -> Shift {
        let load = |bits: &AtomicU32| f32::from_bits(bits.load(Ordering::Relaxed));
        self.shift_by(self.offset.each_ref().map(load).into())
    }

    fn shift_by(&self, offset: Vec3) -> Shift {
        let plane = self.reached.nav.plane();
        Shift { offset, plane }
    }

    fn own_place(&self, place: impl Into<Place>) -> Place {
        self.to_world().reversed().place(place.into())
    }

    /// Every cell or waypoint that can reach a source, with its cost. On a mesh they are points a spacing
    /// apart, which the first call may have to search, and their costs are estimates; the other methods are
    /// exact for any point.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Place, f32)> {
        self.all_reached().iter()
    }

    /// What it costs to reach the nearest source, or `None` if none can be reached.
    pub fn cost(&self, from: impl Into<Place>) -> Option<f32> {
        if self.searched.is_some() {
            return Some(self.path_from(from)?.cost());
        }
        Some(self.reached.find(self.own_place(from))?.cost)
    }

    /// The cell or waypoint to go to next, or `None` at a source or where none can be reached. On a
    /// mesh it is the point where the path first turns.
    pub fn next(&self, from: impl Into<Place>) -> Option<Place> {
        if self.searched.is_some() {
            return Some((*self.path_from(from)?.points().get(1)?).into());
        }
        self.reached.parent(self.own_place(from))
    }

    /// The path to the nearest source. It costs what a search would find, except that for
    /// [`Goal::beyond`](crate::route::Goal::beyond) it may pay more to keep farther from a threat.
    pub fn path_from(&self, from: impl Into<Place>) -> Option<NavPath> {
        let mut path = self.smoothed_path_from(self.own_place(from), false)?;
        self.to_world().path(&mut path);
        Some(path)
    }

    /// [`Self::next`] and the offset to it, if that move is still open on `nav`, a later map.
    pub(crate) fn next_on(&self, nav: &NavGraph, from: Place) -> Option<(Place, Vec3)> {
        if self.searched.is_some() {
            let path = self
                .smoothed_path_from(from, false)
                .filter(|path| path.points.len() > 1)?;
            let surface = nav
                .navigator(self.reached.navigator().traveller)
                .surface(None)
                .ok()?;
            let [here, next] = path.segment_ends(1);
            return surface
                .segment_cost(&path, 1)
                .map(|_| (next.into(), next - here));
        }
        let origin = self.reached.nav.origin();
        if nav.origin() == origin || !nav.is_moved(&self.reached.nav, self.to_world().offset) {
            return self.reached.hop_on(nav, from);
        }
        let from = self.shift_by(origin - nav.origin()).place(from);
        self.reached.hop_on(&nav.as_if_at(origin), from)
    }

    pub(crate) fn smoothed_path_from(&self, from: Place, smooth: bool) -> Option<NavPath> {
        if let Some(goal) = &self.searched {
            let search = || {
                self.reached
                    .navigator()
                    .path_within(from, goal, f32::INFINITY)
            };
            return self
                .exact
                .as_ref()
                .and_then(|exact| exact.path_from(from))
                .or_else(search);
        }
        let surface = self.reached.surface();
        let first = self.reached.find(from)?;
        let last = self.reached.nodes.ancestry(first).last()?.node;
        let start = match from {
            Place::Cell(_) => surface.position(first.node),
            _ => surface.locate(from)?,
        };
        let end = self.ends.get(&last);
        let goal = end.map_or_else(|| surface.position(last), |end| end.point);
        let mut path = self
            .reached
            .path(first, [start, goal], smooth, self.threats.as_ref());
        path.goal_index = end.map_or(0, |end| end.index);
        Some(path)
    }

    /// The field that leads away from this one's sources, to far places and not into the nearest
    /// corner. Its costs only rank places: lower is safer.
    ///
    /// A cornered unit runs past a source to reach open ground. The field of
    /// [`Goal::beyond`](crate::route::Goal::beyond) comes no nearer than it must.
    #[doc(alias = "safety map", alias = "flee")]
    pub fn fleeing(&self) -> Self {
        let reached = self.all_reached();
        let sources = (reached.nodes).flee_sources(|node| reached.rules.may_end_on(node));
        let field = self.reached.navigator().field_to(&sources);
        let field = field.expect(SAME_QUERY);
        field.lay_at(self.to_world().offset);
        field
    }
}
