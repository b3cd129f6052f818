//! A mesh's nodes: the squares of a lattice that is laid over each layer.
//!
//! Paths do not keep to them. They serve whatever needs a list of places that no edit renumbers, such as
//! formations, fleeing, prices and giving way.

use bevy::{math::DVec2, prelude::*};

use super::{NavMesh, base::Base, geometry::Bounds, tiling::Spot};
use crate::search::Node;

const MAX_SITES: f64 = (1 << 24) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sites {
    pub size: f64,
    /// A multiple of the size.
    corner: DVec2,
    squares: UVec2,
    layers: u32,
}

fn layer_count(base: &Base) -> usize {
    base.layers.iter().map(|tile| tile.len()).max().unwrap_or(1)
}

impl Sites {
    /// A power of two at which they are few enough to number, and far larger than rounding.
    pub fn least_size(base: &Base) -> f64 {
        let (frame, layers) = (base.frame(), layer_count(base) as f64);
        let mut size = frame.quantum;
        while size < frame.slack * 64.0
            || (frame.bounds.size() / size + 2.0).element_product() * layers > MAX_SITES
        {
            size *= 2.0;
        }
        size
    }

    pub fn new(base: &Base, size: f64) -> Self {
        let bounds = base.frame().bounds;
        let corner = (bounds.min / size).floor() * size;
        Self {
            size,
            corner,
            squares: ((bounds.max - corner) / size)
                .ceil()
                .as_uvec2()
                .max(UVec2::ONE),
            layers: layer_count(base) as u32,
        }
    }

    /// Those of other ground. They keep every layer that they have had, so that no node ceases to be one.
    #[cfg(feature = "bake")]
    pub fn grown_for(&self, base: &Base) -> Self {
        let same = Self::new(base, self.size);
        if same.numbers_like(self) {
            return Self {
                layers: same.layers.max(self.layers),
                ..same
            };
        }
        Self::new(base, self.size.max(Self::least_size(base)))
    }

    /// Whether each node that both have is the same square of the same layer.
    pub fn numbers_like(&self, other: &Self) -> bool {
        *self
            == Self {
                layers: self.layers,
                ..*other
            }
    }

    pub fn count(&self) -> usize {
        (self.squares.element_product() * self.layers) as usize
    }

    #[inline]
    pub fn square_at(&self, at: DVec2) -> UVec2 {
        ((at - self.corner) / self.size)
            .as_uvec2()
            .min(self.squares - 1)
    }

    #[inline]
    pub fn node(&self, square: UVec2, layer: u32) -> Node {
        (layer * self.squares.y + square.y) * self.squares.x + square.x
    }

    #[inline]
    pub fn square(&self, node: Node) -> UVec2 {
        uvec2(
            node % self.squares.x,
            node / self.squares.x % self.squares.y,
        )
    }

    #[inline]
    pub fn centre(&self, square: UVec2) -> DVec2 {
        self.corner + (square.as_dvec2() + 0.5) * self.size
    }

    /// Of a node's square.
    pub fn bounds(&self, node: Node) -> Bounds {
        Bounds::around(self.centre(self.square(node)), self.size / 2.0)
    }

    /// The squares round one, those that share a side first.
    #[inline]
    pub fn around(&self, square: UVec2) -> impl Iterator<Item = UVec2> + use<> {
        let steps = [
            (1, 0),
            (0, 1),
            (-1, 0),
            (0, -1),
            (1, 1),
            (-1, 1),
            (-1, -1),
            (1, -1),
        ];
        let squares = self.squares;
        (steps.into_iter())
            .map(move |step| square.wrapping_add_signed(step.into()))
            .filter(move |next| next.cmplt(squares).all())
    }

    /// The nodes of every layer whose squares touch `bounds`, each with its centre.
    pub fn within(&self, bounds: Bounds) -> impl Iterator<Item = (Node, DVec2)> {
        let [first, last] = [bounds.min, bounds.max].map(|corner| self.square_at(corner));
        let squares =
            (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| uvec2(x, y)));
        squares.flat_map(move |square| {
            (0..self.layers).map(move |layer| (self.node(square, layer), self.centre(square)))
        })
    }
}

impl NavMesh {
    /// The node of a square, on the storey that is nearest a height.
    #[inline]
    pub(super) fn site_in(&self, square: UVec2, height: f64) -> Node {
        let ground = (!self.base.is_flat)
            .then(|| (self.base).ground(self.sites.centre(square), height, self.sites.size * 0.49));
        let layer = ground
            .flatten()
            .map_or(0, |it| self.base.tiling.polygon(it.polygon).layer);
        self.sites.node(square, layer.into())
    }

    /// The node whose square holds a point.
    #[inline]
    pub(super) fn site_at(&self, point: Vec3) -> Node {
        self.site_in(
            self.sites.square_at(self.drawn(point)),
            self.height_of(point),
        )
    }

    /// The ground in a node's square that is nearest its centre.
    #[inline]
    pub(super) fn site_ground(&self, node: Node) -> Option<Spot> {
        let (sites, tiling) = (&self.sites, &self.base.tiling);
        let (centre, layer) = (
            sites.centre(sites.square(node)),
            node / sites.squares.element_product(),
        );
        let is_own = |spot: &Spot| u32::from(tiling.polygon(spot.polygon).layer) == layer;
        (tiling.under(centre).find(is_own)).or_else(|| {
            tiling
                .near(centre, sites.size * 0.49)
                .into_iter()
                .find(is_own)
        })
    }

    /// The world point of [`Self::site_ground`], or else of the square's centre.
    pub(super) fn site_point(&self, node: Node) -> Vec3 {
        let centre = || self.sites.centre(self.sites.square(node)).as_vec2();
        (self.site_ground(node)).map_or_else(
            || self.plane().to_world(centre(), self.base.lowest as f32),
            |ground| self.world_point(&self.base.tiling, ground),
        )
    }
}
