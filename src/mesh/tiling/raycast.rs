//! Whether a straight line stays on a tiling.

use super::{NO_CORNER, Spot, Tiling};
use crate::mesh::geometry::Sweep;

impl Tiling {
    /// Whether a line from a spot comes to `to`'s polygon, within `slack` of the ground all the way and over
    /// no border between two costs.
    pub fn leads(&self, from: Spot, to: Spot, slack: f64) -> bool {
        let sweep = Sweep::new([from.at, to.at], slack);
        let passed = self.flood(from.polygon, |_, edge, line| {
            !edge.is_wall() && edge.crossings == NO_CORNER && sweep.touches(line)
        });
        passed.contains(&to.polygon)
    }

    /// As [`Self::leads`], to within rounding. It walks from edge to edge, which is far quicker.
    #[inline]
    pub fn sees(&self, from: Spot, to: Spot) -> bool {
        let (along, tolerance) = (to.at - from.at, self.frame.tolerance);
        let (mut polygon, mut last) = (from.polygon, from.polygon);
        while polygon != to.polygon {
            let aside = |vertex| along.perp_dot(vertex - from.at);
            let edges = self.edges(polygon);
            let (mut before, mut is_right, mut exit) = (
                edges.len() - 1,
                aside(edges[edges.len() - 1].start) <= 0.0,
                None,
            );
            for (at, edge) in edges.iter().enumerate() {
                let was_right = std::mem::replace(&mut is_right, aside(edge.start) <= 0.0);
                exit = std::hint::select_unpredictable(
                    was_right & !is_right,
                    Some([before, at]),
                    exit,
                );
                before = at;
            }
            let exit = exit.map(|ends| (&edges[ends[0]], ends.map(|at| edges[at].start)));
            let Some((edge, [start, end])) = exit.filter(|(edge, _)| edge.beyond != last) else {
                return self.leads(from, to, tolerance);
            };
            let side = end - start;
            let is_clearly_beyond =
                side.perp_dot(to.at - start) < -tolerance * side.abs().element_sum();
            if !is_clearly_beyond || edge.is_wall() || edge.crossings != NO_CORNER {
                let grazes = aside(end).min(-aside(start)) <= tolerance * along.abs().element_sum();
                let is_in_doubt = grazes || !is_clearly_beyond || self.is_on([start, end], from.at);
                return is_in_doubt && self.leads(from, to, tolerance);
            }
            last = std::mem::replace(&mut polygon, edge.beyond);
        }
        true
    }
}
