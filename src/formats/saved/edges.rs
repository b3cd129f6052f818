//! The saved form of a grid's thin walls, ledges and doors.

use serde::{Deserialize, Serialize};

use crate::{
    formats::FormatError,
    grid::NavGrid,
    model::{GridCell, NavTerrain},
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedEdge {
    from: GridCell,
    to: GridCell,
    #[serde(default = "wall")]
    terrain: NavTerrain,
    #[serde(default)]
    one_way: bool,
}

fn wall() -> NavTerrain {
    NavTerrain::BLOCKED
}

/// An edge that is the same both ways is listed once.
pub(super) fn saved_edges(grid: &NavGrid) -> Vec<SavedEdge> {
    let all = grid.edges().map(|(from, to, terrain)| SavedEdge {
        from,
        to,
        terrain,
        one_way: grid.edge(to, from) != Some(terrain),
    });
    all.filter(|edge| edge.one_way || (edge.from.y, edge.from.x) < (edge.to.y, edge.to.x))
        .collect()
}

pub(super) fn restore_edges(edges: Vec<SavedEdge>, grid: &mut NavGrid) -> Result<(), FormatError> {
    for (number, edge) in (1..).zip(edges) {
        let set = match edge.one_way {
            true => grid.set_edge_one_way(edge.from, edge.to, edge.terrain),
            false => grid.set_edge(edge.from, edge.to, edge.terrain),
        };
        set.map_err(|cause| FormatError::at(format_args!("edge {number}"), cause))?;
    }
    Ok(())
}
