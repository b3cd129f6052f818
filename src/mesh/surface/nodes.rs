//! Where a traveller stands on each of a mesh's sites, and which it can go straight between.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::MeshSurface;
use crate::{
    mesh::geometry::Sweep,
    model::{Exits, LinkStep, NavPath, Place, SteeringSurface, SteppingSurface, Surface},
    search::Node,
};

impl MeshSurface<'_> {
    /// Where the traveller has room in a node's square, as near its centre as can be.
    pub(in crate::mesh) fn stance(&self, node: Node) -> Option<Vec3> {
        let mesh = self.mesh;
        let centre = mesh.world_point(&mesh.base.tiling, mesh.site_ground(node)?);
        let fit = self.pushed_clear(centre, mesh.sites.size)?;
        (mesh.site_at(fit) == node).then_some(fit)
    }

    /// The cost of the ground, if there is nothing else within `reach` of the body at `point`.
    fn cost_in_the_open(&self, point: Vec3, reach: f64) -> Option<f32> {
        let ground = self.mesh.ground_within(point, 0.0)?;
        let near = self.vicinity(ground, &Sweep::new([ground.at; 2], self.radius + reach));
        let terrain =
            (near.walls.is_empty() && near.solids.is_empty()).then(|| near.terrain.only_kind());
        self.profile.cost(terrain??)
    }

    /// The node by which the traveller leaves a point: the nearest that it can go straight to or, where the
    /// ground is too narrow to have one, that of the point's own square. `None` if it has no room.
    pub(in crate::mesh) fn anchor_at(&self, point: Vec3) -> Option<Node> {
        let (mesh, own) = (self.mesh, self.mesh.site_at(point));
        if mesh.is_between_storeys(point) {
            return None;
        }
        if self
            .cost_in_the_open(point, mesh.sites.size * 0.71)
            .is_some()
        {
            return Some(own);
        }
        let fit = self.pushed_clear(point, self.start_reach())?;
        let reached = |node| {
            Some((
                node,
                self.stance(node).filter(|&to| self.is_clear(fit, to))?,
            ))
        };
        let around = mesh.sites.around(mesh.sites.square(own));
        let others =
            around.filter_map(|square| reached(mesh.site_in(square, mesh.height_of(point))));
        let nearest = || others.min_by_key(|(_, to)| to.distance_squared(point).to_bits());
        Some(reached(own).or_else(nearest).map_or(own, |(node, _)| node))
    }

    /// Gives `visit` each node that the traveller can go straight to from `node`, and what that costs.
    pub(in crate::mesh) fn steps(&self, node: Node, visit: impl FnMut(Node, f64)) {
        self.steps_with(node, |node| self.stance(node), visit);
    }

    /// As [`Self::steps`], for a caller that remembers each [`Self::stance`].
    pub(in crate::mesh) fn steps_with(
        &self,
        node: Node,
        mut stance: impl FnMut(Node) -> Option<Vec3>,
        mut visit: impl FnMut(Node, f64),
    ) {
        let (mesh, sites) = (self.mesh, &self.mesh.sites);
        let height = match mesh.base.is_flat {
            true => 0.0,
            false => mesh.height_of(mesh.site_point(node)),
        };
        let centre =
            |square| (mesh.plane()).to_world(sites.centre(square).as_vec2(), height as f32);
        let square = sites.square(node);
        let is_own = || mesh.site_in(square, height) == node;
        if let Some(cost) =
            (self.cost_in_the_open(centre(square), sites.size * 1.42)).filter(|_| is_own())
        {
            for next in sites.around(square) {
                let length = sites.centre(square).distance(sites.centre(next));
                let price = self.price([square, next].map(centre));
                visit(mesh.site_in(next, height), length * f64::from(cost) + price);
            }
        } else if let Some(from) = stance(node) {
            for next in sites
                .around(square)
                .map(|next| mesh.site_in(next, mesh.height_of(from)))
            {
                if let Some(cost) = stance(next).and_then(|to| self.line_cost([from, to])) {
                    visit(next, cost);
                }
            }
        }
    }

    /// Where the traveller stands to use a link that has an end at `end`.
    pub(in crate::mesh) fn link_stance(&self, end: Vec3) -> Option<Vec3> {
        self.pushed_clear(end, self.start_reach())
    }
}

impl SteppingSurface for MeshSurface<'_> {
    fn exits(&self, node: Node) -> Exits {
        let mut exits = Exits::new();
        self.steps(node, |next, _| exits.push(next));
        exits
    }

    fn exit_costs(&self, node: Node) -> SmallVec<[(Node, f32); 8]> {
        let mut exits = SmallVec::new();
        self.steps(node, |next, cost| exits.push((next, cost as f32)));
        exits
    }

    fn link_steps(&self) -> Vec<LinkStep> {
        let admitted = self
            .mesh
            .links()
            .filter(|(_, link)| link.admits(self.profile_id));
        let ways = admitted.flat_map(|(id, link)| link.ways().map(move |ends| (id, ends)));
        let step = |(id, [from, to]): (_, [Vec3; 2])| {
            let (from, to) = (self.anchor_at(from)?, self.anchor_at(to)?);
            Some(LinkStep { id, from, to })
        };
        ways.filter_map(step).collect()
    }

    fn has_edge(&self, from: Place, to: Place) -> bool {
        let ends = self.locate(from).zip(self.locate(to));
        ends.is_some_and(|(from, to)| {
            f64::from(from.distance(to)) <= self.mesh.sites.size * 3.0
                && self.is_centre_clear(from, to)
        })
    }

    fn crossing_step(&self, _: Node, _: Node) -> Option<[Node; 2]> {
        None
    }

    fn bend_in_step(&self, _: Node, _: Node) -> Option<Vec3> {
        None
    }

    /// A point in each square that the path passes through, and both ends of each link.
    fn places_along(&self, path: &NavPath) -> Vec<Place> {
        let mut places = vec![(path.points[0], self.mesh.site_at(path.points[0]))];
        for index in 1..path.points.len() {
            let [from, to] = path.segment_ends(index);
            if path.corridor[index].is_link() {
                places.pop();
                places.extend([from, to].map(|end| (end, self.mesh.site_at(end))));
                continue;
            }
            let samples = (from.distance(to) / self.mesh.spacing() * 4.0).ceil();
            for point in (1..=samples as u32).map(|sample| from.lerp(to, sample as f32 / samples)) {
                let node = self.mesh.site_at(point);
                if places.last().is_some_and(|last| last.1 != node) {
                    places.push((point, node));
                }
            }
        }
        places.into_iter().map(|(point, _)| point.into()).collect()
    }

    fn stepping_stone(&self, _: Place, _: Place) -> Option<Node> {
        None
    }
}
