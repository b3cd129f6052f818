//! Goals that are met only where nothing hides their place.

use std::sync::OnceLock;

use bevy::{prelude::*, tasks::futures_lite::future};

use super::{
    cheapest_path::cheapest_path,
    ends::{Resolved, is_within, meets_any_distance, resolve_whole},
    hop_search::{HopPaths, all_hops, estimate_to},
    locator::{End, Ends, Viewpoint},
    planner::Planner,
    search_options::SearchOptions,
};
use crate::{
    model::{Goal, MapGeometry, NavPath, PathError, Sight, TacticalSurface},
    search::{Cost, Node, NodeMap, Target},
    task::yield_now,
};

/// A goal's whole area is tested at once if it has no more ends than this on its rim, and reaches no
/// farther than so many cells. A search can then use any index, and the components can rule it out.
const MAX_LISTED_ENDS: usize = 256;
const MAX_LISTED_REACH: f32 = 24.0;

/// With more targets than this, a search has no heuristic.
const MAX_ESTIMATED_TARGETS: usize = 8;

/// The raycasts between yields.
const RAYCASTS_PER_SLICE: usize = 512;
const VIEWPOINTS_PER_SLICE: usize = 4096;

/// The places of a goal, each with what can see it.
struct Targets<'a, P> {
    planner: &'a P,
    /// As [`Resolved::targets`].
    points: &'a [(u32, Vec3)],
    /// One for each point, made when it is first needed.
    sights: Vec<OnceLock<Sight<'a>>>,
}

impl<'a, P: Planner> Targets<'a, P> {
    fn new(planner: &'a P, points: &'a [(u32, Vec3)]) -> Self {
        Self {
            planner,
            points,
            sights: points.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The position in [`Self::points`] of the goal's place with this index.
    fn position(&self, index: u32) -> usize {
        self.points.partition_point(|&(each, _)| each < index)
    }

    /// Whether the goal's place with this index can be seen from `point`.
    fn is_seen(&self, index: u32, point: Vec3) -> bool {
        let (position, planner) = (self.position(index), self.planner);
        let sight = self.sights[position].get_or_init(|| {
            let traveller = planner.context().traveller;
            planner
                .surface()
                .sight_of(traveller, self.points[position].1)
        });
        sight(point)
    }

    /// The indexes of the places within `distance` of `point`.
    fn near(&self, point: Vec3, distance: f32) -> impl Iterator<Item = u32> {
        let points = self.points.iter();
        points.filter_map(move |&(index, target)| {
            is_within(self.planner, point, target, distance).then_some(index)
        })
    }

    /// Whether the ends that were resolved from `start` include every way into range.
    fn has_whole_rim(&self, start: End, distance: f32) -> bool {
        let is_met = |&(_, target): &_| meets_any_distance(self.planner, start, target, distance);
        !self.points.iter().any(is_met)
    }

    /// Every end within `distance` that sees a place, if the map can narrow them down. Of `rim` only those
    /// are needed that lie off their nodes.
    async fn all_seeing(&self, distance: f32, rim: &[End]) -> Option<Ends> {
        let planner = self.planner;
        let is_off_node = |end: &End| end.point != planner.position(end.node);
        let mut doubtful: Vec<_> = rim.iter().copied().filter(is_off_node).collect();
        let mut certain = Ends::new();
        for &(index, target) in self.points {
            let viewpoints = planner.nodes_that_may_see(target, distance).await?;
            for viewpoints in viewpoints.chunks(VIEWPOINTS_PER_SLICE) {
                for &Viewpoint { node, is_certain } in viewpoints {
                    let point = planner.position(node);
                    if planner.context().rules.may_end_on(node)
                        && is_within(planner, point, target, distance)
                    {
                        match is_certain {
                            true => certain.push(End { node, point, index }),
                            false => doubtful.push(End { node, point, index }),
                        }
                    }
                }
                yield_now().await;
            }
        }
        let mut ends = self.seeing(&doubtful).await;
        ends.extend(certain);
        Some(ends)
    }

    /// Those of `ends` that see their place.
    async fn seeing(&self, ends: &[End]) -> Ends {
        let mut seeing = Ends::new();
        for ends in ends.chunks(RAYCASTS_PER_SLICE) {
            seeing.extend((ends.iter().copied()).filter(|end| self.is_seen(end.index, end.point)));
            yield_now().await;
        }
        seeing
    }
}

fn is_short(planner: &impl Planner, distance: f32) -> bool {
    let cell = planner.context().map.resolution();
    cell.is_none_or(|cell| distance <= cell * MAX_LISTED_REACH)
}

/// Drops the ends that do not see their place, if the goal says that they must.
pub(super) async fn keep_in_sight(planner: &impl Planner, goal: &Goal, resolved: &mut Resolved) {
    if let Some(distance) = goal.sight_range()
        && !resolved.ends.is_empty()
    {
        let targets = Targets::new(planner, &resolved.targets);
        let unshadowed = match is_short(planner, distance) {
            true => None,
            false => targets.all_seeing(distance, &resolved.ends).await,
        };
        let seeing = match unshadowed {
            Some(ends) => ends,
            None => targets.seeing(&resolved.ends).await,
        };
        drop(targets);
        resolved.ends = seeing;
        resolved.error = PathError::Unreachable;
    }
}

/// The cheapest path to a point within `distance` of one of the goal's places, and in sight of it.
/// `rim` is the goal without sight, and has ends.
pub(super) async fn path_into_sight(
    planner: &impl Planner,
    start: End,
    goal: &Goal,
    distance: f32,
    rim: &Resolved,
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let targets = Targets::new(planner, &rim.targets);
    let mut path = cheapest_path(planner, start, &rim.ends, options).await?;
    if !targets.is_seen(path.goal_index, path.end_point()) {
        let is_small = targets.has_whole_rim(start, distance)
            && rim.ends.len() <= MAX_LISTED_ENDS
            && is_short(planner, distance);
        let area = if is_small {
            let area = resolve_whole(planner, Some(start), goal)?;
            Listing::Ends(targets.seeing(&area.ends).await)
        } else {
            // In the open a search soon comes into sight, and among walls little is in sight.
            let search = search_for_sight(&targets, start, distance, &rim.ends, options);
            let searched = async { Listing::Outrun(Box::new(search.await)) };
            let listed = async {
                match targets.all_seeing(distance, &rim.ends).await {
                    Some(ends) => Listing::Ends(ends),
                    None => future::pending().await,
                }
            };
            future::or(searched, listed).await
        };
        path = match area {
            Listing::Ends(ends) if ends.is_empty() => Err(PathError::Unreachable),
            Listing::Ends(ends) => cheapest_path(planner, start, &ends, options).await,
            Listing::Outrun(result) => *result,
        }?;
    }
    path.sight_target = Some(rim.targets[targets.position(path.goal_index)].1);
    Ok(path)
}

/// What came of listing the ends that see a goal.
enum Listing {
    Ends(Ends),
    /// A search finished first.
    Outrun(Box<Result<NavPath, PathError>>),
}

/// Casts a ray from each node in range as the search comes to it.
async fn search_for_sight(
    targets: &Targets<'_, impl Planner>,
    start: End,
    distance: f32,
    rim: &[End],
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let planner = targets.planner;
    // The start and the goal's own points may lie off their nodes.
    let mut off_node = NodeMap::default();
    for &end in rim {
        if end.point != planner.position(end.node) && targets.is_seen(end.index, end.point) {
            off_node.entry(end.node, end);
        }
    }
    let end_on = |node| {
        let on_node = || {
            let point = planner.position(node);
            let index = (targets.near(point, distance)).find(|&at| targets.is_seen(at, point))?;
            let may_end = planner.context().rules.may_end_on(node);
            may_end.then_some(End { node, point, index })
        };
        off_node.get(node).copied().or_else(on_node)
    };
    let edges = planner.edges(false);
    let to_rim = estimate_to(&edges, rim);
    let has_heuristic =
        targets.points.len() <= MAX_ESTIMATED_TARGETS && targets.has_whole_rim(start, distance);
    let is_estimated = |node| {
        has_heuristic
            && targets
                .near(planner.position(node), distance)
                .next()
                .is_none()
    };
    let target = TestedTarget {
        is_goal: |node| end_on(node).is_some(),
        estimate: |node| if is_estimated(node) { to_rim(node) } else { 0 },
    };
    let paths = HopPaths {
        planner,
        start,
        options,
        threats: None,
    };
    paths
        .search(all_hops(planner, false), &target, end_on)
        .await
}

struct TestedTarget<G, E> {
    is_goal: G,
    estimate: E,
}

impl<G: Fn(Node) -> bool, E: Fn(Node) -> Cost> Target for TestedTarget<G, E> {
    fn is_goal(&self, node: Node) -> bool {
        (self.is_goal)(node)
    }

    fn estimate(&self, node: Node) -> Cost {
        (self.estimate)(node)
    }
}
