//! Why a file could not be read.

use thiserror::Error;

use crate::map::MapError;

/// Why text could not be read as a map. Lines and columns count from 1, from the top left.
#[derive(Clone, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum FormatError {
    /// There are no rows.
    #[error("the map has no rows")]
    Empty,
    /// A row is longer or shorter than the others.
    #[error("line {line} has {found} cells, but the map is {expected} wide")]
    Ragged {
        /// Where.
        line: usize,
        /// The row's length.
        found: usize,
        /// The map's width.
        expected: usize,
    },
    /// A character stands for no terrain.
    #[error("line {line}, column {column}: {found:?} is not a map character; use {allowed}")]
    UnknownCharacter {
        /// Where.
        line: usize,
        /// Where in the line.
        column: usize,
        /// The character.
        found: char,
        /// What the format allows.
        allowed: &'static str,
    },
    /// A line is not what the format has there.
    #[error("line {line}: expected {expected}, found {found:?}")]
    Unexpected {
        /// Where.
        line: usize,
        /// What should be there.
        expected: String,
        /// What is there.
        found: String,
    },
    /// The map that the text describes is not allowed.
    #[error(transparent)]
    Map(#[from] MapError),
}

impl FormatError {
    pub(super) fn unexpected(line: usize, expected: impl Into<String>, found: &str) -> Self {
        Self::Unexpected {
            line,
            expected: expected.into(),
            found: found.chars().take(60).collect(),
        }
    }
}
