//! How a view differs from another revision of itself.

use std::num::NonZero;

use super::Rate;

/// What has become of a view's costs, from best to worst for an index built on the older.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Drift {
    Same,
    /// Something is dearer or closed, and nothing is cheaper.
    Dearer,
    /// Something is cheaper or newly open, or the two cannot be compared.
    Cheaper,
}

impl Drift {
    /// Of one cost, where `None` is impassable.
    #[inline]
    pub fn of<T: PartialOrd>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (old, new) if old == new => Self::Same,
            (Some(old), new) if new.as_ref().is_none_or(|new| *new > old) => Self::Dearer,
            _ => Self::Cheaper,
        }
    }

    #[inline]
    pub fn of_rate(old: Rate, new: Rate) -> Self {
        Self::of(NonZero::new(old), NonZero::new(new))
    }

    /// The worst of several, read no further than the first that is [`Self::Cheaper`].
    #[inline]
    pub fn worst(mut drifts: impl Iterator<Item = Self>) -> Self {
        let worst = drifts.try_fold(Self::Same, |worst, drift| {
            (drift != Self::Cheaper).then_some(worst.max(drift))
        });
        worst.unwrap_or(Self::Cheaper)
    }
}
