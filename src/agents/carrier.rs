//! An agent that is under way with a wall on its back, as other such agents see it.

use bevy::prelude::*;

use super::data::AgentDataItem;
use crate::{
    compat::BoundingVolume,
    model::{NavTerrain, ObstacleId, PathError, Traveller},
    nav_graph::{MapSurface, NavGraph},
    requests::PathStatus,
    world::SpawnOrder,
};

/// Two carriers are near this many seconds before they could touch.
const LOOKAHEAD: f32 = 0.2;
/// An obstacle blocks every cell that it touches, so it reaches up to this many beyond its outline.
const CELL_MARGIN: f32 = 1.5;

pub(super) struct Carrier {
    pub entity: Entity,
    pub order: SpawnOrder,
    pub obstacles: Vec<ObstacleId>,
    /// Its map and floor.
    layer: (Option<Entity>, i32),
    /// As the map is drawn.
    pub position: Vec2,
    /// How far from there its obstacles can block another's body.
    reach: f32,
    radius: f32,
    speed: f32,
    /// How its path would have it move, if it has one.
    velocity: Option<Vec2>,
    /// Whether it has failed for a reason that an obstacle could be.
    pub is_blocked: bool,
    /// Its goal, if that is what is blocked.
    pub blocked_goal: Option<Vec2>,
}

impl Carrier {
    /// `None` for an agent that is going nowhere, or whose obstacles are no walls.
    pub fn new(
        agent: &AgentDataItem,
        order: SpawnOrder,
        status: PathStatus,
        nav: &NavGraph,
    ) -> Option<Self> {
        let (follower, speed) = (&*agent.follower, agent.settings.speed);
        if status == PathStatus::Arrived
            || agent.is_held
            || speed == 0.0
            || follower.fault.is_some()
        {
            return None;
        }
        let on_map = |point| nav.plane().to_map(point).0;
        // Obstacles, and the places in errors, are in the world.
        let in_world = follower.position + agent.state.transform.offset;
        let position = on_map(in_world);
        let own = follower
            .ignored
            .iter()
            .filter_map(|&id| nav.obstacle_table().get(id));
        let reach = own
            .filter(|obstacle| obstacle.terrain == NavTerrain::BLOCKED)
            .map(|obstacle| obstacle.shape.bounds())
            .map(|bounds| bounds.center().distance(position) + bounds.half_size().max_element())
            .reduce(f32::max)?;
        let heading = agent.path().map(|path| {
            let next = path.points().get(follower.cursor.next);
            next.map_or(Vec2::ZERO, |&next| {
                on_map(next - follower.position).normalize_or_zero()
            })
        });
        let locate = |place| {
            MapSurface::new(nav, Traveller::point(), None)
                .ok()?
                .locate(place)
        };
        Some(Self {
            entity: agent.entity,
            order,
            obstacles: follower.ignored.clone(),
            layer: (agent.map_key(), nav.floor_of(in_world)),
            position,
            reach: reach + nav.resolution().map_or(reach, |cell| cell * CELL_MARGIN),
            radius: follower.radius,
            speed,
            velocity: heading.map(|heading| heading * speed),
            is_blocked: matches!(
                status,
                PathStatus::Failed(
                    PathError::Unreachable | PathError::StartBlocked(_) | PathError::GoalBlocked(_)
                )
            ),
            blocked_goal: match status {
                PathStatus::Failed(PathError::GoalBlocked(place)) => locate(place).map(on_map),
                _ => None,
            },
        })
    }

    pub fn has_path(&self) -> bool {
        self.velocity.is_some()
    }

    pub fn shares_map_with(&self, other: &Self) -> bool {
        self.layer.0 == other.layer.0
    }

    /// Whether its obstacles may keep `other` from standing at `point`.
    pub fn may_block(&self, other: &Self, point: Vec2) -> bool {
        self.position.distance(point) <= self.reach + other.radius
    }

    /// How far they are from being in each other's way.
    fn gap(&self, other: &Self) -> f32 {
        let contact = (self.reach + other.radius).max(other.reach + self.radius);
        match self.layer == other.layer {
            true => self.position.distance(other.position) - contact,
            false => f32::INFINITY,
        }
    }

    pub fn touches(&self, other: &Self) -> bool {
        self.gap(other) <= 0.0
    }

    pub fn is_near(&self, other: &Self) -> bool {
        self.gap(other) <= (self.speed + other.speed) * LOOKAHEAD
    }

    /// Two that are near are within the sum of these of each other.
    pub fn range(&self) -> f32 {
        self.reach + self.radius + self.speed * LOOKAHEAD
    }

    /// Whether their paths bring them together, by more than those of a convoy would.
    pub fn approaches(&self, other: &Self) -> bool {
        let toward = (other.position - self.position).normalize_or_zero();
        let velocities = self.velocity.zip(other.velocity);
        velocities.is_some_and(|(own, others)| {
            (own - others).dot(toward) > (self.speed + other.speed) * 0.1
        })
    }
}
