//! An agent gets through doors that keep opening and shutting.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::case::{Case, DELAYS, for_each_case};

/// Runs until the agent arrives, and returns whether it did. On each frame, each door is as `is_open`
/// says of that frame and of its index.
fn gets_through(
    case: &mut Case,
    doors: &[IVec2],
    frames: usize,
    is_open: impl Fn(usize, usize) -> bool,
) -> bool {
    let mut are_open = vec![true; doors.len()];
    for frame in 0..frames {
        for (index, (&door, was_open)) in doors.iter().zip(&mut are_open).enumerate() {
            match (*was_open, is_open(frame, index)) {
                (true, false) => case.close(door),
                (false, true) => case.open(door),
                _ => {}
            }
            *was_open = is_open(frame, index);
        }
        // A door may shut on it.
        case.game.step();
        if case.status() == Some(PathStatus::Arrived) {
            return true;
        }
    }
    false
}

fn outcome(case: &Case) -> String {
    format!(
        "it is at {} with {:?}, after {} events",
        case.position(),
        case.status(),
        case.events().len()
    )
}

/// Two corridors, with doors at either end of the wall between them. (0, 4) is sealed off.
const CORRIDORS: &str = ".####################/#####################/...................../.###################./.....................";
const DOORS: [IVec2; 2] = [ivec2(0, 1), ivec2(20, 1)];
const SEALED: IVec2 = ivec2(0, 4);

#[test]
fn it_commits_to_a_far_door_when_the_near_one_flips() {
    for period in [7, 30] {
        for_each_case(&DELAYS, CORRIDORS, ivec2(8, 0), |case| {
            case.request(ivec2(0, 2));
            let has_arrived =
                gets_through(case, &DOORS[..1], 600, |frame, _| frame / period % 2 == 0);
            assert!(has_arrived, "{}", outcome(case));
        });
    }
}

#[test]
fn it_waits_at_one_of_two_doors_that_shut_in_turn() {
    for period in [18, 40, 70] {
        for_each_case(&DELAYS, CORRIDORS, ivec2(10, 0), |case| {
            case.request(ivec2(10, 2));
            let has_arrived = gets_through(case, &DOORS, 600 + period * 10, |frame, door| {
                frame / period % 2 == door
            });
            assert!(has_arrived, "{}", outcome(case));
        });
    }
}

#[test]
fn it_gets_through_the_only_door_on_a_map_that_is_edited_on_every_frame() {
    for (open, period) in [(15, 30), (18, 66)] {
        for_each_case(&DELAYS, CORRIDORS, ivec2(12, 0), |case| {
            case.close(DOORS[1]);
            case.request(ivec2(1, 2));
            let has_arrived = gets_through(
                case,
                &[DOORS[0], SEALED],
                period * 14,
                |frame, door| match door {
                    0 => frame % period >= period - open,
                    _ => frame % 2 == 0,
                },
            );
            assert!(has_arrived, "{}", outcome(case));
        });
    }
}
