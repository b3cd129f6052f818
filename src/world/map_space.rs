//! Maps whose origins move.
//!
//! Snapshots, requests and agents work in *map space*: the world as it lay when their map was first
//! seen. So moving a map changes nothing that they remember, and rounding never builds up. Points are
//! converted only where the game writes or reads them.

use std::cell::OnceCell;

use bevy::prelude::*;

use super::{LiveMaps, MapHistory, Maps};
use crate::{model::Shift, nav_graph::NavGraph};

/// A map counts as moving for this many ticks after a move, since a game may move it on a slower clock.
const MOVING_TICKS: u32 = 16;

#[derive(Default)]
pub(crate) struct MapSpace {
    /// From map space to the world.
    pub offset: Vec3,
    ticks_left_moving: u32,
    /// The live map in map space, while it lies elsewhere.
    put_back: Option<NavGraph>,
}

impl MapSpace {
    pub fn is_moving(&self) -> bool {
        self.ticks_left_moving > 0
    }

    pub(super) fn tick(&mut self) {
        self.ticks_left_moving = self.ticks_left_moving.saturating_sub(1);
    }
}

impl MapHistory {
    #[inline]
    pub fn to_world(&self) -> Shift {
        Shift {
            offset: self.space.offset,
            plane: self.nav().plane(),
        }
    }

    /// `live` in map space, as [`Self::put_back`] last saw it. Another map is left where it is.
    #[inline]
    pub fn in_map_space<'a>(&'a self, live: &'a NavGraph) -> &'a NavGraph {
        self.space.put_back.as_ref().unwrap_or(live)
    }

    /// As [`Self::in_map_space`], for a map that may have been edited or moved since. `copy` is room for
    /// the result.
    #[inline]
    pub fn now_in_map_space<'a>(
        &'a self,
        live: &'a NavGraph,
        copy: &'a OnceCell<NavGraph>,
    ) -> &'a NavGraph {
        let nav = self.nav();
        if live.origin() == nav.origin() || !live.is_moved(nav, self.space.offset) {
            live
        } else if live.is_same_as(nav) {
            nav
        } else {
            copy.get_or_init(|| live.as_if_at(nav.origin()))
        }
    }

    /// Takes in any edit of a map that has moved. Returns whether `live` is still this map.
    pub(super) fn put_back(&mut self, live: &NavGraph) -> bool {
        let (nav, space) = (&self.snapshot.nav, &mut self.space);
        if live.origin() == nav.origin() {
            space.put_back = None;
            // A level that is loaded again lies where the last one began, but has not moved there.
            let is_in_place = space.offset == Vec3::ZERO || live.is_moved(nav, space.offset);
            return is_in_place && live.has_same_places_as(nav);
        }
        if !(space.put_back.as_ref()).is_some_and(|copy| copy.is_same_as(live)) {
            let is_moved = live.is_moved(nav, space.offset);
            let copy = is_moved.then(|| live.as_if_at(nav.origin()));
            space.put_back = copy.filter(|copy| copy.has_same_places_as(nav));
        }
        space.put_back.is_some()
    }
}

/// Finds where each map now lies, and returns whether any has moved.
pub(crate) fn track_origins(live: LiveMaps, mut maps: ResMut<Maps>) -> bool {
    let mut has_moved = false;
    for (key, history) in maps.iter_mut() {
        let Some(nav) = live.get(key).filter(|nav| history.put_back(nav)) else {
            continue;
        };
        let offset = nav.origin() - history.nav().origin();
        if offset != history.space.offset {
            history.space.offset = offset;
            history.space.ticks_left_moving = MOVING_TICKS;
            has_moved = true;
        }
    }
    has_moved
}
