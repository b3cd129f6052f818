//! Fetching a level's files, and turning them into text.

use std::{io, path::Path};

use super::{FormatError, LevelAsset};

/// Where the files that a level refers to come from.
pub(crate) trait Files {
    async fn read(&mut self, path: &Path) -> io::Result<Vec<u8>>;
}

impl<F: FnMut(&Path) -> io::Result<Vec<u8>>> Files for F {
    async fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self(path)
    }
}

pub(crate) fn check_length(bytes: u64) -> io::Result<()> {
    let most = LevelAsset::MAX_FILE_BYTES;
    if bytes > most {
        let cause = format!("it holds {bytes} bytes, and the limit is {most}");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(())
}

pub(super) async fn fetch(files: &mut impl Files, path: &Path) -> io::Result<Vec<u8>> {
    let bytes = files.read(path).await?;
    check_length(bytes.len() as u64)?;
    Ok(bytes)
}

/// UTF-8, without any byte-order mark.
pub(super) fn text_of(bytes: &[u8]) -> Result<&str, FormatError> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = 1 + line_breaks(&bytes[..error.valid_up_to()]);
        FormatError::on_line(line, "this is not UTF-8 text; save the file as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}'))
}

pub(super) fn line_breaks(bytes: &[u8]) -> usize {
    // Sums of bytes vectorise far better than a count does.
    let in_run = |run: &[u8]| run.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
    bytes.chunks(128).map(|run| usize::from(in_run(run))).sum()
}

/// `path` with each `..` resolved, as the asset server's watcher spells it.
#[cfg(any(feature = "tiled", feature = "ldtk"))]
pub(super) fn normalise(path: &Path) -> std::path::PathBuf {
    use std::path::{Component, PathBuf};

    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            _ => normal.push(part),
        }
    }
    normal
}

/// Resolves `relative` against the folder of `file`.
#[cfg(any(feature = "tiled", feature = "ldtk"))]
pub(super) fn resolve_relative(file: &Path, relative: &str) -> std::path::PathBuf {
    normalise(&file.with_file_name("").join(relative))
}
