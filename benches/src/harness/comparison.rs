//! Times several pathfinders on one map's queries, against the baseline.

use bevy_navgraph::{prelude::*, route::Navigator};

use super::{Bench, BuildCost, PathQuality, Report, Result, Row, Timing, measure_build};
use crate::{
    maps::{Case, Node, Query, Space},
    peers::baseline,
};

pub const NOTHING_BUILT: &str = "Auto, nothing built";
pub const READY: &str = "Auto, ready";

/// How much of a path is read within the timed code.
#[derive(Clone, Copy, PartialEq)]
pub enum PathOutput {
    /// Every cell or waypoint is collected into a new `Vec`, as the peers do.
    AllNodes,
    /// Nothing is collected: the path is left as its turning points.
    BendsOnly,
}

/// One map's queries, with the baseline's time and optimal costs.
pub struct Comparison<'a, S> {
    pub bench: &'a Bench,
    pub case: &'a Case<S>,
    report: &'a mut Report,
    baseline: Option<Timing>,
    /// For each query, the cost of its cheapest path.
    pub cheapest: Vec<Option<u32>>,
}

impl<'a, S: Space> Comparison<'a, S> {
    /// Runs the baseline.
    pub fn new(bench: &'a Bench, report: &'a mut Report, case: &'a Case<S>) -> Result<Self> {
        let mut comparison = Self {
            bench,
            case,
            report,
            baseline: None,
            cheapest: Vec::new(),
        };
        if !bench.is_profiling() {
            bench.set_status(format!("{}, {}", case.name, baseline::NAME));
            let mut quality = PathQuality::default();
            let timing = bench.time(
                case.queries.len(),
                |index| baseline::astar(&case.space, case.queries[index]),
                |index, result| {
                    let (nodes, cost) = result.unzip();
                    quality.add(&case.space, case.queries[index], cost, nodes.as_deref());
                    comparison.cheapest.push(cost);
                    Ok(())
                },
            )?;
            comparison.baseline = Some(timing);
            comparison.record(baseline::NAME, timing, quality, None);
        }
        Ok(comparison)
    }

    pub fn record(
        &mut self,
        name: &str,
        timing: Timing,
        quality: PathQuality,
        built: Option<BuildCost>,
    ) {
        self.report.rows.push(Row {
            quality,
            built,
            ..Row::new(&self.case.name, name, timing, self.baseline)
        });
    }

    /// Times a peer. `to_nodes` converts its result, and is not timed.
    pub fn peer<A>(
        &mut self,
        name: &str,
        built: Option<BuildCost>,
        mut run_query: impl FnMut(Query) -> A,
        to_nodes: impl Fn(Query, A) -> Option<Vec<Node>>,
    ) -> Result<Timing> {
        let Case { space, queries, .. } = self.case;
        self.bench.set_status(format!("{}, {name}", self.case.name));
        let mut quality = PathQuality::default();
        let timing = self.bench.time(
            queries.len(),
            |index| run_query(queries[index]),
            |index, result| {
                let nodes = to_nodes(queries[index], result);
                quality.add(
                    space,
                    queries[index],
                    self.cheapest[index],
                    nodes.as_deref(),
                );
                Ok(())
            },
        )?;
        self.record(name, timing, quality, built);
        Ok(timing)
    }

    /// Times one of our rows, after one query to warm up. A wrong result is an error.
    pub fn ours(
        &mut self,
        name: &str,
        navigator: Navigator,
        settings: SearchSettings,
        output: PathOutput,
        built: Option<BuildCost>,
    ) -> Result {
        if !self.bench.wants_row(name) {
            return Ok(());
        }
        let Case { space, queries, .. } = self.case;
        self.bench.set_status(format!("{}, {name}", self.case.name));
        let ends = self.case.ends();
        let run_query = |index: usize| {
            let result = navigator.find_path(ends[index].0, ends[index].1, &settings);
            if let (Ok(path), PathOutput::AllNodes) = (&result, output) {
                S::collect_path(path);
            }
            result
        };
        drop(run_query(0));
        let bound = settings.weight;
        let mut quality = PathQuality::default();
        let check = |index: usize, result| {
            quality.add_ours(space, queries[index], self.cheapest[index], bound, &result)
        };
        let timing = (self.bench.time(queries.len(), run_query, check))
            .map_err(|error| format!("{}, {name}: {error}", self.case.name))?;
        self.record(name, timing, quality, built);
        Ok(())
    }

    /// Times default settings on a map that has never been prepared, and then once it has.
    /// Returns the prepared map.
    pub fn auto(&mut self, make: impl Fn() -> NavGraph, traveller: &Traveller) -> Result<NavGraph> {
        let (settings, all) = (SearchSettings::default(), PathOutput::AllNodes);
        let nav = make();
        let navigator = nav.navigator(traveller);
        self.ours(NOTHING_BUILT, navigator, settings, all, None)?;

        self.bench
            .set_status(format!("{}, preparing", self.case.name));
        let nav = make();
        let navigator = nav.navigator(traveller);
        let (outcome, built) = measure_build(|| navigator.prepare());
        outcome?;
        self.ours(READY, navigator, settings, all, Some(built))?;
        Ok(nav)
    }
}
