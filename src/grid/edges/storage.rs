//! The terrain on the sides of a grid's cells, stored only where there is some.

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;

use crate::{
    grid::movement::{DIRECTIONS, direction_of},
    model::NavTerrain,
    search::Node,
};

const CHUNK: usize = 256;

/// The terrain that each step out of one cell crosses, in the order of [`DIRECTIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grid) struct Sides([u8; 8]);

impl Sides {
    pub const OPEN: Self = Self([NavTerrain::OPEN.0; 8]);

    /// Open for anything but a step to a neighbour.
    #[inline]
    pub fn toward(self, step: IVec2) -> NavTerrain {
        if step == IVec2::ZERO || step.abs().max_element() > 1 {
            return NavTerrain::OPEN;
        }
        NavTerrain(self.0[usize::from(direction_of(step.x, step.y))])
    }

    /// Each step that is not open, and what it crosses.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (IVec2, NavTerrain)> {
        let sides = DIRECTIONS.into_iter().zip(self.0.map(NavTerrain));
        sides.filter(|&(_, terrain)| terrain != NavTerrain::OPEN)
    }
}

type Chunk = [Sides; CHUNK];

/// [`Sides`] by node, in chunks that clones share. A chunk with no edges takes no memory, and nor
/// does a grid with none.
#[derive(Clone, Debug, Default)]
pub(in crate::grid) struct CellEdges(Option<Arc<Table>>);

#[derive(Clone, Debug, Default)]
struct Table {
    chunks: Vec<Option<Arc<Chunk>>>,
    /// How many of them are present.
    used: usize,
}

impl CellEdges {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    fn chunks(&self) -> &[Option<Arc<Chunk>>] {
        self.0.as_ref().map_or(&[], |table| &table.chunks)
    }

    #[inline]
    fn chunk(&self, index: usize) -> Option<&Chunk> {
        self.chunks().get(index)?.as_deref()
    }

    #[inline]
    pub fn sides(&self, node: Node) -> Sides {
        let chunk = self.chunk(node as usize / CHUNK);
        chunk.map_or(Sides::OPEN, |chunk| chunk[node as usize % CHUNK])
    }

    /// Sets what one step crosses. Returns whether that is a change.
    pub fn set(&mut self, node: Node, step: IVec2, terrain: NavTerrain) -> bool {
        if self.sides(node).toward(step) == terrain {
            return false;
        }
        let (table, index) = (
            Arc::make_mut(self.0.get_or_insert_default()),
            node as usize / CHUNK,
        );
        table.chunks.resize(table.chunks.len().max(index + 1), None);
        let slot = &mut table.chunks[index];
        table.used += usize::from(slot.is_none());
        let chunk = Arc::make_mut(slot.get_or_insert_with(|| Arc::new([Sides::OPEN; CHUNK])));
        chunk[node as usize % CHUNK].0[usize::from(direction_of(step.x, step.y))] = terrain.0;
        if terrain == NavTerrain::OPEN && *chunk == [Sides::OPEN; CHUNK] {
            *slot = None;
            table.used -= 1;
        }
        self.0.take_if(|table| table.used == 0);
        true
    }

    /// The nodes of a range that have any edge.
    #[inline]
    pub fn within(&self, nodes: Range<usize>) -> impl Iterator<Item = (Node, Sides)> {
        let indexes = nodes.start / CHUNK..nodes.end.div_ceil(CHUNK);
        let present = indexes.filter_map(|index| Some((index * CHUNK, self.chunk(index)?)));
        present.flat_map(move |(first, chunk)| {
            (nodes.start.max(first)..nodes.end.min(first + CHUNK))
                .map(move |node| (node as Node, chunk[node % CHUNK]))
                .filter(|&(_, sides)| sides != Sides::OPEN)
        })
    }

    /// Every node that has any edge.
    pub fn iter(&self) -> impl Iterator<Item = (Node, Sides)> {
        self.within(0..self.chunks().len() * CHUNK)
    }

    /// Each step that crosses another terrain than in `older`: its node, the old terrain and the
    /// new. Chunks that the two share are not read.
    pub fn differences<'a>(
        &'a self,
        older: &'a Self,
    ) -> impl Iterator<Item = (Node, [NavTerrain; 2])> {
        let is_shared = self.0.as_ref().map(Arc::as_ptr) == older.0.as_ref().map(Arc::as_ptr);
        let count = if is_shared {
            0
        } else {
            self.chunks().len().max(older.chunks().len())
        };
        let address = |edges: &Self, index| edges.chunk(index).map(std::ptr::from_ref);
        (0..count)
            .filter(move |&index| address(self, index) != address(older, index))
            .flat_map(|index| (index * CHUNK) as Node..((index + 1) * CHUNK) as Node)
            .map(|node| (node, older.sides(node), self.sides(node)))
            .filter(|(_, old, new)| old != new)
            .flat_map(|(node, old, new)| {
                let changed = old.0.into_iter().zip(new.0).filter(|(old, new)| old != new);
                changed.map(move |(old, new)| (node, [old, new].map(NavTerrain)))
            })
    }
}
