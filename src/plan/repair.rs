//! Local repair: short detours round what has blocked a path since it was found.

use super::{detour::Detours, map_kind::MapKind, validate::validate};
use crate::model::{NavPath, PathSurface, Place, Surface};

/// The most blocked stretches that one path has repaired.
const MAX_REPAIRS: usize = 16;

/// Where a long segment is split to find the part of it that is blocked. The first may be in a wall.
const SPLITS: [f32; 5] = [0.5, 0.3, 0.7, 0.1, 0.9];

/// The place to name, in a query, for point `index` of a path.
pub(crate) fn query_place(surface: &dyn Surface, path: &NavPath, index: usize) -> Place {
    let (place, point) = (path.corridor[index].place, path.points[index]);
    let is_on_node = surface
        .anchor(place)
        .is_some_and(|node| surface.position(node) == point);
    if is_on_node {
        surface.exact_place(place)
    } else {
        point.into()
    }
}

/// Replaces each impassable stretch of `path` with a way round it. Returns whether that worked.
pub(crate) fn repair(detours: &Detours<impl MapKind>, path: &mut NavPath) -> bool {
    let (surface, mut checked, mut repairs) = (detours.surface, 1, 0);
    while repairs < MAX_REPAIRS {
        let Some(broken) = validate(surface, path, checked..usize::MAX, None, |_| true).broken_at
        else {
            path.add_up_cost();
            return true;
        };
        if detours.is_long(path, broken)
            && SPLITS
                .iter()
                .any(|&share| detours.split(path, broken, share).is_some())
        {
            checked = broken;
            continue;
        }
        let from = broken.saturating_sub(1);
        let mut onward = (broken..path.points.len()).map(|to| (to, query_place(surface, path, to)));
        let can_go_on = |&(to, place): &(usize, Place)| {
            surface.anchor(place).is_some()
                && (to + 1 == path.points.len()
                    || detours.is_long(path, to + 1)
                    || surface.segment_cost(path, to + 1).is_some())
        };
        let Some((to, place)) = onward.find(can_go_on) else {
            break;
        };
        let Some(detour) = detours.find(query_place(surface, path, from), place) else {
            break;
        };
        checked = from + 1;
        repairs += 1;
        path.splice(from, to, detour);
    }
    false
}
