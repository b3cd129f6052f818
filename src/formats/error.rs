//! Why a file could not be read.

use std::{fmt::Display, path::PathBuf};

use thiserror::Error;

use crate::model::MapError;

/// Why a file could not be read as a map. Lines and columns count from 1, from the top left.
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
    /// Something is wrong at one place in the file.
    #[error("{place}: {cause}")]
    Invalid {
        /// A line, a layer, a pixel or the like.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// The file as a whole cannot be used.
    #[error("{0}")]
    Unusable(String),
    /// The map that the text describes is not allowed.
    #[error(transparent)]
    Map(#[from] MapError),
}

/// Why a level could not be read.
#[derive(Clone, Debug, PartialEq, Error)]
#[error("{}: {cause}", file.display())]
#[non_exhaustive]
pub struct LevelError {
    /// The level's file, or the tileset or other file of the level that is at fault.
    pub file: PathBuf,
    /// What is wrong, and where in that file.
    pub cause: FormatError,
}

impl FormatError {
    pub(super) fn at(place: impl Display, cause: impl Display) -> Self {
        Self::Invalid {
            place: place.to_string(),
            cause: cause.to_string(),
        }
    }

    pub(super) fn on_line(line: usize, cause: impl Display) -> Self {
        Self::at(format_args!("line {line}"), cause)
    }

    pub(super) fn unusable(cause: impl Display) -> Self {
        Self::Unusable(cause.to_string())
    }

    pub(super) fn in_file(self, file: impl Into<PathBuf>) -> LevelError {
        LevelError {
            file: file.into(),
            cause: self,
        }
    }

    pub(super) fn unexpected(line: usize, expected: impl Into<String>, found: &str) -> Self {
        Self::Unexpected {
            line,
            expected: expected.into(),
            found: found.chars().take(60).collect(),
        }
    }
}
