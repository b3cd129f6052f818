//! A level's triangles, and which tiles each of them is in.

use std::sync::{Arc, OnceLock};

use bevy::{math::Affine3A, prelude::*};

use super::{BakeError, lattice::Lattice, solids::Role};
use crate::{
    mesh::geometry::Bounds,
    model::{NavPlane, NavTerrain},
    task::yield_now,
};

/// How many triangles are dealt with between yields.
pub(super) const SLICE: usize = 256;

/// Triangles in a space of their own. Many instances may share them.
pub(crate) struct Shape {
    pub(super) vertices: Vec<Vec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// By triangle. They are worked out once, in the background.
    roles: OnceLock<Vec<Role>>,
}

/// A shape, somewhere in the world.
#[derive(Clone)]
pub(crate) struct Instance {
    pub shape: Arc<Shape>,
    pub transform: Affine3A,
    pub terrain: NavTerrain,
}

/// One of the triangles of a tile, in that tile's space.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub corners: [Vec3; 3],
    pub terrain: NavTerrain,
    /// 1 if it is on the top of a solid, −1 if on its underside, and otherwise 0.
    pub winding: i8,
}

/// An instance, with its triangles sorted into tiles.
pub(super) struct Placed {
    instance: Instance,
    /// Rows and columns, each with a triangle. They are in order.
    by_tile: Vec<([i32; 2], u32)>,
}

impl Shape {
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            vertices,
            triangles,
            roles: OnceLock::new(),
        }
    }
}

impl Instance {
    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let vertex = |index: u32| {
            self.transform
                .transform_point3(self.shape.vertices[index as usize])
        };
        self.shape.triangles[triangle].map(vertex)
    }

    fn bounds_of(&self, triangle: usize) -> Bounds {
        Bounds::of(
            self.corners(triangle)
                .map(|corner| NavPlane::XZ.to_map(corner).0.as_dvec2()),
        )
    }

    /// Checks every triangle, and returns their bounds if there are any.
    pub(super) async fn check(&self) -> Result<Option<Bounds>, BakeError> {
        let (vertices, mut all) = (self.shape.vertices.len(), None::<Bounds>);
        for (triangle, numbers) in self.shape.triangles.iter().enumerate() {
            if let Some(&vertex) = numbers.iter().find(|&&vertex| vertex as usize >= vertices) {
                return Err(BakeError::UnknownVertex {
                    triangle,
                    vertex,
                    vertices,
                });
            }
            if let Some(position) = self
                .corners(triangle)
                .into_iter()
                .find(|it| !it.is_finite())
            {
                return Err(BakeError::NotFinite { triangle, position });
            }
            let own = self.bounds_of(triangle);
            all = Some(all.map_or(own, |all| Bounds::of([all.min, all.max, own.min, own.max])));
            if triangle % SLICE == SLICE - 1 {
                yield_now().await;
            }
        }
        Ok(all)
    }

    /// It must have passed [`Self::check`].
    pub(super) async fn place(self, lattice: &Lattice) -> Placed {
        if self.shape.roles.get().is_none() {
            let roles = Role::of_all(&self.shape).await;
            self.shape.roles.get_or_init(|| roles);
        }
        let (roles, mut by_tile) = (self.shape.roles.wait(), Vec::new());
        for (triangle, &role) in roles.iter().enumerate() {
            if role != Role::Needless {
                let IRect { min, max } = lattice.tiles_near(self.bounds_of(triangle));
                for y in min.y..=max.y {
                    by_tile.extend((min.x..=max.x).map(|x| ([y, x], triangle as u32)));
                }
            }
            if triangle % SLICE == SLICE - 1 {
                yield_now().await;
            }
        }
        by_tile.sort_unstable();
        by_tile.shrink_to_fit();
        Placed {
            instance: self,
            by_tile,
        }
    }
}

impl Placed {
    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        let runs = self.by_tile.chunk_by(|a, b| a.0 == b.0);
        runs.map(|run| IVec2::from(run[0].0).yx())
    }

    pub fn triangles_in(&self, lattice: &Lattice, tile: IVec2) -> impl Iterator<Item = Triangle> {
        let (
            key,
            Instance {
                shape,
                transform,
                terrain,
            },
        ) = ([tile.y, tile.x], &self.instance);
        let first = self.by_tile.partition_point(|entry| entry.0 < key);
        let (roles, handedness) = (shape.roles.wait(), transform.matrix3.determinant().signum());
        let entries = self.by_tile[first..]
            .iter()
            .take_while(move |entry| entry.0 == key);
        entries.map(move |&(_, triangle)| {
            let corners @ [a, b, c] = self.instance.corners(triangle as usize);
            let upward = (b - a).cross(c - a).y * handedness;
            let is_solid = roles[triangle as usize] == Role::Solid;
            Triangle {
                corners: corners.map(|corner| lattice.world_to_tile(tile, corner)),
                terrain: *terrain,
                winding: i8::from(is_solid && upward > 0.0) - i8::from(is_solid && upward < 0.0),
            }
        })
    }
}
