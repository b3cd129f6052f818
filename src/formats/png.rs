//! Images, with a cell for each pixel.

use std::io::Cursor;

use bevy::prelude::*;
use image::{DynamicImage, ImageDecoder, Limits, codecs::png::PngDecoder};

use super::{FormatError, LevelSettings};
use crate::grid::NavGrid;

/// Deflate shrinks by at most 1032 to 1, and a pixel takes at least one bit.
const MAX_PIXELS_PER_BYTE: u64 = 1032 * 8;
const OPAQUE_FROM: u8 = 128;

pub(super) fn read(bytes: &[u8], settings: &LevelSettings) -> Result<NavGrid, FormatError> {
    let broken = |cause| FormatError::unusable(format_args!("the PNG image is broken: {cause}"));
    let decoder = PngDecoder::with_limits(Cursor::new(bytes), Limits::default()).map_err(broken)?;
    let size = UVec2::from(decoder.dimensions());
    NavGrid::check_size(size, 1)?;
    let has_end = bytes
        .windows(4)
        .rev()
        .any(|chunk_name| chunk_name == b"IEND");
    if !has_end || u64::from(size.element_product()) > bytes.len() as u64 * MAX_PIXELS_PER_BYTE {
        return Err(FormatError::unusable(format_args!(
            "the PNG image of {}×{} pixels is cut short, at {} bytes",
            size.x,
            size.y,
            bytes.len()
        )));
    }
    let image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    if !settings.palette.is_empty() {
        return by_palette(size, &image.into_rgba8(), settings);
    }
    let (dark_below, empty) = (settings.dark_below, settings.empty.0);
    // Rec. 601 weights, in 256ths.
    let brightness = |red: u8, green: u8, blue: u8| {
        ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue)) >> 8) as u8
    };
    let terrain = move |brightness: u8, alpha: u8| match alpha {
        OPAQUE_FROM.. => u8::from(brightness >= dark_below),
        _ => empty,
    };
    match image {
        DynamicImage::ImageLuma8(grey) => by_pixel(size, &grey, |[grey]| terrain(grey, u8::MAX)),
        DynamicImage::ImageRgb8(colour) => by_pixel(size, &colour, |[red, green, blue]| {
            terrain(brightness(red, green, blue), u8::MAX)
        }),
        other => by_pixel(size, &other.into_rgba8(), |[red, green, blue, alpha]| {
            terrain(brightness(red, green, blue), alpha)
        }),
    }
}

fn by_pixel<const CHANNELS: usize>(
    size: UVec2,
    samples: &[u8],
    terrain: impl Fn([u8; CHANNELS]) -> u8,
) -> Result<NavGrid, FormatError> {
    let (pixels, _) = samples.as_chunks::<CHANNELS>();
    Ok(NavGrid::from_rows(size, 1, |first, row| {
        let from_top = (size.y - 1 - first.y as u32) as usize;
        let pixels = &pixels[from_top * row.len()..];
        for (cell, &pixel) in row.iter_mut().zip(pixels) {
            *cell = terrain(pixel);
        }
    })?)
}

fn by_palette(size: UVec2, rgba: &[u8], settings: &LevelSettings) -> Result<NavGrid, FormatError> {
    let terrain = |(index, &[red, green, blue, alpha]): (u32, &[u8; 4])| {
        if alpha < OPAQUE_FROM {
            return Ok(settings.empty.0);
        }
        let entry = (settings.palette.iter()).find(|(colour, _)| *colour == [red, green, blue]);
        entry.map(|(_, terrain)| terrain.0).ok_or_else(|| {
            FormatError::at(
                format_args!(
                    "pixel ({}, {}) from the top left",
                    index % size.x,
                    index / size.x
                ),
                format_args!("its colour, [{red}, {green}, {blue}], is not in the palette"),
            )
        })
    };
    let terrains = (0..).zip(rgba.as_chunks().0).map(terrain);
    by_pixel(
        size,
        &terrains.collect::<Result<Vec<_>, _>>()?,
        |[terrain]| terrain,
    )
}
