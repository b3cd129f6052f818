//! What every format of one character to a cell shares.

use bevy::prelude::*;

use super::FormatError;
use crate::{grid::NavGrid, model::NavTerrain};

/// Without any byte-order mark. A carriage return alone ends a line too.
fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let lines = text.trim_start_matches('\u{feff}').lines();
    lines.flat_map(|line| line.split('\r'))
}

/// The lines that are not blank, numbered from 1, without the space round them.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = (1..).zip(lines(text).map(str::trim));
    lines.filter(|(_, line)| !line.is_empty())
}

/// Every line from the first that has a character to the last, numbered from 1, with all its spaces.
pub(super) fn untrimmed_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = (1..).zip(lines(text.trim_end_matches(['\r', '\n'])));
    lines.skip_while(|(_, line)| line.is_empty())
}

/// The grid that `rows` draw, top row first. `allowed` names the characters that `terrain` knows.
/// With `padding` the rows are untrimmed, and it fills the short ones.
pub(super) fn read_rows<'a>(
    text: &str,
    rows: impl Iterator<Item = (usize, &'a str)>,
    size: UVec2,
    padding: Option<NavTerrain>,
    allowed: &'static str,
    terrain: impl Fn(char) -> Option<NavTerrain>,
) -> Result<NavGrid, FormatError> {
    NavGrid::check_size(size, 1)?;
    let width = size.x as usize;
    let mut cells = Vec::new();
    for (line, row) in rows {
        let first = cells.len();
        for (index, found) in row.chars().enumerate() {
            cells.push(terrain(found).ok_or_else(|| FormatError::UnknownCharacter {
                line,
                column: padding.map_or(indent(text, line), |_| 0) + index + 1,
                found,
                allowed,
            })?);
        }
        if let Some(padding) = padding {
            cells.resize(first + width, padding);
        }
        if cells.len() - first != width {
            return Err(FormatError::Ragged {
                line,
                found: cells.len() - first,
                expected: width,
            });
        }
    }
    let top = size.y as usize - 1;
    Ok(NavGrid::from_fn(size, |cell| {
        cells[(top - cell.y as usize) * width + cell.x as usize]
    })?)
}

fn indent(text: &str, line: usize) -> usize {
    let row = lines(text).nth(line - 1).unwrap_or_default();
    row.chars()
        .take_while(|character| character.is_whitespace())
        .count()
}
