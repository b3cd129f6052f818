//! Landmarks on a view's corners, for where hub labels do not fit.

use crate::{
    index::{AltHeuristic, Landmarks, Network},
    mesh::{
        tiling::Spot,
        view::{Cone, MeshView},
    },
    search::{Cost, Graph, Neighbours, Node, Via},
};

/// The corners, each joined to all that it sees, so that distances are the true ones. No edge is stored.
#[derive(Clone, Copy)]
pub(in crate::mesh) struct Sightlines<'a>(pub &'a MeshView);

impl Sightlines<'_> {
    /// Gives `visit` each corner that a spot sees within a cone, or lies on, and the cost to there.
    fn for_each(self, source: Spot, cone: Cone, mut visit: impl FnMut(Node, Cost)) {
        let (view, unit) = (self.0, self.0.unit());
        view.corners_on(source).for_each(|node| visit(node, 0));
        view.spread(
            source,
            cone,
            |_| {},
            |node, _, _, cost| visit(node, (cost * unit) as Cost),
        );
    }
}

impl Network for Sightlines<'_> {
    /// A view with links gets no landmarks.
    fn nodes(&self) -> usize {
        if self.0.ways.list.is_empty() {
            self.0.corner_count() as usize
        } else {
            0
        }
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn has_edges(&self, _: Node) -> bool {
        true
    }

    fn graph(&self, _: bool) -> impl Graph + Send {
        *self
    }
}

impl Graph for Sightlines<'_> {
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        let (view, (corner, spot)) = (self.0, self.0.corner(node));
        let parent = (via != Via::START).then(|| view.corner(neighbours.records().parent(node)).1);
        let tolerance = view.tiling.frame.tolerance;
        let cone = match parent.map(|parent| spot.at - parent.at) {
            Some(heading) if heading.abs().max_element() > tolerance => {
                corner.onward(heading, tolerance)
            }
            _ => Some(Cone::ALL),
        };
        let mut offer = |next, edge| neighbours.offer(next, cost + edge, Via::EDGE, node);
        match cone {
            Some(cone) => self.for_each(spot, cone, offer),
            None => view.corners_on(spot).for_each(|twin| offer(twin, 0)),
        }
    }
}

/// A lower bound on the cost from each corner to one goal.
pub(in crate::mesh) struct CornerBounds<'a> {
    heuristic: AltHeuristic<'a>,
    /// The cost of one of its units.
    scale: f64,
}

impl<'a> CornerBounds<'a> {
    /// The landmarks must be those of `view`.
    pub fn new(view: &MeshView, landmarks: &'a Landmarks, goal: Spot) -> Option<Self> {
        let mut exits = Vec::new();
        Sightlines(view).for_each(goal, Cone::ALL, |node, cost| exits.push((node, cost)));
        (!exits.is_empty()).then(|| Self {
            heuristic: landmarks.heuristic_by_way_of(&exits),
            scale: view.unit().recip(),
        })
    }

    #[inline]
    pub fn at(&self, corner: Node) -> f64 {
        self.heuristic.estimate(corner) as f64 * self.scale
    }
}
