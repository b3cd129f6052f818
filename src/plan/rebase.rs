//! Moving the start of a path to a traveller that has gone on since the search began.

use bevy::prelude::*;

use super::{detour::Detours, map_kind::MapKind, repair::query_place};
use crate::model::{NavPath, PathPoint, PathSurface, Place, Rebased, Segment, Surface};

/// The most points of a path that a traveller looks for a straight way to.
const MAX_STRAIGHT_JOINS: usize = 16;

/// Where a traveller is, and where its next path must begin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AgentLocation {
    pub position: Vec3,
    /// Somewhere that it will go first in any case: the far end of the link or edge that it is on, or
    /// the way out of a wall.
    pub committed_to: Option<Place>,
}

impl AgentLocation {
    pub fn start(&self) -> Place {
        self.committed_to.unwrap_or(self.position.into())
    }
}

/// Makes `path` start at `location`, by cutting it short or else by a detour. `None` if the traveller
/// has strayed too far for one to join it.
pub(crate) fn rebase<K: MapKind>(
    detours: &Detours<K>,
    path: &mut NavPath,
    location: AgentLocation,
) -> Option<Rebased> {
    let (surface, start) = (detours.surface, location.start());
    let point = surface.start_point(start)?;
    let strayed = point.distance(path.points[0]);
    let trimmed = match strayed > 0.0 {
        true => surface.trim_start(path, start, point, detours.smooth),
        false => Some(Rebased::StillCheapest),
    };
    if trimmed.is_none() {
        // It may have had no room where the search began, and must not go back there.
        if !surface.is_clear(path.points[0], path.points[0]) {
            path.corridor
                .get(1)
                .filter(|next| next.segment != Segment::Forced)?;
            path.skip_to(1);
        }
        // Far enough along that a shortcut from here, if there is one, has rejoined the path.
        let distance = strayed * 3.0;
        let (rejoin, detour) = straight_join(detours, path, start, distance).or_else(|| {
            // A way round by nodes would be far from taut, and soon be replaced.
            if !K::PATHS_KEEP_TO_NODES {
                return None;
            }
            let rejoin = rejoin_point(detours, path, point, distance);
            Some((
                rejoin,
                detours.find(start, query_place(surface, path, rejoin))?,
            ))
        })?;
        path.points[0] = detour.points[0];
        path.corridor[0] = detour.corridor[0];
        path.splice(0, rejoin, detour);
    }
    let here = surface
        .locate(location.position.into())
        .unwrap_or(location.position);
    if location.committed_to.is_some() && here != path.points[0] {
        path.corridor[0].segment = Segment::Forced;
        path.insert(0, here, PathPoint::new(here, Segment::Forced, 0.0));
    } else {
        surface.skip_passed_anchor(path);
    }
    path.add_up_cost();
    Some(trimmed.unwrap_or(Rebased::MaybeSuboptimal))
}

/// The straight way that makes the path cheapest, and the index of the point that it leads to. That is
/// no later than the first point that is more than `distance` along the path.
fn straight_join(
    detours: &Detours<impl MapKind>,
    path: &NavPath,
    start: Place,
    mut distance: f32,
) -> Option<(usize, NavPath)> {
    let (mut best, mut least, mut skipped) = (None, f32::INFINITY, 0.0);
    for index in 0..path.points.len().min(MAX_STRAIGHT_JOINS) {
        skipped += path.corridor[index].cost;
        if let Some(line) = detours
            .straight(start, path, index)
            .filter(|line| line.cost() - skipped <= least)
        {
            least = line.cost() - skipped;
            best = Some((index, line));
        }
        let [from, to] = path.segment_ends(index);
        distance -= from.distance(to);
        if distance < 0.0 {
            break;
        }
    }
    best
}

/// The index of the first point that is more than `distance` along the path, or else of the last.
/// If that is much farther, a nearer one is added. A detour from `start` cannot take a link.
fn rejoin_point(
    detours: &Detours<impl MapKind>,
    path: &mut NavPath,
    start: Vec3,
    mut distance: f32,
) -> usize {
    for index in 1..path.points.len() {
        let [from, to] = path.segment_ends(index);
        if path.corridor[index].is_link() && start.distance(from) < start.distance(to) {
            return index - 1;
        }
        let length = from.distance(to);
        if length <= distance {
            distance -= length;
            continue;
        }
        let (share, whole) = (
            distance.max(detours.rejoin_distance()) / length,
            path.corridor[index],
        );
        if share < 0.5
            && detours.is_long(path, index)
            && detours.split(path, index, share).is_some()
        {
            // The rest of a line that is not quite the old one may brush a wall.
            if path.corridor[index + 1].cost == 0.0 {
                path.remove(index);
                path.corridor[index] = whole;
            }
        }
        return index;
    }
    path.points.len() - 1
}
