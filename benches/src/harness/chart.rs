//! The headline comparison, as an SVG bar chart with a logarithmic axis.

use std::fmt::Write;

use super::{Result, ratio};

pub struct Bar {
    pub label: String,
    pub speed_up: f64,
    pub is_ours: bool,
}

const WIDTH: f64 = 900.0;
const LEFT: f64 = 370.0;
const RIGHT: f64 = WIDTH - 70.0;
const TOP: f64 = 72.0;
const PITCH: f64 = 30.0;

pub fn draw(mut bars: Vec<Bar>) -> Result<String> {
    bars.sort_by(|a, b| b.speed_up.total_cmp(&a.speed_up));
    let (Some(fastest), Some(slowest)) = (bars.first(), bars.last()) else {
        return Err("no game map ran, so there is nothing to chart".into());
    };
    let (low, high) = ((slowest.speed_up / 2.0).log10(), fastest.speed_up.log10());
    let x = |speed_up: f64| LEFT + (speed_up.log10() - low) / (high - low) * (RIGHT - LEFT);
    let bottom = TOP + PITCH * bars.len() as f64;
    let height = bottom + 36.0;

    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2933" stroke="none">
<title>Speed on game maps, relative to pathfinding::astar</title>
<rect width="{WIDTH}" height="{height}" rx="8" fill="#fff"/>
<text x="20" y="30" font-size="17" font-weight="bold">Speed on game maps</text>
<text x="20" y="51" fill="#616e7c">Times as fast as pathfinding::astar: geometric mean, logarithmic scale. Paths are exact unless marked.</text>
"##
    );
    for power in low.ceil() as i32..=high.floor() as i32 {
        let (at, label) = (x(10f64.powi(power)), ratio(10f64.powi(power)));
        writeln!(
            svg,
            r##"<path d="M{at:.1} {TOP}V{bottom}" stroke="#e4e7eb"/><text x="{at:.1}" y="{}" text-anchor="middle" fill="#616e7c">{label}</text>"##,
            bottom + 18.0
        )?;
    }
    for (index, bar) in bars.iter().enumerate() {
        let (top, end) = (TOP + PITCH * index as f64 + 5.0, x(bar.speed_up));
        let colour = if bar.is_ours { "#1971c2" } else { "#9aa5b1" };
        writeln!(
            svg,
            r#"<text x="{}" y="{baseline}" text-anchor="end">{}</text><rect x="{LEFT}" y="{top}" width="{:.1}" height="20" rx="2" fill="{colour}"/><text x="{:.1}" y="{baseline}" font-weight="bold">{}</text>"#,
            LEFT - 10.0,
            bar.label,
            end - LEFT,
            end + 6.0,
            ratio(bar.speed_up),
            baseline = top + 14.5,
        )?;
    }
    Ok(svg + "</svg>\n")
}
