//! The window, and the order of its sections.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts,
    egui::{self, Align2, CollapsingHeader, RichText, ScrollArea, Ui},
};

use super::{NavInspector, controls, figures, selection::OwnSearch, totals};
use crate::{
    agents::NavAgent,
    debug::NavGizmos,
    nav_graph::NavGraph,
    requests::{NavSettings, NavStats, OnMap, PathRequest, RequestState},
    search::SearchSettings,
    world::LiveMaps,
};

const WIDTH: f32 = 296.0;
const MARGIN: f32 = 10.0;

type Requesters<'w, 's> = Query<
    'w,
    's,
    (
        NameOrEntity,
        Option<&'static mut PathRequest>,
        Option<&'static mut NavAgent>,
        Option<&'static OwnSearch>,
        Option<&'static OnMap>,
    ),
    Or<(With<PathRequest>, With<NavAgent>)>,
>;

pub(super) fn show(
    mut contexts: EguiContexts,
    mut inspector: ResMut<NavInspector>,
    mut settings: ResMut<NavSettings>,
    mut gizmos: ResMut<GizmoConfigStore>,
    mut requesters: Requesters,
    states: Query<&RequestState>,
    stats: Res<NavStats>,
    #[cfg(feature = "bake")] bake: Res<crate::world::BakeStatus>,
    maps: LiveMaps,
    mut commands: Commands,
) {
    let Ok(context) = contexts.ctx_mut() else {
        return;
    };
    let selected = inspector
        .selected
        .and_then(|entity| requesters.get(entity).ok());
    let nav = maps.get(selected.and_then(|(.., on_map)| OnMap::key(on_map)));
    let screen = context.content_rect().shrink(MARGIN);
    let sections = |ui: &mut Ui| {
        section(ui, "Search", true, |ui| {
            let mut search = settings.search;
            controls::search(ui, "all", &mut search, nav);
            if search != settings.search {
                settings.search = search;
            }
        });
        section(ui, "Selected path", true, |ui| {
            choose(ui, &mut inspector.selected, &requesters);
            let state = inspector
                .selected
                .and_then(|entity| states.get(entity).ok());
            show_cause(ui, state);
            figures::show(ui, &inspector.searches);
            let total = inspector.explored().len();
            ui.add_enabled_ui(total > 0, |ui| inspector.replay.controls(ui, total));
        });
        if let Some(entity) = inspector.selected {
            section(ui, "This one alone", true, |ui| {
                tune(
                    ui,
                    entity,
                    &mut requesters,
                    settings.search,
                    nav,
                    &mut commands,
                );
            });
        }
        section(ui, "Plugin", true, |ui| {
            totals::show(ui, &stats, nav);
            #[cfg(feature = "bake")]
            totals::show_bake(ui, &bake);
        });
        section(ui, "Drawing", false, |ui| {
            controls::drawing(ui, gizmos.config_mut::<NavGizmos>().1);
        });
    };
    egui::Window::new("Pathfinding")
        .pivot(Align2::RIGHT_TOP)
        .default_pos(screen.right_top())
        .default_width(WIDTH)
        .default_height(screen.height())
        .max_height(screen.height())
        .resizable(false)
        .show(context, |ui| {
            ui.set_width(WIDTH);
            ScrollArea::vertical()
                .auto_shrink([false, true])
                .show(ui, sections);
        });
}

fn section(ui: &mut Ui, title: &str, starts_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong())
        .default_open(starts_open)
        .show_unindented(ui, contents);
}

fn choose(ui: &mut Ui, selected: &mut Option<Entity>, requesters: &Requesters) {
    ui.horizontal(|ui| {
        let all = || requesters.iter().map(|(name, ..)| name.entity);
        if ui
            .small_button("⏴")
            .on_hover_text("The one before")
            .clicked()
        {
            let earlier = all().filter(|&entity| Some(entity) < *selected);
            *selected = earlier.max().or_else(|| all().max());
        }
        if ui.small_button("⏵").on_hover_text("The next one").clicked() {
            let later = all().filter(|&entity| Some(entity) > *selected);
            *selected = later.min().or_else(|| all().min());
        }
        if let Some(Ok((name, ..))) = selected.map(|entity| requesters.get(entity)) {
            ui.label(name.to_string());
        }
    });
}

/// Always takes a line, so that the figures below it do not jump.
fn show_cause(ui: &mut Ui, state: Option<&RequestState>) {
    let text = match state.map(RequestState::last_cause) {
        Some(Some(cause)) => format!("Last search: {cause}"),
        Some(None) => "It has not searched yet".into(),
        None => "It has no request".into(),
    };
    ui.label(text)
        .on_hover_text("Why the plugin last searched for this entity");
}

/// Writes a component only when a widget changes it, since any write may start a new search.
fn tune(
    ui: &mut Ui,
    entity: Entity,
    requesters: &mut Requesters,
    shared: SearchSettings,
    nav: Option<&NavGraph>,
    commands: &mut Commands,
) {
    let Ok((_, request, agent, own, _)) = requesters.get_mut(entity) else {
        return;
    };
    if let Some(mut agent) = agent {
        let grid = nav.and_then(NavGraph::grid);
        let mut tuned = *agent;
        controls::agent(
            ui,
            &mut tuned,
            grid.map_or(1.0, |grid| grid.cell_size().min_element()),
        );
        agent.set_if_neq(tuned);
    }

    let before = request
        .as_ref()
        .map_or(own.map(|own| own.0), |request| request.search);
    let mut has_own = before.is_some();
    ui.checkbox(&mut has_own, "Its own search settings");
    let mut after = has_own.then(|| before.unwrap_or(shared));
    if let Some(search) = &mut after {
        controls::search(ui, "own", search, nav);
    }
    if after != before {
        if let Some(mut request) = request {
            request.search = after;
        }
        match after {
            Some(search) => commands.entity(entity).try_insert(OwnSearch(search)),
            None => commands.entity(entity).try_remove::<OwnSearch>(),
        };
    }
}
