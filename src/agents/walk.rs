//! Moving agents along their routes.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    AgentMode, Arrival, DesiredVelocity, Held, LinkReached, NavAgent, RouteProgress,
    arrival::arrive,
    sync::notice_displacement,
    transform_sync::{TransformSync, Traversal, TraversalKind},
};
use crate::{
    model::{NavPath, Place, Segment},
    nav_graph::{MapSurface, NavGraph},
    requests::{LiveMaps, Maps, OnMap, PathFollower, PathRequest, RequestState, traveller_of},
    waypoints::WaypointId,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Mover {
    entity: Entity,
    agent: &'static NavAgent,
    transform: &'static mut Transform,
    body: &'static mut TransformSync,
    follower: &'static mut PathFollower,
    velocity: &'static mut DesiredVelocity,
    progress: &'static mut RouteProgress,
    request_ref: Option<(
        &'static PathRequest,
        &'static RequestState,
        &'static NavPath,
    )>,
    on_map: Option<&'static OnMap>,
    is_held: Has<Held>,
}

/// What ended an agent's move before its time was up.
pub(super) enum WalkEnd {
    AtLink(LinkReached),
    AtEnd,
}

/// One agent on one frame.
pub(super) struct Walker<'a> {
    pub entity: Entity,
    pub follower: &'a mut PathFollower,
    pub traversal: &'a mut Option<Traversal>,
    pub nav: &'a NavGraph,
    pub request: Option<&'a PathRequest>,
    pub path: Option<&'a NavPath>,
    /// Whether the map has been edited since routes were held against it.
    pub is_map_unchecked: bool,
}

pub(super) fn move_agents(
    mut movers: Query<Mover>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let seconds = time.delta_secs();
    let find = |key| live.checked(&maps, key).zip(maps.get(key));
    let default_map = find(None);
    for mut mover in &mut movers {
        if mover.body.is_driven {
            mover.body.is_driven = false;
            continue;
        }
        let has_somewhere_to_go = mover.request_ref.is_some() || mover.body.traversal.is_some();
        let may_move = has_somewhere_to_go
            && !mover.is_held
            && !mover.body.was_held
            && mover.agent.fault().is_none();
        let map = may_move.then(|| mover.on_map.map_or(default_map, |on| find(Some(on.0))));
        let map = map.flatten().filter(|&(nav, checked)| {
            let is_edited = |traversal: Traversal| {
                let terrain =
                    |nav: &NavGraph| nav.grid()?.terrain(nav.grid()?.cell_at(traversal.point)?);
                terrain(nav) != terrain(checked.nav())
            };
            // What has happened since it took its bearings must wait until it has taken them again.
            mover.follower.map_version == checked.version()
                && !mover.body.traversal.is_some_and(is_edited)
        });
        let Some((nav, checked)) = map else {
            mover.velocity.set_if_neq(DesiredVelocity::default());
            continue;
        };
        let (body, follower, mode) = (&mut *mover.body, &mut *mover.follower, mover.agent.mode);
        notice_displacement(&mover.transform, body, follower, nav);
        let is_map_unchecked = nav.revision() != checked.nav().revision();
        // An edit that is undone before the next snapshot would otherwise go unnoticed.
        follower.is_displaced |= is_map_unchecked;
        let origin = follower.position;
        let mut walker = Walker {
            entity: mover.entity,
            follower,
            traversal: &mut body.traversal,
            nav,
            request: mover.request_ref.map(|(request, ..)| request),
            path: mover.request_ref.map(|(.., path)| path),
            is_map_unchecked,
        };
        if let Some(teleport) = walker.traversal.filter(|traversal| {
            traversal.kind == TraversalKind::Teleport && mover.agent.speed * seconds > 0.0
        }) {
            walker.follower.position = teleport.point;
            walker.end_traversal();
        }
        let from = walker.follower.position;
        let (velocity, halt) = match mode {
            AgentMode::Velocity => walker.steer(mover.agent.speed, seconds),
            AgentMode::Transform => {
                let halt = walker.walk(mover.agent.speed * seconds);
                (
                    ((walker.follower.position - from) / seconds)
                        .map(|part| if part.is_finite() { part } else { 0.0 }),
                    halt,
                )
            }
        };
        if follower.position != origin {
            body.write(&mut mover.transform, nav.plane(), origin, follower.position);
        }
        if let (Some((.., path)), Some(_), None) =
            (mover.request_ref, nav.waypoints(), body.traversal)
        {
            note_edge(path, follower, &mut body.came_from);
        }
        let is_on_link = body.traversal.is_some_and(|traversal| {
            matches!(
                traversal.kind,
                TraversalKind::Link | TraversalKind::Teleport
            )
        });
        let next = if is_on_link {
            follower.cursor.next.saturating_sub(1).max(1)
        } else {
            follower.cursor.next
        };
        mover.progress.set_if_neq(RouteProgress {
            position: follower.position,
            next,
        });
        mover.velocity.set_if_neq(DesiredVelocity(velocity));
        match (halt, mover.request_ref) {
            (Some(WalkEnd::AtLink(reached)), _) => commands.trigger(reached),
            (Some(WalkEnd::AtEnd), Some((_, state, path))) if state.may_arrive() => {
                commands.queue(arrive(mover.entity, Arrival::at_end_of(path)));
            }
            _ => {}
        }
    }
}

impl Walker<'_> {
    /// Moves `distance` along the route, or as far as it can.
    fn walk(&mut self, mut distance: f32) -> Option<WalkEnd> {
        if let Some(traversal) = *self.traversal {
            let reached = step(self.follower.position, traversal.point, &mut distance);
            self.follower.position = reached;
            if reached != traversal.point {
                return None;
            }
            self.end_traversal();
        }
        let path = self.path.filter(|_| !self.follower.cursor.is_waiting())?;
        while let Some(&point) = path.points().get(self.follower.cursor.next) {
            if matches!(
                path.corridor[self.follower.cursor.next].segment,
                Segment::Link(_)
            ) {
                return self.enter_link(path);
            }
            let reached = step(self.follower.position, point, &mut distance);
            if !self.may_go(path, reached) {
                return None;
            }
            self.follower.position = reached;
            if reached != point {
                return None;
            }
            self.follower.cursor.next += 1;
            self.follower.cursor.adherence = crate::requests::Adherence::OnPath;
        }
        (self.follower.cursor.is_on_path()).then_some(WalkEnd::AtEnd)
    }

    pub fn end_traversal(&mut self) {
        // Both ends of a link may have been blocked while it was on it.
        self.follower.is_displaced |= self
            .traversal
            .take()
            .is_some_and(|done| done.kind == TraversalKind::Link);
        self.follower.committed_to = None;
    }

    /// Runs `test` on the map as this agent meets it.
    pub fn with_surface(&self, test: impl FnOnce(&MapSurface) -> bool) -> bool {
        let traveller = traveller_of(self.entity, self.request, Some(self.follower), self.nav);
        let start = self.path.map(|path| path.corridor[0].place);
        self.nav
            .navigator(&traveller)
            .surface(start)
            .is_ok_and(|surface| test(&surface))
    }

    /// Whether it is safe to go on along the current leg as far as `point`. If not, it asks for a new
    /// route. A route that is known to be sound costs nothing here.
    #[inline]
    pub fn may_go(&mut self, path: &NavPath, point: Vec3) -> bool {
        let (position, cursor) = (self.follower.position, self.follower.cursor);
        let (next, is_off_path, may_be_blocked) =
            (cursor.next, !cursor.is_on_path(), cursor.may_be_blocked);
        let leg = path.corridor[next].segment;
        if !(is_off_path || may_be_blocked || self.is_map_unchecked || leg == Segment::Forced) {
            return true;
        }
        let is_safe = self.with_surface(|surface| match surface {
            // Its commitment has already taken it there.
            MapSurface::Grid(_) if leg == Segment::Forced && position == point => true,
            MapSurface::Grid(_) if is_off_path || leg == Segment::Forced => {
                surface.is_clear(position, path.points()[next])
            }
            MapSurface::Grid(_) => {
                surface.segment_cost(path, next).is_some()
                    || !matches!(leg, Segment::Link(_)) && surface.is_clear(position, point)
            }
            MapSurface::Graph(_) if leg == Segment::Forced => {
                !is_off_path && surface.is_clear(position, point)
            }
            MapSurface::Graph(_) => !is_off_path && surface.segment_cost(path, next).is_some(),
        });
        // A blocked route is being re-planned already.
        if !is_safe && !is_off_path {
            self.follower
                .report_blockage(crate::requests::Cause::PathBlocked);
        }
        is_safe
    }

    /// Commits the agent to the link ahead. It waits out this frame, so that the game can take over.
    pub fn enter_link(&mut self, path: &NavPath) -> Option<WalkEnd> {
        let (stop, to) = (
            path.corridor[self.follower.cursor.next],
            path.points()[self.follower.cursor.next],
        );
        let Segment::Link(link) = stop.segment else {
            return None;
        };
        if !self.follower.cursor.is_on_path() || !self.may_go(path, to) {
            return None;
        }
        let teleports = self.nav.grid()?.link(link)?.teleports;
        let from = path.points()[self.follower.cursor.next - 1];
        *self.traversal = Some(Traversal {
            origin: (path.corridor[self.follower.cursor.next - 1].place, from),
            place: stop.place,
            point: to,
            kind: if teleports {
                TraversalKind::Teleport
            } else {
                TraversalKind::Link
            },
        });
        self.follower.committed_to = Some(stop.place);
        self.follower.cursor.next += 1;
        Some(WalkEnd::AtLink(LinkReached {
            entity: self.entity,
            link,
            from,
            to,
        }))
    }
}

/// Remembers which edge of a waypoint graph the agent is on, which outlasts its route.
pub(super) fn note_edge(
    path: &NavPath,
    follower: &mut PathFollower,
    came_from: &mut Option<WaypointId>,
) {
    if !follower.cursor.is_on_path() || follower.cursor.is_waiting() {
        return;
    }
    let behind = follower.cursor.next.clamp(1, path.corridor.len()) - 1;
    (*came_from, follower.committed_to) = match (
        path.corridor[behind].place,
        path.corridor.get(follower.cursor.next),
    ) {
        (_, Some(ahead)) if ahead.segment == Segment::Forced => return,
        (Place::Waypoint(from), Some(ahead))
            if ahead.segment == Segment::Steps && follower.position != path.points()[behind] =>
        {
            (Some(from), Some(ahead.place))
        }
        _ => (None, None),
    };
}

/// Where `distance` leads from one point towards another. What is not used of it is left.
fn step(from: Vec3, to: Vec3, distance: &mut f32) -> Vec3 {
    let gap = from.distance(to);
    if gap <= *distance {
        *distance -= gap;
        return to;
    }
    let reached = from + (to - from) * (std::mem::take(distance) / gap);
    // Rounding must not carry it past the end, where there may be a wall.
    reached.clamp(from.min(to), from.max(to))
}
