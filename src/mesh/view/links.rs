//! The off-mesh links that the travellers of a view can take.

use bevy::math::DVec2;

use super::{Beam, MeshView};
use crate::{
    mesh::{
        surface::MeshSurface,
        tiling::{PolygonId, Spot, Tiling},
    },
    model::{CostChange, LinkId},
    task::yield_now,
};

/// One way across a link.
#[derive(Clone, Copy)]
pub(in crate::mesh) struct Way {
    pub id: LinkId,
    /// Its entrance and its exit.
    pub ends: [Spot; 2],
    pub cost: f32,
    pub is_one_way: bool,
}

/// Some items, listed by each polygon that they touch.
#[derive(Default)]
pub(in crate::mesh) struct ByPolygon(smallvec::SmallVec<[(PolygonId, u32); 2]>);

/// The dead ends that a search must not pass over, in order.
#[derive(Default)]
pub(in crate::mesh) struct Approaches(smallvec::SmallVec<[PolygonId; 4]>);

impl Approaches {
    #[inline(always)]
    pub fn contains(&self, polygon: PolygonId) -> bool {
        self.0.binary_search(&polygon).is_ok()
    }
}

impl ByPolygon {
    pub fn approaches(&self, tiling: &Tiling) -> Approaches {
        let mut approaches = Approaches(
            self.0
                .iter()
                .flat_map(|entry| tiling.way_into(entry.0))
                .collect(),
        );
        approaches.0.sort_unstable();
        approaches.0.dedup();
        approaches
    }

    #[inline]
    pub fn add(&mut self, polygons: impl IntoIterator<Item = PolygonId>, item: u32) {
        self.0
            .extend(polygons.into_iter().map(|polygon| (polygon, item)));
    }

    /// It must be called after the last addition.
    #[inline]
    pub fn sort(&mut self) {
        self.0.sort_unstable();
    }

    #[inline(always)]
    pub fn at(&self, polygon: PolygonId) -> impl Iterator<Item = u32> {
        let first = match self.0.len() {
            ..=1 => 0,
            _ => self.0.partition_point(|entry| entry.0 < polygon),
        };
        let entries = self.0[first..].iter();
        entries
            .take_while(move |entry| entry.0 == polygon)
            .map(|entry| entry.1)
    }
}

#[derive(Default)]
pub(in crate::mesh) struct Ways {
    /// In the order of their links.
    pub list: Vec<Way>,
    /// The numbers of their entrances, and of their exits.
    pub by_polygon: [ByPolygon; 2],
    /// The dead ends that lead to an entrance.
    pub approaches: Approaches,
}

impl Ways {
    pub(super) async fn of(view: &MeshView, surface: &MeshSurface<'_>) -> Self {
        let mut ways = Self::default();
        for (count, (id, link)) in view.mesh.links().enumerate() {
            if count % 64 == 63 {
                yield_now().await;
            }
            let stand = |end| view.stand(surface, end, surface.start_reach());
            let ends = link
                .admits(surface.profile_id)
                .then(|| stand(link.from).zip(stand(link.to)));
            let Some((from, to)) = ends.flatten() else {
                continue;
            };
            for ends in [[from, to], [to, from]]
                .into_iter()
                .take(link.ways().count())
            {
                for (by_polygon, end) in ways.by_polygon.iter_mut().zip(ends) {
                    by_polygon.add(view.tiling.touching(end), ways.list.len() as u32);
                }
                ways.list.push(Way {
                    id,
                    ends,
                    cost: link.cost,
                    is_one_way: link.one_way,
                });
            }
        }
        ways.by_polygon.iter_mut().for_each(ByPolygon::sort);
        ways.approaches = ways.by_polygon[0].approaches(&view.tiling);
        ways
    }

    pub(super) fn bytes(&self) -> usize {
        self.list.len() * (size_of::<Way>() + 24)
    }

    /// Of the ways alone. One whose end has shifted counts as a new one.
    pub(super) fn cost_change_since(&self, old: &Self) -> CostChange {
        let key = |way: &Way| (way.id, way.ends.map(|end| end.at), way.cost);
        let mut before = old.list.iter().map(key);
        match self
            .list
            .iter()
            .all(|way| before.any(|old| old == key(way)))
        {
            false => CostChange::Decreased,
            true if self.list.len() == old.list.len() => CostChange::Unchanged,
            true => CostChange::Increased,
        }
    }

    /// The numbers of the ways whose entrance (`end` 0) or exit a beam lights, each with its offset.
    #[inline(always)]
    pub fn lit_by(
        &self,
        end: usize,
        source: DVec2,
        beam: &Beam,
        tolerance: f64,
    ) -> impl Iterator<Item = (u32, DVec2)> {
        let here = self.by_polygon[end].at(beam.polygon);
        here.map(move |number| (number, self.list[number as usize].ends[end].at - source))
            .filter(move |&(_, offset)| beam.cone.holds(offset, tolerance))
    }
}
