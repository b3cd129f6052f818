//! A view's corners as the reduction that hub labels are built on.
//!
//! Each polygon lists the corners that see into it, and the wedge that each sees. An end of a query is
//! connected to those whose wedges hold it.

use bevy::{math::DVec2, prelude::*};

use super::{Trail, intervals::IntervalScratch};
use crate::{
    index::{Adjacency, EdgeLists, Entrance, HubLabels, PathKind, QueryEnds, Reduction, Side},
    mesh::{
        tiling::{PolygonId, Spot},
        view::{Beam, MeshView},
    },
    model::LinkId,
    search::{Cost, Node},
    task::yield_now,
};

/// What one node sees of one polygon.
#[derive(Clone, Copy)]
struct Wedge {
    /// From the middle of the mesh.
    apex: Vec2,
    /// Unit vectors, as in a `Cone`.
    sides: [Vec2; 2],
    node: Node,
}

pub(crate) struct CornerGraph {
    /// By tile, the number of its first polygon among all.
    first_polygons: Vec<u32>,
    /// By polygon.
    wedges: Adjacency<Wedge>,
    edges: Adjacency<(Node, Cost)>,
    turns: Vec<(Spot, Option<LinkId>)>,
    unit: f64,
}

#[derive(Default)]
pub(crate) struct MeshScratch {
    pub(in crate::mesh) intervals: IntervalScratch,
    /// The nodes of a query are positions in this list.
    pub(in crate::mesh) ends: Vec<Spot>,
}

impl CornerGraph {
    fn polygon_number(&self, polygon: PolygonId) -> u32 {
        self.first_polygons[polygon.tile as usize] + polygon.index
    }
}

impl Reduction for CornerGraph {
    type View = MeshView;
    type Scratch = MeshScratch;
    type Direct = ();
    type Steps<'a> = Trail;

    async fn of(_: &MeshView, _: usize) -> Option<Self> {
        None
    }

    async fn network(&self, view: &MeshView) -> EdgeLists {
        EdgeLists::of(self.edges.clone(), view.ways.list.is_empty()).await
    }

    fn bytes(&self) -> usize {
        0
    }

    fn connect(
        &self,
        _: &QueryEnds<MeshView>,
        _: Side,
        _: &mut MeshScratch,
        _: &mut Vec<Entrance>,
    ) {
    }

    fn direct(
        &self,
        _: &QueryEnds<MeshView>,
        _: &[Entrance],
        _: Cost,
        _: &MeshScratch,
    ) -> Option<(Cost, ())> {
        None
    }

    fn unpack(
        &self,
        _: &QueryEnds<MeshView>,
        _: PathKind<()>,
        _: &mut Vec<u32>,
        _: &mut MeshScratch,
    ) -> (usize, Trail) {
        (0, Trail::default())
    }
}
