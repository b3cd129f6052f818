//! What the planner knows of each agent.

use std::{
    cell::{Cell, OnceCell},
    ops::{Index, Range},
};

use bevy::{math::FloatOrd, prelude::*};
use smallvec::SmallVec;

use super::{polyline::Polyline, search::LocalSearch, state::Conflict};
use crate::{
    agents::avoidance::{spatial_hash::Disc, steered_agent::SteeredAgentItem, steering::Role},
    model::{Segment, Surface, Wall},
    nav_graph::NavGraph,
    world::SpawnOrder,
};

/// Two agents cannot pass where the free width is less than this many times their summed radii. It is
/// under two because bodies are soft.
const PASSING_WIDTH: f32 = 1.9;
/// The share of the free width that counts for an agent that is jammed. More than two may be abreast,
/// or their bodies may be solid.
const JAMMED_SHARE: f32 = 0.65;
/// How much of its path an agent's way holds, in its length scale.
const MAX_WAY: f32 = 256.0;
/// The seconds for which an agent looks for a way round an idle one of higher priority, before that one
/// makes room.
const DEFERENCE: f32 = 2.0;

/// The most that the radii of two agents who pass in `width` can add up to.
pub(super) fn passing_room(width: f32) -> f32 {
    width / PASSING_WIDTH
}

pub(super) fn is_too_narrow(width: f32, radii: f32) -> bool {
    radii > passing_room(width)
}

/// The distance between the nearest walls on opposite sides of `point`, of those within `reach`.
pub(super) fn free_width(surface: &dyn Surface, point: Vec3, reach: f32, is_jammed: bool) -> f32 {
    let mut walls = SmallVec::<[Wall; 8]>::new();
    let mut width = f32::INFINITY;
    surface.boundary(point, 0.0, reach, &mut |wall| {
        let opposite = walls
            .iter()
            .filter(|other| other.toward.dot(wall.toward) < -0.6);
        width = opposite.fold(width, |width, other| width.min(wall.gap + other.gap));
        walls.push(wall);
    });
    width * if is_jammed { JAMMED_SHARE } else { 1.0 }
}

/// An agent of the crowd.
pub(super) struct Member<'a> {
    pub entity: Entity,
    order: SpawnOrder,
    pub disc: Disc,
    pub goal_group: u64,
    pub priority: i16,
    pub is_idle: bool,
    pub is_fixed: bool,

    pub conflict: Option<Conflict>,
    /// Worked out only for those that a plan touches.
    pub surroundings: OnceCell<Option<Box<Surroundings<'a>>>>,
}

pub(super) struct Surroundings<'a> {
    pub search: LocalSearch<'a>,
    /// The larger of its radius and the size of a cell.
    pub scale: f32,
    /// The free width where it is, or is about to be.
    pub width: f32,
    /// The rest of its path, as far as the first off-mesh link, unless it is idle.
    pub way: Option<Polyline>,
}

/// The whole crowd.
pub(super) struct Members<'a, 'map> {
    /// In order of x, so that nothing depends on the order of a query.
    pub list: Vec<Member<'map>>,
    /// How many more nodes the plan may expand.
    pub budget: &'a Cell<usize>,
    survey: &'a dyn Fn(Entity) -> Option<Surroundings<'map>>,
    largest_radius: f32,
}

impl<'a, 'map> Members<'a, 'map> {
    pub fn new(
        mut list: Vec<Member<'map>>,
        survey: &'a dyn Fn(Entity) -> Option<Surroundings<'map>>,
        budget: &'a Cell<usize>,
    ) -> Self {
        list.sort_unstable_by_key(|member| {
            (member.disc.centre.to_array().map(FloatOrd), member.order)
        });
        let largest_radius = list
            .iter()
            .map(|member| member.disc.radius)
            .fold(0.0, f32::max);
        Self {
            list,
            budget,
            survey,
            largest_radius,
        }
    }

    pub fn surroundings(&self, index: usize) -> Option<&Surroundings<'map>> {
        let survey = || (self.survey)(self[index].entity).map(Box::new);
        self[index].surroundings.get_or_init(survey).as_deref()
    }

    /// Includes all whose bodies overlap `area`.
    pub fn near(&self, area: Rect) -> Range<usize> {
        let first_after = |x| self.list.partition_point(|member| member.disc.centre.x < x);
        first_after(area.min.x - self.largest_radius)..first_after(area.max.x + self.largest_radius)
    }

    pub fn radii(&self, a: usize, b: usize) -> f32 {
        self[a].disc.radius + self[b].disc.radius
    }

    /// Whether `other` may be asked to make room for `leader`.
    pub fn may_move(&self, leader: usize, other: usize) -> bool {
        let (leader, other) = (&self[leader], &self[other]);
        let keeps_place = other.is_idle
            && other.conflict.is_none()
            && other.priority > leader.priority
            && leader
                .conflict
                .is_some_and(|conflict| conflict.age < DEFERENCE);
        !other.is_fixed && !keeps_place
    }
}

impl<'map> Index<usize> for Members<'_, 'map> {
    type Output = Member<'map>;

    fn index(&self, index: usize) -> &Self::Output {
        &self.list[index]
    }
}

impl Member<'_> {
    pub fn of(steered: &SteeredAgentItem) -> Option<Self> {
        let (steering, priority) = (&*steered.steering, steered.priority()?);
        (steering.role != Role::Absent).then(|| Self {
            entity: steered.agent.entity,
            order: steering.body.order,
            disc: steering.body.disc,
            goal_group: steering.body.goal_group,
            priority,
            is_idle: steered.agent.path().is_none(),
            is_fixed: steering.role == Role::Fixed,

            conflict: steering.give_way.as_ref().map(|state| state.conflict),
            surroundings: OnceCell::new(),
        })
    }

    /// Whether `other` is on its goal, is going there too, or is the one whom it follows.
    pub fn will_join(&self, other: &Self) -> bool {
        self.goal_group == other.goal_group || self.goal_group == other.entity.to_bits()
    }
}

impl<'a> Surroundings<'a> {
    /// Whether `detour` leads past its goal within a few steps, so that it may as well arrive first.
    pub fn is_about_to_pass_goal(&self, detour: &Polyline) -> bool {
        let rest = self
            .way
            .as_ref()
            .filter(|rest| rest.length() < self.scale * 2.5);
        rest.is_some_and(|rest| {
            let nearest = detour.project_within(rest.end(), self.scale * 1.25);
            nearest.is_some_and(|nearest| nearest.along > rest.length() * 0.3)
        })
    }

    pub fn of(steered: &SteeredAgentItem, nav: &'a NavGraph, budget: &Cell<usize>) -> Option<Self> {
        let (steering, body) = (&*steered.steering, &steered.steering.body);
        let search = LocalSearch {
            surface: steered.agent.surface(nav)?,
            plane: nav.plane(),
            height: body.height,
        };
        let scale = steering.scale.max(body.disc.radius);
        let way = way_ahead(steered, &search, scale, budget);
        let is_jammed = steering.is_jammed();
        let reach = body.disc.radius * 3.0 + scale * 1.5;
        // A junction is wider than the corridors that meet there.
        let ahead = way.as_ref().map(|way| way.point_at(scale * 1.5));
        let width = (ahead.into_iter().chain([body.disc.centre]))
            .map(|point| free_width(&*search.surface, search.to_world(point), reach, is_jammed))
            .fold(f32::INFINITY, f32::min);
        Some(Self {
            search,
            scale,
            width,
            way,
        })
    }
}

fn way_ahead(
    steered: &SteeredAgentItem,
    search: &LocalSearch,
    scale: f32,
    budget: &Cell<usize>,
) -> Option<Polyline> {
    let (cursor, centre) = (
        steered.agent.follower.cursor,
        steered.steering.body.disc.centre,
    );
    let path = steered.agent.path().filter(|_| !cursor.is_waiting())?;
    let mut points = (path.corridor.iter().zip(path.points()).skip(cursor.next))
        .take_while(|(end, _)| !matches!(end.segment, Segment::Link(_)))
        .map(|(_, &point)| search.plane.to_map(point).0)
        .peekable();
    let next = *points.peek()?;
    let mut way = Polyline::new(centre);
    // It has been moved round a corner, and has no new path yet.
    if !search.can_steer(centre, next) {
        let sees_next = |point| search.can_steer(point, next);
        way = search
            .run(centre, budget, |_| true, |_| 1.0, sees_next)
            .found()?;
    }
    for point in points {
        way.push(point);
        if way.length() > scale * MAX_WAY {
            break;
        }
    }
    Some(way)
}
