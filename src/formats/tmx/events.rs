//! The elements of one of Tiled's files, whether it is XML or JSON.

use std::vec;

use quick_xml::{Reader, events::Event};

use super::json;
use crate::formats::{FormatError, files::line_breaks};

/// Every element has a start and an end, even if it is empty.
pub(super) enum Events<'a> {
    Xml {
        text: &'a str,
        reader: Reader<&'a [u8]>,
        /// The bytes whose line breaks have been counted.
        counted: usize,
    },
    Json(vec::IntoIter<(usize, Event<'a>)>),
}

impl<'a> Events<'a> {
    /// The content decides the format, since Tiled saves either under any name.
    pub fn of(text: &'a str) -> Result<Self, FormatError> {
        if text.trim_start().starts_with(['{', '[']) {
            return Ok(Self::Json(json::events(text)?.into_iter()));
        }
        if !text.trim_start().starts_with('<') {
            let first = text.lines().next().unwrap_or_default();
            return Err(FormatError::unexpected(1, "XML or JSON", first));
        }
        let mut reader = Reader::from_str(text);
        reader.expand_empty_elements(true);
        Ok(Self::Xml {
            text,
            reader,
            counted: 0,
        })
    }

    /// The next event. `line` is moved on to it.
    pub fn next(&mut self, line: &mut usize) -> Result<Event<'a>, FormatError> {
        let event = match self {
            Self::Xml {
                text,
                reader,
                counted,
            } => {
                let event = reader.read_event();
                let read = reader.buffer_position().clamp(*counted, text.len());
                *line += line_breaks(&text.as_bytes()[*counted..read]);
                *counted = read;
                event.map_err(|cause| FormatError::on_line(*line, cause))?
            }
            Self::Json(events) => {
                let (at, event) = events.next().unwrap_or((*line, Event::Eof));
                *line = at;
                event
            }
        };
        match event {
            Event::Eof => Err(FormatError::on_line(*line, "the file ends too soon")),
            event => Ok(event),
        }
    }
}
