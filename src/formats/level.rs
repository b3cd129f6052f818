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
    uniform::Uniform,
};
use crate::{grid::NavGrid, model::Revision, nav_graph::NavGraph};

/// A parsed level file. `NavLevel` takes a handle to one; [`Self::read`] needs no `App`.
///
/// | Extension | Format | Feature |
/// |---|---|---|
/// | `.tmx`, `.tmj`, `.json` | Tiled | `tiled` |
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
    #[cfg(feature = "mesh")]
    pub(super) true_shapes: Option<Box<super::level_mesh::TrueShapes>>,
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

    /// The extensions of levels, which the asset processor must be told of.
    pub(crate) const EXTENSIONS: [&str; 8] =
        ["tmx", "tmj", "json", "ldtk", "ron", "png", "txt", "map"];
    /// Those of the other files that a level may refer to.
    pub(crate) const PART_EXTENSIONS: [&str; 6] = ["tsx", "tsj", "tx", "tj", "xml", "ldtkl"];

    pub(super) fn new(file: &Path, content: impl Into<Content>) -> Self {
        Self {
            file: file.into(),
            content: content.into(),
            revision: Revision::fresh(),
            warnings: Vec::new(),
            legend: None,
            #[cfg(feature = "mesh")]
            true_shapes: None,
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
        let (map, deciding) = match extension.to_lowercase().as_str() {
            #[cfg(feature = "ldtk")]
            name if name == "ldtk" || name == "json" && text()?.contains("\"jsonVersion\"") => {
                return super::ldtk::read(path, text()?, settings, files).await;
            }
            #[cfg(feature = "tiled")]
            "tmx" | "tmj" | "json" => {
                return super::tmx::read(path, text()?, settings, files).await;
            }
            #[cfg(feature = "serde")]
            "ron" => (
                NavGraph::from_ron(text()?),
                "the file's `floors` and `legend`",
            ),
            "png" => (
                png::read(&bytes, settings).map(NavGraph::from),
                "`LevelSettings::dark_below`, `palette` and `empty`",
            ),
            "txt" => (
                NavGrid::from_ascii_with(text()?, character).map(NavGraph::from),
                "`LevelSettings::characters`",
            ),
            "map" => (
                NavGrid::from_moving_ai_with(text()?, character).map(NavGraph::from),
                "`LevelSettings::characters`",
            ),
            other => return Err(in_this_file(FormatError::unusable(advice_on(other)))),
        };
        let map = map.map_err(in_this_file)?;
        let uniform = map.grid().and_then(Uniform::of);
        let mut level = Self::new(path, map);
        level.warnings = Vec::from_iter(uniform.map(|it| it.warning("the level", deciding)));
        Ok(level)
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

    /// What the designer should know, such as that a level is all wall or all open. The asset loader logs these.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What was guessed from the names in a Tiled map or an LDtk project, and which settings change
    /// that. The asset loader logs it.
    pub fn legend(&self) -> Option<&str> {
        self.legend.as_deref()
    }
}

fn advice_on(extension: &str) -> String {
    let needs = |feature| format!("`.{extension}` files need bevy_navgraph's `{feature}` feature");
    match extension {
        "tmx" | "tmj" | "json" => needs("tiled"),
        "ldtk" => needs("ldtk"),
        "ron" => needs("serde"),
        "tsx" | "tsj" | "tx" | "tj" | "world" => {
            "this file of Tiled's is not a map; load a `.tmx` or `.tmj` file".into()
        }
        "ldtkl" => "this is one level of an LDtk project; load the `.ldtk` file".into(),
        _ => "a level's name must end in `.tmx`, `.tmj`, `.json`, `.ldtk`, `.nav.ron`, `.png`, \
              `.txt` or `.map`"
            .into(),
    }
}
