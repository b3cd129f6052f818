//! A line of straight segments on the map, measured by the distance along it.

use bevy::math::{Rect, Vec2};

/// It has at least one point.
#[derive(Clone, Debug)]
pub(super) struct Polyline {
    /// Each point, and the distance along the line to it.
    points: Vec<(Vec2, f32)>,
    bounds: Rect,
}

/// The point of a line that is nearest some other point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Projection {
    pub point: Vec2,
    pub along: f32,
    pub distance: f32,
}

/// How far between two points the point nearest `point` is, from 0 to 1.
fn nearest_share([from, to]: [Vec2; 2], point: Vec2) -> f32 {
    let segment = to - from;
    ((point - from).dot(segment) / segment.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// Whether a step leads towards `centre`, and comes within `reach` of it.
pub(super) fn runs_into(step @ [from, to]: [Vec2; 2], centre: Vec2, reach: f32) -> bool {
    let share = nearest_share(step, centre);
    share > 0.0 && from.lerp(to, share).distance_squared(centre) < reach * reach
}

impl Polyline {
    pub fn new(start: Vec2) -> Self {
        Self {
            points: vec![(start, 0.0)],
            bounds: Rect::from_corners(start, start),
        }
    }

    /// Adds a point. A straight run stays one segment.
    pub fn push(&mut self, point: Vec2) {
        let (end, along) = (self.end(), self.length() + self.end().distance(point));
        if point == end {
            return;
        }
        if let [.., (before, _), _] = self.points[..]
            && (end - before).normalize().dot((point - end).normalize()) > 0.999_99
        {
            self.points.pop();
        }
        self.points.push((point, along));
        self.bounds = self.bounds.union_point(point);
    }

    pub fn start(&self) -> Vec2 {
        self.points[0].0
    }

    pub fn end(&self) -> Vec2 {
        self.points[self.points.len() - 1].0
    }

    pub fn length(&self) -> f32 {
        self.points[self.points.len() - 1].1
    }

    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// The point that is `along` from the start, or else the end.
    pub fn point_at(&self, along: f32) -> Vec2 {
        let passed = self.points.partition_point(|&(_, at)| at <= along).max(1);
        let (from, at) = self.points[passed - 1];
        let next = self.points.get(passed);
        next.map_or(from, |&(to, _)| {
            from.move_towards(to, (along - at).max(0.0))
        })
    }

    /// Its first `length`.
    pub fn truncated(&self, length: f32) -> Self {
        let mut line = Self::new(self.start());
        let kept = self.points.iter().take_while(|&&(_, at)| at < length);
        line.extend(kept.map(|&(point, _)| point));
        line.push(self.point_at(length));
        line
    }

    /// This and then `next`, which starts at its end. It crosses over as soon as they are within `reach`,
    /// so it does not go out and back.
    pub fn joined(&self, next: &Self, reach: f32) -> Self {
        let samples = (self.length() / reach * 2.0).min(1024.0) as usize;
        let crossing = (0..samples)
            .map(|sample| sample as f32 * reach / 2.0)
            .find_map(|along| {
                Some((
                    along,
                    next.project_within(self.point_at(along), reach)?.along,
                ))
            });
        let (leaves, joins) = crossing.unwrap_or((self.length(), 0.0));
        let mut line = self.truncated(leaves);
        line.push(next.point_at(joins));
        line.extend(
            next.points
                .iter()
                .filter(|&&(_, at)| at > joins)
                .map(|&(point, _)| point),
        );
        line
    }

    pub fn project(&self, point: Vec2) -> Projection {
        let (mut nearest, mut along) = self.points[0];
        for pair in self.points.windows(2) {
            let ((from, start), (to, end)) = (pair[0], pair[1]);
            let share = nearest_share([from, to], point);
            let candidate = from.lerp(to, share);
            if candidate.distance_squared(point) < nearest.distance_squared(point) {
                nearest = candidate;
                along = start + (end - start) * share;
            }
        }
        Projection {
            point: nearest,
            along,
            distance: nearest.distance(point),
        }
    }

    /// The projection of `point`, if that is less than `reach` from it.
    #[inline]
    pub fn project_within(&self, point: Vec2, reach: f32) -> Option<Projection> {
        let is_near = point.cmpgt(self.bounds.min - reach) & point.cmplt(self.bounds.max + reach);
        let projection = is_near.all().then(|| self.project(point))?;
        (projection.distance < reach).then_some(projection)
    }

    /// How far a point can go along it, up to `limit`, and stay `reach` away from `other`. One that is
    /// nearer at the start may come no nearer still.
    pub fn clear_length(&self, other: &Self, reach: f32, limit: f32) -> Option<f32> {
        if self
            .bounds
            .inflate(reach)
            .intersect(other.bounds.inflate(reach))
            .is_empty()
        {
            return None;
        }
        let least_step = reach * 0.1;
        let mut distance = other.project(self.start()).distance;
        let reach = reach.min(distance * 0.98);
        let (mut along, end) = (0.0, self.length().min(limit));
        while along < end {
            // It cannot close the gap in less than the gap's own length.
            let next = along + (distance - reach).max(least_step);
            distance = other.project(self.point_at(next)).distance;
            if distance < reach {
                return Some(along);
            }
            along = next;
        }
        None
    }
}

impl Extend<Vec2> for Polyline {
    fn extend<Points: IntoIterator<Item = Vec2>>(&mut self, points: Points) {
        points.into_iter().for_each(|point| self.push(point));
    }
}
