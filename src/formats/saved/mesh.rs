//! The saved form of a navigation mesh.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::links::{SavedLink, restore_links};
use crate::{formats::FormatError, mesh::NavMesh, model::NavPlane, nav_graph::NavGraph};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Mesh", deny_unknown_fields)]
pub(super) struct SavedMesh {
    #[serde(default)]
    plane: NavPlane,
    spacing: f32,
    /// Convex. Each vertex is as the map is drawn, and then its height.
    polygons: Vec<Vec<[f32; 3]>>,
    #[serde(default)]
    links: Vec<SavedLink<Vec3>>,
    #[serde(default)]
    next_link_id: u32,
}

impl SavedMesh {
    pub fn of(mesh: &NavMesh) -> Self {
        let drawn = |vertex| {
            let (flat, height) = mesh.plane().to_map(vertex);
            flat.extend(height).to_array()
        };
        let polygons = mesh
            .polygons()
            .map(|(_, it)| it.into_iter().map(drawn).collect());
        let links = mesh
            .links()
            .map(|(id, link)| SavedLink::of(id, link.clone()));
        Self {
            plane: mesh.plane(),
            spacing: mesh.spacing(),
            polygons: polygons.collect(),
            links: links.collect(),
            next_link_id: mesh.next_link_id().0,
        }
    }

    pub fn restore(self) -> Result<NavGraph, FormatError> {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for polygon in &self.polygons {
            let first = vertices.len() as u32;
            vertices.extend(polygon.iter().copied().map(Vec3::from));
            triangles
                .extend((first + 2..vertices.len() as u32).map(|last| [first, last - 1, last]));
        }
        let mesh = if vertices.iter().all(|vertex| vertex.z == 0.0) {
            NavMesh::from_polygons(
                &Vec::from_iter(vertices.iter().map(|it| it.xy())),
                &triangles,
            )
        } else {
            let upright = vertices
                .iter()
                .map(|it| NavPlane::XZ.to_world(it.xy(), it.z));
            NavMesh::from_surface(&Vec::from_iter(upright), &triangles)
        };
        let mesh = mesh.and_then(|mesh| mesh.with_plane(self.plane).with_spacing(self.spacing));
        let mut mesh = mesh.map_err(FormatError::unusable)?;
        let next_id = restore_links(self.links, self.next_link_id, |number, id, link| {
            mesh.set_next_link_id(id);
            let added = mesh.add_link(link).map(drop);
            added.map_err(|cause| FormatError::at(format_args!("link {number}"), cause))
        })?;
        mesh.set_next_link_id(next_id);
        Ok(mesh.into())
    }
}
