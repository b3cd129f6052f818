//! The tiles of a layer, in each encoding, decoded no further than the layer's size.

use std::{borrow::Cow, cmp::Ordering, fmt::Display, io::Read};

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy::prelude::*;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::formats::{FormatError, files::line_breaks};

/// The bits of a global tile id above these say how the tile is flipped or turned.
pub(super) const ID_BITS: u32 = 0x0fff_ffff;

/// The parts of a map that are decoded here, and not by the `tiled` crate.
#[derive(Default)]
pub(super) struct TileData<'a> {
    /// The first global tile id of each tileset.
    pub first_gids: Vec<u32>,
    /// The tile layers, in the order of the file.
    pub layers: Vec<Vec<Block<'a>>>,
}

impl TileData<'_> {
    /// A few small chunks can span a huge grid. If so, finds any broken one before the grid is made.
    pub fn check_if_sparse(&self, cells: u32) -> Result<(), FormatError> {
        const DENSE_CELLS_PER_BYTE: usize = 16;
        let chunks = self
            .layers
            .iter()
            .flatten()
            .filter(|block| block.corner.is_some());
        let bytes: usize = chunks.clone().map(|chunk| chunk.text.len()).sum();
        if cells as usize / DENSE_CELLS_PER_BYTE > bytes {
            for chunk in chunks {
                chunk.decode()?;
            }
        }
        Ok(())
    }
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

    pub fn error(&self, cause: impl Display) -> FormatError {
        FormatError::on_line(self.line, cause)
    }

    /// Reports the first tile of each row, and the row's global ids. The size must have been checked.
    pub fn for_each_row(
        &self,
        mut report: impl FnMut(IVec2, &[[u8; 4]]) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        let (bytes, corner) = (self.decode()?, self.corner.unwrap_or_default());
        let mut rows = (corner.y..).zip(bytes.as_chunks().0.chunks(self.size.x as usize));
        rows.try_for_each(|(y, row)| report(corner.with_y(y), row))
    }

    /// Four little-endian bytes for each tile, row by row.
    fn decode(&self) -> Result<Vec<u8>, FormatError> {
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
            Encoding::Zstd => self.zstd(expected * 4 + 4)?,
        };
        match bytes.len().cmp(&(expected * 4)) {
            Ordering::Equal => Ok(bytes),
            Ordering::Less => Err(self.miscounted(bytes.len() / 4)),
            Ordering::Greater => Err(self.miscounted("more")),
        }
    }

    fn miscounted(&self, found: impl Display) -> FormatError {
        let UVec2 { x, y } = self.size;
        self.error(format_args!(
            "{x}×{y} takes {} tiles, but the data holds {found}",
            x * y
        ))
    }

    fn undecodable(&self, cause: impl Display) -> FormatError {
        self.error(format_args!("the tile data is broken: {cause}"))
    }

    fn base64(&self) -> Result<Vec<u8>, FormatError> {
        let unwrapped = || self.text.split_ascii_whitespace().collect::<String>();
        let bytes = STANDARD
            .decode(self.text.trim())
            .or_else(|_| STANDARD.decode(unwrapped()));
        bytes.map_err(|cause| self.undecodable(cause))
    }

    /// Not as a stream, which would first fill whatever window the file asks for.
    fn zstd(&self, most: usize) -> Result<Vec<u8>, FormatError> {
        let packed = self.base64()?;
        let (mut unread, mut decoder) = (&packed[..], FrameDecoder::new());
        let enough = BlockDecodingStrategy::UptoBytes(most);
        let ended = decoder
            .init(&mut unread)
            .and_then(|()| decoder.decode_blocks(&mut unread, enough));
        match ended.map_err(|cause| self.undecodable(cause))? {
            true => Ok(decoder.collect().unwrap_or_default()),
            false => Err(self.miscounted("more")),
        }
    }

    fn csv(&self, most: usize) -> Result<Vec<u8>, FormatError> {
        let text = self.text.trim_end().trim_end_matches(',').as_bytes();
        let mut bytes = Vec::with_capacity(4 * most.min(text.len().div_ceil(2)));
        let mut unread = text;
        while !unread.is_empty() && bytes.len() < most * 4 {
            let (id, rest) = leading_id(unread).ok_or_else(|| {
                let unread = unread.trim_ascii_start();
                let line = self.line + line_breaks(&text[..text.len() - unread.len()]);
                let field = unread
                    .split(|&byte| byte == b',')
                    .next()
                    .unwrap_or_default();
                FormatError::unexpected(line, "a tile's number", &String::from_utf8_lossy(field))
            })?;
            bytes.extend_from_slice(&id.to_le_bytes());
            unread = rest;
        }
        Ok(bytes)
    }
}

/// The number in the first field, and the fields after it. Far quicker than splitting them first.
#[inline]
fn leading_id(fields: &[u8]) -> Option<(u32, &[u8])> {
    let [first @ b'0'..=b'9', tail @ ..] = fields.trim_ascii_start() else {
        return None;
    };
    let (mut id, mut rest) = (u32::from(first - b'0'), tail);
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        id = id.checked_mul(10)?.checked_add((digit - b'0').into())?;
        rest = tail;
    }
    match rest.trim_ascii_start() {
        [b',', rest @ ..] => Some((id, rest)),
        [] => Some((id, &[])),
        _ => None,
    }
}
