//! Keeps the `NavGraph` resource in step with `NavLevel` and its asset.

use std::{collections::BTreeMap, sync::Weak};

use bevy::prelude::*;

use super::NavLevel;
use crate::{
    compat::{OnInsert, OnRemove},
    formats::LevelAsset,
    model::{NavProfile, ObstacleId, ProfileId, Revision},
    nav_graph::{NavGraph, SearchCache},
};

/// What carries over from one load of a level to the next.
#[derive(Resource, Default)]
pub(in crate::world) struct LevelState {
    /// The asset, and the part of it, that `NavLevel` last named.
    level: Option<(AssetId<LevelAsset>, Option<String>)>,
    /// The revision of the asset that was last tried. Asset events would be lost while the plugin is
    /// paused.
    last_tried: Option<Revision>,
    /// Tells the level's map from one that the game has put in its place.
    installed: Weak<SearchCache>,
    /// The profiles that the level's map came with.
    level_profiles: BTreeMap<ProfileId, NavProfile>,
    /// Those that the game set on it, or on an earlier level's.
    game_profiles: BTreeMap<ProfileId, NavProfile>,
    memory_budget: Option<usize>,
}

impl LevelState {
    /// Notes what the game has set on a map that is about to go.
    fn remember(&mut self, nav: &NavGraph) {
        for (id, profile) in nav.profiles() {
            let is_from_level = match self.level_profiles.get(&id) {
                Some(original) => original == profile,
                None => id == ProfileId::DEFAULT && *profile == NavProfile::default(),
            };
            if is_from_level {
                self.game_profiles.remove(&id);
            } else {
                self.game_profiles.insert(id, profile.clone());
            }
        }
        self.memory_budget = Some(nav.memory_budget);
    }

    /// Gives a new map what the game set on `old` and on those before it.
    fn carry_over(&mut self, old: Option<&NavGraph>, mut nav: NavGraph) -> NavGraph {
        old.inspect(|old| self.remember(old));
        self.level_profiles = (nav.profiles().map(|(id, profile)| (id, profile.clone()))).collect();
        for (&id, profile) in &self.game_profiles {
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
        self.installed = nav.cache.identity();
        nav
    }

    /// Removes the map of the last level.
    fn unload(&mut self, nav: Option<&NavGraph>, commands: &mut Commands) {
        if let Some(nav) = nav {
            self.remember(nav);
            commands.remove_resource::<NavGraph>();
        }
        self.last_tried = None;
    }
}

pub(super) fn on_insert(
    _: OnInsert<NavLevel>,
    nav: Option<Res<NavGraph>>,
    mut state: ResMut<LevelState>,
    mut commands: Commands,
) {
    state.unload(nav.as_deref(), &mut commands);
}

pub(super) fn on_remove(
    _: OnRemove<NavLevel>,
    nav: Option<Res<NavGraph>>,
    mut state: ResMut<LevelState>,
    mut commands: Commands,
) {
    let nav = nav.filter(|nav| nav.cache.identity().ptr_eq(&state.installed));
    state.unload(nav.as_deref(), &mut commands);
}

pub(in crate::world) fn install_level(
    level: If<Res<NavLevel>>,
    assets: Option<Res<Assets<LevelAsset>>>,
    nav: Option<Res<NavGraph>>,
    mut state: ResMut<LevelState>,
    mut commands: Commands,
) {
    let mut old = nav.as_deref();
    if level.is_changed() {
        state.last_tried = None;
        // A system may have written another level over it, which no observer sees.
        let named = Some((level.handle.id(), level.name.clone()));
        if state.level != named {
            state.level = named;
            state.unload(old.take(), &mut commands);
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
    if state.last_tried == Some(asset.revision) {
        return;
    }
    state.last_tried = Some(asset.revision);
    match level.map_from(asset) {
        Ok(map) => commands.insert_resource(state.carry_over(old, map)),
        Err(error) => error!("{error}"),
    }
}
