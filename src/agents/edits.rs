//! Which of a map's edits concern an agent.

use bevy::prelude::*;

use super::data::AgentDataItem;
use crate::{
    model::{Body, Changes, ProfileSet, Traveller},
    nav_graph::{MapSurface, NavGraph},
    world::MapHistory,
};

impl AgentDataItem<'_, '_> {
    #[inline]
    fn body(&self) -> Body {
        let requested = self.request.map_or(0.0, |request| request.traveller.radius);
        Body {
            profiles: ProfileSet::only(self.state.profile),
            radius: self.follower.radius.max(requested),
        }
    }

    /// Whether `changes` may have closed the place that it is on, or changed a move that it is
    /// committed to.
    #[inline]
    pub(super) fn is_affected_by(&self, changes: &Changes, nav: &NavGraph) -> bool {
        let (body, position) = (self.body(), self.follower.position);
        if let Some(traversal) = self.state.traversal {
            // One that has never had a request takes up any profile that lets it stay.
            let profiles = match self.state.has_had_request {
                true => body.profiles,
                false => ProfileSet::ALL,
            };
            return [traversal.from.point, traversal.to.point]
                .into_iter()
                .any(|end| {
                    changes.closures.touches_line(body, [position, end])
                        || (changes.decreases)
                            .touches_line(Body { profiles, ..body }, [position, end])
                });
        }
        let Some(ahead) = self.follower.committed_to else {
            return changes.closures.touches_box(body, [position; 2]);
        };
        // It may have turned onto an edge that an earlier edit closed.
        if self.follower.cursor.may_be_blocked {
            return true;
        }
        // It may be beside its edge, but not by more than the edge is long.
        let reach = 2.0 * changes.longest_edge;
        (changes.closures).touches_box(body, [position - reach, position + reach]) && {
            let surface = MapSurface::new(nav, Traveller::point(), None).ok();
            let end = surface.and_then(|surface| surface.locate(ahead));
            end.is_none_or(|end| changes.closures.touches_line(body, [position, end]))
        }
    }

    /// Whether the way between two points may have been closed by an edit that its path is still
    /// waiting to be validated against.
    #[inline]
    pub(super) fn may_have_closed(&self, map: &MapHistory, line: [Vec3; 2]) -> bool {
        self.follower.is_unvalidated()
            && self.may_have_closed_since(self.follower.validated_version, map, line)
    }

    #[inline]
    fn may_have_closed_since(&self, version: u64, map: &MapHistory, line: [Vec3; 2]) -> bool {
        (map.changes_since(version))
            .is_none_or(|changes| changes.closures.touches_line(self.body(), line))
    }

    /// Whether a move along a segment of its path is open, if its last check still tells.
    #[inline]
    pub(super) fn recall_check(
        &mut self,
        map: &MapHistory,
        segment: usize,
        line: [Vec3; 2],
    ) -> Option<bool> {
        let checked =
            **(self.follower.checked.as_ref()).filter(|checked| checked.covers(segment, line))?;
        if checked.map_version != map.version() {
            if !checked.is_open
                || self.may_have_closed_since(checked.map_version, map, checked.ends)
            {
                return None;
            }
            self.follower.checked.as_mut()?.map_version = map.version();
        }
        Some(checked.is_open)
    }
}
