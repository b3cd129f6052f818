//! Moving the start of a path to a traveller that has gone on since the search began.

use bevy::prelude::*;

use super::repair::query_place;
use crate::model::{NavPath, PathPoint, Place, Rebased, Segment, Surface};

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
/// has strayed too far for `find_detour` to join it.
pub(crate) fn rebase(
    surface: &dyn Surface,
    path: &mut NavPath,
    location: AgentLocation,
    smooth: bool,
    find_detour: impl Fn(Place, Place) -> Option<NavPath>,
) -> Option<Rebased> {
    let start = location.start();
    let point = surface.start_point(start)?;
    let strayed = point.distance(path.points[0]);
    let trimmed = match strayed > 0.0 {
        true => surface.trim_start(path, start, point, smooth),
        false => Some(Rebased::StillCheapest),
    };
    if trimmed.is_none() {
        // Far enough along that a shortcut from here, if there is one, has rejoined the path.
        let rejoin = first_point_beyond(path, strayed * 3.0);
        let detour = find_detour(start, query_place(surface, path, rejoin))?;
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

/// The index of the first point that is more than `distance` along the path, or else of the last.
fn first_point_beyond(path: &NavPath, distance: f32) -> usize {
    let mut walked = 0.0;
    let beyond = (1..path.points.len()).find(|&index| {
        walked += path.points[index - 1].distance(path.points[index]);
        walked > distance
    });
    beyond.unwrap_or(path.points.len() - 1)
}
