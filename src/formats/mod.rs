//! From bytes to maps: a file for each format.

mod error;
mod moving_ai;
mod rows;
mod text;

pub use error::FormatError;
pub use moving_ai::Scenario;
