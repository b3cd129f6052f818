//! The [`Ground`] of whichever kind a map is.

use bevy::prelude::*;

use super::{kinds::with_map, map::NavGraph};
use crate::model::{Border, Ground, NavTerrain, ObstacleId};

impl Ground for NavGraph {
    fn terrain_at(&self, point: Vec3, ignored: &[ObstacleId]) -> NavTerrain {
        with_map!(&self.map, map => Ground::terrain_at(map, point, ignored))
    }

    fn borders(&self, line: [Vec3; 2], ignored: &[ObstacleId], report: impl FnMut(Border)) {
        with_map!(&self.map, map => map.borders(line, ignored, report));
    }
}
