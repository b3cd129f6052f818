//! The borders that the game has been told of. An agent crosses one only on a later frame than that, so
//! that an observer can always stop it.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::line::GroundLine;
use crate::model::{Border, NavTerrain};

// These are shares of a border's size.
/// How far short of a border an agent stops.
const MARGIN: f32 = 0.02;
/// A border is announced a frame before it is reached, so that no time is lost, but from no farther
/// than this.
const MAX_NOTICE: f32 = 0.25;
/// An agent that crosses within this of where it said that it would does not say so again.
const SAME_CROSSING: f32 = 0.75;

#[derive(Clone, Debug)]
struct Announcement {
    border: Border,
    point: Vec3,
    direction: Vec3,
    /// Whether the game has yet to hear of it.
    is_new: bool,
}

impl Announcement {
    fn is_for(&self, line: &GroundLine, border: &Border) -> bool {
        let is_near =
            || self.point.distance(line.point_at(border.distance)) <= border.size * SAME_CROSSING;
        (self.border.terrain, self.border.is_edge) == (border.terrain, border.is_edge)
            && (self.border.sides == border.sides || !border.is_edge && is_near())
    }
}

/// In the order that the agent comes to them.
#[derive(Clone, Debug, Default)]
pub(super) struct Announcements(SmallVec<[Announcement; 2]>);

impl Announcements {
    /// Announces `border`, unless that has been done. Returns whether the game has yet to hear of it.
    /// `matched` counts the announcements up to that of the border before, so that none serves for two.
    fn announce(&mut self, line: &GroundLine, border: &Border, matched: &mut usize) -> bool {
        while let Some(known) = self.0.get(*matched) {
            if known.is_for(line, border) {
                *matched += 1;
                return known.is_new;
            } else if known.is_new {
                *matched += 1;
            } else {
                // The agent has crossed it, or turned away from it.
                self.0.remove(*matched);
            }
        }
        *matched += 1;
        self.0.push(Announcement {
            border: *border,
            point: line.point_at(border.distance),
            direction: line.direction,
            is_new: true,
        });
        true
    }

    /// Returns whether the game has yet to hear of any.
    pub fn announce_all(&mut self, line: &GroundLine) -> bool {
        let (borders, mut matched) = (line.borders.iter(), 0);
        borders.fold(false, |is_new, border| {
            self.announce(line, border, &mut matched) | is_new
        })
    }

    /// How much of the `distance` that it wants an agent may go along `line`. Announces the borders that
    /// it comes to, or will in its `next_stride`.
    pub fn admit(&mut self, line: &GroundLine, mut distance: f32, next_stride: f32) -> f32 {
        let mut matched = 0;
        for border in &line.borders {
            let stop = border.distance - (border.size * MARGIN).max(line.tolerance);
            if stop > distance + next_stride.min(border.size * MAX_NOTICE) {
                break;
            }
            if self.announce(line, border, &mut matched) {
                distance = distance.min(stop.max(0.0));
            }
        }
        distance
    }

    /// Forgets the borders that an agent at `position`, on `terrain`, has crossed or has gone away from.
    pub fn forget_those_left(&mut self, position: Vec3, terrain: NavTerrain) {
        self.0.retain(
            |Announcement {
                 border,
                 point,
                 direction,
                 ..
             }| {
                let offset = position - *point;
                let has_crossed = offset.dot(*direction) > border.size * MAX_NOTICE
                    && (border.is_edge || border.terrain == terrain);
                !has_crossed && offset.length() <= border.distance + border.size
            },
        );
    }

    /// The borders that the game has yet to hear of, which it then has.
    pub fn take_new(&mut self) -> impl Iterator<Item = Border> {
        self.0.iter_mut().filter(|known| known.is_new).map(|known| {
            known.is_new = false;
            known.border
        })
    }
}
