//! Markdown tables, and the figures in them.

use std::fmt;

use indicatif::HumanCount;

/// A Markdown table under a heading, padded so that it also reads in a terminal.
pub struct Table {
    title: String,
    note: String,
    /// The header, then the rows.
    lines: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &str, columns: &[&str]) -> Self {
        Self {
            title: title.into(),
            note: String::new(),
            lines: vec![columns.iter().map(|&column| column.into()).collect()],
        }
    }

    /// Sets the paragraph between the heading and the table.
    pub fn with_note(mut self, note: &str) -> Self {
        self.note = note.into();
        self
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.resize(self.lines[0].len(), String::new());
        self.lines.push(cells);
    }

    pub fn is_empty(&self) -> bool {
        self.lines.len() == 1
    }
}

impl fmt::Display for Table {
    /// Columns with nothing in them are left out.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}\n", self.title)?;
        if !self.note.is_empty() {
            writeln!(f, "{}\n", self.note)?;
        }
        let columns: Vec<_> = (0..self.lines[0].len())
            .filter(|&at| self.lines[1..].iter().any(|line| !line[at].is_empty()))
            .map(|at| {
                let widths = self.lines.iter().map(|line| line[at].chars().count());
                (at, widths.fold(1, usize::max))
            })
            .collect();
        for (index, line) in self.lines.iter().enumerate() {
            for &(at, width) in &columns {
                write!(f, "| {:width$} ", line[at])?;
            }
            writeln!(f, "|")?;
            if index == 0 {
                for &(_, width) in &columns {
                    write!(f, "|-{:-<width$}-", "")?;
                }
                writeln!(f, "|")?;
            }
        }
        Ok(())
    }
}

fn three_figures(value: f64) -> String {
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$}")
}

pub fn duration(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")]
        .into_iter()
        .find(|(scale, _)| seconds.abs() * scale >= 1.0)
        .unwrap_or((1e9, "ns"));
    format!("{} {unit}", three_figures(seconds * scale))
}

pub fn bytes(count: usize) -> String {
    format!("{} MB", three_figures(count as f64 / f64::from(1 << 20)))
}

pub fn ratio(value: f64) -> String {
    match value.round() as u64 {
        whole if whole >= 100 || whole as f64 == value => format!("{}×", HumanCount(whole)),
        _ => format!("{}×", three_figures(value)),
    }
}
