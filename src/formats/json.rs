//! Parsing JSON, with the place of any error.

use serde::Deserialize;

use super::FormatError;

pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, FormatError> {
    serde_json::from_str(text).map_err(|error| {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        FormatError::at(format_args!("line {line}, column {column}"), cause)
    })
}
