//! Paths of several legs, each of which ends at a post that must not be left out.
//!
//! Posts are numbered from 1 in the order that they are passed, over all laps. Such a path may cross or
//! retrace itself, so whatever looks for a short cut must work on one leg at a time.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{NavPath, PathPoint, Segment, Shift};

/// What a path's posts belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Itinerary {
    /// Tells it from the others that the entity has had.
    pub id: u32,
    /// How many posts are behind the path's start. An agent may join a given path part of the way along.
    pub passed: u32,
    /// For a loop, the number of the last post on the path. Its end is then no goal.
    pub planned_until: Option<u32>,
}

impl NavPath {
    /// Whether point `index` is a post.
    #[inline]
    pub(crate) fn is_post(&self, index: usize) -> bool {
        self.corridor[index].post > 0
    }

    /// Whether an agent that is heading for point `next` has somewhere to go before it may stop.
    #[inline]
    pub(crate) fn has_post_ahead(&self, next: usize) -> bool {
        self.itinerary.is_some_and(|itinerary| {
            itinerary.planned_until.is_some()
                || (next..self.points.len() - 1).any(|index| self.is_post(index))
        })
    }

    /// Makes its end the post with this number. Of several at one point, the last stands for all.
    pub(crate) fn end_at_post(&mut self, post: u32) {
        let last = self.corridor.len() - 1;
        self.corridor[last].post = post;
    }

    /// Goes on along `leg`, which starts where this ends. The cost is left to be added up.
    pub(crate) fn append(&mut self, leg: &NavPath) {
        let last = self.points.len() - 1;
        let first = leg.corridor[0];
        if (self.points[last], self.corridor[last].place) != (leg.points[0], first.place) {
            // A point may be as near one node as another, and each leg has chosen its own.
            self.points.push(leg.points[0]);
            self.corridor
                .push(PathPoint::new(first.place, Segment::Forced, 0.0));
        }
        if first.post > 0 {
            self.end_at_post(first.post);
        }
        self.points.extend(&leg.points[1..]);
        self.corridor.extend(&leg.corridor[1..]);
    }

    /// The part from one point to another, with no posts.
    pub(crate) fn part(&self, first: usize, last: usize) -> NavPath {
        let unmarked = |point: &PathPoint| PathPoint { post: 0, ..*point };
        let mut corridor = Vec::from_iter(self.corridor[first..=last].iter().map(unmarked));
        if first > 0 {
            corridor[0] = PathPoint::new(corridor[0].place, Segment::Forced, 0.0);
        }
        NavPath::new(self.points[first..=last].to_vec(), corridor, self.layout)
    }

    /// Drops the legs that lead to the first `passed` posts.
    pub(crate) fn skip_posts(&mut self, passed: u32) {
        let is_passed = |point: &PathPoint| (1..=passed).contains(&point.post);
        if let Some(index) = self.corridor.iter().rposition(is_passed) {
            self.skip_to(index);
            self.add_up_cost();
        }
    }

    /// The indexes of the first and last points of each leg.
    pub(crate) fn legs(&self) -> impl Iterator<Item = [usize; 2]> {
        let last = self.points.len() - 1;
        let ends = (0..=last).filter(move |&index| index == last || self.is_post(index));
        std::iter::once(0)
            .chain(ends.clone())
            .zip(ends)
            .map(|(first, end)| [first, end])
    }

    /// Calls `edit` with the index of each leg, and that leg as a path of its own. It must keep the leg's
    /// end where it is. Stops at the first that it fails on.
    pub(crate) fn edit_legs(&mut self, mut edit: impl FnMut(usize, &mut NavPath) -> bool) -> bool {
        if self.itinerary.is_none() {
            return edit(0, self);
        }
        let mut joined = None::<NavPath>;
        for (number, [first, end]) in self.legs().enumerate() {
            let mut leg = self.part(first, end);
            if !edit(number, &mut leg) {
                return false;
            }
            leg.end_at_post(self.corridor[end].post);
            match &mut joined {
                Some(joined) => joined.append(&leg),
                None => joined = Some(leg),
            }
        }
        let joined = joined.expect("a path has a last point");
        self.points = joined.points;
        self.corridor = joined.corridor;
        self.add_up_cost();
        true
    }
}

/// A path that the game has given a request to walk.
#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct GivenPath(Box<NavPath>);

impl PartialEq for GivenPath {
    fn eq(&self, other: &Self) -> bool {
        self.0.points == other.0.points && self.0.corridor == other.0.corridor
    }
}

impl GivenPath {
    /// Keeps only where it goes.
    pub fn new(path: &NavPath) -> Self {
        let corridor = path
            .corridor
            .iter()
            .map(|point| PathPoint { post: 0, ..*point });
        Self(Box::new(NavPath::new(
            path.points.clone(),
            corridor.collect(),
            path.layout,
        )))
    }

    pub fn shifted(mut self, shift: Shift) -> Self {
        shift.path(&mut self.0);
        self
    }

    /// `None` if it was read from a damaged file.
    pub fn get(&self) -> Option<&NavPath> {
        let path = &*self.0;
        (!path.points.is_empty() && path.points.len() == path.corridor.len()).then_some(path)
    }
}
