//! A place for each unit of a group, round one goal.

mod assignment;
mod slots;

use bevy::{math::DVec2, prelude::*};

use super::{
    ends::locate_start,
    hop_search::{all_hops, hops_of},
    locator::{End, Ends},
    planner::{Connectivity, Edges, Planner},
    search_options::{NODES_PER_SLICE, SearchOptions},
    solve::find_path,
};
use crate::{
    index::View,
    model::{Goal, NavPlane, PathError, Place, Reach, Surface},
    search::{NoGoal, Node, OpenListKind, Outcome},
};
use slots::Slots;

/// The most parts that a group is split into when walls divide it. Any units left stay where they are.
const MAX_PARTS: usize = 32;

/// One of the group.
struct Unit {
    /// Its position in the caller's list.
    index: usize,
    place: Place,
    anchors: Ends,
    /// Where its first anchor is, as the map is drawn.
    flat: Vec2,
}

/// The node of each of `positions`, in their order.
pub(crate) async fn formation(
    planner: &impl Planner,
    plane: NavPlane,
    positions: &[Place],
    goal: &Goal,
    options: SearchOptions<'_>,
) -> Result<Vec<Node>, PathError> {
    let unit = |(index, &place): (usize, &Place)| {
        let place = match goal.allow_partial {
            true => standing_place(planner, place),
            false => place,
        };
        let anchors = locate_start(planner, place)?;
        let flat = plane.to_map(planner.position(anchors[0].node)).0;
        Ok(Unit {
            index,
            place,
            anchors,
            flat,
        })
    };
    let units = positions.iter().enumerate().map(unit);
    let mut units = units.collect::<Result<Vec<_>, PathError>>()?;
    let mut nodes: Vec<_> = units.iter().map(|unit| unit.anchors[0].node).collect();
    planner.context().handle.view.build_components().await;
    let (mut slots, mut own_centre) = (Slots::new(planner, plane), own_centre(planner, goal));
    for _ in 0..MAX_PARTS {
        let Some(leader) = middle_unit(&units) else {
            break;
        };
        let centre = match own_centre.take() {
            Some(centre) => centre,
            None => end_of_path(planner, leader, goal, options).await?,
        };
        let (part, rest) = split_by_reach(planner, units, centre);
        if let Some(cut_off) = rest.first().filter(|_| !goal.allow_partial) {
            return Err(match part.is_empty() {
                true => PathError::Unreachable,
                false => PathError::CutOff(cut_off.place),
            });
        }
        if let Some(leader) = middle_unit(&part) {
            let flats: Vec<_> = part.iter().map(|unit| unit.flat).collect();
            let chosen = slots.choose(centre, &flats, leader.flat)?;
            for (unit, node) in part.iter().zip(chosen) {
                nodes[unit.index] = node;
            }
        }
        units = rest;
    }
    Ok(nodes)
}

/// Where a unit will set off from: `place` or, if it has no room there, where an agent would step out to.
/// A building may have gone up on it, or it may be narrower than the group's traveller.
fn standing_place(planner: &impl Planner, place: Place) -> Place {
    let blocked = planner.locate(place).filter(|at| at.anchors.is_empty());
    let way_out = blocked.and_then(|at| planner.surface().way_out(at.point, Some(at.point)));
    way_out.map_or(place, |(place, _)| place)
}

fn mean(points: impl ExactSizeIterator<Item = Vec2>) -> Vec2 {
    let count = points.len() as f64;
    (points.map(|point| point.as_dvec2()).sum::<DVec2>() / count).as_vec2()
}

/// The unit that is nearest the middle of them all.
fn middle_unit(units: &[Unit]) -> Option<&Unit> {
    let middle = mean(units.iter().map(|unit| unit.flat));
    (units.iter()).min_by_key(|unit| unit.flat.distance_squared(middle).to_bits())
}

/// The goal itself, if it is one place that the group can stand round. That takes no search.
fn own_centre(planner: &impl Planner, goal: &Goal) -> Option<End> {
    let (&[place], Reach::At) = (goal.places(), goal.reach) else {
        return None;
    };
    let located = planner.locate(place)?;
    let is_passed = |end: &&End| !planner.context().rules.is_stop(end.node);
    Some(End {
        point: located.point,
        ..*located.anchors.iter().find(is_passed)?
    })
}

/// Where the path of `leader` ends or, if the others could not go on from there, the node before.
async fn end_of_path(
    planner: &impl Planner,
    leader: &Unit,
    goal: &Goal,
    options: SearchOptions<'_>,
) -> Result<End, PathError> {
    let path = find_path(planner, leader.place, goal, options).await?;
    let mut node = planner.last_node(&path).expect("it was found on this map");
    if planner.context().rules.is_stop(node) {
        node = hops_of(planner, &path).last().map_or(node, |hop| hop.from);
    }
    Ok(End {
        node,
        point: planner.position(node),
        index: 0,
    })
}

/// The units that can reach `centre` and go on from it, and the rest.
fn split_by_reach(planner: &impl Planner, units: Vec<Unit>, centre: End) -> (Vec<Unit>, Vec<Unit>) {
    let rules = planner.context().rules;
    let mut search = planner.context().cache.searches.lease();
    search.reset(planner.edges(true).nodes(), OpenListKind::Queue);
    search.start_at(centre.node, 0);
    let (mut graph, mut is_exhausted) = (all_hops(planner, true), false);
    let mut reaches = |node| match planner.connectivity(node, &[centre]) {
        _ if rules.is_stop(centre.node) => node == centre.node,
        Connectivity::Disconnected => false,
        Connectivity::Connected if !rules.has_stops() => true,
        // One backward search serves all the units that the components cannot answer for.
        _ => {
            while search.records().cost(node).is_none() && !is_exhausted {
                is_exhausted = search.run(&mut graph, &NoGoal, NODES_PER_SLICE) != Outcome::Paused;
            }
            search.records().cost(node).is_some()
        }
    };
    let units = units.into_iter();
    units.partition(|unit| unit.anchors.iter().any(|end| reaches(end.node)))
}
