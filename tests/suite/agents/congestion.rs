//! Avoiding agents go round jams and bodies that will not move, and keep off expensive ground.

use bevy::prelude::*;
use bevy_navgraph::{agents::Held, prelude::*};

use crate::support::crowd::{Crowd, RADIUS, avoiding_agent};

/// A wall at x = 30, with a gate at each of these rows.
fn gates(rows: &[i32], width: i32) -> NavGrid {
    let is_open =
        |cell: IVec2| cell.x != 30 || rows.iter().any(|&row| (row..row + width).contains(&cell.y));
    NavGrid::from_fn(uvec2(64, 40), |cell| NavTerrain(is_open(cell).into())).unwrap()
}

const GATES: [i32; 2] = [14, 21];

/// The seconds that 200 units, which start level with the lower gate, take to pass the wall, and how
/// often each changes its mind about the gate. `request` takes a unit's cell.
fn pass_the_wall(mut request: impl FnMut(&mut Crowd, IVec2) -> PathRequest) -> (f32, Vec<usize>) {
    let mut crowd = Crowd::on(gates(&GATES, 2));
    for cell in (0..200).map(|index| ivec2(2 + index / 10, 9 + index % 10)) {
        let request = request(&mut crowd, cell);
        crowd.spawn(crowd.centre(cell.x, cell.y), (avoiding_agent(), request));
    }
    let mut seconds = 0.0;
    let mut chosen_gates = vec![Vec::new(); crowd.agents.len()];
    while crowd.positions().iter().any(|point| point.x < 31.0) {
        crowd.update();
        for (&agent, chosen) in crowd.agents.iter().zip(&mut chosen_gates) {
            let gate = crowd.path(agent).and_then(takes_upper_gate);
            chosen.extend(gate.filter(|gate| chosen.last() != Some(gate)));
        }
        seconds += crowd.frame();
        assert!(seconds < 60.0);
    }
    let changes = chosen_gates.iter().map(|chosen| chosen.len() - 1);
    (seconds, changes.collect())
}

fn takes_upper_gate(path: &NavPath) -> Option<bool> {
    let mut segments = path.points().windows(2);
    let through = segments.find(|ends| ends[0].x < 30.5 && ends[1].x >= 30.5)?;
    let share = (30.5 - through[0].x) / (through[1].x - through[0].x);
    Some(through[0].lerp(through[1], share).y > 18.0)
}

#[test]
fn a_crowd_shares_two_gates_nearly_as_well_as_if_the_game_split_it() {
    let across = |cell: IVec2| PathRequest::to(cell + ivec2(40, 0));
    let (split, _) = pass_the_wall(|_, cell| {
        let other_gate = GATES[usize::from(cell.y < 14)];
        across(cell).with_traveller(
            Traveller::default().avoiding([0, 1].map(|row| ivec2(30, other_gate + row))),
        )
    });
    let mut field = None;
    let along_field =
        pass_the_wall(|crowd, _| {
            PathRequest::along(*field.get_or_insert_with(|| {
                crowd.add(FlowField::to(Goal::at(ivec2(54, 13)).within(9.0)))
            }))
        });
    for (unaided, changes) in [pass_the_wall(|_, cell| across(cell)), along_field] {
        // A jam has to form before anyone can go round it.
        assert!(unaided < split + 3.0, "{unaided} s against {split} s");
        assert!(changes.iter().sum::<usize>() < 200, "{changes:?}");
        assert!(changes.iter().all(|&count| count <= 4), "{changes:?}");
    }
}

#[test]
fn a_gate_that_unmoving_bodies_plug_is_gone_round() {
    let (agent, avoidance) = avoiding_agent();
    for guard in 0..3 {
        for follows_field in [false, true] {
            let mut crowd = Crowd::on(gates(&[14, 23], 2));
            for y in [14, 15] {
                let post = crowd.spawn(crowd.centre(30, y), (agent.with_radius(0.5), avoidance));
                match guard {
                    0 => crowd.insert(post, Held),
                    1 => crowd.insert(post, NavAgent::new(0.0).with_radius(0.5)),
                    _ => crowd.insert(post, avoidance.with_priority(1)),
                }
            }
            let (posts, field) = (crowd.positions(), crowd.add(FlowField::to(ivec2(40, 14))));
            for y in 12..18 {
                let request = if follows_field {
                    PathRequest::along(field)
                } else {
                    PathRequest::to(ivec2(40, y))
                };
                crowd.spawn(crowd.centre(22, y), (agent, avoidance, request));
            }
            crowd.finish(16.0);
            assert_eq!(crowd.positions()[..2], posts);
        }
    }
}

#[test]
fn opposed_crowds_on_a_causeway_push_no_one_into_lava() {
    for layout in [Layout::Square, Layout::HexOddRows] {
        let is_lava = |cell: IVec2| (10..30).contains(&cell.x) && !(9..12).contains(&cell.y);
        let grid = NavGrid::from_fn(uvec2(40, 21), |cell| {
            NavTerrain(if is_lava(cell) { 255 } else { 1 })
        });
        let mut crowd = Crowd::on(grid.unwrap().with_layout(layout));
        for index in 0..20 {
            let (x, y) = (2 + index / 5, 8 + index % 5);
            crowd.spawn_agent([x, y], [39 - x, y], avoiding_agent());
            crowd.spawn_agent([39 - x, y], [x, y], avoiding_agent());
        }
        crowd.finish_watching(40.0, |crowd| {
            for point in crowd.positions() {
                let cell = crowd.nav().grid().unwrap().cell_at(point).unwrap();
                assert!(!is_lava(cell.xy()), "{layout:?}: {point} is in the lava");
            }
        });
    }
}

#[test]
fn a_path_that_must_cross_expensive_ground_is_still_walked() {
    let grid = NavGrid::from_fn(uvec2(20, 20), |cell| {
        NavTerrain(if cell.x + cell.y == 19 || cell.x == 15 {
            255
        } else {
            1
        })
    });
    for radius in [RADIUS, 0.9, 1.3] {
        let mut crowd = Crowd::on(grid.clone().unwrap());
        crowd.spawn_agent(
            [2, 3],
            [17, 16],
            (NavAgent::new(4.0).with_radius(radius), Avoidance::default()),
        );
        crowd.finish(7.0);
    }
}
