//! Hub labels on a reduction, and the join that finds a path from them.

use super::{
    hubs::{Entrance, HubDistances, HubLabels, OutOfRange},
    progress::Progress,
    reduction::{PathKind, QueryEnds, Reduction, Side},
};
use crate::search::{Cost, Node};

/// A path is trusted if it costs this many times what rounding in the labels can hide.
pub(crate) const MIN_ACCURACY: Cost = 1 << 18;

/// A reduction, with hub labels on its network.
pub(crate) struct Labelled<R> {
    reduction: R,
    labels: HubLabels,
}

/// Working memory for a query.
#[derive(Default)]
pub(crate) struct QueryScratch<S> {
    hub_distances: HubDistances,
    goals: Vec<Node>,
    start_entrances: Vec<Entrance>,
    goal_entrances: Vec<Entrance>,
    names: Vec<u32>,
    /// The [`Reduction::Scratch`].
    pub reduction: S,
}

/// The cheapest path on the view that was labelled.
pub(crate) struct JoinedPath<'a, R: Reduction> {
    /// The index of the goal that it reaches.
    pub goal: usize,
    pub steps: R::Steps<'a>,
    pub is_straight: bool,
}

/// Why a join gives no path.
pub(crate) enum JoinError {
    Unreachable,
    /// The path is too short, or an entrance too far, for the precision of the labels.
    Imprecise,
}

impl From<OutOfRange> for JoinError {
    fn from(_: OutOfRange) -> Self {
        Self::Imprecise
    }
}

impl<R: Reduction> Labelled<R> {
    /// `None` if the view does not allow the reduction, or it would take more than `budget` bytes.
    pub(super) async fn build(view: &R::View, budget: usize, progress: &Progress) -> Option<Self> {
        let mut reduction = R::of(view, budget).await?;
        let budget = budget.checked_sub(reduction.bytes())?;
        let mut labels = {
            let network = reduction.network(view).await;
            HubLabels::build(network, |node| reduction.name(node), budget, progress).await?
        };
        let spare_bytes = budget.saturating_sub(labels.bytes());
        let is_usable = reduction.tune(view, &mut labels, spare_bytes).await;
        is_usable.then_some(Self { reduction, labels })
    }

    pub(super) fn bytes(&self) -> usize {
        self.reduction.bytes() + self.labels.bytes()
    }

    /// The cheapest path from `start` to any of `goals` on `view`, the view that was labelled.
    #[inline(never)]
    pub fn join<'a>(
        &self,
        view: &R::View,
        start: Node,
        goals: impl Iterator<Item = Node>,
        scratch: &'a mut QueryScratch<R::Scratch>,
    ) -> Result<JoinedPath<'a, R>, JoinError> {
        let Self { reduction, labels } = self;
        scratch.goals.clear();
        scratch.goals.extend(goals);
        let query = QueryEnds {
            view,
            start,
            goals: &scratch.goals,
        };
        let (starts, goals) = (&mut scratch.start_entrances, &mut scratch.goal_entrances);

        let entries = |side, entrance| reduction.entries(labels, side, entrance);
        let mut is_start_scanned = false;
        let mut best_cost = Cost::MAX;
        let mut best = None;
        let (size, batches) = match reduction.connects_goals_singly() {
            true => (1, query.goals.len()),
            false => (query.goals.len(), 1),
        };
        let batch_from = |first: usize| QueryEnds {
            goals: &query.goals[first..first + size],
            ..query
        };
        let bound_from = |first| reduction.lower_bound(&batch_from(first));
        let nearest = match batches {
            1 => 0,
            _ => (0..batches)
                .min_by_key(|&first| bound_from(first))
                .unwrap_or(0),
        };
        for turn in 0..batches {
            let first = if turn == 0 {
                nearest
            } else {
                turn - usize::from(turn <= nearest)
            };
            let (batch, lower_bound) = (batch_from(first), bound_from(first));
            if lower_bound >= best_cost {
                continue;
            }
            if reduction.is_straight(&batch) {
                best_cost = lower_bound;
                best = Some((first, PathKind::Straight, None));
                continue;
            }
            goals.clear();
            reduction.connect(&batch, Side::Goals, &mut scratch.reduction, goals);
            if !is_start_scanned {
                is_start_scanned = true;
                starts.clear();
                reduction.connect(&batch, Side::Start, &mut scratch.reduction, starts);
                labels.prefetch(starts, goals, entries);
                labels.scan_forward(&mut scratch.hub_distances, starts, entries)?;
            }
            if let Some(meeting) = labels.scan_backward(&scratch.hub_distances, goals, entries)?
                && meeting.cost < best_cost
            {
                best_cost = meeting.cost;
                best = Some((first, PathKind::Network, Some(meeting)));
            }
            if let Some((cost, direct)) =
                reduction.direct(&batch, starts, best_cost, &scratch.reduction)
            {
                best_cost = cost;
                best = Some((first, PathKind::Direct(direct), None));
            }
        }

        let (first, kind, meeting) = best.ok_or(JoinError::Unreachable)?;
        scratch.names.clear();
        if let Some(meeting) = meeting {
            if meeting.cost / MIN_ACCURACY < labels.error() {
                return Err(JoinError::Imprecise);
            }
            labels.path(meeting, &mut scratch.names);
        }
        let batch = batch_from(first);
        let (goal, steps) =
            reduction.unpack(&batch, kind, &mut scratch.names, &mut scratch.reduction);
        Ok(JoinedPath {
            goal: first + goal,
            steps,
            is_straight: matches!(kind, PathKind::Straight),
        })
    }
}
