//! The `.map` and `.scen` files of the Moving AI benchmarks (Sturtevant, 2012).

use bevy::prelude::*;

use super::{
    FormatError,
    rows::{numbered_lines, read_rows},
};
use crate::{grid::NavGrid, model::NavTerrain};

impl NavGrid {
    /// Reads a Moving AI `.map`: `.`, `G` and `S` are open, and `@`, `O`, `T` and `W` are blocked.
    /// The last line is row 0.
    ///
    /// Some scenarios of the Warcraft III maps start or end on water or trees, and so have no path.
    #[doc(alias = "movingai")]
    pub fn from_moving_ai(text: &str) -> Result<Self, FormatError> {
        Self::from_moving_ai_with(text, |_| None)
    }

    /// As [`Self::from_moving_ai`], but `terrain` may give any character, such as swamp's `S`,
    /// another meaning.
    pub fn from_moving_ai_with(
        text: &str,
        terrain: impl Fn(char) -> Option<NavTerrain>,
    ) -> Result<Self, FormatError> {
        let mut lines = numbered_lines(text);
        let size = read_header(&mut lines)?;
        Self::check_size(size, 1)?;
        let rows = lines.clone().count();
        if rows != size.y as usize {
            let last = numbered_lines(text).last().map_or(1, |(line, _)| line);
            let expected = format!("{} rows, as the header says", size.y);
            return Err(FormatError::unexpected(
                last,
                expected,
                &format!("{rows} rows"),
            ));
        }
        read_rows(text, lines, size, None, "one of `.GS@OTW`", |character| {
            terrain(character).or(match character {
                '.' | 'G' | 'S' => Some(NavTerrain::OPEN),
                '@' | 'O' | 'T' | 'W' => Some(NavTerrain::BLOCKED),
                _ => None,
            })
        })
    }
}

fn read_header<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<UVec2, FormatError> {
    let (mut width, mut height) = (None, None);
    for (line, text) in lines {
        let (key, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let number = || {
            value
                .trim()
                .parse::<u32>()
                .map_err(|_| FormatError::unexpected(line, "a whole number", value))
        };
        match (key.to_ascii_lowercase().as_str(), width.zip(height)) {
            ("type", _) => {}
            ("width", _) => width = Some(number()?),
            ("height", _) => height = Some(number()?),
            ("map", Some(size)) => return Ok(size.into()),
            _ => {
                return Err(FormatError::unexpected(
                    line,
                    "`type`, `height` and `width`, then `map`",
                    text,
                ));
            }
        }
    }
    Err(FormatError::Empty)
}

/// One row of a Moving AI `.scen` file: a query, and the length of its cheapest path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scenario {
    /// The map's file, as the row names it.
    pub map: String,
    /// The start, with rows counted up from the map's last line.
    pub start: IVec2,
    /// The goal, counted the same way.
    pub goal: IVec2,
    /// The published length.
    pub length: f64,
}

impl Scenario {
    /// Reads every row of a `.scen` file, whether tabs or spaces separate its fields.
    pub fn read_all(text: &str) -> Result<Vec<Self>, FormatError> {
        let is_version = |row: &str| {
            row.get(..7)
                .is_some_and(|word| word.eq_ignore_ascii_case("version"))
        };
        if numbered_lines(text).next().is_none() {
            return Err(FormatError::unexpected(1, "`version` or a scenario", ""));
        }
        let rows = numbered_lines(text).skip_while(|(_, row)| is_version(row));
        rows.map(|(line, row)| Self::read(line, row)).collect()
    }

    fn read(line: usize, row: &str) -> Result<Self, FormatError> {
        let fields: Vec<_> = row.split_whitespace().collect();
        // Counted from the end, since a map's name may hold spaces.
        let [
            _bucket,
            ref name @ ..,
            width,
            height,
            start_x,
            start_y,
            goal_x,
            goal_y,
            length,
        ] = fields[..]
        else {
            return Err(FormatError::unexpected(line, "9 fields", row));
        };
        // A number at the end of the name is a field too many, which would shift all the others.
        if name.is_empty() || matches!(name, [_, .., last] if last.parse::<f64>().is_ok()) {
            return Err(FormatError::unexpected(line, "9 fields", row));
        }
        let between = |field: &str, least: i32, most: i32, what: &str| {
            let number = field
                .parse()
                .ok()
                .filter(|number| (least..=most).contains(number));
            number.ok_or_else(|| {
                FormatError::unexpected(line, format!("{what}, from {least} to {most}"), field)
            })
        };
        let side = |field, what| between(field, 1, NavGrid::MAX_SIDE as i32, what);
        let last = IVec2::new(side(width, "a width")?, side(height, "a height")?) - 1;
        let cell = |x, y| {
            Ok::<_, FormatError>(IVec2::new(
                between(x, 0, last.x, "a column")?,
                last.y - between(y, 0, last.y, "a row")?,
            ))
        };
        let published = length
            .parse()
            .ok()
            .filter(|length| (0.0..f64::INFINITY).contains(length));
        Ok(Self {
            map: name.join(" "),
            start: cell(start_x, start_y)?,
            goal: cell(goal_x, goal_y)?,
            length: published.ok_or_else(|| FormatError::unexpected(line, "a length", length))?,
        })
    }
}
