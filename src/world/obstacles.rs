//! Dynamic obstacles: entities that block the map or change its terrain.

use bevy::{
    ecs::{
        entity_disabling::Disabled, lifecycle::HookContext, system::NonSendMarker,
        world::DeferredWorld,
    },
    math::Affine3A,
    prelude::*,
    reflect::serde::ReflectDeserializeWithRegistry,
};
use rustc_hash::FxHashMap;

use super::{
    FrameBudget, GroundHeights, NavMap, OnMap, SpawnOrder, WorldTransforms, flatten::flatten,
};
use crate::{
    model::{MapError, NavShape, NavTerrain, ObstacleId, Revision, read_null_as_infinity},
    nav_graph::NavGraph,
};

/// This many moves are stamped on every frame, whatever the budget.
const MIN_MOVES: usize = 128;
/// So are enough for every obstacle to have its turn within this many frames.
const MAX_FRAMES_PER_TURN: usize = 8;
// See `StageBudget` for the unit of work.
const WORK_PER_MOVE: u64 = 2_000;
const LOCKSTEP_WORK: u64 = 256 * WORK_PER_MOVE;

/// Blocks the cells under a shape, or stamps a terrain on them, wherever the entity's `Transform`
/// takes it. On a waypoint graph it does so to the edges that it crosses. It affects the storey that it
/// stands on, and not a bridge above that.
///
/// Of its rotation, only the turn about the map's up axis counts. The map's own terrain is kept
/// beneath, so obstacles may overlap, move and despawn. An agent ignores the obstacles on its own
/// entity and on its descendants.
///
/// If more than 128 move at once and the frame budget runs out, they take turns, so the map may show
/// a move about 8 frames late. All else is stamped at once, and so are obstacles that agents carry.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq, DeserializeWithRegistry)]
#[require(Transform, Stamped, SpawnOrder)]
#[component(on_remove = note_removal)]
#[doc(alias = "dynamic obstacle", alias = "blocker", alias = "carve")]
#[non_exhaustive]
pub struct NavObstacle {
    /// Its outline, round the entity's origin. The default is a square of side 1.
    pub shape: NavShape,
    /// The terrain that it stamps: a wall by default.
    pub terrain: NavTerrain,
}

read_null_as_infinity!(NavObstacle);

impl Default for NavObstacle {
    fn default() -> Self {
        Self::new(Rectangle::default())
    }
}

impl NavObstacle {
    /// A wall in the shape of a `Rectangle`, a `Circle`, or whatever else makes a [`NavShape`].
    pub fn new(shape: impl Into<NavShape>) -> Self {
        Self {
            shape: shape.into(),
            terrain: NavTerrain::BLOCKED,
        }
    }

    /// Stamps a terrain instead, such as mud, or a door that only some profiles may pass.
    pub fn with_terrain(mut self, terrain: NavTerrain) -> Self {
        self.terrain = terrain;
        self
    }
}

/// An obstacle's shape or position was refused, and logged. The map keeps its last good one.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObstacleRefused {
    /// The obstacle.
    pub entity: Entity,
    /// What is wrong with it.
    pub error: MapError,
}

/// Where an obstacle was last stamped.
#[derive(Component, Default)]
pub(crate) struct Stamped {
    map: Option<Entity>,
    /// From its parent's space to the world. `None` until it is stamped.
    frame: Option<Affine3A>,
    /// The height of the ground under the agent that carries it.
    ground: Option<f32>,
    is_refused: bool,
    /// The run of the system on which that was.
    tick: u64,
    /// Whether it has moved since, and is waiting for its turn.
    is_behind: bool,
}

/// Obstacles that have been removed, and their maps. `RemovedComponents` would lose them while the
/// plugin is paused.
#[derive(Resource, Default)]
pub(crate) struct RemovedObstacles(Vec<(Entity, Option<Entity>)>);

fn note_removal(mut world: DeferredWorld, context: HookContext) {
    let map = world
        .get::<Stamped>(context.entity)
        .and_then(|stamped| stamped.map);
    if let Some(mut removed) = world.get_resource_mut::<RemovedObstacles>() {
        removed.0.push((context.entity, map));
    }
}

/// A map that obstacles are being stamped on.
struct StampTarget<'a> {
    nav: Mut<'a, NavGraph>,
    /// Its obstacles are not as the last tick left them: it is new, has moved, or was restored from a copy.
    needs_restamp: bool,
}

/// It changes with the obstacles on a map, and with where that lies under them.
fn placement(nav: &NavGraph) -> (Revision, Vec3) {
    (nav.obstacle_table().revision, nav.origin())
}

pub(crate) fn stamp_obstacles(
    mut obstacles: Query<(
        Entity,
        Ref<NavObstacle>,
        Ref<Transform>,
        Option<&ChildOf>,
        Has<Disabled>,
        Option<&OnMap>,
        &mut Stamped,
    )>,
    transforms: WorldTransforms,
    grounds: GroundHeights,
    orders: Query<&SpawnOrder>,
    resource: Option<ResMut<NavGraph>>,
    mut on_entities: Query<(Entity, &mut NavMap)>,
    mut removed: ResMut<RemovedObstacles>,
    mut last_revisions: Local<FxHashMap<Option<Entity>, (Revision, Vec3)>>,
    mut tick: Local<u64>,
    // The most that have waited for their turns, since they last all had them on one frame.
    mut longest_queue: Local<usize>,
    mut frame_budget: FrameBudget,
    mut commands: Commands,
    // glibc grows any other thread's heap a page at a time, which doubles the cost of a large stamp.
    _: NonSendMarker,
) {
    *tick += 1;
    let mut budget = frame_budget.begin(LOCKSTEP_WORK);
    let on_entities = on_entities
        .iter_mut()
        .map(|(entity, map)| (Some(entity), map.map_unchanged(|map| &mut map.0)));
    let maps = resource
        .map(|nav| (None, Mut::from(nav)))
        .into_iter()
        .chain(on_entities);
    let mut maps: FxHashMap<_, _> = maps
        .map(|(key, nav)| {
            let needs_restamp = last_revisions.get(&key) != Some(&placement(&nav));
            (key, StampTarget { nav, needs_restamp })
        })
        .collect();
    for (&key, map) in maps.iter().filter(|(_, map)| map.needs_restamp) {
        let belongs = |entity| {
            obstacles
                .get(entity)
                .is_ok_and(|(.., is_disabled, on_map, _)| !is_disabled && OnMap::key(on_map) == key)
        };
        removed
            .0
            .extend(map.nav.obstacles().filter_map(|(id, ..)| match id {
                ObstacleId::Entity(entity) if !belongs(entity) => Some((entity, key)),
                _ => None,
            }));
    }
    for (entity, key) in removed.0.drain(..) {
        if let Some(map) = maps.get_mut(&key) {
            map.nav.remove_obstacle(entity);
        }
    }

    let (mut placed, mut moved) = (Vec::new(), Vec::new());
    for (entity, obstacle, transform, parent, is_disabled, on_map, mut stamped) in &mut obstacles {
        let key = OnMap::key(on_map);
        if stamped.map != key || is_disabled && stamped.frame.is_some() {
            if let Some(map) = maps.get_mut(&stamped.map) {
                map.nav.remove_obstacle(entity);
            }
            *stamped = Stamped {
                map: key,
                ..default()
            };
        }
        let Some(map) = maps.get(&key).filter(|_| !is_disabled) else {
            continue;
        };
        let (frame, ground) = (transforms.frame(parent), grounds.of(entity));
        let is_new = map.needs_restamp
            || obstacle.is_changed()
            || stamped.frame.is_none()
            || stamped.ground != ground;
        let has_moved = stamped.is_behind || transform.is_changed() || stamped.frame != Some(frame);
        if is_new || has_moved && ground.is_some() {
            placed.push(entity);
        } else if has_moved {
            stamped.is_behind = true;
            moved.push((stamped.tick, orders.get(entity).ok(), entity));
        }
    }

    // Those that have been still for longest go first, so a door does not wait for the traffic.
    moved.sort_unstable();
    let queue = std::mem::take(&mut *longest_queue).max(moved.len());
    let least = placed.len() + MIN_MOVES.max(queue.div_ceil(MAX_FRAMES_PER_TURN));
    let in_turn = placed
        .into_iter()
        .chain(moved.into_iter().map(|(.., entity)| entity));
    let mut refusals = Vec::new();
    for (count, entity) in in_turn.enumerate() {
        if count >= least && !budget.has_time() {
            *longest_queue = queue;
            break;
        }
        budget.spend(WORK_PER_MOVE);
        let (_, obstacle, transform, parent, .., mut stamped) =
            obstacles.get_mut(entity).expect("it has just been listed");
        let nav = &mut maps.get_mut(&stamped.map).expect("it is on a map").nav;
        let (frame, ground) = (transforms.frame(parent), grounds.of(entity));
        let result = stamp(
            nav,
            entity,
            &obstacle,
            frame * transform.compute_affine(),
            ground,
        );
        if let (Err(error), false) = (result, stamped.is_refused) {
            refusals.push(ObstacleRefused { entity, error });
        }
        *stamped = Stamped {
            map: stamped.map,
            frame: Some(frame),
            ground,
            is_refused: result.is_err(),
            tick: *tick,
            is_behind: false,
        };
    }
    frame_budget.end(&budget);
    refusals.sort_by_key(|refusal| orders.get(refusal.entity).ok());
    for refusal @ ObstacleRefused { entity, error } in refusals {
        error!("the NavObstacle on {entity} is refused: {error}");
        commands.trigger(refusal);
    }
    last_revisions.clear();
    last_revisions.extend(maps.iter().map(|(&key, map)| (key, placement(&map.nav))));
}

fn stamp(
    nav: &mut Mut<NavGraph>,
    entity: Entity,
    obstacle: &NavObstacle,
    to_world: Affine3A,
    ground: Option<f32>,
) -> Result<(), MapError> {
    obstacle.shape.check()?;
    let on_map = flatten(to_world, nav.plane());
    let origin = nav.plane().on_ground(to_world.translation.into(), ground);
    let (shape, before) = (obstacle.shape.clone().transformed(on_map), nav.revision());
    nav.bypass_change_detection().place_obstacle_at(
        entity.into(),
        shape,
        obstacle.terrain,
        origin,
    )?;
    if nav.revision() != before {
        nav.set_changed();
    }
    Ok(())
}
