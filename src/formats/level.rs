//! A level in any format.

use std::{
    io,
    path::{Path, PathBuf},
};

use bevy::{prelude::*, tasks::futures::now_or_never};

use super::{
    Files, FormatError, LevelError, LevelSettings,
    files::{fetch, text_of},
    png,
};
use crate::{grid::NavGrid, model::Revision, nav_graph::NavGraph};

/// A parsed level file. `NavLevel` takes a handle to one; [`Self::read`] needs no `App`.
///
/// | Extension | Format | Feature |
/// |---|---|---|
/// | `.tmx` | Tiled | `tiled` |
/// | `.ldtk` | LDtk | `ldtk` |
/// | `.nav.ron` | A saved or hand-written map | `serde` |
/// | `.png` | An image, with a cell for each pixel | |
/// | `.txt` | Text, as [`NavGrid::from_ascii`] reads it | |
/// | `.map` | Moving AI | |
#[derive(Asset, TypePath, Clone, Debug)]
#[doc(alias("tiled", "tmx", "ldtk"))]
pub struct LevelAsset {
    file: PathBuf,
    content: Content,
    /// Differs for each reading of a file.
    pub(crate) revision: Revision,
    pub(super) warnings: Vec<String>,
    pub(super) legend: Option<String>,
    /// A mesh keeps the true shapes of objects, which a grid has only as cells.
    #[cfg(feature = "mesh")]
    pub(super) tiles_and_objects: Option<Box<(NavGrid, Vec<crate::model::Obstacle>)>>,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Map(Box<NavGraph>),
    /// Laid out on demand, since a world can be too large for one grid while its levels are not.
    #[cfg(feature = "ldtk")]
    Project(super::ldtk::Project),
}

impl<M: Into<NavGraph>> From<M> for Content {
    fn from(map: M) -> Self {
        Self::Map(Box::new(map.into()))
    }
}

impl LevelAsset {
    /// The size of the largest file that is read.
    pub const MAX_FILE_BYTES: u64 = 256 << 20;

    pub(super) fn new(file: &Path, content: impl Into<Content>) -> Self {
        Self {
            file: file.into(),
            content: content.into(),
            revision: Revision::fresh(),
            warnings: Vec::new(),
            legend: None,
            #[cfg(feature = "mesh")]
            tiles_and_objects: None,
        }
    }

    /// Reads the level at `path` in the format of its extension. `files` fetches that file and any
    /// that it refers to: `|path| std::fs::read(path)` takes them from disk.
    pub fn read(
        path: impl AsRef<Path>,
        settings: &LevelSettings,
        mut files: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self, LevelError> {
        now_or_never(Self::read_from(path.as_ref(), settings, &mut files))
            .expect("a reader waits only for its files, and a closure never does")
    }

    pub(crate) async fn read_from(
        path: &Path,
        settings: &LevelSettings,
        files: &mut impl Files,
    ) -> Result<Self, LevelError> {
        let in_this_file = |cause: FormatError| cause.in_file(path);
        let bytes = fetch(files, path).await;
        let bytes = bytes.map_err(|cause| in_this_file(FormatError::unusable(cause)))?;
        if bytes.is_empty() {
            return Err(in_this_file(FormatError::unusable("the file is empty")));
        }
        let text = || text_of(&bytes).map_err(in_this_file);
        let character = |character| settings.characters.get(&character).copied();
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let map = match extension.to_lowercase().as_str() {
            #[cfg(feature = "tiled")]
            "tmx" => return super::tmx::read(path, text()?, settings, files).await,
            #[cfg(feature = "ldtk")]
            "ldtk" => return super::ldtk::read(path, text()?, settings, files).await,
            #[cfg(feature = "serde")]
            "ron" => NavGraph::from_ron(text()?),
            "png" => png::read(&bytes, settings).map(NavGraph::from),
            "txt" => NavGrid::from_ascii_with(text()?, character).map(NavGraph::from),
            "map" => NavGrid::from_moving_ai_with(text()?, character).map(NavGraph::from),
            other => Err(FormatError::unusable(advice_on(other))),
        };
        Ok(Self::new(path, map.map_err(in_this_file)?))
    }

    /// The level's map. For an LDtk project that is every level of its first world, laid out.
    pub fn map(&self) -> Result<NavGraph, LevelError> {
        self.part(None)
    }

    /// One level of an LDtk project, placed at the origin, or one of its worlds. `name` is an
    /// identifier or an iid.
    pub fn map_of(&self, name: &str) -> Result<NavGraph, LevelError> {
        self.part(Some(name))
    }

    pub(crate) fn part(&self, name: Option<&str>) -> Result<NavGraph, LevelError> {
        let map = match (&self.content, name) {
            // A fresh cache, or the asset would keep the indexes of every map made from it alive.
            (Content::Map(map), None) => Ok(NavGraph {
                cache: default(),
                ..NavGraph::clone(map)
            }),
            (Content::Map(_), Some(name)) => Err(FormatError::unusable(format_args!(
                "the level {name:?} was chosen, but only LDtk projects hold several"
            ))),
            #[cfg(feature = "ldtk")]
            (Content::Project(project), name) => project.grid(name).map(NavGraph::from),
        };
        map.map_err(|cause| self.blame(cause))
    }

    pub(crate) fn blame(&self, cause: FormatError) -> LevelError {
        cause.in_file(&self.file)
    }

    /// What the designer should know, such as that nothing marks a wall. The asset loader logs these.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How each IntGrid value of an LDtk project was read. The asset loader logs it.
    pub fn legend(&self) -> Option<&str> {
        self.legend.as_deref()
    }
}

fn advice_on(extension: &str) -> String {
    let needs = |feature| format!("`.{extension}` files need bevy_navgraph's `{feature}` feature");
    match extension {
        "tmx" => needs("tiled"),
        "ldtk" => needs("ldtk"),
        "ron" => needs("serde"),
        "tmj" => "Tiled's JSON format is not read; save the map as `.tmx`".into(),
        "json" => "save a Tiled map as `.tmx`, or an LDtk project as `.ldtk`".into(),
        "ldtkl" => "this is one level of an LDtk project; load the `.ldtk` file".into(),
        _ => "a level's name must end in `.tmx`, `.ldtk`, `.nav.ron`, `.png`, `.txt` or `.map`"
            .into(),
    }
}
