//! For each polygon, the nodes that see into it and the wedge that each sees. Four are tested at a time.

use std::ops::Range;

use bevy::prelude::*;

use crate::{
    index::{Adjacency, Entrance},
    search::{Cost, Node},
};

/// What one node sees of one polygon.
#[derive(Clone, Copy)]
pub(super) struct Wedge {
    /// From the middle of the mesh.
    pub apex: Vec2,
    /// Unit vectors, as in a [`Cone`](crate::mesh::view::Cone).
    pub sides: [Vec2; 2],
    /// The first entry of the labels that it reads, and the one after its last.
    pub entries: [u32; 2],
}

/// Four wedges, by their x and y.
#[derive(Clone, Copy)]
struct Quartet {
    apexes: [Vec4; 2],
    sides: [[Vec4; 2]; 2],
    entries: [[u32; 2]; 4],
}

#[derive(Default)]
pub(super) struct Wedges(Adjacency<Quartet>);

impl Wedges {
    /// Adds those of the next polygon.
    pub fn push(&mut self, wedges: &[Wedge]) {
        // It holds no point, since every comparison with it fails.
        let filler = Wedge {
            apex: Vec2::NAN,
            sides: [Vec2::ZERO; 2],
            entries: [0; 2],
        };
        self.0.push(wedges.chunks(4).map(|chunk| {
            let four: [Wedge; 4] =
                std::array::from_fn(|lane| chunk.get(lane).copied().unwrap_or(filler));
            let lanes = |vectors: [Vec2; 4]| {
                [0, 1].map(|axis| Vec4::from(vectors.map(|vector| vector[axis])))
            };
            Quartet {
                apexes: lanes(four.map(|wedge| wedge.apex)),
                sides: [0, 1].map(|side| lanes(four.map(|wedge| wedge.sides[side]))),
                entries: four.map(|wedge| wedge.entries),
            }
        }));
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }

    /// Of a wedge, by its number.
    #[inline(always)]
    pub fn entries(&self, wedge: Node) -> Range<usize> {
        let [first, end] = self.0.items[wedge as usize / 4].entries[wedge as usize % 4];
        first as usize..end as usize
    }

    /// Adds the number of each of a polygon's wedges that holds a point, with `scale` times its distance.
    #[inline(always)]
    pub fn add_holding(
        &self,
        polygon: u32,
        point: Vec2,
        tolerance: f32,
        scale: f64,
        entrances: &mut Vec<Entrance>,
    ) {
        let (span, least) = (self.0.span(polygon), Vec4::splat(-tolerance));
        let offsets =
            |quartet: &Quartet| [point.x - quartet.apexes[0], point.y - quartet.apexes[1]];
        // Which wedges hold it is too random for a branch on each, so 64 are gathered into a mask.
        for (first, quartets) in (span.start as Node * 4..)
            .step_by(64)
            .zip(self.0.items[span].chunks(16))
        {
            let mut mask = quartets.iter().rev().fold(0u64, |mask, quartet| {
                let ([x, y], [right, left]) = (offsets(quartet), quartet.sides);
                let holds = (right[0] * y - right[1] * x).cmpge(least)
                    & (x * left[1] - y * left[0]).cmpge(least);
                mask << 4 | u64::from(holds.bitmask())
            });
            entrances.extend((0..mask.count_ones()).map(|_| {
                let wedge = mask.trailing_zeros() as usize;
                mask &= mask - 1;
                let apex = quartets[wedge / 4]
                    .apexes
                    .each_ref()
                    .map(|lanes| lanes.as_ref()[wedge % 4]);
                (
                    first + wedge as Node,
                    (f64::from(point.distance(apex.into())) * scale) as i64 as Cost,
                )
            }));
        }
    }
}
