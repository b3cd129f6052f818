//! Shadow casting: how far one can see from a point in each direction, among the walls met so far.

use std::ops::Range;

use bevy::math::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use crate::model::{edges, nearest_on_segment};

/// The view is cut into this many sectors for each cell of its reach, so that few cells lie in a sector
/// that a wall only partly covers.
const SECTORS_PER_CELL: f64 = 32.0;
const MAX_SECTORS: usize = 1 << 16;

/// The shadows round an eye, by sector. Points and lengths are in unit space.
pub(super) struct Shadows {
    pub eye: DVec2,
    /// How far rounding may move a ray.
    rounding: f64,
    /// How near a wall a ray may be stopped by it.
    clearance: f64,
    /// For each sector, a distance up to which nothing touches it.
    clear: Vec<f32>,
    /// For each sector, a distance beyond which all of it is hidden.
    hidden: Vec<f32>,
    /// For each end of a thin wall, the other end of the first wall that was met there.
    joints: FxHashMap<I64Vec2, DVec2>,
}

impl Shadows {
    pub fn new(eye: DVec2, reach: f64, rounding: f64, clearance: f64) -> Self {
        let sectors = ((reach * SECTORS_PER_CELL) as usize).clamp(4, MAX_SECTORS);
        let sectors = sectors.next_power_of_two();
        Self {
            eye,
            rounding,
            clearance,
            clear: vec![f32::INFINITY; sectors],
            hidden: vec![f32::INFINITY; sectors],
            joints: FxHashMap::default(),
        }
    }

    /// Adds a convex wall, by its corners.
    pub fn add_wall(&mut self, corners: &[DVec2]) {
        self.add_doubt(corners);
        self.hide_behind(corners, self.distance_to(corners));
    }

    /// Adds a wall with no thickness. Nothing is seen through its joint with another.
    pub fn add_thin_wall(&mut self, [a, b]: [DVec2; 2]) {
        self.add_wall(&[a, b]);
        for [joint, end] in [[a, b], [b, a]] {
            let key = (joint * 16.0).round().as_i64vec2();
            let other = *self.joints.entry(key).or_insert(end);
            if other != end {
                let [own, others] = [end, other].map(|end| self.distance_to(&[joint, end]));
                self.hide_behind(&[joint, end, other], own.min(others));
            }
        }
    }

    /// Adds a side that rays may cross, unless they pass exactly through one of its ends.
    pub fn add_opening(&mut self, ends: [DVec2; 2]) {
        match slack(self.distance_to(&ends), self.rounding + self.clearance) {
            Some(_) => ends.into_iter().for_each(|end| self.add_doubt(&[end])),
            None => self.add_doubt(&ends),
        }
    }

    /// Whether `point` sees the eye, or `None` if it takes a raycast to tell. `Some(true)` holds only
    /// once every wall in sight has been added.
    #[inline]
    pub fn sees(&self, point: DVec2) -> Option<bool> {
        let offset = point - self.eye;
        let sector = self.sector(pseudo_angle(offset)) as usize & (self.clear.len() - 1);
        let distance = offset.length() as f32;
        match distance > self.hidden[sector] {
            true => Some(false),
            false => (distance < self.clear[sector]).then_some(true),
        }
    }

    /// Whether all of a convex shape is hidden.
    pub fn hides(&self, corners: &[DVec2]) -> bool {
        let nearest = self.distance_to(corners);
        self.touched(corners, nearest, self.rounding)
            .into_iter()
            .all(|sectors| (self.hidden[sectors].iter()).all(|&depth| depth < nearest as f32))
    }

    /// Leaves it to raycasts to tell what is seen behind a convex shape.
    fn add_doubt(&mut self, corners: &[DVec2]) {
        let (nearest, margin) = (self.distance_to(corners), self.rounding + self.clearance);
        for sectors in self.touched(corners, nearest, margin) {
            lower(&mut self.clear[sectors], nearest - 2.0 * margin);
        }
    }

    /// Hides the sectors that lie wholly between the outermost of `corners`.
    fn hide_behind(&mut self, corners: &[DVec2], nearest: f64) {
        let Some(slack) = slack(nearest, self.rounding) else {
            return;
        };
        let [least, most] = self.angles(corners);
        let distances = corners.iter().map(|corner| corner.distance(self.eye));
        let farthest = distances.fold(0.0, f64::max);
        for sectors in self.wrapped(self.sector(least + slack) + 1..self.sector(most - slack)) {
            lower(&mut self.hidden[sectors], farthest + 2.0 * self.rounding);
        }
    }

    /// The sectors that come within `margin` of a convex shape.
    fn touched(&self, corners: &[DVec2], nearest: f64, margin: f64) -> [Range<usize>; 2] {
        let Some(slack) = slack(nearest, margin) else {
            return [0..self.clear.len(), 0..0];
        };
        let [least, most] = self.angles(corners);
        self.wrapped(self.sector(least - slack)..self.sector(most + slack) + 1)
    }

    fn distance_to(&self, corners: &[DVec2]) -> f64 {
        let nearest = edges(corners.iter().copied()).map(|side| nearest_on_segment(side, self.eye));
        let squares = nearest.map(|point| point.distance_squared(self.eye));
        squares.fold(f64::INFINITY, f64::min).sqrt()
    }

    /// The least and greatest pseudo-angles of `corners`, each within half a turn of the first's.
    fn angles(&self, corners: &[DVec2]) -> [f64; 2] {
        let first = pseudo_angle(corners[0] - self.eye);
        corners[1..].iter().fold([first; 2], |[least, most], &at| {
            let angle = match pseudo_angle(at - self.eye) {
                angle if angle > first + 2.0 => angle - 4.0,
                angle if angle < first - 2.0 => angle + 4.0,
                angle => angle,
            };
            [least.min(angle), most.max(angle)]
        })
    }

    /// Counted from two turns back, so that it is never negative.
    #[inline]
    fn sector(&self, angle: f64) -> u32 {
        ((angle + 8.0) * (self.clear.len() / 4) as f64) as u32
    }

    /// The positions of `sectors`, before and after they pass a whole turn.
    fn wrapped(&self, sectors: Range<u32>) -> [Range<usize>; 2] {
        let count = self.clear.len();
        let first = sectors.start as usize % count;
        let end = first + sectors.len().min(count);
        [first..end.min(count), 0..end.saturating_sub(count)]
    }
}

/// At least the pseudo-angle that `margin` takes up at a distance. `None` if that is about at the eye.
fn slack(distance: f64, margin: f64) -> Option<f64> {
    (distance > 2.0 * margin).then(|| margin / (distance - margin))
}

fn lower(depths: &mut [f32], limit: f64) {
    let limit = limit as f32;
    for depth in depths {
        *depth = depth.min(limit);
    }
}

/// A number from 0 to 4 that grows with a direction's angle, no faster than it, and is 2 more or less for
/// the opposite one.
#[inline]
fn pseudo_angle(direction: DVec2) -> f64 {
    let cosine = direction.x / direction.abs().element_sum();
    if direction.y >= 0.0 {
        1.0 - cosine
    } else {
        3.0 + cosine
    }
}
