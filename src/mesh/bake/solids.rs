//! Telling solids from sheets. Voxels record only surfaces, so a tall box would have a floor inside it.

use bevy::prelude::*;
use rerecast::AreaType;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    shape::{SLICE, Shape, Triangle},
    voxels::Voxels,
};
use crate::task::yield_now;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// It has no area, or repeats another.
    Needless,
    /// It is part of a surface with an open edge.
    Sheet,
    Solid,
}

/// The triangles that are left on one edge.
#[derive(Default)]
struct EdgeUse {
    count: u32,
    /// The exclusive or of their numbers, which is the number itself when one is left.
    triangles: u32,
}

fn edges_of([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)])
}

/// For each vertex, the first that is at the same point. A model's flat faces each have their own.
async fn weld(vertices: &[Vec3]) -> Vec<u32> {
    let (mut firsts, mut welded) = (FxHashMap::default(), Vec::with_capacity(vertices.len()));
    let extent = vertices
        .iter()
        .filter(|it| it.is_finite())
        .fold(0.0, |most: f32, it| most.max(it.abs().max_element()));
    // The seam of a cylinder closes only to within rounding.
    let scale = 300_007.0 / extent;
    for (index, &vertex) in (0..).zip(vertices) {
        let key = (vertex * scale).round().as_ivec3().to_array();
        welded.push(*firsts.entry(key).or_insert(index));
        if (index as usize).is_multiple_of(SLICE) {
            yield_now().await;
        }
    }
    welded
}

impl Role {
    /// Takes away triangles that have an open edge until none has. Those that are left enclose something.
    pub async fn of_all(shape: &Shape) -> Vec<Self> {
        let welded = weld(&shape.vertices).await;
        let corners =
            |triangle: u32| shape.triangles[triangle as usize].map(|it| welded[it as usize]);
        let (mut roles, mut seen) = (Vec::new(), FxHashSet::default());
        let mut edges = FxHashMap::<_, EdgeUse>::default();
        for triangle in 0..shape.triangles.len() as u32 {
            let [a, b, c] = corners(triangle);
            let is_new =
                a != b && b != c && c != a && seen.insert([a, b, c].min([b, c, a]).min([c, a, b]));
            roles.push(if is_new { Self::Solid } else { Self::Needless });
            for edge in edges_of([a, b, c]).into_iter().filter(|_| is_new) {
                let edge = edges.entry(edge).or_default();
                edge.count += 1;
                edge.triangles ^= triangle;
            }
            if (triangle as usize).is_multiple_of(SLICE) {
                yield_now().await;
            }
        }
        drop(seen);
        let mut open: Vec<_> = edges
            .values()
            .filter(|it| it.count == 1)
            .map(|it| it.triangles)
            .collect();
        while let Some(triangle) = open.pop() {
            if std::mem::replace(&mut roles[triangle as usize], Self::Sheet) == Self::Sheet {
                continue;
            }
            for edge in edges_of(corners(triangle)) {
                let edge = edges.entry(edge).or_default();
                edge.count -= 1;
                edge.triangles ^= triangle;
                open.extend((edge.count == 1).then_some(edge.triangles));
            }
            if (triangle as usize).is_multiple_of(SLICE) {
                yield_now().await;
            }
        }
        roles
    }
}

/// Closes each floor that has more tops of solids above it than undersides.
pub(super) fn close_insides(voxels: &mut Voxels, triangles: &[Triangle]) {
    let mut windings = vec![0; voxels.floors.spans.len()];
    for triangle in triangles.iter().filter(|triangle| triangle.winding != 0) {
        triangle.for_each_column(|column, height| {
            let is_below = |&span: &usize| height > voxels.height(voxels.floors.spans[span].y + 1);
            for span in voxels.spans(column).filter(is_below) {
                windings[span] += i32::from(triangle.winding);
            }
        });
    }
    for (area, winding) in voxels.floors.areas.iter_mut().zip(windings) {
        if winding > 0 {
            *area = AreaType::NOT_WALKABLE;
        }
    }
}
