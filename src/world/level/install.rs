//! Keeps the `NavGraph` resource in step with `NavLevel` and its asset.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use bevy::prelude::*;

use super::NavLevel;
use crate::{
    formats::LevelAsset,
    model::{NavProfile, ObstacleId, ProfileId, Revision},
    nav_graph::{NavGraph, SearchCache},
};

#[derive(Resource, Default)]
pub(in crate::world) struct Following {
    /// The asset, and the part of it, that `NavLevel` last named.
    level: Option<(AssetId<LevelAsset>, Option<String>)>,
    /// The reading of the file that was last tried. Asset events would be lost while the plugin is
    /// paused.
    tried: Option<Revision>,
    /// Tells the level's map from one that the game has put in its place.
    installed: Weak<SearchCache>,
    /// The profiles that the level's map came with.
    given: BTreeMap<ProfileId, NavProfile>,
    /// Those that the game set on it, or on an earlier level's.
    own: BTreeMap<ProfileId, NavProfile>,
    memory_budget: Option<usize>,
}

impl Following {
    /// Notes what the game has set on a map that is about to go.
    fn remember(&mut self, nav: &NavGraph) {
        for (id, profile) in nav.profiles() {
            let is_given = match self.given.get(&id) {
                Some(given) => given == profile,
                None => id == ProfileId::DEFAULT && *profile == NavProfile::default(),
            };
            if is_given {
                self.own.remove(&id);
            } else {
                self.own.insert(id, profile.clone());
            }
        }
        self.memory_budget = Some(nav.memory_budget);
    }

    /// Gives a new map what the game set on `old` and on those before it.
    fn succeed(&mut self, old: Option<&NavGraph>, mut nav: NavGraph) -> NavGraph {
        old.inspect(|old| self.remember(old));
        self.given = (nav.profiles().map(|(id, profile)| (id, profile.clone()))).collect();
        for (&id, profile) in &self.own {
            (nav.set_profile(id, profile.clone())).expect("another map accepted this id");
        }
        // Entities' obstacles are stamped again by their own system.
        let obstacles = old.into_iter().flat_map(NavGraph::obstacles);
        for (id, shape, terrain, floor) in obstacles {
            if matches!(id, ObstacleId::Number(_))
                && let Err(error) = nav.place_obstacle(id, shape.clone(), terrain, floor)
            {
                warn!("obstacle {id:?} does not fit the reloaded level: {error}");
            }
        }
        nav.memory_budget = self.memory_budget.unwrap_or(nav.memory_budget);
        self.installed = Arc::downgrade(&nav.cache);
        nav
    }

    /// Removes the map of the last level.
    fn leave(&mut self, nav: Option<&NavGraph>, commands: &mut Commands) {
        if let Some(nav) = nav {
            self.remember(nav);
            commands.remove_resource::<NavGraph>();
        }
        self.tried = None;
    }
}

pub(super) fn on_insert(
    _: On<Insert, NavLevel>,
    nav: Option<Res<NavGraph>>,
    mut following: ResMut<Following>,
    mut commands: Commands,
) {
    following.leave(nav.as_deref(), &mut commands);
}

pub(super) fn on_remove(
    _: On<Remove, NavLevel>,
    nav: Option<Res<NavGraph>>,
    mut following: ResMut<Following>,
    mut commands: Commands,
) {
    let installed = following.installed.as_ptr();
    let nav = nav.filter(|nav| Arc::as_ptr(&nav.cache) == installed);
    following.leave(nav.as_deref(), &mut commands);
}

pub(in crate::world) fn follow_level(
    level: If<Res<NavLevel>>,
    assets: Option<Res<Assets<LevelAsset>>>,
    nav: Option<Res<NavGraph>>,
    mut following: ResMut<Following>,
    mut commands: Commands,
) {
    let mut old = nav.as_deref();
    if level.is_changed() {
        following.tried = None;
        // A system may have written another level over it, which no observer sees.
        let named = Some((level.handle.id(), level.name.clone()));
        if std::mem::replace(&mut following.level, named) != following.level {
            following.leave(old.take(), &mut commands);
        }
        if assets.is_none() {
            error!(
                "NavLevel cannot load without Bevy's asset server: add `AssetPlugin` or `DefaultPlugins`"
            );
        }
    }
    let Some(asset) = assets.as_ref().and_then(|assets| assets.get(&level.handle)) else {
        return;
    };
    if following.tried.replace(asset.revision) == Some(asset.revision) {
        return;
    }
    let map = asset.part(level.name.as_deref());
    match map.and_then(|map| {
        level
            .arrange(map)
            .map_err(|cause| asset.blame(cause.into()))
    }) {
        Ok(map) => commands.insert_resource(following.succeed(old, map)),
        Err(error) => error!("{error}"),
    }
}
