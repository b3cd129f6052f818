//! How a view differs from another revision of itself.

use std::num::NonZero;

use super::profile::CellCost;

/// What has become of a view's costs, from best to worst for an index built on the older.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CostChange {
    Unchanged,
    /// Something is more expensive or closed, and nothing is cheaper.
    Increased,
    /// Something is cheaper or newly open, or the two cannot be compared.
    Decreased,
}

impl CostChange {
    /// Of one cost, where `None` is impassable.
    #[inline]
    pub fn of<T: PartialOrd>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (old, new) if old == new => Self::Unchanged,
            (Some(old), new) if new.as_ref().is_none_or(|new| *new > old) => Self::Increased,
            _ => Self::Decreased,
        }
    }

    #[inline]
    pub fn of_cell_cost(old: CellCost, new: CellCost) -> Self {
        Self::of(NonZero::new(old), NonZero::new(new))
    }

    /// The worst of several, read no further than the first that is [`Self::Decreased`].
    #[inline]
    pub fn worst(mut changes: impl Iterator<Item = Self>) -> Self {
        let worst = changes.try_fold(Self::Unchanged, |worst, cost_change| {
            (cost_change != Self::Decreased).then_some(worst.max(cost_change))
        });
        worst.unwrap_or(Self::Decreased)
    }
}
