//! A level that is baked again, tile by tile, as its parts come, move and go.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BakeError, BakeSettings, Instance, lattice::Lattice, shape::Placed, tile::bake_tile};
use crate::{
    mesh::{MeshError, NavMesh, base::Base, frame::power_of_two_below, geometry::Bounds},
    model::{MapError, NavLink, NavPlane},
    task::map_in_parallel,
};

pub(crate) struct Baker {
    lattice: Lattice,
    parts: FxHashMap<u64, Arc<Placed>>,
    by_tile: FxHashMap<IVec2, Vec<Arc<Placed>>>,
    /// Of all that has been placed, as the map is drawn.
    bounds: Option<Bounds>,
    /// The rows and columns of the tiles that are out of date.
    stale: BTreeSet<[i32; 2]>,
    /// The last bake, with its first and last tile.
    last: Option<(NavMesh, IRect)>,
}

/// The result of one bake.
pub(crate) struct Bake {
    pub mesh: NavMesh,
    /// How many tiles it took.
    pub tiles: usize,
    /// Why a tile kept the ground that it had, if any did.
    pub error: Option<BakeError>,
    /// The drops of the tiles that have changed, unless the whole mesh has.
    new_drops: Option<Vec<[Vec3; 2]>>,
}

impl Baker {
    pub fn new(settings: BakeSettings) -> Result<Self, BakeError> {
        settings.check()?;
        Ok(Self {
            lattice: Lattice::new(settings),
            parts: default(),
            by_tile: default(),
            bounds: None,
            stale: default(),
            last: None,
        })
    }

    /// Adds a part, moves it or, with `None`, removes it. One that is refused stays as it was.
    pub async fn place(&mut self, id: u64, instance: Option<Instance>) -> Result<(), BakeError> {
        let mut new = None;
        if let Some(instance) = instance
            && let Some(own) = instance.check().await?
        {
            let all = Bounds::of(
                self.bounds
                    .iter()
                    .chain([&own])
                    .flat_map(|it| [it.min, it.max]),
            );
            self.lattice.check_extent(all)?;
            self.bounds = Some(all);
            new = Some(Arc::new(instance.place(&self.lattice).await));
        }
        if let Some(old) = self.parts.remove(&id) {
            for tile in old.tiles() {
                self.by_tile
                    .entry(tile)
                    .or_default()
                    .retain(|part| !Arc::ptr_eq(part, &old));
                self.stale.insert([tile.y, tile.x]);
            }
        }
        if let Some(new) = new {
            for tile in new.tiles() {
                self.by_tile.entry(tile).or_default().push(new.clone());
                self.stale.insert([tile.y, tile.x]);
            }
            self.parts.insert(id, new);
        }
        Ok(())
    }

    /// The tiles that the mesh is to have. One that grows takes some to spare, since that starts all paths afresh.
    fn extent(&self) -> Option<IRect> {
        let needed = self.lattice.tiles_near(self.bounds?);
        Some(self.last.as_ref().map_or(needed, |&(_, old)| {
            let spare = old.size() / 4 + 1;
            IRect {
                min: IVec2::select(needed.min.cmplt(old.min), needed.min - spare, old.min),
                max: IVec2::select(needed.max.cmpgt(old.max), needed.max + spare, old.max),
            }
        }))
    }

    /// Bakes the tiles that are out of date. `report` is told the share of them that is done.
    pub async fn bake(&mut self, report: impl Fn(f32)) -> Result<Bake, BakeError> {
        let extent = self.extent().ok_or(BakeError::NoFloor)?;
        let (lattice, frame) = (self.lattice, self.lattice.frame(extent));
        let number = move |tile: IVec2| frame.tile_number((tile - extent.min).as_uvec2());
        let with_parts = |&[y, x]: &[i32; 2]| (ivec2(x, y), self.by_tile[&ivec2(x, y)].clone());
        let stale: Arc<[_]> = self.stale.iter().map(with_parts).collect();
        let (count, listed) = (stale.len(), stale.clone());
        let work = move |index: usize| {
            let (tile, parts) = listed[index].clone();
            bake_tile(lattice, tile, parts, frame)
        };
        let results = map_in_parallel(count, work, |done| report(done as f32 / count as f32)).await;

        let (mut layers, mut drops, mut error) = (Vec::new(), Vec::new(), None);
        let base = match &self.last {
            Some((mesh, old)) if *old == extent => mesh.base.clone(),
            Some((mesh, old)) => {
                let columns = mesh.base.frame().tiles.x;
                for (index, own) in (0..)
                    .zip(&mesh.base.layers)
                    .filter(|(_, own)| !own.is_empty())
                {
                    let tile = old.min + uvec2(index % columns, index / columns).as_ivec2();
                    let moved = own
                        .iter()
                        .map(|layer| layer.reframed(mesh.base.frame(), &frame));
                    layers.push((number(tile), moved.collect()));
                }
                Arc::new(Base::empty(frame))
            }
            None => Arc::new(Base::empty(frame)),
        };
        let mut baked = FxHashSet::default();
        for ((tile, _), result) in stale.iter().zip(results) {
            match result {
                Ok(own) => {
                    baked.insert(number(*tile));
                    layers.push((number(*tile), own.layers.into()));
                    drops.extend(own.drops);
                }
                Err(cause) => _ = error.get_or_insert(cause),
            }
        }
        let base = base.with_tiles(layers).await;

        let is_same_extent = self.last.as_ref().is_some_and(|&(_, old)| old == extent);
        let mut mesh = match self.last.take() {
            Some((mut mesh, _)) => {
                mesh.replace_ground(Arc::new(base));
                mesh
            }
            None if base.area <= 0.0 => return Err(error.unwrap_or(BakeError::NoFloor)),
            None => {
                let spacing = power_of_two_below(f64::from(lattice.settings.headroom) / 2.0) as f32;
                NavMesh::new(base)?
                    .with_plane(NavPlane::XZ)
                    .with_nearest_spacing(spacing)?
            }
        };
        error = error.or(mesh
            .replace_drops(&drops, |tile| baked.contains(&tile))
            .err());
        self.stale.clear();
        self.last = Some((mesh.clone(), extent));
        Ok(Bake {
            mesh,
            tiles: count,
            error,
            new_drops: is_same_extent.then_some(drops),
        })
    }
}

impl Bake {
    /// Gives its ground and its drops to a mesh that has had the last bake's, and keeps all else of that one.
    pub fn apply_to(&self, live: &mut NavMesh) -> Result<(), BakeError> {
        let is_edit = self.mesh.has_ground_of(live);
        let changed: FxHashSet<_> = match is_edit {
            true => self.mesh.base.tiles_changed_since(&live.base).collect(),
            false => default(),
        };
        live.replace_ground(self.mesh.base.clone());
        match self.new_drops.as_ref().filter(|_| is_edit) {
            Some(drops) => live.replace_drops(drops, |tile| changed.contains(&tile)),
            None => {
                let drops = self.mesh.links().map(|(_, link)| [link.from, link.to]);
                live.replace_drops(&Vec::from_iter(drops), |_| true)
            }
        }
    }
}

impl NavMesh {
    /// Makes `drops` the only ones that start in the tiles that pass a test. One that stays keeps its id, so that
    /// the paths that take it stay valid.
    fn replace_drops(
        &mut self,
        drops: &[[Vec3; 2]],
        is_replaced: impl Fn(u32) -> bool,
    ) -> Result<(), BakeError> {
        let key = |ends: [Vec3; 2]| ends.map(|end| end.to_array().map(f32::to_bits));
        let on_ground = |&[from, to]: &[Vec3; 2]| {
            Some([self.link_end(from.into())?, self.link_end(to.into())?])
        };
        let drops: Vec<_> = drops.iter().filter_map(on_ground).collect();
        let mut missing: FxHashSet<_> = drops.iter().copied().map(key).collect();
        let gone = self.links().filter(|(_, link)| {
            link.tag == Self::DROP_TAG
                && is_replaced(self.base.frame().tile_at(self.drawn(link.from)))
                && !missing.remove(&key([link.from, link.to]))
        });
        for id in Vec::from_iter(gone.map(|(id, _)| id)) {
            self.remove_link(id).expect("it has just been listed");
        }
        for [from, to] in drops.into_iter().filter(|&ends| missing.remove(&key(ends))) {
            let link = NavLink::new(from, to, from.distance(to))
                .one_way()
                .with_tag(Self::DROP_TAG);
            if let Err(MapError::TooMany { things, limit }) =
                self.add_link(link.with_ends(from, to))
            {
                return Err(MeshError::TooMany { things, limit }.into());
            }
        }
        Ok(())
    }
}
