//! The tiles of a layer, in each encoding, decoded no further than the layer's size.

use std::{borrow::Cow, fmt::Display, io::Read};

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy::prelude::*;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use crate::formats::{FormatError, files::line_breaks};

/// What the `tiled` crate is not shown of a map.
#[derive(Default)]
pub(super) struct TileData<'a> {
    /// The first global tile id of each tileset.
    pub first_gids: Vec<u32>,
    /// The tile layers, in the order of the file.
    pub layers: Vec<Vec<Block<'a>>>,
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Xml,
    Csv,
    Base64,
    Zlib,
    Gzip,
    Zstd,
}

impl Encoding {
    pub fn named(encoding: &str, compression: &str) -> Result<Self, String> {
        Ok(match (encoding, compression) {
            ("", "") => Self::Xml,
            ("csv", "") => Self::Csv,
            ("base64", "") => Self::Base64,
            ("base64", "zlib") => Self::Zlib,
            ("base64", "gzip") => Self::Gzip,
            ("base64", "zstd") => Self::Zstd,
            _ => {
                return Err(format!(
                    "encoding {encoding:?} with compression {compression:?} is not one of Tiled's"
                ));
            }
        })
    }
}

/// A rectangle of tiles: a whole layer, or a chunk of an infinite one.
pub(super) struct Block<'a> {
    pub line: usize,
    /// A chunk's top left tile.
    pub corner: Option<IVec2>,
    pub size: UVec2,
    pub encoding: Encoding,
    text: Cow<'a, str>,
    /// The ids of its `<tile>` elements.
    pub listed: Vec<u32>,
}

impl<'a> Block<'a> {
    pub fn new(line: usize, corner: Option<IVec2>, size: UVec2, encoding: Encoding) -> Self {
        Self {
            line,
            corner,
            size,
            encoding,
            text: default(),
            listed: Vec::new(),
        }
    }

    pub fn append(&mut self, text: Cow<'a, str>) {
        self.text += text;
    }

    pub fn is_blank(&self) -> bool {
        self.listed.is_empty() && self.text.trim().is_empty()
    }

    pub fn fault(&self, cause: impl Display) -> FormatError {
        FormatError::on_line(self.line, cause)
    }

    /// Four little-endian bytes for each tile, row by row. The size must have been checked.
    pub fn decode(&self) -> Result<Vec<u8>, FormatError> {
        let expected = self.size.element_product() as usize;
        let inflate = |stream: &mut dyn Read| {
            let mut bytes = Vec::new();
            let read = stream.take(expected as u64 * 4 + 4).read_to_end(&mut bytes);
            read.map(|_| bytes).map_err(|cause| self.undecodable(cause))
        };
        let bytes = match self.encoding {
            Encoding::Xml => self.listed.iter().flat_map(|id| id.to_le_bytes()).collect(),
            Encoding::Csv => self.csv(expected + 1)?,
            Encoding::Base64 => self.base64()?,
            Encoding::Zlib => inflate(&mut ZlibDecoder::new(&*self.base64()?))?,
            Encoding::Gzip => inflate(&mut GzDecoder::new(&*self.base64()?))?,
            Encoding::Zstd => {
                let packed = self.base64()?;
                let stream = StreamingDecoder::new(&*packed);
                inflate(&mut stream.map_err(|cause| self.undecodable(cause))?)?
            }
        };
        if bytes.len() == expected * 4 {
            return Ok(bytes);
        }
        let found = match bytes.len() / 4 {
            fewer if fewer < expected => fewer.to_string(),
            _ => "more".into(),
        };
        let UVec2 { x, y } = self.size;
        Err(self.fault(format_args!(
            "{x}×{y} takes {expected} tiles, but the data holds {found}"
        )))
    }

    fn undecodable(&self, cause: impl Display) -> FormatError {
        self.fault(format_args!("the tile data is broken: {cause}"))
    }

    fn base64(&self) -> Result<Vec<u8>, FormatError> {
        let unwrapped = || self.text.split_ascii_whitespace().collect::<String>();
        let bytes = STANDARD
            .decode(self.text.trim())
            .or_else(|_| STANDARD.decode(unwrapped()));
        bytes.map_err(|cause| self.undecodable(cause))
    }

    fn csv(&self, most: usize) -> Result<Vec<u8>, FormatError> {
        let text = self.text.trim_end().trim_end_matches(',');
        let (mut bytes, mut read) = (Vec::new(), 0);
        for field in text.split_terminator(',').take(most) {
            let id: u32 = field.trim_ascii().parse().map_err(|_| {
                let start = read + field.len() - field.trim_ascii_start().len();
                let line = self.line + line_breaks(&text.as_bytes()[..start]);
                FormatError::unexpected(line, "a tile's number", field.trim())
            })?;
            bytes.extend_from_slice(&id.to_le_bytes());
            read += field.len() + 1;
        }
        Ok(bytes)
    }
}
