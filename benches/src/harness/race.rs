//! Several contenders on one map's queries.

use bevy_navgraph::{prelude::*, route::Navigator};

use super::{Bench, Built, Result, Row, Sheet, Tally, Timing, build};
use crate::{
    maps::{Case, Node, Query, Space},
    peers::yardstick,
};

pub const NOTHING_BUILT: &str = "Auto, nothing built";
pub const READY: &str = "Auto, ready";

/// How much of a route is read while the clock runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    /// Every cell or waypoint is collected into a new `Vec`, as the peers do.
    Everything,
    Bends,
}

/// One map's queries, with the yardstick's time and answers.
pub struct Race<'a, S> {
    pub bench: &'a Bench,
    pub case: &'a Case<S>,
    sheet: &'a mut Sheet,
    yardstick: Option<Timing>,
    /// For each query, the cost of its cheapest route.
    pub cheapest: Vec<Option<u32>>,
}

impl<'a, S: Space> Race<'a, S> {
    /// Runs the yardstick.
    pub fn new(bench: &'a Bench, sheet: &'a mut Sheet, case: &'a Case<S>) -> Result<Self> {
        let mut race = Self {
            bench,
            case,
            sheet,
            yardstick: None,
            cheapest: Vec::new(),
        };
        if !bench.spins() {
            bench.doing(format!("{}, {}", case.name, yardstick::NAME));
            let mut tally = Tally::default();
            let timing = bench.time(
                case.queries.len(),
                |index| yardstick::astar(&case.space, case.queries[index]),
                |index, answer| {
                    let (route, cost) = answer.unzip();
                    tally.add(&case.space, case.queries[index], cost, route.as_deref());
                    race.cheapest.push(cost);
                    Ok(())
                },
            )?;
            race.yardstick = Some(timing);
            race.record(yardstick::NAME, timing, tally, None);
        }
        Ok(race)
    }

    pub fn record(&mut self, name: &str, timing: Timing, tally: Tally, built: Option<Built>) {
        self.sheet.rows.push(Row {
            tally,
            built,
            ..Row::new(&self.case.name, name, timing, self.yardstick)
        });
    }

    /// Times a peer. `route` turns its answer into nodes, off the clock.
    pub fn peer<A>(
        &mut self,
        name: &str,
        built: Option<Built>,
        mut ask: impl FnMut(Query) -> A,
        route: impl Fn(Query, A) -> Option<Vec<Node>>,
    ) -> Result<Timing> {
        let Case { space, queries, .. } = self.case;
        self.bench.doing(format!("{}, {name}", self.case.name));
        let mut tally = Tally::default();
        let timing = self.bench.time(
            queries.len(),
            |index| ask(queries[index]),
            |index, answer| {
                let route = route(queries[index], answer);
                tally.add(
                    space,
                    queries[index],
                    self.cheapest[index],
                    route.as_deref(),
                );
                Ok(())
            },
        )?;
        self.record(name, timing, tally, built);
        Ok(timing)
    }

    /// Times one of our rows, after one query to warm up. A wrong answer is an error.
    pub fn ours(
        &mut self,
        name: &str,
        navigator: Navigator,
        settings: SearchSettings,
        listing: Listing,
        built: Option<Built>,
    ) -> Result {
        if !self.bench.wants_row(name) {
            return Ok(());
        }
        let Case { space, queries, .. } = self.case;
        self.bench.doing(format!("{}, {name}", self.case.name));
        let ends = self.case.ends();
        let ask = |index: usize| {
            let answer = navigator.find_path(ends[index].0, ends[index].1, &settings);
            if let (Ok(path), Listing::Everything) = (&answer, listing) {
                S::list(path);
            }
            answer
        };
        drop(ask(0));
        let bound = settings.weight;
        let mut tally = Tally::default();
        let check = |index: usize, answer| {
            tally.add_ours(space, queries[index], self.cheapest[index], bound, &answer)
        };
        let timing = (self.bench.time(queries.len(), ask, check))
            .map_err(|error| format!("{}, {name}: {error}", self.case.name))?;
        self.record(name, timing, tally, built);
        Ok(())
    }

    /// Times default settings on a map that has never been prepared, and then once it has.
    /// Returns the prepared map.
    pub fn auto(&mut self, make: impl Fn() -> NavGraph, traveller: &Traveller) -> Result<NavGraph> {
        let (settings, all) = (SearchSettings::default(), Listing::Everything);
        let nav = make();
        let navigator = nav.navigator(traveller);
        self.ours(NOTHING_BUILT, navigator, settings, all, None)?;

        self.bench.doing(format!("{}, preparing", self.case.name));
        let nav = make();
        let navigator = nav.navigator(traveller);
        let (outcome, built) = build(|| navigator.prepare());
        outcome?;
        self.ours(READY, navigator, settings, all, Some(built))?;
        Ok(nav)
    }
}
