//! Holding a route against the map as it is now, with nothing built.

use bevy::prelude::*;

use super::{Foothold, Leg, Map, NavGraph, NavPath, Navigator, PathError};
use crate::{
    map::{GridCell, GridChanges, Ground, Place, Roads, Traveller, in_cells},
    search::Node,
};

/// A map as one traveller meets it, read piece by piece.
pub(crate) enum Footing<'a> {
    Grid(Ground<'a>),
    Graph(Roads<'a>),
}

/// What edits have done to a route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wear {
    /// The index of the point that ends its first impassable leg.
    pub broken_at: Option<usize>,
    /// Whether any leg is broken, or costs more than it did.
    pub is_dearer: bool,
    /// Whether any leg costs less than it did.
    pub is_cheaper: bool,
}

impl Wear {
    fn broken_at(index: usize) -> Self {
        Self {
            broken_at: Some(index),
            is_dearer: true,
            is_cheaper: false,
        }
    }
}

/// What differs between two snapshots of a map.
#[derive(Clone, Debug)]
pub(crate) struct Changes {
    pub any_dearer: bool,
    pub any_cheaper: bool,
    /// Whether the old map's cells and waypoints may no longer mean the same places.
    pub is_another_map: bool,
    /// Where a grid got dearer, if that is known.
    tiles: Option<GridChanges>,
}

impl Changes {
    pub fn between(old: &NavGraph, new: &NavGraph) -> Self {
        let (mut tiles, mut costs) = (None, (true, true));
        let is_another_map = !old.has_same_places_as(new);
        match (&old.map, &new.map) {
            _ if is_another_map => {}
            (Map::Grid(old), Map::Grid(new)) => {
                tiles = GridChanges::between(old, new);
                costs = tiles
                    .as_ref()
                    .map_or(costs, |tiles| (tiles.any_dearer, tiles.any_cheaper));
            }
            (Map::Waypoints(old), Map::Waypoints(new)) => costs = new.compare(old),
            _ => {}
        }
        Self {
            any_dearer: costs.0,
            any_cheaper: costs.1,
            is_another_map,
            tiles,
        }
    }

    /// Whether anything under a traveller at `point` may have got dearer.
    pub fn touch_point(&self, nav: &NavGraph, point: Vec3, radius: f32) -> bool {
        let Some(grid) = nav.grid().filter(|_| self.any_dearer) else {
            return self.any_dearer;
        };
        let cell = grid.cell_at(point);
        self.touch(
            cell,
            cell,
            margin(f64::from(radius) / grid.geometry.least_scale()),
        )
    }

    /// Whether anything within `margin` cells of the rectangle between two cells may have got dearer.
    #[inline]
    pub fn touch(&self, from: Option<GridCell>, to: Option<GridCell>, margin: i32) -> bool {
        match (&self.tiles, from, to) {
            (Some(tiles), Some(from), Some(to)) => tiles.touches_line(from.xy(), to.xy(), margin),
            _ => self.any_dearer,
        }
    }
}

/// How many cells from its own a traveller can touch. `radius` is in cells.
fn margin(radius: f64) -> i32 {
    if radius == 0.0 {
        1
    } else {
        (radius.min(64.0) * 1.2) as i32 + 2
    }
}

impl Navigator<'_> {
    /// See [`Footing::survey`]. A traveller that the map refuses can walk none of it.
    pub(crate) fn survey(
        self,
        path: &NavPath,
        progress: Option<(usize, Foothold)>,
        changes: Option<&Changes>,
    ) -> Wear {
        let next = progress.map_or(1, |(next, _)| next);
        let free = progress.filter(|(_, foothold)| foothold.bound_for.is_none());
        let position = free.map(|(_, foothold)| foothold.position);
        self.footing(Some(path.stops[0].place))
            .map_or(Wear::broken_at(next), |footing| {
                footing.survey(path, next, position, changes)
            })
    }
}

impl<'a> Footing<'a> {
    /// `start` is exempt from the traveller's avoided places.
    #[inline]
    pub fn new(
        nav: &'a NavGraph,
        traveller: &Traveller,
        start: Option<Place>,
    ) -> Result<Self, PathError> {
        let profile = nav
            .profile(traveller.profile)
            .ok_or(PathError::UnknownProfile(traveller.profile))?;
        Ok(match &nav.map {
            Map::Grid(grid) => Self::Grid(Ground::new(grid, traveller, profile, start)?),
            Map::Waypoints(graph) => Self::Graph(Roads::new(graph, traveller, profile, start)?),
        })
    }

    /// The world point of a place, at the map's own height, if it is on the map.
    pub fn locate(&self, place: Place) -> Option<Vec3> {
        match self {
            Self::Grid(ground) => ground
                .grid
                .cell_at(place)
                .and(ground.geometry().locate(place))
                .map(|found| found.1),
            Self::Graph(roads) => roads.locate(place),
        }
    }

    /// The node by which the traveller leaves a place, unless it is blocked or off the map.
    pub fn anchor(&self, place: Place) -> Option<Node> {
        let point = self.locate(place)?;
        match self {
            Self::Grid(ground) => ground
                .geometry()
                .lattice
                .node(ground.anchor(ground.grid.cell_at(place)?, point)?),
            Self::Graph(roads) => roads.anchor(place, point),
        }
    }

    pub fn position(&self, node: Node) -> Vec3 {
        match self {
            Self::Grid(ground) => ground.position(ground.geometry().lattice.cell(node)),
            Self::Graph(roads) => roads.position(node),
        }
    }

    /// Whether the traveller can go straight between two points.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        match self {
            Self::Grid(ground) => {
                let floor = ground.geometry().floor_of(from);
                floor == ground.geometry().floor_of(to) && ground.is_clear(from, to, floor)
            }
            Self::Graph(roads) => roads.is_clear(from, to),
        }
    }

    /// What the leg that ends at point `index` costs now, unless it cannot be walked.
    pub fn leg_cost(&self, path: &NavPath, index: usize) -> Option<f32> {
        let (before, stop) = (&path.stops[index.saturating_sub(1)], &path.stops[index]);
        let (start, end) = (path.points[index.saturating_sub(1)], path.points[index]);
        if stop.leg == Leg::Unchecked {
            let has_moved =
                matches!(stop.place, Place::Waypoint(_)) && self.locate(stop.place) != Some(end);
            return (!has_moved).then_some(stop.cost);
        }
        if stop.leg == Leg::Line && !self.is_clear(start, end) {
            return None;
        }
        match (self, before.place, stop.place) {
            (Self::Grid(ground), Place::Cell(from), Place::Cell(to)) => {
                let Leg::Link(id) = stop.leg else {
                    return ground.line_cost(from, to).map(in_cells);
                };
                let link = ground
                    .grid
                    .link(id)
                    .filter(|link| link.admits(ground.profile_id))?;
                let leads_there = (link.from, link.to) == (from, to)
                    || !link.one_way && (link.to, link.from) == (from, to);
                (leads_there && ground.is_open(from) && ground.is_open(to))
                    .then(|| in_cells(link.exact_cost()))
            }
            (Self::Graph(roads), Place::Waypoint(from), Place::Waypoint(to)) => {
                let (from, to) = (roads.graph.node(from).ok()?, roads.graph.node(to).ok()?);
                match stop.leg {
                    Leg::Steps => roads.cost(from, to).filter(|_| roads.position(to) == end),
                    _ => Some(0.0),
                }
            }
            _ => None,
        }
    }

    /// What has become of the legs that end at point `from` and later. With `changes`, only the legs
    /// that they touch are looked at, and of the first only what lies ahead of `position`.
    pub fn survey(
        &self,
        path: &NavPath,
        from: usize,
        position: Option<Vec3>,
        changes: Option<&Changes>,
    ) -> Wear {
        // A grid's legs are cut from longer ones, which rounds their costs.
        let (margin, rounding) = match self {
            Self::Grid(ground) => (margin(ground.radius), 1e-4),
            Self::Graph(_) => (0, 0.0),
        };
        let exceeds = |cost: f32, other: f32| cost > other * 1.000_01 + rounding;
        let mut wear = Wear::default();
        for index in from.min(path.stops.len() - 1)..path.stops.len() {
            let (before, stop) = (&path.stops[index.saturating_sub(1)], &path.stops[index]);
            let is_touched =
                |start| changes.is_none_or(|changes| changes.touch(start, stop.cell(), margin));
            if !is_touched(before.cell()) {
                continue;
            }
            if let (Self::Grid(ground), Some(position), Leg::Steps | Leg::Line) =
                (self, position, stop.leg)
                && index == from.max(1)
                && let leg = Segment3d::new(path.points[index - 1], path.points[index])
                && !is_touched(ground.grid.cell_at(leg.closest_point(position)))
            {
                continue;
            }
            let Some(cost) = self.leg_cost(path, index) else {
                return Wear::broken_at(index);
            };
            wear.is_dearer |= exceeds(cost, stop.cost);
            wear.is_cheaper |= exceeds(stop.cost, cost);
        }
        wear
    }
}
