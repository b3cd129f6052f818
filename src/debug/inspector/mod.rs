//! An egui panel that tunes searches and agents in a running game.

mod camera;
mod controls;
mod figures;
mod panel;
mod picking;
mod replay;
mod searches;
mod selection;
mod totals;

use bevy::{
    picking::{PickingPlugin, PickingSystems},
    prelude::*,
};
use bevy_egui::{
    EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet, EguiPrimaryContextPass,
    input::WindowToEguiContextMap, setup_primary_egui_context_system,
};

use super::{NavGizmosPlugin, gizmos::Drawing};
use crate::{model::Place, requests::NavSettings};
use replay::Replay;
use searches::InspectorSearches;

/// A panel that tunes the search, inspects one path and replays its search, with
/// [`NavGizmosPlugin`] to draw them. It adds `EguiPlugin` unless the game does, before it or after.
///
/// The panel moves to another camera when its own despawns or is switched off, and stops the pointers over it
/// from picking what lies behind.
///
/// The panel's own searches are cut into slices of a few milliseconds a frame, and do not count in
/// `NavStats`.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// App::new()
///     .add_plugins((DefaultPlugins, NavGraphPlugin::default()))
///     .add_plugins(NavInspectorPlugin)
///     .run();
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct NavInspectorPlugin;

impl Plugin for NavInspectorPlugin {
    fn build(&self, app: &mut App) {
        let is_open = |inspector: Res<NavInspector>, settings: Option<Res<NavSettings>>| {
            inspector.is_open && settings.is_some()
        };
        app.init_resource::<NavInspector>()
            .add_observer(selection::keep_own_search)
            .add_systems(EguiPrimaryContextPass, panel::show.run_if(is_open))
            .add_systems(
                PostUpdate,
                (selection::search_selected, selection::draw_selected)
                    .chain()
                    .after(Drawing)
                    .before(EguiPostUpdateSet::EndPass)
                    .run_if(is_open),
            );
    }

    /// Only at this stage is it known which plugins the game has added, and Bevy panics at a second
    /// copy of a plugin.
    fn finish(&self, app: &mut App) {
        add_if_missing(app, NavGizmosPlugin);
        add_if_missing(app, EguiPlugin::default());
        app.add_systems(
            PreUpdate,
            camera::keep_on_screen
                .after(setup_primary_egui_context_system)
                .before(WindowToEguiContextMap::on_egui_context_added_system)
                .in_set(EguiPreUpdateSet::InitContexts),
        );
        if app.is_plugin_added::<PickingPlugin>() {
            app.add_systems(
                PreUpdate,
                picking::catch_pointers.in_set(PickingSystems::Backend),
            );
        }
    }
}

fn add_if_missing<P: Plugin>(app: &mut App, plugin: P) {
    if !app.is_plugin_added::<P>() {
        plugin.build(app);
        plugin.finish(app);
    }
}

/// The state of the [`NavInspectorPlugin`]'s panel.
#[derive(Resource)]
pub struct NavInspector {
    /// Whether the panel is shown. While it is not, it does no work.
    pub is_open: bool,
    /// The entity whose path is inspected. A game may set it, such as on a click. With `None`, the
    /// panel picks one that has a path.
    pub selected: Option<Entity>,
    /// Whether gizmos mark what the inspected search explored. Switch it off to shade
    /// [`Self::explored`] in the game's own way.
    pub marks_explored: bool,
    searches: InspectorSearches,
    replay: Replay,
}

impl Default for NavInspector {
    fn default() -> Self {
        Self {
            is_open: true,
            selected: None,
            marks_explored: true,
            searches: default(),
            replay: default(),
        }
    }
}

impl NavInspector {
    /// Whether the panel's own searches are under way, so that its figures are not yet complete.
    pub fn is_searching(&self) -> bool {
        self.searches.is_busy()
    }

    /// What the inspected search expanded, in order.
    pub fn explored(&self) -> &[Place] {
        self.searches.path().map_or(&[], |path| path.explored())
    }

    /// How many of [`Self::explored`] to show: all of them, except during a replay.
    pub fn explored_shown(&self) -> usize {
        self.replay.shown(self.explored().len())
    }

    /// A number that changes whenever [`Self::explored`] does.
    pub fn explored_version(&self) -> u64 {
        self.searches.version
    }
}
