//! A mesh's polygons as one traveller meets them, for drawing.

use bevy::prelude::*;

use super::{kinds::Listed, map::NavGraph};
use crate::{mesh::EdgeKind, model::Traveller, plan::MapKind};

impl NavGraph {
    /// About `limit` of the edges that are nearest `focus`, for a body with the default profile. `None` if
    /// this is no mesh, or the radius is invalid.
    pub(crate) async fn mesh_edges(
        self,
        radius: f32,
        focus: Vec3,
        limit: usize,
    ) -> Option<Vec<([Vec3; 2], EdgeKind)>> {
        let (mesh, body) = (self.mesh()?, Traveller::default().with_radius(radius));
        let key = mesh.view_key(&self.navigator(&body).surface_on(mesh, None).ok()?);
        let handle = mesh
            .cache(self.cache.get())
            .views
            .get(mesh, key, self.memory_budget, false)
            .await;
        Some(handle.view.edges_near(focus, limit).await)
    }
}
