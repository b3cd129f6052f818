//! The parts of a view that an edit has touched, cut up so that refreshing them can yield.

use std::ops::Range;

use bevy::prelude::*;

use super::lattice::Lattice;
use crate::task::yield_now;

/// The cells refreshed between yields.
const CELLS_PER_SLICE: usize = 8192;

/// A rectangle of positions in a [`Lattice`].
#[derive(Clone, Debug)]
pub(super) struct Area {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Area {
    /// The nodes of each row, in an array whose rows are `stride` long.
    pub fn spans(&self, stride: u32) -> impl Iterator<Item = Range<usize>> + use<> {
        let Range { start, end } = self.columns;
        let span = move |row: u32| (row * stride + start) as usize..(row * stride + end) as usize;
        self.rows.clone().map(span)
    }

    pub fn transposed(&self) -> Self {
        Self {
            columns: self.rows.clone(),
            rows: self.columns.clone(),
        }
    }
}

/// Adds the positions from `first` to `last`, in memory order, to a list of areas, merging where
/// that wastes little.
pub(super) fn add_stretch(dirty: &mut Vec<Area>, lattice: &Lattice, [first, last]: [UVec2; 2]) {
    const NEAR: u32 = 64;
    for row in first.y..=last.y {
        let start = if row == first.y { first.x } else { 0 };
        let end = if row == last.y {
            last.x + 1
        } else {
            lattice.stride
        };
        match dirty.last_mut() {
            Some(Area { columns, rows })
                if row <= rows.end
                    && start <= columns.end + NEAR
                    && columns.start <= end + NEAR =>
            {
                *columns = columns.start.min(start)..columns.end.max(end);
                rows.end = row + 1;
            }
            _ => dirty.push(Area {
                columns: start..end,
                rows: row..row + 1,
            }),
        }
    }
}

/// Cuts an area into bands that are quick to refresh.
pub(super) fn bands(Area { columns, rows }: Area) -> impl Iterator<Item = Area> {
    let height = (CELLS_PER_SLICE / columns.len().max(1)).max(16);
    rows.clone().step_by(height).map(move |row| Area {
        columns: columns.clone(),
        rows: row..rows.end.min(row + height as u32),
    })
}

/// Yields after each [`CELLS_PER_SLICE`] of cells.
#[derive(Default)]
pub(super) struct YieldBudget(usize);

impl YieldBudget {
    pub async fn spend(&mut self, area: &Area) {
        self.0 += area.columns.len() * area.rows.len();
        if self.0 >= CELLS_PER_SLICE {
            self.0 = 0;
            yield_now().await;
        }
    }
}
