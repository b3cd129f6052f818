//! Seeing what the plugin does: diagnostics, gizmos and an egui panel.
//!
//! | Plugin | Feature | Shows |
//! |---|---|---|
//! | [`NavDiagnosticsPlugin`] | none | figures, through Bevy's diagnostics |
//! | `NavGizmosPlugin` | `gizmos` | the map, obstacles, paths and explored cells |
//! | `NavInspectorPlugin` | `inspector` | all of that, and a panel that tunes searches and agents |

mod diagnostics;
#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(feature = "inspector")]
mod inspector;

pub use diagnostics::NavDiagnosticsPlugin;
#[cfg(feature = "gizmos")]
pub use gizmos::{NavGizmos, NavGizmosPlugin};
#[cfg(feature = "inspector")]
pub use inspector::{NavInspector, NavInspectorPlugin};
