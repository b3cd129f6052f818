//! Finer crossings of the borders between costs, for a path that is short and ends near one.

use bevy::math::DVec2;

use super::{MeshView, sorted};
use crate::mesh::{
    geometry::{Bounds, distance_squared_to},
    tiling::{NEAR_BORDER, NO_CORNER},
};

/// The spacing of crossings can add about a quarter of itself to a path at each end, at the higher cost. That
/// is 2% of a path that costs this many spacings.
const SHORT_PATH: f64 = 25.0;

impl MeshView {
    /// Whether a path of this cost between two ends may be over 2% too expensive.
    pub(in crate::mesh) fn needs_finer_crossings(&self, ends: [DVec2; 2], cost: f32) -> bool {
        let (tiling, spacing) = (&self.tiling, self.mesh.sites.size);
        let is_short = |rate: f32| f64::from(cost) < SHORT_PATH * spacing * f64::from(rate);
        let is_near_border = |end: DVec2| {
            let reach = spacing * NEAR_BORDER;
            let near = tiling.polygons_in(Bounds::around(end, reach));
            near.into_iter()
                .filter(|&polygon| is_short(tiling.polygon(polygon).cost))
                .any(|polygon| {
                    tiling.sides(polygon).any(|(edge, line)| {
                        edge.crossings != NO_CORNER
                            && distance_squared_to(line, end) <= reach * reach
                    })
                })
        };
        self.uniform_cost().is_none()
            && cost > 0.0
            && is_short(self.costs[1])
            && ends.into_iter().any(is_near_border)
    }

    /// The same polygons, with more crossings near `ends`.
    pub(in crate::mesh) fn with_finer_crossings(&self, ends: [DVec2; 2]) -> Self {
        let (mut view, spacing) = (self.clone(), self.mesh.sites.size);
        let tiles = ends.map(|end| {
            self.tiling
                .frame
                .tiles_in(Bounds::around(end, spacing * NEAR_BORDER))
        });
        for tile in sorted(tiles.into_iter().flatten()) {
            view.tiling.survey(tile, self.profile(), spacing, &ends);
        }
        view.count_tiles();
        view
    }
}
