//! The widgets that change settings.

use bevy_egui::egui::{ComboBox, DragValue, Grid, Slider, SliderClamping, Ui};

use crate::{
    agents::NavAgent,
    debug::NavGizmos,
    nav_graph::NavGraph,
    search::{Algorithm, Heuristic, SearchSettings},
};

pub(super) const MAX_WEIGHT: f32 = 5.0;

const ALGORITHMS: [(Algorithm, &str); 5] = [
    (Algorithm::Auto, "Auto (fastest)"),
    (Algorithm::AStar, "A*"),
    (Algorithm::Dijkstra, "Dijkstra"),
    (Algorithm::BreadthFirst, "Breadth-first"),
    (Algorithm::DepthFirst, "Depth-first"),
];

const HEURISTICS: [(Heuristic, &str); 3] = [
    (Heuristic::Auto, "Auto (tightest admissible)"),
    (Heuristic::Euclidean, "Euclidean"),
    (Heuristic::Manhattan, "Manhattan"),
];

fn choice<T: Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, options: &[(T, &str)]) {
    let chosen = options.iter().find(|(option, _)| option == value);
    ComboBox::from_id_salt(label)
        .selected_text(chosen.map_or("", |&(_, name)| name))
        .width(218.0)
        .show_ui(ui, |ui| {
            for &(option, name) in options {
                ui.selectable_value(value, option, name);
            }
        });
}

pub(super) fn search(ui: &mut Ui, id: &str, search: &mut SearchSettings, nav: Option<&NavGraph>) {
    let uses_heuristic = matches!(search.algorithm, Algorithm::Auto | Algorithm::AStar);
    ui.push_id(id, |ui| {
        Grid::new("search").num_columns(2).show(ui, |ui| {
            ui.label("Weight");
            ui.spacing_mut().slider_width = 170.0;
            // Showing the panel must not round or clamp what the game has set.
            let slider = Slider::new(&mut search.weight, 0.0..=MAX_WEIGHT)
                .clamping(SliderClamping::Edits)
                .fixed_decimals(2);
            ui.add_enabled(uses_heuristic, slider);
            ui.end_row();

            ui.label("Algorithm");
            choice(ui, "algorithm", &mut search.algorithm, &ALGORITHMS);
            ui.end_row();

            ui.label("Heuristic");
            ui.add_enabled_ui(uses_heuristic, |ui| {
                choice(ui, "heuristic", &mut search.heuristic, &HEURISTICS);
            });
            ui.end_row();

            ui.label("Smoothing");
            ui.checkbox(&mut search.smooth, "Any angle");
            ui.end_row();
        });
    });
    if uses_heuristic && nav.is_some_and(|nav| nav.can_overestimate(search.heuristic)) {
        let warning =
            "⚠ This heuristic can overestimate on this map, so a path's cost has no bound.";
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    } else {
        ui.weak(cost_guarantee(search));
    }
}

fn cost_guarantee(search: &SearchSettings) -> String {
    match search.algorithm {
        Algorithm::BreadthFirst => "The fewest steps, whatever they cost.".into(),
        Algorithm::DepthFirst => "Some path, often a very long one.".into(),
        Algorithm::Auto | Algorithm::AStar if search.weight > 1.0 => {
            format!("Paths cost at most {:.2} × the cheapest.", search.weight)
        }
        _ => "Paths are the cheapest.".into(),
    }
}

pub(super) fn agent(ui: &mut Ui, agent: &mut NavAgent, cell_size: f32) {
    ui.horizontal(|ui| {
        let fields = [
            ("Speed", &mut agent.speed, 0.1),
            ("Radius", &mut agent.radius, 0.01),
        ];
        for (label, value, step) in fields {
            ui.label(label);
            let field = DragValue::new(value)
                .speed(step * cell_size)
                .max_decimals(2);
            ui.add(field.range(0.0..=f32::MAX).clamp_existing_to_range(false));
        }
    });
}

pub(super) fn drawing(ui: &mut Ui, gizmos: &mut NavGizmos) {
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut gizmos.map, "Map");
        ui.checkbox(&mut gizmos.obstacles, "Obstacles");
        ui.checkbox(&mut gizmos.routes, "Paths");
        ui.checkbox(&mut gizmos.explored, "Explored");
    });
    let most = Slider::new(&mut gizmos.max_routes, 0..=2000).clamping(SliderClamping::Edits);
    ui.add(most.logarithmic(true).text("paths at most"));
}
