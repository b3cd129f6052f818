//! Gathers a map's tilesets and templates, and has the `tiled` crate read them all.

use std::{
    cell::Cell,
    collections::BTreeMap,
    io::{self, Read},
    path::{Path, PathBuf},
    slice,
};

use super::outline::{self, Excerpt, Outline};
use crate::formats::{
    Files, FormatError, LevelError,
    files::{beside, fetch, text_of, tidied},
};

/// A map, a template, its tileset and that tileset's template are as deep as real files go.
const MAX_OPEN_FILES: usize = 6;

pub(super) async fn parse(
    path: &Path,
    map: Outline,
    files: &mut impl Files,
) -> Result<tiled::Map, LevelError> {
    let mut outlines = BTreeMap::from([(tidied(path), map)]);
    let mut unsearched = vec![tidied(path)];
    while let Some(file) = unsearched.pop() {
        let references = outlines
            .get_mut(&file)
            .map(|outline| std::mem::take(&mut outline.references));
        for Excerpt { line, text } in references.unwrap_or_default() {
            let other = beside(&file, &text);
            if outlines.contains_key(&other) {
                continue;
            }
            let bytes = fetch(files, &other).await.map_err(|cause| {
                FormatError::on_line(line, format_args!("cannot read {text:?}: {cause}"))
                    .in_file(&file)
            })?;
            let read = text_of(&bytes).and_then(outline::read);
            outlines.insert(
                other.clone(),
                read.map_err(|cause| cause.in_file(&other))?.0,
            );
            unsearched.push(other);
        }
    }
    let shelf = Shelf {
        outlines: &outlines,
        place: &Cell::new((path, 1)),
        open: &Cell::new(0),
    };
    tiled::Loader::with_reader(shelf)
        .load_tmx_map(path)
        .map_err(|cause| {
            let (file, line) = shelf.place.get();
            FormatError::on_line(line, cause).in_file(file)
        })
}

/// Serves outlines a tag at a time, since `tiled` does not say where it failed.
#[derive(Clone, Copy)]
struct Shelf<'a, 'b> {
    outlines: &'a BTreeMap<PathBuf, Outline>,
    /// The file and line of the last tag served.
    place: &'b Cell<(&'a Path, usize)>,
    open: &'b Cell<usize>,
}

impl<'a, 'b> tiled::ResourceReader for Shelf<'a, 'b> {
    type Resource = OpenFile<'a, 'b>;
    type Error = io::Error;

    fn read_from(&mut self, path: &Path) -> io::Result<Self::Resource> {
        if self.open.get() == MAX_OPEN_FILES {
            return Err(io::Error::other("the file refers back to itself"));
        }
        let found = self.outlines.get_key_value(&tidied(path));
        let (path, outline) = found.ok_or(io::ErrorKind::NotFound)?;
        self.open.update(|open| open + 1);
        Ok(OpenFile {
            shelf: *self,
            path,
            tags: outline.tags.iter(),
            unread: &[],
        })
    }
}

struct OpenFile<'a, 'b> {
    shelf: Shelf<'a, 'b>,
    path: &'a Path,
    tags: slice::Iter<'a, Excerpt>,
    unread: &'a [u8],
}

impl Read for OpenFile<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty()
            && let Some(tag) = self.tags.next()
        {
            self.shelf.place.set((self.path, tag.line));
            self.unread = tag.text.as_bytes();
        }
        self.unread.read(buffer)
    }
}

impl Drop for OpenFile<'_, '_> {
    fn drop(&mut self) {
        self.shelf.open.update(|open| open - 1);
    }
}
