//! Paths that may cost only so much.

use super::navigator::{Navigator, with_planner};
use crate::{
    model::{Goal, NavPath, PathError, Place, Quantity, check_range},
    plan::{self, Allowance},
    search::SearchSettings,
};

impl Navigator<'_> {
    /// [`Self::plan`], for a navigator with a range.
    pub(super) async fn plan_in_range(
        self,
        start: Place,
        goal: &Goal,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        let range = Quantity::Budget.check(self.range)?;
        let unsmoothed = SearchSettings {
            smooth: settings.smooth && !goal.allow_partial,
            ..*settings
        };
        let path = self.plan(start, goal, &unsmoothed).await?;
        if !goal.allow_partial {
            return check_range(path.cost(), range).map(|()| path);
        }
        let allowance = Allowance { range, spent: 0.0 };
        self.advance(start, path, goal, allowance, settings).await
    }

    /// See [`plan::advance`]. `path` was found from `start`, on this map.
    pub(crate) async fn advance(
        self,
        start: Place,
        path: NavPath,
        goal: &Goal,
        allowance: Allowance,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        Quantity::Budget.check(allowance.range)?;
        let navigator = self.deterministic(true);
        let options = navigator.options(settings);
        with_planner!(navigator, Some(start), planner => {
            plan::advance(&planner, start, path, goal, allowance, options).await
        })
    }
}
