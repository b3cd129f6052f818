//! The results of the panel's own searches, as figures and plots.

use bevy_egui::egui::{Color32, RichText, Ui};
use egui_plot::{AxisHints, Line, Plot, VLine, uniform_grid_spacer};

use super::{
    controls::MAX_WEIGHT,
    searches::{InspectorSearches, Sample},
};

const NODES: Color32 = Color32::from_rgb(170, 135, 255);
const COST: Color32 = Color32::from_rgb(255, 180, 84);

pub(super) fn show(ui: &mut Ui, searches: &InspectorSearches) {
    let found = searches.path();
    let excess = |cost: f32| {
        let optimum = searches.optimum?;
        Some(if optimum > 0.0 {
            f64::from(cost / optimum - 1.0) * 100.0
        } else {
            0.0
        })
    };
    let nodes = found.map(|path| path.nodes_expanded().to_string());
    let time = found.map(|path| match path.search_time().as_secs_f64() * 1e6 {
        micros @ ..1000.0 => format!("{micros:.0} µs"),
        micros => format!("{:.1} ms", micros / 1e3),
    });
    // Rounding must not show an exact path as "-0.0%".
    let over = found.and_then(|path| excess(path.cost()));
    let over = over.map(|percent| format!("{:+.1}%", (percent * 10.0).round() / 10.0 + 0.0));
    // The optimum goes cell by cell, so a smoothed path can come in under it.
    let comparison = match searches.settings().smooth {
        true => "vs unsmoothed",
        false => "over optimum",
    };
    let figures = [
        (nodes, "nodes expanded", NODES),
        (time, "search time", ui.visuals().strong_text_color()),
        (over, comparison, COST),
    ];
    ui.columns(figures.len(), |columns| {
        for (ui, (figure, label, colour)) in columns.iter_mut().zip(figures) {
            ui.spacing_mut().item_spacing.y = 0.0;
            let figure = RichText::new(figure.as_deref().unwrap_or("–"));
            ui.label(figure.size(19.0).color(colour));
            ui.label(RichText::new(label).size(11.0).weak());
        }
    });
    match &searches.result {
        Some(Ok(path)) => ui.weak(format!(
            "Cost {:.1}{}, by {}",
            path.cost(),
            if path.is_partial() {
                " to the nearest place"
            } else {
                ""
            },
            path.method(),
        )),
        Some(Err(error)) => ui.colored_label(ui.visuals().warn_fg_color, error.to_string()),
        None if searches.is_busy() => ui.weak("Searching…"),
        None => ui.weak("No path to inspect yet"),
    };

    let nodes = |sample: Sample| Some(f64::from(sample.nodes));
    plot(
        ui,
        searches,
        "Nodes that A* expands, by weight",
        NODES,
        "",
        nodes,
    );
    let cost = |sample: Sample| excess(sample.cost);
    let title = format!("Its cost {comparison}, by weight");
    plot(ui, searches, &title, COST, "%", cost);
}

fn plot(
    ui: &mut Ui,
    searches: &InspectorSearches,
    title: &str,
    colour: Color32,
    unit: &str,
    value: impl Fn(Sample) -> Option<f64>,
) {
    let points: Vec<_> = searches
        .samples()
        .filter_map(|sample| Some([f64::from(sample.weight), value(sample)?]))
        .collect();
    let tallest = points.iter().map(|[_, y]| y.abs()).fold(1.0, f64::max);
    // A round step that gives two or three labels.
    let decade = 10_f64.powf(tallest.log10().floor());
    let step = decade * (tallest / decade / 2.0).floor().max(0.5);
    let y_axis = AxisHints::new_y()
        .label_spacing(0.0..=1.0)
        .min_thickness(36.0)
        .formatter(|mark, _| match mark.value {
            value @ 1000.0.. => format!("{}k{unit}", value / 1000.0),
            value => format!("{value}{unit}"),
        });
    let marker = ui.visuals().strong_text_color();
    ui.label(RichText::new(title).size(11.0).color(colour));
    Plot::new(title)
        .height(100.0)
        .grid_color(ui.visuals().widgets.noninteractive.bg_stroke.color)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .include_x(0.0)
        .include_x(MAX_WEIGHT)
        .include_y(0.0)
        .include_y(1.0)
        .grid_spacing(4.0..=60.0)
        .x_grid_spacer(uniform_grid_spacer(|_| [1.0; 3]))
        .y_grid_spacer(uniform_grid_spacer(move |_| [step; 3]))
        .custom_x_axes(vec![AxisHints::new_x().label_spacing(0.0..=1.0)])
        .custom_y_axes(vec![y_axis])
        .show(ui, |plot| {
            plot.line(Line::new(title, points).color(colour).width(2.0).fill(0.0));
            let weight = searches.settings().weight;
            if weight.is_finite() {
                plot.vline(VLine::new("weight", weight).color(marker));
            }
        });
}
