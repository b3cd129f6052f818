//! Distance heuristics on a grid: octile, Chebyshev, Manhattan, hexagonal and Euclidean.

use bevy::prelude::*;

use super::{
    lattice::Lattice,
    movement::{Movement, STRAIGHT},
};
use crate::{
    model::{CellCost, Layout},
    search::{Cost, Heuristic, Node},
};

/// The least that it can cost to cover given distances along the axes. The third axis is that of
/// hexagons' cube coordinates, and zero for squares.
#[derive(Clone, Copy, Debug)]
pub(super) enum Metric {
    /// So much for each cell of the longest distance, and so much for each of the shorter.
    Steps {
        long: Cost,
        short: Cost,
    },
    Euclidean {
        per_cell: f64,
    },
}

impl Metric {
    pub fn new(heuristic: Heuristic, movement: Movement, cell_cost: CellCost) -> Self {
        let long = Cost::from(cell_cost) * Cost::from(STRAIGHT);
        let is_hex = movement.layout.is_hex();
        let short = match heuristic {
            Heuristic::Euclidean => {
                let scale = if is_hex {
                    std::f64::consts::FRAC_1_SQRT_2
                } else {
                    1.0
                };
                return Self::Euclidean {
                    per_cell: long as f64 * scale,
                };
            }
            _ if is_hex => 0,
            Heuristic::Auto if movement.has_diagonals() => {
                Cost::from(cell_cost) * Cost::from(movement.diagonal_length()) - long
            }
            Heuristic::Auto | Heuristic::Manhattan => long,
        };
        Self::Steps { long, short }
    }

    #[inline(always)]
    pub fn cost(self, apart: UVec3) -> Cost {
        match self {
            Self::Steps { long, short } => {
                long * Cost::from(apart.max_element()) + short * Cost::from(apart.x.min(apart.y))
            }
            Self::Euclidean { per_cell } => (apart.as_dvec3().length() * per_cell) as i64 as Cost,
        }
    }

    /// Four costs at once.
    #[inline(always)]
    pub fn costs(self, [x, y, z]: [Vec4; 3]) -> Vec4 {
        match self {
            Self::Steps { long, short } => {
                x.max(y).max(z) * long as i64 as f32 + x.min(y) * short as i64 as f32
            }
            Self::Euclidean { per_cell } => {
                (x * x + y * y + z * z).map(f32::sqrt) * per_cell as f32
            }
        }
    }
}

/// A node's floor, and its coordinates along a [`Metric`]'s axes.
#[inline(always)]
pub(super) fn coordinates(lattice: &Lattice, layout: Layout, node: Node) -> (i32, IVec3) {
    let cell = lattice.cell(node);
    let axial = layout.to_axial(cell.xy());
    (
        cell.floor,
        axial.extend(if layout.is_hex() {
            axial.element_sum()
        } else {
            0
        }),
    )
}

/// The estimate to one cell as if every floor were open ground, with stairs everywhere.
#[derive(Clone, Copy)]
pub(super) struct DistanceHeuristic {
    lattice: Lattice,
    layout: Layout,
    metric: Metric,
    goal: (i32, IVec3),
    /// The least that a change of floor costs, on top of any distance that it covers.
    cost_per_floor: Cost,
}

impl DistanceHeuristic {
    pub fn new(
        lattice: Lattice,
        layout: Layout,
        metric: Metric,
        goal: Node,
        cost_per_floor: Cost,
    ) -> Self {
        let goal = coordinates(&lattice, layout, goal);
        Self {
            lattice,
            layout,
            metric,
            goal,
            cost_per_floor,
        }
    }

    #[inline(always)]
    pub fn estimate(&self, node: Node) -> Cost {
        let (floor, here) = coordinates(&self.lattice, self.layout, node);
        self.metric.cost((here - self.goal.1).abs().as_uvec3())
            + self.cost_per_floor * Cost::from(floor.abs_diff(self.goal.0))
    }
}
