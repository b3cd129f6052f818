//! From the turns that a search found to a path in the world.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use crate::{
    mesh::{
        geometry::{Line, distance_squared_to},
        surface::{MeshSurface, Stop},
        tiling::Spot,
        view::MeshView,
    },
    model::{Layout, LinkId, Method, NavPath, PathPoint, Place, Segment, Surface},
};

/// How many times the crossings of a path are slid along their borders.
const SLIDES: usize = 4;

/// A point of a trail.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub spot: Spot,
    /// The link that leads to it.
    pub link: Option<LinkId>,
    /// An index keeps this, since finding it on a slope would be a fifth of a query.
    height: Option<f32>,
}

impl Turn {
    #[inline]
    pub fn new(spot: Spot, link: Option<LinkId>) -> Self {
        Self {
            spot,
            link,
            height: None,
        }
    }

    pub fn with_height(self, view: &MeshView) -> Self {
        Self {
            height: Some(view.mesh.base.height(&view.tiling, self.spot) as f32),
            ..self
        }
    }

    #[inline]
    fn point(&self, view: &MeshView) -> Vec3 {
        match self.height {
            Some(height) => view.mesh.plane().to_world(self.spot.at.as_vec2(), height),
            None => view.point(self.spot),
        }
    }
}

impl From<Spot> for Turn {
    #[inline]
    fn from(spot: Spot) -> Self {
        Self::new(spot, None)
    }
}

/// What a search found.
#[derive(Default)]
pub(crate) struct Trail {
    /// From the start to the end.
    pub turns: Vec<Turn>,
    /// The number of the target that it reaches.
    pub target: u32,
    pub method: Method,
    pub expanded: u32,
    pub explored: Vec<Place>,
}

impl MeshView {
    /// A spot, moved to `asked` if only rounding parts the two.
    #[inline]
    fn spot_for(&self, spot: Spot, asked: Vec3) -> Spot {
        let at = self.mesh.drawn(asked);
        let is_same = at.distance_squared(spot.at) <= (self.tiling.frame.slack * 6.0).powi(2);
        if is_same && self.is_for_points() {
            Spot { at, ..spot }
        } else {
            spot
        }
    }

    /// The world point of [`Self::spot_for`].
    #[inline]
    pub(in crate::mesh) fn point_for(&self, spot: Spot, asked: Vec3) -> Vec3 {
        self.point(self.spot_for(spot, asked))
    }

    /// The path along a trail, for a traveller that is at `start`. `end` replaces its last point.
    #[inline]
    pub(in crate::mesh) fn path_of(
        &self,
        surface: &MeshSurface,
        trail: Trail,
        start: Vec3,
        end: Option<Vec3>,
    ) -> NavPath {
        let is_plain = self.ways.list.is_empty() && surface.prices.is_empty();
        let has_room = self.spot_for(trail.turns[0].spot, start).at.as_vec2()
            == self.mesh.plane().to_map(start).0;
        let path = match self.uniform_cost() {
            Some(cost) if is_plain && has_room => self.plain_path(&trail.turns, start, end, cost),
            _ => self.any_path(surface, &trail.turns, start, end),
        };
        NavPath {
            method: trail.method,
            expanded: trail.expanded,
            explored: trail.explored,
            ..path
        }
    }

    /// For ground of one `cost`, with no links, from a start where there is room.
    #[inline]
    fn plain_path(&self, turns: &[Turn], start: Vec3, end: Option<Vec3>, cost: f32) -> NavPath {
        let (plane, tolerance) = (self.mesh.plane(), self.tiling.frame.tolerance);
        let (mut points, mut corridor) = (
            Vec::with_capacity(turns.len()),
            Vec::with_capacity(turns.len()),
        );
        points.push(start);
        corridor.push(PathPoint::new(start, Segment::Line, 0.0));
        let (mut last, mut from) = (turns[0].spot.at, plane.to_map(start).0);
        let mut add = |point: Vec3| {
            let to = plane.to_map(point).0;
            if to != from {
                points.push(point);
                corridor.push(PathPoint::new(
                    point,
                    Segment::Line,
                    from.distance(to) * cost,
                ));
                from = to;
            }
        };
        for [turn, next] in turns[1..].array_windows() {
            if !is_between([last, next.spot.at], turn.spot.at, tolerance) {
                last = turn.spot.at;
                add(turn.point(self));
            }
        }
        add(end.unwrap_or_else(|| turns[turns.len() - 1].point(self)));
        NavPath::new(points, corridor, Layout::Square)
    }

    fn any_path(
        &self,
        surface: &MeshSurface,
        turns: &[Turn],
        start: Vec3,
        end: Option<Vec3>,
    ) -> NavPath {
        let tolerance = self.tiling.frame.tolerance;
        let mut stops = SmallVec::<[Stop; 32]>::new();
        let mut borders = Vec::new();
        let (uniform_cost, mut last) = (self.uniform_cost(), turns[0].spot.at);
        stops.push((self.point_for(turns[0].spot, start), None));
        for (index, turn @ &Turn { spot, link, .. }) in turns.iter().enumerate().skip(1) {
            // Rounding at a seam makes a corner of a straight wall.
            let is_in_line = turns.get(index + 1).is_some_and(|next| {
                link.is_none()
                    && next.link.is_none()
                    && is_between([last, next.spot.at], spot.at, tolerance)
            });
            if !is_in_line {
                last = spot.at;
                stops.push((turn.point(self), link));
                if uniform_cost.is_none() && link.is_none() {
                    borders.extend(
                        self.tiling
                            .border_at(spot)
                            .map(|line| (stops.len() - 1, line)),
                    );
                }
            }
        }
        if let (Some(end), Some(last)) = (end, stops.last_mut()) {
            last.0 = end;
        }
        if uniform_cost.is_none() {
            stops = slid(surface, stops.into_vec(), &borders).into();
        }
        stops.dedup_by(|next, last| next.0 == last.0 && next.1.is_none());
        if stops[0].0 != start {
            // It is too near a wall for the widest of its class, but may have room itself.
            match stops[..] {
                [_, (next, None), ..]
                    if uniform_cost.is_some() && surface.is_clear(start, next) =>
                {
                    stops[0].0 = start;
                }
                _ => stops.insert(0, (start, None)),
            }
        }
        surface.path_through(&stops, uniform_cost.filter(|_| surface.prices.is_empty()))
    }
}

#[inline]
fn is_between(line: Line, point: DVec2, tolerance: f64) -> bool {
    let along = line[1] - line[0];
    along.perp_dot(point - line[0]).abs() <= tolerance * along.abs().element_sum()
        && distance_squared_to(line, point) <= tolerance * tolerance
}

/// Moves each stop that is on a border to its best place along that, and leaves out those that gain nothing.
fn slid(surface: &MeshSurface, mut stops: Vec<Stop>, borders: &[(usize, Line)]) -> Vec<Stop> {
    let mesh = surface.mesh;
    for _ in 0..SLIDES {
        for &(index, [from, to]) in borders {
            let Some(&[(before, _), (stop, _), (after, None)]) = stops.get(index - 1..index + 2)
            else {
                continue;
            };
            let costs = |stop| {
                surface
                    .line_cost([before, stop])
                    .zip(surface.line_cost([stop, after]))
            };
            let Some((into, out)) = costs(stop) else {
                continue;
            };
            let [start, at, end] = [before, stop, after].map(|point| mesh.drawn(point));
            let rates = [into / start.distance(at), out / at.distance(end)];
            // The cost is convex along the border, so its slope tells which way the best place is.
            let mut span = [from, to];
            for _ in 0..24 {
                let middle = span[0].midpoint(span[1]);
                let pull = |end: DVec2, rate: f64| (end - middle).normalize_or_zero() * rate;
                let is_onward = (pull(start, rates[0]) + pull(end, rates[1])).dot(to - from) > 0.0;
                span[usize::from(!is_onward)] = middle;
            }
            let best = surface.beside(stop, span[0].midpoint(span[1]));
            if costs(best).is_some_and(|(first, second)| first + second < into + out) {
                stops[index].0 = best;
            }
        }
    }
    surface.straightened(&stops, default())
}
