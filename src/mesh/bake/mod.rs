//! Finding the ground in a level's triangles, a tile at a time.

mod baker;
mod drops;
mod error;
mod heights;
mod lattice;
mod outlines;
mod settings;
mod shape;
mod sheets;
mod solids;
mod tile;
mod voxels;

use std::sync::Arc;

use bevy::{math::Affine3A, prelude::*};

use super::NavMesh;
use crate::{model::NavTerrain, task::block_on};
pub(crate) use baker::{Bake, Baker};
pub use error::BakeError;
pub use settings::BakeSettings;
pub(crate) use shape::{Instance, Shape};

impl NavMesh {
    /// The tag of each link that a bake makes for a drop. See [`BakeSettings::max_drop`].
    pub const DROP_TAG: u32 = u32::MAX;

    /// The ground that can be walked on in a level, with Y up. It lies in the XZ plane, and serves
    /// travellers of every radius.
    ///
    /// A triangle is ground on its upper side, whichever way it is wound. A closed shape that faces
    /// outward is solid. Triangles that are repeated or have no area are passed over.
    ///
    /// It returns when it is done. `NavBake` does the same in the background, and follows changes.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// let ramp = [vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 4.0), vec3(8.0, 2.0, 4.0), vec3(8.0, 2.0, 0.0)];
    /// let nav = NavGraph::from(NavMesh::bake(&ramp, &[[0, 1, 2], [0, 2, 3]], &default())?);
    /// let path = nav.find_path(vec3(2.0, 0.5, 2.0), vec3(6.0, 1.5, 2.0), &default())?;
    /// assert!((path.cost() - 4.0).abs() < 1e-4);
    /// # Ok::<(), BevyError>(())
    /// ```
    #[doc(alias = "recast", alias = "generate")]
    pub fn bake(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        settings: &BakeSettings,
    ) -> Result<Self, BakeError> {
        Self::bake_terrains([(vertices, triangles, NavTerrain::OPEN)], settings)
    }

    /// As [`Self::bake`], from several lists of vertices and triangles, each of one terrain. Where they
    /// lie on each other the highest terrain wins, and nothing stands on `NavTerrain::BLOCKED`.
    pub fn bake_terrains<'a>(
        parts: impl IntoIterator<Item = (&'a [Vec3], &'a [[u32; 3]], NavTerrain)>,
        settings: &BakeSettings,
    ) -> Result<Self, BakeError> {
        let mut baker = Baker::new(*settings)?;
        for (id, (vertices, triangles, terrain)) in (0..).zip(parts) {
            let instance = Instance {
                shape: Arc::new(Shape::new(vertices.to_vec(), triangles.to_vec())),
                transform: Affine3A::IDENTITY,
                terrain,
            };
            block_on(baker.place(id, Some(instance)))?;
        }
        let bake = block_on(baker.bake(drop))?;
        bake.error.map_or(Ok(bake.mesh), Err)
    }
}
