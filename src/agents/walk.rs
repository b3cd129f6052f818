//! Moving agents along their routes.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    AgentMode, Arrival, DesiredVelocity, Held, LinkReached, NavAgent, RouteProgress,
    arrival::arrive,
    bearings::notice_displacement,
    body::{Body, Commitment, Means},
};
use crate::{
    map::{Place, WaypointId},
    requests::{LiveMaps, Maps, OnMap, PathRequest, Rider, Standing, traveller_of},
    route::{Footing, Leg, NavGraph, NavPath},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Mover {
    entity: Entity,
    agent: &'static NavAgent,
    transform: &'static mut Transform,
    body: &'static mut Body,
    rider: &'static mut Rider,
    velocity: &'static mut DesiredVelocity,
    progress: &'static mut RouteProgress,
    order: Option<(&'static PathRequest, &'static Standing, &'static NavPath)>,
    on_map: Option<&'static OnMap>,
    is_held: Has<Held>,
}

/// What ended an agent's move before its time was up.
pub(super) enum Halt {
    AtLink(LinkReached),
    AtEnd,
}

/// One agent on one frame.
pub(super) struct Walker<'a> {
    pub entity: Entity,
    pub rider: &'a mut Rider,
    pub commitment: &'a mut Option<Commitment>,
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
        let has_somewhere_to_go = mover.order.is_some() || mover.body.commitment.is_some();
        let may_move = has_somewhere_to_go
            && !mover.is_held
            && !mover.body.was_held
            && mover.agent.fault().is_none();
        let map = may_move.then(|| mover.on_map.map_or(default_map, |on| find(Some(on.0))));
        let map = map.flatten().filter(|&(nav, checked)| {
            let is_edited = |commitment: Commitment| {
                let terrain =
                    |nav: &NavGraph| nav.grid()?.terrain(nav.grid()?.cell_at(commitment.point)?);
                terrain(nav) != terrain(checked.nav())
            };
            // What has happened since it took its bearings must wait until it has taken them again.
            mover.rider.seen == checked.version() && !mover.body.commitment.is_some_and(is_edited)
        });
        let Some((nav, checked)) = map else {
            mover.velocity.set_if_neq(DesiredVelocity::default());
            continue;
        };
        let (body, rider, mode) = (&mut *mover.body, &mut *mover.rider, mover.agent.mode);
        notice_displacement(&mover.transform, body, rider, nav);
        let is_map_unchecked = nav.revision() != checked.nav().revision();
        // An edit that is undone before the next snapshot would otherwise go unnoticed.
        rider.is_displaced |= is_map_unchecked;
        let origin = rider.position;
        let mut walker = Walker {
            entity: mover.entity,
            rider,
            commitment: &mut body.commitment,
            nav,
            request: mover.order.map(|(request, ..)| request),
            path: mover.order.map(|(.., path)| path),
            is_map_unchecked,
        };
        if let Some(teleport) = walker.commitment.filter(|commitment| {
            commitment.means == Means::Teleport && mover.agent.speed * seconds > 0.0
        }) {
            walker.rider.position = teleport.point;
            walker.fulfil_commitment();
        }
        let from = walker.rider.position;
        let (velocity, halt) = match mode {
            AgentMode::Velocity => walker.steer(mover.agent.speed, seconds),
            AgentMode::Transform => {
                let halt = walker.walk(mover.agent.speed * seconds);
                (
                    ((walker.rider.position - from) / seconds)
                        .map(|part| if part.is_finite() { part } else { 0.0 }),
                    halt,
                )
            }
        };
        if rider.position != origin {
            body.write(&mut mover.transform, nav.plane(), origin, rider.position);
        }
        if let (Some((.., path)), Some(_), None) = (mover.order, nav.waypoints(), body.commitment) {
            note_edge(path, rider, &mut body.came_from);
        }
        let is_on_link = body
            .commitment
            .is_some_and(|commitment| matches!(commitment.means, Means::Link | Means::Teleport));
        let next = if is_on_link {
            rider.next.saturating_sub(1).max(1)
        } else {
            rider.next
        };
        mover.progress.set_if_neq(RouteProgress {
            position: rider.position,
            next,
        });
        mover.velocity.set_if_neq(DesiredVelocity(velocity));
        match (halt, mover.order) {
            (Some(Halt::AtLink(reached)), _) => commands.trigger(reached),
            (Some(Halt::AtEnd), Some((_, standing, path))) if standing.may_arrive() => {
                commands.queue(arrive(mover.entity, Arrival::at_end_of(path)));
            }
            _ => {}
        }
    }
}

impl Walker<'_> {
    /// Moves `distance` along the route, or as far as it can.
    fn walk(&mut self, mut distance: f32) -> Option<Halt> {
        if let Some(commitment) = *self.commitment {
            let reached = step(self.rider.position, commitment.point, &mut distance);
            self.rider.position = reached;
            if reached != commitment.point {
                return None;
            }
            self.fulfil_commitment();
        }
        let path = self.path.filter(|_| !self.rider.must_wait)?;
        while let Some(&point) = path.points().get(self.rider.next) {
            if matches!(path.stops[self.rider.next].leg, Leg::Link(_)) {
                return self.enter_link(path);
            }
            let reached = step(self.rider.position, point, &mut distance);
            if !self.may_go(path, reached) {
                return None;
            }
            self.rider.position = reached;
            if reached != point {
                return None;
            }
            self.rider.next += 1;
            self.rider.is_adrift = false;
        }
        (!self.rider.is_adrift).then_some(Halt::AtEnd)
    }

    pub fn fulfil_commitment(&mut self) {
        // Both ends of a link may have been blocked while it was on it.
        self.rider.is_displaced |= self
            .commitment
            .take()
            .is_some_and(|done| done.means == Means::Link);
        self.rider.bound_for = None;
    }

    /// Runs `test` on the map as this agent meets it.
    pub fn with_footing(&self, test: impl FnOnce(&Footing) -> bool) -> bool {
        let traveller = traveller_of(self.entity, self.request, Some(self.rider), self.nav);
        let start = self.path.map(|path| path.stops[0].place);
        self.nav
            .navigator(&traveller)
            .footing(start)
            .is_ok_and(|footing| test(&footing))
    }

    /// Whether it is safe to go on along the current leg as far as `point`. If not, it asks for a new
    /// route. A route that is known to be sound costs nothing here.
    #[inline]
    pub fn may_go(&mut self, path: &NavPath, point: Vec3) -> bool {
        let Rider {
            position,
            next,
            is_adrift,
            is_wary,
            ..
        } = *self.rider;
        let leg = path.stops[next].leg;
        if !(is_adrift || is_wary || self.is_map_unchecked || leg == Leg::Unchecked) {
            return true;
        }
        let is_safe = self.with_footing(|footing| match footing {
            // Its commitment has already taken it there.
            Footing::Grid(_) if leg == Leg::Unchecked && position == point => true,
            Footing::Grid(_) if is_adrift || leg == Leg::Unchecked => {
                footing.is_clear(position, path.points()[next])
            }
            Footing::Grid(_) => {
                footing.leg_cost(path, next).is_some()
                    || !matches!(leg, Leg::Link(_)) && footing.is_clear(position, point)
            }
            Footing::Graph(_) if leg == Leg::Unchecked => {
                !is_adrift && footing.is_clear(position, point)
            }
            Footing::Graph(_) => !is_adrift && footing.leg_cost(path, next).is_some(),
        });
        // A blocked route is being re-planned already.
        self.rider.needs_route |= !is_safe && !is_wary && !is_adrift;
        is_safe
    }

    /// Commits the agent to the link ahead. It waits out this frame, so that the game can take over.
    pub fn enter_link(&mut self, path: &NavPath) -> Option<Halt> {
        let (stop, to) = (path.stops[self.rider.next], path.points()[self.rider.next]);
        let Leg::Link(link) = stop.leg else {
            return None;
        };
        if self.rider.is_adrift || !self.may_go(path, to) {
            return None;
        }
        let teleports = self.nav.grid()?.link(link)?.teleports;
        let from = path.points()[self.rider.next - 1];
        *self.commitment = Some(Commitment {
            origin: (path.stops[self.rider.next - 1].place, from),
            place: stop.place,
            point: to,
            means: if teleports {
                Means::Teleport
            } else {
                Means::Link
            },
        });
        self.rider.bound_for = Some(stop.place);
        self.rider.next += 1;
        Some(Halt::AtLink(LinkReached {
            entity: self.entity,
            link,
            from,
            to,
        }))
    }
}

/// Remembers which edge of a waypoint graph the agent is on, which outlasts its route.
pub(super) fn note_edge(path: &NavPath, rider: &mut Rider, came_from: &mut Option<WaypointId>) {
    if rider.is_adrift || rider.must_wait {
        return;
    }
    let behind = rider.next.clamp(1, path.stops.len()) - 1;
    (*came_from, rider.bound_for) = match (path.stops[behind].place, path.stops.get(rider.next)) {
        (_, Some(ahead)) if ahead.leg == Leg::Unchecked => return,
        (Place::Waypoint(from), Some(ahead))
            if ahead.leg == Leg::Steps && rider.position != path.points()[behind] =>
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
