//! A route, and how it was found.

use std::{fmt, time::Duration};

use bevy::prelude::*;

use super::{PathError, board::BUDGET_SLACK, path_cells::Cells};
use crate::map::{GridCell, Layout, LinkId, Place, Quantity, WaypointId};

/// How a route was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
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

/// What joins a point of a route to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub(crate) enum Leg {
    /// One step, repeated. On a waypoint graph, one edge.
    Steps,
    /// A straight line that was tested against the walls themselves.
    Line,
    Link(LinkId),
    /// Something that an agent is already committed to, such as stepping out of a wall.
    Unchecked,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub(crate) struct Stop {
    /// The cell or waypoint that the point belongs to.
    pub place: Place,
    pub leg: Leg,
    /// The cost of the leg that ends here.
    pub cost: f32,
}

impl Stop {
    #[inline]
    pub fn new(place: impl Into<Place>, leg: Leg, cost: f32) -> Self {
        Self {
            place: place.into(),
            leg,
            cost,
        }
    }

    #[inline]
    pub fn cell(&self) -> Option<GridCell> {
        match self.place {
            Place::Cell(cell) => Some(cell),
            _ => None,
        }
    }
}

/// A route. It always has at least one point.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component)]
pub struct NavPath {
    pub(crate) points: Vec<Vec3>,
    /// One for each point.
    pub(crate) stops: Vec<Stop>,
    pub(super) layout: Layout,
    pub(super) cost: f32,
    pub(crate) partial: bool,
    pub(super) goal_index: u32,
    pub(super) method: Method,
    pub(super) expanded: u32,
    pub(crate) time: Duration,
    pub(super) explored: Vec<Place>,
}

impl NavPath {
    #[inline]
    pub(super) fn new(points: Vec<Vec3>, stops: Vec<Stop>, layout: Layout) -> Self {
        let mut path = Self {
            points,
            stops,
            layout,
            cost: 0.0,
            partial: false,
            goal_index: 0,
            method: Method::Dijkstra,
            expanded: 0,
            time: Duration::ZERO,
            explored: Vec::new(),
        };
        path.add_up_cost();
        path
    }

    #[inline]
    pub(super) fn add_up_cost(&mut self) {
        self.cost = self
            .stops
            .iter()
            .map(|stop| f64::from(stop.cost))
            .sum::<f64>() as f32;
    }

    pub(super) fn insert(&mut self, index: usize, point: Vec3, stop: Stop) {
        self.points.insert(index, point);
        self.stops.insert(index, stop);
    }

    /// The route, if a movement range of this budget holds its end.
    pub(crate) fn within_range(self, range: f32) -> Result<Self, PathError> {
        let cost = self.cost;
        let is_within = f64::from(cost) <= f64::from(Quantity::Budget.check(range)?) * BUDGET_SLACK;
        is_within
            .then_some(self)
            .ok_or(PathError::OutOfRange { cost, range })
    }

    /// The sum of its steps: in cells on a grid, and of edge costs on a waypoint graph.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Its length in world units.
    pub fn length(&self) -> f32 {
        self.points
            .windows(2)
            .map(|leg| f64::from(leg[0].distance(leg[1])))
            .sum::<f64>() as f32
    }

    /// The start, every bend and the goal, in world space.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Every cell crossed, in order. There are none on a waypoint graph.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = GridCell> + Clone {
        Cells::new(&self.stops, self.layout)
    }

    /// Every waypoint passed, in order. There are none on a grid.
    pub fn waypoints(&self) -> impl Iterator<Item = WaypointId> + Clone {
        let mut last = None;
        self.stops.iter().filter_map(move |stop| match stop.place {
            Place::Waypoint(id) if last.replace(id) != Some(id) => Some(id),
            _ => None,
        })
    }

    /// Each link crossed, with the index in [`Self::points`] of its far end.
    pub fn links(&self) -> impl Iterator<Item = (usize, LinkId)> {
        self.stops
            .iter()
            .enumerate()
            .filter_map(|(index, stop)| match stop.leg {
                Leg::Link(id) => Some((index, id)),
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
