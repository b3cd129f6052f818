//! Cutting a path of several legs short where its request's range runs out.

use super::LegPlanner;
use crate::{
    model::{Goal, NavPath, PathError},
    plan::{Allowance, query_place},
    search::SearchSettings,
};

impl LegPlanner<'_> {
    /// As much of `whole`, which is not smoothed, as the range covers. Each leg is smoothed by itself.
    pub async fn advance(self, whole: NavPath) -> Result<NavPath, PathError> {
        let (query, surface) = (self.query, self.navigator.surface(Some(self.query.start))?);
        let settings = SearchSettings {
            smooth: self.settings.smooth && query.request.given.is_none(),
            ..*self.settings
        };
        let mut allowance = Allowance {
            range: query.request.range,
            spent: query.spent,
        };
        let mut path = whole.clone().with_shape_of(whole.part(0, 0));
        for [first, last] in whole.legs() {
            let to_post = Goal::at(whole.points()[last]);
            let goal = if last + 1 == whole.points().len() {
                self.goal
            } else {
                &to_post
            };
            let (start, leg) = (
                query_place(&*surface, &whole, first),
                whole.part(first, last),
            );
            let leg = self
                .navigator
                .advance(start, leg, goal, allowance, &settings)
                .await?;
            allowance.spent += leg.cost();
            path.append(&leg);
            if leg.is_cut_short {
                path.partial = true;
                path.is_cut_short = true;
                path.sight_target = None;
                break;
            }
            path.end_at_post(whole.corridor[last].post);
        }
        path.add_up_cost();
        Ok(path)
    }
}
