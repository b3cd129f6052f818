//! From bytes to maps: a file or a folder for each format.

#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod canvas;
mod error;
mod files;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod json;
#[cfg(feature = "ldtk")]
mod ldtk;
mod level;
#[cfg(feature = "mesh")]
mod level_mesh;
mod moving_ai;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod names;
mod png;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod roles;
mod rows;
mod saved;
mod settings;
mod text;
#[cfg(feature = "tiled")]
mod tmx;
mod uniform;

pub use error::{FormatError, LevelError};
pub(crate) use files::{Files, check_length};
pub use level::LevelAsset;
pub use moving_ai::Scenario;
pub use settings::LevelSettings;
