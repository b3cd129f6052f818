//! The lines that show a mesh. Its polygons may have to be carved first, which is spread over frames.

use std::{pin::Pin, time::Duration};

use bevy::{platform::time::Instant, prelude::*, tasks::futures::now_or_never};

use super::map::{EDGE, MAX_EDGES, MAX_LINKS, ROUGH, Sketch, WALL};
use crate::{
    mesh::{EdgeKind, NavMesh},
    model::Revision,
    nav_graph::NavGraph,
};

const TIME_PER_FRAME: Duration = Duration::from_millis(3);

/// The lines are chosen again when the camera has moved this share of the mesh's size.
const FOCUS_STEP: f32 = 1.0 / 16.0;

type Edges = Option<Vec<([Vec3; 2], EdgeKind)>>;

#[derive(Default)]
pub(super) struct MeshSketcher {
    /// The revision, radius and focus that were last asked for.
    subject: Option<(Revision, u32, IVec3)>,
    pending: Option<Pin<Box<dyn Future<Output = Edges> + Send>>>,
}

impl Sketch {
    pub(super) fn update_mesh(&mut self, nav: &NavGraph, mesh: &NavMesh, radius: f32, focus: Vec3) {
        let step = mesh.bounds().size().max_element() * FOCUS_STEP;
        let subject = Some((
            nav.revision(),
            radius.to_bits(),
            (focus / step).round().as_ivec3(),
        ));
        let sketcher = &mut self.mesh;
        if sketcher.pending.is_none()
            && std::mem::replace(&mut sketcher.subject, subject) != subject
        {
            sketcher.pending = Some(Box::pin(nav.clone().mesh_edges(radius, focus, MAX_EDGES)));
        }
        let Some(pending) = &mut sketcher.pending else {
            return;
        };
        let began = Instant::now();
        let mut polls = std::iter::from_fn(|| {
            (began.elapsed() < TIME_PER_FRAME).then(|| now_or_never(&mut *pending))
        });
        let Some(edges) = polls.find_map(|edges| edges) else {
            return;
        };
        sketcher.pending = None;
        self.clear(nav);
        for ([from, to], kind) in edges.into_iter().flatten() {
            let colour = match kind {
                EdgeKind::Portal => EDGE,
                EdgeKind::Border => ROUGH,
                EdgeKind::Wall => WALL,
            };
            self.add_line(from, to, colour.into());
        }
        for (_, link) in mesh.links().take(MAX_LINKS) {
            self.add_link(link.from, link.to, link.one_way, mesh.plane());
        }
    }
}
