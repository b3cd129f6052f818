//! A path, and how it was found.

use std::{
    fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Itinerary, Layout, LinkId, WaypointId};
use super::{cell::GridCell, map_error::Quantity, path_error::PathError, place::Place};

/// A budget that equals a path's reported cost must admit that path, whatever rounding did.
pub(crate) const BUDGET_SLACK: f64 = 1.0 + 1e-6;

/// Succeeds if a movement range of this budget holds a place that costs `cost`.
pub(crate) fn check_range(cost: f32, range: f32) -> Result<(), PathError> {
    let is_within = f64::from(cost) <= f64::from(Quantity::Budget.check(range)?) * BUDGET_SLACK;
    is_within
        .then_some(())
        .ok_or(PathError::OutOfRange { cost, range })
}

/// How a path was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// Nothing lay between the ends.
    StraightLine,
    /// A look-up in an index of hub labels, with no search.
    HubLabels,
    /// Jump point search.
    JumpPoints,
    /// A*, guided by an index of landmarks.
    Landmarks,
    /// A*, cell by cell or edge by edge.
    #[default]
    AStar,
    /// Dijkstra's algorithm, or a tree or field that it made.
    Dijkstra,
    /// Breadth-first search.
    BreadthFirst,
    /// Depth-first search.
    DepthFirst,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StraightLine => "straight line",
            Self::HubLabels => "hub labels",
            Self::JumpPoints => "jump points",
            Self::Landmarks => "landmarks",
            Self::AStar => "A*",
            Self::Dijkstra => "Dijkstra",
            Self::BreadthFirst => "breadth-first search",
            Self::DepthFirst => "depth-first search",
        })
    }
}

/// What joins a point of a path to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub(crate) enum Segment {
    /// One step, repeated. On a waypoint graph, one edge.
    Steps,
    /// A straight line that was tested against the walls themselves.
    Line,
    Link(LinkId),
    /// A move that an agent is already committed to, such as stepping out of a wall.
    #[serde(rename = "Unchecked")]
    Forced,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub(crate) struct PathPoint {
    /// The cell or waypoint that the point belongs to.
    pub place: Place,
    #[serde(rename = "leg")]
    pub segment: Segment,
    /// The cost of the segment that ends here.
    pub cost: f32,
    /// The number of the post that is here, or 0. See [`Itinerary`].
    #[reflect(ignore)]
    #[serde(skip)]
    pub post: u32,
}

impl PathPoint {
    #[inline]
    pub fn new(place: impl Into<Place>, segment: Segment, cost: f32) -> Self {
        Self {
            place: place.into(),
            segment,
            cost,
            post: 0,
        }
    }

    pub fn is_link(&self) -> bool {
        matches!(self.segment, Segment::Link(_))
    }

    #[inline]
    pub fn cell(&self) -> Option<GridCell> {
        match self.place {
            Place::Cell(cell) => Some(cell),
            _ => None,
        }
    }
}

/// A path. It always has at least one point.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Serialize, Deserialize)]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::route::path"]
#[doc(alias = "route", alias = "corridor")]
pub struct NavPath {
    pub(crate) points: Vec<Vec3>,
    /// One for each point. What its places and segments mean is for the path's kind of map to say.
    #[serde(rename = "stops")]
    pub(crate) corridor: Vec<PathPoint>,
    /// How to read the corridor's cells, if it has any.
    pub(crate) layout: Layout,
    pub(crate) cost: f32,
    pub(crate) partial: bool,
    pub(crate) goal_index: u32,
    pub(crate) method: Method,
    pub(crate) expanded: u32,
    pub(crate) time: Duration,
    pub(crate) explored: Vec<Place>,
    /// Whether it was chosen to go round other agents.
    #[reflect(ignore)]
    #[serde(skip)]
    pub(crate) is_detour: bool,
    /// Whether its search looked for an end that no other agent has stopped on, and found none.
    #[reflect(ignore)]
    #[serde(skip)]
    pub(crate) has_no_free_end: bool,
    /// Set if any of its points may be a post.
    #[reflect(ignore, clone)]
    #[serde(skip)]
    pub(crate) itinerary: Option<Itinerary>,
    /// Whether it is only as much of a longer path as its range allowed.
    #[reflect(ignore)]
    #[serde(skip)]
    pub(crate) is_cut_short: bool,
    /// The point that its end must see, if its goal is to see it or to be next to it.
    #[reflect(ignore)]
    #[serde(skip)]
    pub(crate) sight_target: Option<Vec3>,
    /// Set for an agent whose goal is more than one point.
    #[reflect(ignore, clone)]
    #[serde(skip)]
    pub(crate) goal_area: Option<Box<super::GoalArea>>,
    /// Set on an entity's path, once its map has moved. See [`Self::in_map_space`].
    #[reflect(ignore, clone)]
    #[serde(skip)]
    pub(crate) as_found: Option<Arc<NavPath>>,
    /// See [`Self::bounds`].
    #[reflect(ignore, clone)]
    #[serde(skip)]
    pub(crate) bounds: OnceLock<[Vec3; 2]>,
}

impl NavPath {
    #[inline]
    pub(crate) fn new(points: Vec<Vec3>, corridor: Vec<PathPoint>, layout: Layout) -> Self {
        let mut path = Self {
            points,
            corridor,
            layout,
            cost: 0.0,
            partial: false,
            goal_index: 0,
            method: Method::Dijkstra,
            expanded: 0,
            time: Duration::ZERO,
            explored: Vec::new(),
            is_detour: false,
            has_no_free_end: false,
            itinerary: None,
            is_cut_short: false,
            sight_target: None,
            goal_area: None,
            as_found: None,
            bounds: OnceLock::new(),
        };
        path.add_up_cost();
        path
    }

    #[inline]
    pub(crate) fn add_up_cost(&mut self) {
        self.bounds.take();
        self.cost = self
            .corridor
            .iter()
            .map(|path_point| f64::from(path_point.cost))
            .sum::<f64>() as f32;
    }

    /// Opposite corners of the box round its points. They are kept until [`Self::add_up_cost`], with
    /// which every change to a path ends.
    #[inline]
    pub(crate) fn bounds(&self) -> [Vec3; 2] {
        let widen = |[min, max]: [Vec3; 2], &point| [min.min(point), max.max(point)];
        *(self.bounds).get_or_init(|| self.points.iter().fold([Vec3::MAX, Vec3::MIN], widen))
    }

    /// The points and costs of `other`, with all that this path says of how it was found.
    pub(crate) fn with_shape_of(self, other: Self) -> Self {
        Self {
            points: other.points,
            corridor: other.corridor,
            cost: other.cost,
            ..self
        }
    }

    pub(crate) fn end_point(&self) -> Vec3 {
        self.points[self.points.len() - 1]
    }

    /// Drops the points before `first`.
    pub(crate) fn skip_to(&mut self, first: usize) {
        self.points.drain(..first);
        self.corridor.drain(..first);
        self.corridor[0] = PathPoint::new(self.corridor[0].place, Segment::Forced, 0.0);
    }

    /// Replaces the points after `from`, up to and including `to`, with all but the first of `detour`.
    pub(crate) fn splice(&mut self, from: usize, to: usize, detour: NavPath) {
        self.points
            .splice(from + 1..=to, detour.points.into_iter().skip(1));
        self.corridor
            .splice(from + 1..=to, detour.corridor.into_iter().skip(1));
    }

    /// Where it starts, which is exempt from its traveller's avoided places.
    pub(crate) fn start(&self) -> Place {
        match self.corridor[0].place {
            // A wide traveller may be on other cells than that of its first node.
            Place::Cell(_) => self.points[0].into(),
            place => place,
        }
    }

    /// The two ends of the segment that leads to point `index`. For the first point both are that point.
    #[inline]
    pub(crate) fn segment_ends(&self, index: usize) -> [Vec3; 2] {
        [self.points[index.saturating_sub(1)], self.points[index]]
    }

    /// The places of [`Self::segment_ends`].
    #[inline]
    pub(crate) fn segment_places(&self, index: usize) -> [Place; 2] {
        [
            self.corridor[index.saturating_sub(1)].place,
            self.corridor[index].place,
        ]
    }

    pub(crate) fn remove(&mut self, index: usize) {
        self.points.remove(index);
        self.corridor.remove(index);
    }

    pub(crate) fn insert(&mut self, index: usize, point: Vec3, path_point: PathPoint) {
        self.points.insert(index, point);
        self.corridor.insert(index, path_point);
    }

    /// The sum of its steps: in cells on a grid, and of edge costs on a waypoint graph.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Its length in world units.
    pub fn length(&self) -> f32 {
        self.points
            .windows(2)
            .map(|segment| f64::from(segment[0].distance(segment[1])))
            .sum::<f64>() as f32
    }

    /// The start, every bend and the goal, in world space.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Every waypoint passed, in order. There are none on a grid.
    pub fn waypoints(&self) -> impl Iterator<Item = WaypointId> + Clone {
        let mut last = None;
        self.corridor
            .iter()
            .filter_map(move |path_point| match path_point.place {
                Place::Waypoint(id) if last.replace(id) != Some(id) => Some(id),
                _ => None,
            })
    }

    /// Each link crossed, with the index in [`Self::points`] of its far end.
    pub fn links(&self) -> impl Iterator<Item = (usize, LinkId)> {
        self.corridor
            .iter()
            .enumerate()
            .filter_map(|(index, path_point)| match path_point.segment {
                Segment::Link(id) => Some((index, id)),
                _ => None,
            })
    }

    /// Whether it ends only as near the goal as it could.
    pub fn is_partial(&self) -> bool {
        self.partial
    }

    /// Which of the goal's places it leads to.
    pub fn goal_index(&self) -> usize {
        self.goal_index as usize
    }

    /// How it was found.
    pub fn method(&self) -> Method {
        self.method
    }

    /// How many nodes the search expanded.
    pub fn nodes_expanded(&self) -> u32 {
        self.expanded
    }

    /// How long the search ran, not counting any wait in a queue.
    pub fn search_time(&self) -> Duration {
        self.time
    }

    /// The cells or waypoints that the search expanded, in order. Empty unless
    /// `SearchSettings::record_explored` was set. With landmarks, a search may begin at the goal.
    pub fn explored(&self) -> &[Place] {
        &self.explored
    }
}
