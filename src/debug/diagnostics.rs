//! The plugin's figures, as Bevy diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore},
    platform::time::Instant,
    prelude::*,
};

#[cfg(feature = "bake")]
use crate::world::{BakeStatus, NavBake};
use crate::{
    model::Method,
    nav_graph::NavGraph,
    requests::{NavMap, NavStats},
};

/// Measures the plugin on every frame, for `LogDiagnosticsPlugin` and other readers of Bevy's
/// `DiagnosticsStore`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NavDiagnosticsPlugin;

impl NavDiagnosticsPlugin {
    /// Searches started in the frame.
    pub const SEARCHES: DiagnosticPath = DiagnosticPath::const_new("navgraph/searches");
    /// Searches that are queued, running or waiting to be delivered.
    pub const IN_FLIGHT: DiagnosticPath = DiagnosticPath::const_new("navgraph/in_flight");
    /// Nodes expanded for the paths delivered in the frame.
    pub const NODES_EXPANDED: DiagnosticPath = DiagnosticPath::const_new("navgraph/nodes_expanded");
    /// Milliseconds of searching for the paths delivered in the frame, on whichever thread.
    pub const SEARCH_TIME: DiagnosticPath = DiagnosticPath::const_new("navgraph/search_time");

    /// How far the indexes have got, in percent: the least advanced of those being built, or else
    /// the share of views that have one.
    pub const INDEX_PROGRESS: DiagnosticPath = DiagnosticPath::const_new("navgraph/index_progress");
    /// How far a bake has got, in percent: 100 while the map is up to date. It appears with `NavBake`.
    #[cfg(feature = "bake")]
    pub const BAKE_PROGRESS: DiagnosticPath = DiagnosticPath::const_new("navgraph/bake_progress");
    /// The MiB that the views and indexes of all maps take.
    pub const MEMORY: DiagnosticPath = DiagnosticPath::const_new("navgraph/memory");

    /// Paths delivered in the frame that `method` found, such as `navgraph/routes/JumpPoints`. It
    /// appears with the method's first path.
    #[doc(alias = "paths_by")]
    pub fn routes_by(method: Method) -> DiagnosticPath {
        DiagnosticPath::new(format!("navgraph/routes/{method:?}"))
    }
}

impl Plugin for NavDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<DiagnosticsStore>()
            .add_systems(Last, measure.run_if(resource_exists::<NavStats>));
    }
}

fn measure(
    stats: Res<NavStats>,
    resource: Option<Res<NavGraph>>,
    on_entities: Query<&NavMap>,
    #[cfg(feature = "bake")] (bake, status): (Option<Res<NavBake>>, Res<BakeStatus>),
    mut before: Local<NavStats>,
    mut store: ResMut<DiagnosticsStore>,
) {
    type Paths = NavDiagnosticsPlugin;
    let time = Instant::now();
    let mut record = |path: DiagnosticPath, suffix: &'static str, value: f64| {
        if store.get(&path).is_none() {
            store.add(Diagnostic::new(path.clone()).with_suffix(suffix));
        }
        if let Some(diagnostic) = store.get_mut(&path).filter(|known| known.is_enabled) {
            diagnostic.add_measurement(DiagnosticMeasurement { time, value });
        }
    };
    // A game may reset the totals.
    let rise = |now: u64, before: u64| now.saturating_sub(before) as f64;

    record(Paths::SEARCHES, "", rise(stats.searches, before.searches));
    record(Paths::IN_FLIGHT, "", stats.in_flight as f64);
    let nodes = rise(stats.nodes_expanded, before.nodes_expanded);
    record(Paths::NODES_EXPANDED, "", nodes);
    let searching = stats.search_time.saturating_sub(before.search_time);
    record(Paths::SEARCH_TIME, "ms", searching.as_secs_f64() * 1e3);
    for (&method, &routes) in &stats.routes {
        let earlier = before.routes.get(&method).copied().unwrap_or(0);
        record(Paths::routes_by(method), "", rise(routes, earlier));
    }
    before.clone_from(&stats);
    #[cfg(feature = "bake")]
    if bake.is_some() {
        record(
            Paths::BAKE_PROGRESS,
            "%",
            f64::from(status.progress.unwrap_or(1.0)) * 100.0,
        );
    }

    let maps = resource
        .as_deref()
        .into_iter()
        .chain(on_entities.iter().map(|map| &map.0));
    let (mut bytes, mut views, mut indexed, mut building) = (0, 0, 0, None);
    for status in maps.map(NavGraph::index_status) {
        bytes += status.bytes;
        views += status.views;
        indexed += status.indexed_views;
        building = building.into_iter().chain(status.progress).reduce(f32::min);
    }
    let progress = building.map_or(indexed as f64 / views.max(1) as f64, f64::from);
    record(Paths::INDEX_PROGRESS, "%", progress * 100.0);
    record(Paths::MEMORY, "MiB", mebibytes(bytes));
}

pub(super) fn mebibytes(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
