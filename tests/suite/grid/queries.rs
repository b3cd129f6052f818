//! Reachability, ranges, fields and sight agree with the oracle, on random grids.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    OnFailure, assert_close,
    grid_edges::side_between,
    grid_model::{GridKind, GridModel},
    grid_oracle::{GridOracle, WALL_TOLERANCE, cell_of},
    grid_query::{Endpoint, GridQuery, Reach},
    network::{assert_lists, least},
    outline::distance_to_segment,
    rng::{TestRng, for_seeds},
    tiling::shifted,
};

/// Runs `check` with random queries on grids, and on their first snapshots, between edits.
fn check_through_edits(
    seeds: u64,
    mut check: impl FnMut(&GridModel, &Traveller, &GridQuery, &mut TestRng),
) {
    for_seeds(seeds, |rng| {
        let kind = rng.pick(&[
            GridKind::Uniform,
            GridKind::Fenced,
            GridKind::AllFeatures,
            GridKind::AllFeatures,
        ]);
        let mut model = GridModel::random(rng, kind, 16);
        let first = model.clone();
        for _ in 0..3 {
            let traveller = model.random_traveller(rng);
            for queried in [&model, &first, &model] {
                let query = GridQuery::random(&GridOracle::new(queried, &traveller, None), rng);
                let _note = OnFailure(|| format!("{}{traveller:?}\n{query:?}", queried.describe()));
                if queried.tiling.index(query.start.cell).is_some() {
                    check(queried, &traveller, &query, rng);
                }
            }
            (0..rng.int(1, 3)).for_each(|_| model.edit(rng));
        }
    });
}

#[test]
fn reachability_and_cutting_off_are_always_right() {
    check_through_edits(120, |model, traveller, query, rng| {
        let GridQuery {
            start,
            goals,
            reach,
            ..
        } = query;
        let reaches = |traveller: &Traveller, exempt| {
            let oracle = GridOracle::new(model, traveller, exempt);
            let costs = oracle.costs_from(&oracle.network(), start);
            least(&costs, &oracle.ends(Some(start), goals, *reach)).is_finite()
        };
        let is_yes = |result, otherwise| match result {
            Err(PathError::GoalOutside { .. }) if model.tiling.index(goals[0].cell).is_none() => {
                otherwise
            }
            _ => result.unwrap(),
        };
        let navigator = model.nav.navigator(traveller);
        let walls: Vec<_> = (0..rng.int(0, 12))
            .map(|_| model.random_cell(rng))
            .collect();
        assert_eq!(
            is_yes(
                navigator.would_cut_off(start.place, query.goal(), walls.clone()),
                true
            ),
            !reaches(&traveller.clone().avoiding(walls), None)
        );
        assert_eq!(
            is_yes(navigator.is_reachable(start.place, query.goal()), false),
            reaches(traveller, Some(start.cell))
        );
    });
}

/// The cells that lie to each of `nodes` as `place` does to the first, which must be on it.
fn cells_from(
    oracle: &GridOracle,
    place: Place,
    nodes: impl Iterator<Item = GridCell>,
) -> impl Iterator<Item = Place> {
    let (mut nodes, cell) = (nodes.peekable(), cell_of(place));
    let first = *nodes.peek().unwrap();
    assert!(oracle.cells_under(first).any(|under| under == cell));
    nodes.map(move |node| shifted(node, cell.xy() - first.xy()).into())
}

#[test]
fn a_movement_range_holds_all_that_its_budget_reaches() {
    check_through_edits(120, |model, traveller, GridQuery { start, .. }, rng| {
        let budget = rng.pick(&[0.0, 1.0, 3.0, 7.5, 40.0, f32::INFINITY]);
        let oracle = GridOracle::new(model, traveller, Some(start.cell));
        let range = model
            .nav
            .navigator(traveller)
            .movement_range(start.place, budget);
        let anchors = oracle.anchors(start.cell, start.unit);
        if anchors.is_empty() {
            return assert_eq!(range.err(), Some(PathError::StartBlocked(start.place)));
        }
        let range = range.unwrap();
        let mut costs = oracle.by_cell(&oracle.costs_from(&oracle.network(), start));
        for cost in costs
            .iter_mut()
            .filter(|cost| **cost > f64::from(budget) * (1.0 + 1e-6))
        {
            *cost = f64::INFINITY;
        }
        let listed: Vec<_> = range.iter().collect();
        assert_eq!(range.len(), listed.len());
        assert_lists(
            &costs,
            listed
                .iter()
                .map(|&(at, cost)| (oracle.node(cell_of(at)), cost)),
        );
        for _ in 0..4 {
            let (place, cost) = rng.pick(&listed);
            assert_eq!(range.cost(place), Some(cost));
            let path = range.path_to(place).unwrap();
            oracle.assert_legal(&path);
            assert_close(path.cost(), cost);
            let nodes: Vec<_> = path.cells().collect();
            assert!(anchors.contains(&nodes[0]));
            let mut back = cells_from(&oracle, place, nodes.into_iter().rev());
            assert_eq!(back.nth(1), range.parent(place));
        }
    });
}

#[test]
fn a_distance_field_leads_to_the_nearest_source_and_its_flee_map_away() {
    check_through_edits(
        120,
        |model, traveller, GridQuery { goals, reach, .. }, rng| {
            let oracle = GridOracle::new(model, traveller, None);
            let ends = oracle.ends(None, goals, *reach);
            let goal = reach.goal(goals.iter().map(|endpoint| endpoint.place), false);
            let field = model.nav.navigator(traveller).distance_field(goal);
            assert_eq!(field.is_err(), ends.is_empty());
            let Ok(field) = field else { return };
            let backward = oracle.network().reversed();
            let (network, flees) = (oracle.network(), matches!(reach, Reach::Beyond(_)));
            let allowed = match flees {
                true => network
                    .keeping_widest_gaps(&ends, 1e-9, oracle.hop_gap(goals))
                    .reversed(),
                false => backward.clone(),
            };
            let costs = allowed.costs_from_all(ends.iter().map(|&end| (end, 0.0)));
            let listed: Vec<_> = field.iter().collect();
            assert_lists(
                &oracle.by_cell(&costs),
                listed
                    .iter()
                    .map(|&(at, cost)| (oracle.node(cell_of(at)), cost)),
            );

            // A flee map is a second Dijkstra map, seeded with -1.2 times the first plus a constant.
            let reached = || {
                costs
                    .iter()
                    .enumerate()
                    .filter(|(_, cost)| cost.is_finite())
            };
            let farthest = reached().map(|(_, &cost)| cost).fold(0.0, f64::max);
            let dangers = backward
                .costs_from_all(reached().map(|(node, cost)| (node, (farthest - cost) * 1.2)));
            let dangers = oracle.by_cell(&dangers);
            let flee_map = field.fleeing();
            for _ in 0..4 {
                let (place, cost) = rng.pick(&listed);
                assert_eq!(field.cost(place), Some(cost));
                let path = field.path_from(place).unwrap();
                oracle.assert_legal(&path);
                assert_close(path.cost(), cost);
                assert_eq!(
                    cells_from(&oracle, place, path.cells()).nth(1),
                    field.next(place)
                );
                assert!(ends.contains(&oracle.node(path.cells().last().unwrap())));

                if flees {
                    let nodes: Vec<_> = path.cells().map(|cell| oracle.node(cell)).collect();
                    network.assert_keeps_away(&nodes, &nodes[..1], &ends, oracle.hop_gap(goals));
                }

                let danger = f64::from(flee_map.cost(place).unwrap());
                assert!(
                    (danger - dangers[oracle.node(cell_of(place))]).abs() <= farthest * 1e-5 + 1e-6
                );
                let escape = flee_map.path_from(place).unwrap();
                oracle.assert_legal(&escape);
                assert!(
                    costs[oracle.node(escape.cells().last().unwrap())] >= f64::from(cost) * 0.9999
                );
            }
        },
    );
}

#[test]
fn sight_stops_at_walls_and_is_mutual_but_for_ledges() {
    let mut counts = [0; 2];
    check_through_edits(100, |model, traveller, _, rng| {
        let mut traveller = traveller.clone();
        traveller.avoided.clear();
        let (oracle, navigator) = (
            GridOracle::new(model, &traveller, None),
            model.nav.navigator(&traveller),
        );
        for is_centred in [true, true, true, true, false, false] {
            let [from, to] = [(); 2].map(|()| match (oracle.likely_open(rng), is_centred) {
                (cell, true) => Endpoint::on(model, cell),
                (cell, false) => Endpoint::within(model, cell, rng),
            });
            let sees = navigator.line_of_sight(from.place, to.place).unwrap();
            let line = (from.unit, to.unit, to.cell.floor);
            let is_ledge =
                |a, b| oracle.edge_cost(a, b).is_some() != oracle.edge_cost(b, a).is_some();
            let is_door_or_ledge = |a, b| !oracle.is_thin_wall(a, b);

            // At a corner, a door or a ledge is a wall that the corner rule may let a line past.
            let mut edges = model
                .edge_steps()
                .filter(|&(a, b, _)| is_door_or_ledge(a, b));
            let is_on_line = |end| distance_to_segment(end, from.unit, to.unit) < 2e-3;
            if edges.any(|(a, b, _)| {
                side_between(&model.tiling, a, b)
                    .into_iter()
                    .any(is_on_line)
            }) {
                continue;
            }
            if oracle.distance_to_edges(line, 1.0, is_ledge) > 2e-3 {
                assert_eq!(
                    navigator.line_of_sight(to.place, from.place),
                    Ok(sees),
                    "{from:?} {to:?}"
                );
            }
            let clearance = |scale| oracle.clearance(from.unit, to.unit, to.cell.floor, scale);
            let expected = match model.grid().corner_rule() {
                _ if from.cell.floor != to.cell.floor || clearance(0.999) == 0.0 => false,
                _ if oracle.climbs_ledge(line) => false,
                _ if oracle.radius > 0.0 => clearance(1.0) >= oracle.radius - WALL_TOLERANCE,
                _ if clearance(1.0) > 0.011 => true,
                _ if !is_centred || clearance(1.0) > 1e-9 => continue,
                // The line just touches a wall.
                _ if model.tiling.is_hex() => false,
                CornerRule::Avoid => false,
                CornerRule::Squeeze if oracle.distance_to_edges(line, 1.0, |_, _| true) > 2e-3 => {
                    true
                }
                _ => continue,
            };
            assert_eq!(sees, expected, "{from:?} {to:?}");
            counts[usize::from(sees)] += 1;
        }
    });
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}

#[test]
fn one_question_of_reach_after_an_edit_does_not_survey_the_whole_map() {
    let is_pillar = |cell: IVec2| cell % 2 == IVec2::ONE;
    let grid = NavGrid::from_fn(UVec2::splat(512), |at| NavTerrain((!is_pillar(at)).into()));
    let (mut nav, point) = (NavGraph::from(grid.unwrap()), Traveller::default());
    let mut bytes_after_edit = |wall: IVec2| {
        nav.set_terrain(wall, NavTerrain::BLOCKED).unwrap();
        nav.find_path(IVec2::ZERO, ivec2(10, 10), &default())
            .unwrap();
        let heap = allocation_counter::measure(|| {
            let answer = (nav.navigator(&point)).is_reachable(IVec2::ZERO, ivec2(10, 10));
            assert_eq!(answer, Ok(true));
        });
        heap.bytes_total
    };
    bytes_after_edit(ivec2(300, 300));
    // The components hold 65,000 runs of cells.
    assert!(bytes_after_edit(ivec2(400, 400)) < 65_000);
}
