//! Cutting a frame into substeps. Each agent takes as many as its own speed needs.

use rustc_hash::FxHashMap;

use super::{Steering, arrival::ArrivedGroup, steering::Role};
use crate::nav_graph::NavGraph;

/// Any agent may take this many substeps in a frame.
const MAX_SUBSTEPS: u32 = 8;
/// While few are so fast they may take more: this many between them, and this many each.
const FEW_AGENTS_WORK: u32 = 16_000;
const FEW_AGENTS_SUBSTEPS: u32 = 256;

/// The most substeps that an agent may take when `fast_count` agents want more than one.
pub(super) fn affordable_substeps(fast_count: usize) -> u32 {
    (FEW_AGENTS_WORK / fast_count.max(1) as u32).clamp(MAX_SUBSTEPS, FEW_AGENTS_SUBSTEPS)
}

/// One of the equal parts that a frame is cut into.
#[derive(Clone, Copy)]
pub(super) struct Substep<'a> {
    pub navs: &'a [Option<&'a NavGraph>],
    /// Those who have arrived, by goal group.
    pub arrived: &'a FxHashMap<u64, ArrivedGroup>,
    pub seconds: f32,
    pub frame_seconds: f32,
    pub is_first: bool,
    pub is_last: bool,
}

impl<'a> Substep<'a> {
    /// The one with this index, of `count` equal parts.
    pub fn part(self, index: u32, count: u32) -> Self {
        Self {
            seconds: self.seconds / count as f32,
            is_first: self.is_first && index == 0,
            is_last: self.is_last && index + 1 == count,
            ..self
        }
    }

    pub fn nav(&self, steering: &Steering) -> &'a NavGraph {
        self.navs[steering.map].expect("an agent with no map is absent")
    }
}

/// One pass over the crowd. A frame has as many as its fastest agent has substeps.
#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    /// The whole frame.
    pub frame: Substep<'a>,
    pub index: u32,
    pub count: u32,
}

impl<'a> Round<'a> {
    /// The substep that an agent takes in this round, if any. Its substeps are spread evenly over the
    /// rounds, starting with the first.
    #[inline]
    pub fn substep_of(self, steering: &Steering) -> Option<Substep<'a>> {
        let own_count = steering.substeps.min(self.count);
        if steering.role != Role::Steered || own_count == 0 {
            return None;
        }
        if own_count == self.count {
            return Some(self.frame.part(self.index, own_count));
        }
        let own_index = |round: u32| round * own_count / self.count;
        (self.index == 0 || own_index(self.index) != own_index(self.index - 1))
            .then(|| self.frame.part(own_index(self.index), own_count))
    }
}
