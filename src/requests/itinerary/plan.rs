//! Finding the legs of a request, and joining them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::{
    model::{Goal, Itinerary, NavPath, PathError, Place, Traveller, check_range},
    nav_graph::Navigator,
    plan::{TurnRules, query_place},
    requests::job::PathQuery,
    search::SearchSettings,
    task::yield_now,
};

/// One search for a request that has an itinerary.
#[derive(Clone, Copy)]
pub(in crate::requests) struct LegPlanner<'a> {
    pub(super) navigator: Navigator<'a>,
    pub(super) query: &'a PathQuery,
    /// The request's own, or its target's or field's.
    pub(super) goal: &'a Goal,
    pub(super) settings: &'a SearchSettings,
}

impl<'a> LegPlanner<'a> {
    pub fn new(
        query: &'a PathQuery,
        navigator: Navigator<'a>,
        goal: &'a Goal,
        settings: &'a SearchSettings,
    ) -> Self {
        Self {
            navigator,
            query,
            goal,
            settings,
        }
    }

    pub async fn plan(self, start: Place) -> Result<NavPath, PathError> {
        let (request, posts) = (&*self.query.request, self.query.posts);
        let given = match &request.given {
            Some(_) if !request.via.is_empty() => return Err(PathError::ViaOnGivenPath),
            Some(given) => Some(given.get().ok_or(PathError::NoGoal)?),
            None => None,
        };
        let surface = self.navigator.surface(Some(start))?;
        let (surface, per_lap) = (&surface, request.legs_per_lap());
        let (mut passed, last) = match (request.looping, self.query.progress) {
            (false, _) => (posts.passed.min(per_lap - 1), per_lap),
            (true, Some(_)) => (posts.passed, request.end_of_next_lap(posts.passed)),
            // With no agent, it only has to show the whole round.
            (true, None) => (0, per_lap + 1),
        };
        let rules = TurnRules::new(&**surface, self.navigator.traveller, Some(start))?;
        let mut traveller = Cow::Borrowed(self.navigator.traveller);
        let passer = passing(&traveller);
        let mut path = self
            .with_traveller(&passer)
            .leg(start, &start.into())
            .await?;
        if let Some(given) = given {
            passed = self
                .with_traveller(&passer)
                .join_given(surface, given, &mut path, passed)
                .await;
        }
        // The second lap of a loop is mostly the first again.
        let mut known = FxHashMap::<u32, (Place, NavPath)>::default();
        let mut laps = Laps::default();
        let mut is_goal_reachable = false;
        for post in passed + 1..=last {
            let index = (post - 1) % per_lap;
            let is_goal = index + 1 == per_lap;
            let is_first = post == passed + 1 && given.is_none();
            let from = match is_first {
                true => start,
                false => query_place(&**surface, &path, path.points().len() - 1),
            };
            let here = surface.node_of(path.corridor[path.corridor.len() - 1].place);
            if post > passed + 1 && here.is_some_and(|node| rules.is_stop(node)) {
                traveller.to_mut().has_stopped = true;
            }
            let passer = passing(&traveller);
            let planner = self.with_traveller(if is_goal { &traveller } else { &passer });
            let leg = match (known.remove(&index), given) {
                (Some((known_from, leg)), _) if known_from == from => Some(leg),
                (_, Some(given)) => {
                    let (index, known) = (index as usize, &mut is_goal_reachable);
                    planner
                        .given_leg(surface, given, &path, index, known)
                        .await?
                }
                _ if is_goal => Some(planner.leg(from, self.goal).await?),
                _ => Some(planner.leg_to_post(from, index as usize).await?),
            };
            if let Some(mut leg) = leg {
                if is_first {
                    path = leg.part(0, 0);
                } else {
                    surface.skip_passed_anchor(&mut leg);
                }
                add_leg(&mut path, &leg, is_goal);
                laps.add(
                    &leg,
                    post <= (passed / per_lap + 1) * per_lap,
                    post + per_lap > last,
                );
                if request.looping {
                    known.insert(index, (from, leg));
                }
            }
            if request.looping || !is_goal {
                path.end_at_post(post);
            }
            yield_now().await;
        }
        if request.looping {
            laps.check(request.range)?;
        }
        path.add_up_cost();
        path.itinerary = Some(Itinerary {
            id: posts.id,
            passed,
            planned_until: request.looping.then_some(last),
        });
        Ok(path)
    }

    fn with_traveller(self, traveller: &'a Traveller) -> Self {
        Self {
            navigator: self.navigator.with_traveller(traveller),
            ..self
        }
    }

    pub(super) async fn leg(self, from: Place, goal: &Goal) -> Result<NavPath, PathError> {
        // Boxed, so that each place that calls it does not hold the state of a search.
        Box::pin(self.navigator.plan(from, goal, self.settings)).await
    }

    async fn leg_to_post(self, from: Place, index: usize) -> Result<NavPath, PathError> {
        let place = self.query.request.via[index];
        let leg = self.leg(from, &place.into()).await;
        leg.map_err(|error| match error {
            PathError::Unreachable => PathError::ViaUnreachable { index, place },
            PathError::GoalBlocked(_) => PathError::ViaBlocked { index, place },
            PathError::GoalOutside { map, .. } => PathError::ViaOutside { index, place, map },
            other => other,
        })
    }
}

/// The traveller on its way to a post, which may be a place that it must not end on.
fn passing(traveller: &Traveller) -> Cow<'_, Traveller> {
    let mut passer = Cow::Borrowed(traveller);
    if !traveller.occupied.is_empty() {
        passer.to_mut().occupied.clear();
    }
    passer
}

fn add_leg(path: &mut NavPath, leg: &NavPath, is_to_goal: bool) {
    path.append(leg);
    path.expanded = path.expanded.saturating_add(leg.expanded);
    path.explored.extend(&leg.explored);
    if is_to_goal {
        path.partial = leg.partial;
        path.goal_index = leg.goal_index;
        path.method = leg.method;
        path.sight_target = leg.sight_target;
    }
}

/// The sums of a loop's legs.
#[derive(Default)]
struct Laps {
    /// From the start to the next turn.
    cost_to_turn: f32,
    lap_cost: f32,
    lap_length: f32,
}

impl Laps {
    fn add(&mut self, leg: &NavPath, is_before_turn: bool, is_in_last_lap: bool) {
        if is_before_turn {
            self.cost_to_turn += leg.cost();
        }
        if is_in_last_lap {
            self.lap_cost += leg.cost();
            self.lap_length += leg.length();
        }
    }

    fn check(&self, range: f32) -> Result<(), PathError> {
        if self.lap_length == 0.0 {
            return Err(PathError::EmptyLoop);
        }
        check_range(self.cost_to_turn.max(self.lap_cost), range)
    }
}
