//! A saved map as the text of a `.nav.ron` file.

use ron::{Options, extensions::Extensions, ser::PrettyConfig};

use super::Saved;
use crate::{formats::FormatError, nav_graph::NavGraph};

/// No `Some(..)`, and one pair of brackets after `Grid`.
fn ron_options() -> Options {
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

impl NavGraph {
    /// Reads the text of a `.nav.ron` file.
    pub fn from_ron(text: &str) -> Result<Self, FormatError> {
        let saved = ron_options().from_str::<Saved>(text.trim_start_matches('\u{feff}'));
        let saved = saved.map_err(|error| {
            let at = error.span.start;
            FormatError::at(
                format_args!("line {}, column {}", at.line, at.col),
                error.code,
            )
        });
        saved?.restore()
    }

    /// The text of a `.nav.ron` file. `Serialize` gives the same in any other format.
    ///
    /// Every [`WaypointId`](crate::map::WaypointId) and [`LinkId`](crate::map::LinkId) means the same on the map that is read back.
    /// Obstacles are left out, except [`ObstacleId::Fixed`](crate::map::ObstacleId::Fixed) ones. Of waypoints' data only a `String` is kept, as the waypoint's name.
    pub fn to_ron(&self) -> String {
        let config = PrettyConfig::new().new_line("\n");
        // Deep enough for a row of cells, a waypoint or an edge on each line.
        let config = config.depth_limit(if self.grid().is_some() { 4 } else { 3 });
        let text = ron_options().to_string_pretty(&Saved::of(self), config);
        text.expect("a saved map holds only what RON can write") + "\n"
    }
}
