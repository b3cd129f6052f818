//! Gathers a map's tilesets and templates, and has the `tiled` crate read them all.

use std::{
    cell::Cell,
    collections::BTreeMap,
    io::{self, Read},
    path::{Path, PathBuf},
    slice,
};

use super::skeleton::{self, Excerpt, Skeleton};
use crate::formats::{
    Files, FormatError, LevelError,
    files::{fetch, normalise, resolve_relative, text_of},
};

/// A map, a template, its tileset and that tileset's template are as deep as real files go.
const MAX_OPEN_FILES: usize = 6;

pub(super) async fn parse(
    path: &Path,
    map: Skeleton,
    files: &mut impl Files,
) -> Result<tiled::Map, LevelError> {
    let mut skeletons = BTreeMap::from([(normalise(path), map)]);
    let mut pending = vec![normalise(path)];
    while let Some(file) = pending.pop() {
        let references = skeletons
            .get_mut(&file)
            .map(|skeleton| std::mem::take(&mut skeleton.references));
        for Excerpt { line, text } in references.unwrap_or_default() {
            let other = resolve_relative(&file, &text);
            if skeletons.contains_key(&other) {
                continue;
            }
            let bytes = fetch(files, &other).await.map_err(|cause| {
                FormatError::on_line(line, format_args!("cannot read {text:?}: {cause}"))
                    .in_file(&file)
            })?;
            let read = text_of(&bytes).and_then(skeleton::read);
            skeletons.insert(
                other.clone(),
                read.map_err(|cause| cause.in_file(&other))?.0,
            );
            pending.push(other);
        }
    }
    let reader = SkeletonReader {
        skeletons: &skeletons,
        position: &Cell::new((path, 1)),
        open: &Cell::new(0),
    };
    tiled::Loader::with_reader(reader)
        .load_tmx_map(path)
        .map_err(|cause| {
            let (file, line) = reader.position.get();
            FormatError::on_line(line, cause).in_file(file)
        })
}

/// Feeds skeletons to `tiled` a tag at a time, to learn where an error is: `tiled` does not say.
#[derive(Clone, Copy)]
struct SkeletonReader<'a, 'b> {
    skeletons: &'a BTreeMap<PathBuf, Skeleton>,
    /// The file and line of the last tag read.
    position: &'b Cell<(&'a Path, usize)>,
    open: &'b Cell<usize>,
}

impl<'a, 'b> tiled::ResourceReader for SkeletonReader<'a, 'b> {
    type Resource = OpenFile<'a, 'b>;
    type Error = io::Error;

    fn read_from(&mut self, path: &Path) -> io::Result<Self::Resource> {
        if self.open.get() == MAX_OPEN_FILES {
            return Err(io::Error::other("the file refers back to itself"));
        }
        let found = self.skeletons.get_key_value(&normalise(path));
        let (path, skeleton) = found.ok_or(io::ErrorKind::NotFound)?;
        self.open.update(|open| open + 1);
        Ok(OpenFile {
            reader: *self,
            path,
            tags: skeleton.tags.iter(),
            unread: &[],
        })
    }
}

struct OpenFile<'a, 'b> {
    reader: SkeletonReader<'a, 'b>,
    path: &'a Path,
    tags: slice::Iter<'a, Excerpt>,
    unread: &'a [u8],
}

impl Read for OpenFile<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty()
            && let Some(tag) = self.tags.next()
        {
            self.reader.position.set((self.path, tag.line));
            self.unread = tag.text.as_bytes();
        }
        self.unread.read(buffer)
    }
}

impl Drop for OpenFile<'_, '_> {
    fn drop(&mut self) {
        self.reader.open.update(|open| open - 1);
    }
}
