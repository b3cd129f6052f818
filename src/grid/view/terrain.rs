//! A view's record of the terrain that it was made from.

use crate::{grid::nav_grid::CHUNK, model::SharedVec, task::yield_now};

/// Above this many cells, a copy of the terrain would take memory that an index needs. Below it a copy
/// is better, since an edit must copy whatever is shared before it writes.
const MAX_CELLS_COPIED: usize = 3000 * 3000;

#[derive(Clone)]
pub(in crate::grid) enum ViewTerrain {
    Copied(Vec<u8>),
    /// The grid's own, for a very large view.
    Shared(SharedVec<u8, CHUNK>),
}

impl ViewTerrain {
    /// Solid wall.
    pub fn blank(nodes: usize) -> Self {
        match Self::blank_bytes(nodes) {
            0 => Self::Shared(SharedVec::default()),
            bytes => Self::Copied(vec![0; bytes]),
        }
    }

    pub fn blank_bytes(nodes: usize) -> usize {
        nodes.next_multiple_of(CHUNK) * usize::from(nodes <= MAX_CELLS_COPIED)
    }

    /// By node. It is empty if the terrain is shared.
    #[inline(always)]
    pub fn copy(&self) -> &[u8] {
        match self {
            Self::Copied(terrain) => terrain,
            Self::Shared(_) => &[],
        }
    }

    #[inline(always)]
    pub fn get(&self, node: usize) -> u8 {
        match self {
            Self::Copied(terrain) => terrain[node],
            Self::Shared(terrain) => *terrain.get(node),
        }
    }

    /// So many nodes from `first` on. Those past the last are wall.
    #[inline(always)]
    pub fn read<const COUNT: usize>(&self, first: usize) -> [u8; COUNT] {
        let len = match self {
            Self::Copied(terrain) => terrain.len(),
            Self::Shared(terrain) => terrain.len(),
        };
        if first < len
            && let Some(&within) = self.chunk(first / CHUNK * CHUNK)[first % CHUNK..].first_chunk()
        {
            return within;
        }
        std::array::from_fn(|at| {
            if first + at < len {
                self.get(first + at)
            } else {
                0
            }
        })
    }

    /// The chunk that begins at the node `first`.
    pub fn chunk(&self, first: usize) -> &[u8] {
        match self {
            Self::Copied(terrain) => &terrain[first..first + CHUNK],
            Self::Shared(terrain) => {
                (terrain.chunks().nth(first / CHUNK)).map_or(&[0; CHUNK], |(_, chunk)| chunk)
            }
        }
    }

    /// Updates a copy. Shared terrain is replaced whole, by [`Self::finish`].
    pub fn write(&mut self, first: usize, chunk: &[u8]) {
        if let Self::Copied(terrain) = self {
            terrain[first..first + CHUNK].copy_from_slice(chunk);
        }
    }

    /// To be called once every chunk of `grid` that differs has been written.
    pub async fn finish(&mut self, grid: &SharedVec<u8, CHUNK>, needs_copy: bool) {
        match self {
            Self::Copied(_) => {}
            Self::Shared(terrain) if !needs_copy => *terrain = grid.clone(),
            Self::Shared(_) => {
                let mut copy = Vec::with_capacity(grid.chunks().len() * CHUNK);
                for (_, chunk) in grid.chunks() {
                    copy.extend_from_slice(chunk);
                    yield_now().await;
                }
                *self = Self::Copied(copy);
            }
        }
    }
}
