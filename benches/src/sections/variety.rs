//! Maps and travellers that jump point search does not serve.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::{
    harness::{Bench, Comparison, NOTHING_BUILT, READY, Report, Result},
    maps::{ByteGrid, Case, Moves, MultiFloorGrid, Space, catalogue, city, generate},
    peers::baseline,
};

const QUERIES: usize = 100;
const PROFILE: ProfileId = ProfileId(1);

const LATTICES: [(&str, Moves); 3] = [
    ("4 neighbours", Moves::Four),
    ("diagonals that cost 1", Moves::King),
    ("hexagons", Moves::Hex),
];
const FLOORS: &str = "three floors";
/// What each terrain, from 0 to 5, costs.
const PROFILES: [(&str, [u8; 6]); 2] = [
    ("profile with other costs", [0, 1, 1, 2, 6, 12]),
    ("profile with impassable terrain", [0, 1, 1, 1, 1, 0]),
];

struct Runner<'a> {
    bench: &'a Bench,
    report: Report,
}

impl Runner<'_> {
    fn case(
        &mut self,
        case: &Case<impl Space>,
        nav: impl Fn() -> NavGraph,
        traveller: &Traveller,
    ) -> Result {
        Comparison::new(self.bench, &mut self.report, case)?.auto(nav, traveller)?;
        self.report.expect(&case.name, NOTHING_BUILT, 5.0);
        let is_lattice = LATTICES.iter().any(|&(name, _)| name == case.name);
        let target = if is_lattice || case.name == FLOORS {
            250.0
        } else {
            20.0
        };
        self.report.expect(&case.name, READY, target);
        Ok(())
    }

    /// `space` is the map with `traveller`'s costs and width applied.
    fn add(
        &mut self,
        name: &str,
        space: impl Space,
        nav: impl Fn() -> NavGraph,
        traveller: &Traveller,
    ) -> Result {
        if !self.bench.wants(name) {
            return Ok(());
        }
        self.case(
            &Case::random(name, space, self.bench.count(QUERIES)),
            nav,
            traveller,
        )
    }
}

pub fn run(bench: &Bench) -> Result {
    let Case {
        name,
        space: streets,
        ..
    } = catalogue::STREETS.load(bench)?;
    let (report, point) = (Report::default(), Traveller::default());
    let mut runner = Runner { bench, report };

    for (name, moves) in LATTICES {
        let map = streets.clone().with_moves(moves);
        runner.add(name, map.clone(), || map.nav(), &point)?;
    }
    let isometric = || streets.nav_grid().with_layout(Layout::Isometric).into();
    runner.add("isometric", streets.clone(), isometric, &point)?;

    let floors = vec![
        streets.clone(),
        generate::rooms(512, 16),
        generate::caves(512, 40, 0.4),
    ];
    let building = MultiFloorGrid::new(floors, 16);
    let grid = building.nav_grid()?;
    runner.add(FLOORS, building, || grid.clone().into(), &point)?;

    let patched = generate::with_patches(&streets);
    runner.add("weighted", patched.clone(), || patched.nav(), &point)?;
    for (name, costs) in PROFILES {
        let mut profile = NavProfile::impassable();
        for (terrain, cost) in (0..).zip(costs).filter(|&(_, cost)| cost > 0) {
            profile = profile.with_cost(NavTerrain(terrain), cost.into())?;
        }
        let nav = || {
            let mut nav = patched.nav();
            (nav.set_profile(PROFILE, profile.clone())).expect("the id is in range");
            nav
        };
        let priced = patched.mapped(|_, terrain| costs[usize::from(terrain)]);
        runner.add(name, priced, nav, &point.clone().with_profile(PROFILE))?;
    }

    for width in [2, 3] {
        let wide = point.clone().with_radius(width as f32 / 2.0);
        let name = format!("agent {width} cells wide");
        runner.add(&name, eroded(&streets, width), || streets.nav(), &wide)?;
    }

    let one_way = "50,000 waypoints, directed";
    if bench.wants(one_way) {
        let mut case = Case::random(one_way, city(50_000, 0.3), bench.count(QUERIES));
        // An unreachable goal would make the baseline search the whole map, and inflate our speed-up.
        (case.queries).retain(|&query| baseline::astar(&case.space, query).is_some());
        runner.case(&case, || case.space.nav(), &point)?;
    }

    let note = format!(
        "Grids have the walls of {name}. Speed-ups are over `pathfinding::astar`, which is given a \
        map of its own for each profile and width, made before the timing starts."
    );
    runner
        .report
        .publish(bench, "Other maps and travellers", &note);
    Ok(())
}

/// The cells where an agent `width` cells wide can stand. One up to three cells wide covers a whole
/// square, and one of even width has its centre on the top right corner of its cell.
fn eroded(map: &ByteGrid, width: i32) -> ByteGrid {
    let covered = |at: i32| IVec2::new(at % width, at / width) - (width - 1) / 2;
    let fits = |cell: IVec2| (0..width * width).all(|at| map.cost_at(cell + covered(at)) > 0);
    let mut eroded = map.mapped(|cell, cost| cost * u8::from(fits(cell)));
    eroded.is_of_corners = width % 2 == 0;
    eroded
}
