//! Which floor an agent is on, whatever the game does to its height.
//!
//! A game may snap an entity to a hill that is higher than the next floor, so its height does not tell.
//! It keeps its floor until it crosses a link, or the game's move can only be a teleport.

use bevy::prelude::*;

use crate::{model::NavTerrain, nav_graph::NavGraph};

/// Within this share of the height between two floors, a sudden change of height lands on one.
const LANDING_TOLERANCE: f32 = 0.1;
/// Within this share, a height is taken to be no coincidence. A climb is also over this near its end.
const EXACT_TOLERANCE: f32 = 0.01;

/// How an entity stands to the map's ground.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Footing {
    /// Its position, at the map's own height.
    pub on_map: Vec3,
    /// How far above that the entity is.
    pub elevation: f32,
    /// Its elevation when it was first seen: usually that of a model's origin above its feet.
    first_elevation: f32,
}

/// A move that the game has made, between two world positions.
#[derive(Clone, Copy)]
pub(super) struct GameMove {
    pub from: Vec3,
    pub to: Vec3,
    /// Whether it is too far, as seen from above, to have been walked.
    pub is_jump: bool,
    /// The ends of the link or edge that the game is meant to be moving it along.
    pub along: Option<[Vec3; 2]>,
}

/// A change of height, measured against the climb to the ground that the new height picks.
#[derive(Clone, Copy)]
struct HeightChange {
    /// Whether it is at least half of the climb.
    is_sudden: bool,
    /// By what share of the climb the entity misses standing on that ground.
    miss: f32,
}

impl Footing {
    /// Of an entity with no history, whose height picks its floor.
    pub fn at(world: Vec3, nav: &NavGraph) -> Self {
        let on_map = landing(world, nav);
        let elevation = (world - on_map).dot(nav.plane().up());
        Self {
            on_map,
            elevation,
            first_elevation: elevation,
        }
    }

    /// Returns whether the move has taken it to other ground.
    pub fn follow(&mut self, moved: GameMove, nav: &NavGraph) -> bool {
        let plane = nav.plane();
        let (flat, height) = plane.to_map(moved.to);
        let along = moved.along.filter(|_| !moved.is_jump);
        if let Some(ends) = along
            && ends[0].dot(plane.up()) != ends[1].dot(plane.up())
        {
            let climbed = climbed_height(
                ends.map(|end| plane.to_map(end)),
                flat,
                height - self.elevation,
            );
            self.on_map = plane.to_world(flat, climbed);
            return false;
        }
        let is_teleport = !self.has_same_ground(moved, nav);
        self.on_map = match along {
            _ if is_teleport => landing(moved.to, nav),
            Some([_, end]) => plane.to_world(flat, plane.to_map(end).1),
            None => self.position_on_same_ground(moved, nav),
        };
        self.elevation = height - plane.to_map(self.on_map).1;
        is_teleport
    }

    /// Puts it on a floor, if it was between two or the map has changed.
    pub fn settle(&mut self, world: Vec3, nav: &NavGraph) {
        self.on_map = nav.project_move([self.on_map; 2]);
        self.elevation = (world - self.on_map).dot(nav.plane().up());
    }

    fn position_on_same_ground(&self, moved: GameMove, nav: &NavGraph) -> Vec3 {
        let (flat, rise) = nav.plane().to_map(moved.to - moved.from);
        if flat == Vec2::ZERO {
            return self.on_map;
        }
        // A network has no floors to keep to, and the game may be taking it up a slope.
        let rise = if nav.is_network() { rise } else { 0.0 };
        let height = nav.plane().to_map(self.on_map).1 + rise;
        let to = nav.plane().to_world(nav.plane().to_map(moved.to).0, height);
        nav.project_move([self.on_map, to])
    }

    /// Whether the entity is still on the floor, or the part of a network, that it was on.
    fn has_same_ground(&self, moved: GameMove, nav: &NavGraph) -> bool {
        let up = nav.plane().up();
        let rise = (moved.to - moved.from).dot(up);
        if rise == 0.0 {
            return true;
        }
        let ground = nav.ground_near(moved.to).dot(up);
        let climb = (ground - self.on_map.dot(up)).abs();
        if climb == 0.0 {
            return !moved.is_jump;
        }
        let last_elevation = (moved.from - self.on_map).dot(up);
        let miss = [0.0, self.first_elevation, last_elevation]
            .map(|elevation| (moved.to.dot(up) - elevation - ground).abs() / climb);
        let change = HeightChange {
            is_sudden: rise.abs() >= climb / 2.0,
            miss: miss.into_iter().fold(f32::INFINITY, f32::min),
        };
        if nav.is_network() {
            let is_lifted = change.is_sudden
                && change.miss <= EXACT_TOLERANCE
                && ground != nav.ground_near(self.on_map).dot(up);
            !(moved.is_jump || is_lifted)
        } else {
            !self.has_changed_floor(moved, change, nav)
        }
    }

    fn has_changed_floor(&self, moved: GameMove, change: HeightChange, nav: &NavGraph) -> bool {
        let plane = nav.plane();
        let kept = plane.to_world(plane.to_map(moved.to).0, plane.to_map(self.on_map).1);
        let picked = nav.project(moved.to);
        let has_ground = |point| {
            nav.base_terrain_at(point)
                .is_some_and(|terrain| terrain != NavTerrain::BLOCKED)
        };
        if has_ground(kept) && !has_ground(picked) {
            return false;
        }
        if moved.is_jump {
            return change.is_sudden || change.miss <= EXACT_TOLERANCE;
        }
        let is_on_link = nav.project(kept) != kept;
        // It was lifted straight up, fell off a ledge, or was walked up the stairs by the game.
        !is_on_link
            && change.miss <= LANDING_TOLERANCE
            && (change.is_sudden
                || !has_ground(kept)
                || nav.is_near_link_from(picked, nav.floor_of(kept)))
    }
}

/// The position on the map of an entity that has been put at `world`. A network has ground only under
/// its nodes.
fn landing(world: Vec3, nav: &NavGraph) -> Vec3 {
    let ground = nav.ground_near(world);
    let (offset, elevation) = nav.plane().to_map(world - ground);
    if offset.length() <= elevation.abs() * EXACT_TOLERANCE {
        nav.plane()
            .on_ground(world, Some(ground.dot(nav.plane().up())))
    } else {
        nav.project(world)
    }
}

/// The height on the map of a body that the game is taking along a slope. Over the far end it is at the
/// top, even if the game's stairs are not the slope's height.
fn climbed_height(
    [(start, start_height), (end, end_height)]: [(Vec2, f32); 2],
    flat: Vec2,
    height: f32,
) -> f32 {
    let is_over_end = flat.distance(end) < start.distance(end) * EXACT_TOLERANCE;
    let is_level =
        (height - end_height).abs() <= (end_height - start_height).abs() * EXACT_TOLERANCE;
    if is_over_end || is_level {
        end_height
    } else {
        height.clamp(start_height.min(end_height), start_height.max(end_height))
    }
}
