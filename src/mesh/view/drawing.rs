//! The edges of a view's polygons, for drawing.

use bevy::prelude::*;

use super::MeshView;
use crate::{
    mesh::tiling::{NO_CORNER, Spot},
    task::yield_now,
};

/// What lies beyond an edge.
#[derive(Clone, Copy)]
pub(crate) enum EdgeKind {
    Portal,
    /// Ground of another cost.
    Border,
    Wall,
}

impl MeshView {
    /// About `limit` edges at most, of the tiles that are nearest a point. Each comes once.
    pub(crate) async fn edges_near(&self, focus: Vec3, limit: usize) -> Vec<([Vec3; 2], EdgeKind)> {
        let (tiling, focus, mut edges) = (&self.tiling, self.mesh.drawn(focus), Vec::new());
        let mut tiles: Vec<_> = (0..tiling.tiles.len() as u32).collect();
        tiles.sort_by_cached_key(|&tile| {
            tiling
                .frame
                .tile_bounds(tile)
                .centre()
                .distance_squared(focus)
                .to_bits()
        });
        for tile in tiles {
            for polygon in tiling.polygons_of(tile) {
                for (edge, line) in tiling
                    .sides(polygon)
                    .filter(|(edge, _)| polygon < edge.beyond)
                {
                    let kind = match (edge.is_wall(), edge.crossings) {
                        (true, _) => EdgeKind::Wall,
                        (false, NO_CORNER) => EdgeKind::Portal,
                        (false, _) => EdgeKind::Border,
                    };
                    let [from, to] = line.map(|at| self.point(Spot { polygon, at }));
                    let mut points = self.mesh.draped([from; 2]);
                    points.extend(self.mesh.draped([from, to]));
                    edges.extend(points.array_windows().map(|&line| (line, kind)));
                }
            }
            if edges.len() >= limit {
                break;
            }
            yield_now().await;
        }
        edges
    }
}
