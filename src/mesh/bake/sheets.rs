//! Sorting a tile's floors into sheets, each of which becomes a layer of the mesh.
//!
//! A sheet has one floor at most in a column, and those of its floors that touch are joined.

use bevy::prelude::*;

use super::{
    lattice::TILE,
    voxels::{STEPS, Voxels, columns},
};

const SIDE: i32 = TILE as i32;
const NONE: u32 = u32::MAX;
const MAX_SHEETS: usize = 256;

pub(super) struct Sheet {
    /// By column, row after row.
    spans: Vec<u32>,
}

impl Sheet {
    /// `None` if it takes too many. Lower floors go first, and each keeps to the sheet of a neighbour if it can.
    pub fn sort(voxels: &Voxels) -> Option<Vec<Self>> {
        let open = |column| {
            voxels
                .spans(column)
                .filter(|&span| voxels.is_open(span))
                .map(move |span| (column, span))
        };
        let mut floors: Vec<_> = columns(0..=SIDE - 1).flat_map(open).collect();
        floors.sort_by_key(|&(_, span)| voxels.floors.spans[span].y);
        let (mut sheets, mut sheet_of) =
            (Vec::<Self>::new(), vec![None; voxels.floors.spans.len()]);
        for (column, span) in floors {
            let joined = [0, 1, 2, 3].map(|direction| voxels.beside(column, span, direction));
            let preferred = joined.iter().filter_map(|&next| sheet_of[next?]).max();
            let fits = |&sheet: &usize| sheets[sheet].fits(voxels, column, span, joined);
            let sheet = preferred
                .into_iter()
                .chain(0..sheets.len())
                .find(fits)
                .unwrap_or(sheets.len());
            if sheet == MAX_SHEETS {
                return None;
            }
            if sheet == sheets.len() {
                sheets.push(Self {
                    spans: vec![NONE; (SIDE * SIDE) as usize],
                });
            }
            sheets[sheet].spans[(column.y * SIDE + column.x) as usize] = span as u32;
            sheet_of[span] = Some(sheet);
        }
        Some(sheets)
    }

    #[inline]
    fn fits(
        &self,
        voxels: &Voxels,
        column: IVec2,
        span: usize,
        joined: [Option<usize>; 4],
    ) -> bool {
        let floors = &voxels.floors;
        let is_level = |other: usize| {
            floors.spans[other].y.abs_diff(floors.spans[span].y) <= floors.walkable_climb * 2
        };
        self.span(column).is_none()
            && STEPS.into_iter().zip(joined).all(|(step, joined)| {
                self.span(column + step)
                    .is_none_or(|other| Some(other) == joined)
                    && self.span(column + step + step.perp()).is_none_or(is_level)
            })
    }

    #[inline]
    pub fn span(&self, column: IVec2) -> Option<usize> {
        let is_inside = column.as_uvec2().max_element() < SIDE as u32;
        let span = is_inside.then(|| self.spans[(column.y * SIDE + column.x) as usize])?;
        (span != NONE).then_some(span as usize)
    }
}
