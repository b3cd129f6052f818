//! Every event in every phase that can meet it.

use std::sync::Arc;

use bevy::prelude::{Entity, Vec3};

use super::{Driver, request_to};
use crate::{
    model::PathError,
    plan::AgentLocation,
    requests::{
        Cause::{self, *},
        PathStatus,
        pursuit::Sighting,
        state::{ComponentChange, CursorChange, Effects, Event, Notification, PathDamage, Phase},
        validation::{Retry, Validation},
    },
};
use {Kind::*, Pending::*};

/// A [`Phase`] without its job.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Waiting,
    Idle,
    Searching,
    Rechecking,
    Fulfilled,
}

/// The repath that is called for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Pending {
    No,
    Optional(Cause),
    Required(Cause),
}

type Outcome = (Kind, Pending, Effects);

const NOTHING: Effects = Effects::NONE;
const PENDING: Effects = Effects::PENDING;
const ALL: [Kind; 4] = [Waiting, Idle, Searching, Rechecking];

/// Sends an event in each of the phases of `rows`, and checks what comes of it. A request that is
/// waiting for a map already has `Required(RequestChanged)`; the others have a path and no repath.
#[track_caller]
fn check(send: impl Fn(&mut Driver) -> Effects, rows: &[(Kind, Outcome)]) {
    for &(before, expected) in rows {
        let mut driver = match before {
            Waiting => Driver::waiting_for_map(),
            Idle => Driver::idle(),
            Searching => Driver::searching(),
            Rechecking => Driver::rechecking(),
            Fulfilled => {
                let mut driver = Driver::idle();
                driver.reach_end();
                driver
            }
        };
        assert_eq!(kind(&driver), before);
        let effects = send(&mut driver);
        let outcome = (kind(&driver), pending(&driver), effects);
        assert_eq!(outcome, expected, "from {before:?}");
    }
}

fn kind(driver: &Driver) -> Kind {
    match driver.state.phase {
        Phase::WaitingForMap => Waiting,
        Phase::Idle => Idle,
        Phase::Searching(_) => Searching,
        Phase::Rechecking(_) => Rechecking,
        Phase::Fulfilled => Fulfilled,
    }
}

fn pending(driver: &Driver) -> Pending {
    let pending = driver.state.pending;
    (pending.required.map(Required))
        .or(pending.optional.map(Optional))
        .unwrap_or(No)
}

/// The rows of an event that leaves the phase alone, and does nothing to a request with no map.
fn in_same_phase(pending: Pending, effects: Effects) -> [(Kind, Outcome); 4] {
    ALL.map(|phase| match phase {
        Waiting => (phase, (phase, Required(RequestChanged), NOTHING)),
        _ => (phase, (phase, pending, effects)),
    })
}

/// The rows of an event that cancels any search in flight, and requires another.
fn superseding(cause: Cause, effects: Effects) -> [(Kind, Outcome); 4] {
    ALL.map(|phase| match phase {
        Waiting => (phase, (Waiting, Required(cause), effects)),
        _ => (phase, (Idle, Required(cause), effects)),
    })
}

fn changing(components: ComponentChange, effects: Effects) -> Effects {
    Effects {
        components: Some(components),
        ..effects
    }
}

#[test]
fn inserted() {
    let insert = |x| move |driver: &mut Driver| driver.send(Event::Inserted(&request_to(x)));
    check(insert(1), &in_same_phase(No, NOTHING));
    check(insert(2), &in_same_phase(Required(RequestChanged), PENDING));
}

#[test]
fn removed() {
    let remove = |driver: &mut Driver| driver.send(Event::Removed);
    let clean_up = changing(ComponentChange::CleanUp, NOTHING);
    check(remove, &ALL.map(|phase| (phase, (Waiting, No, clean_up))));
    check(remove, &[(Fulfilled, (Waiting, No, NOTHING))]);
}

#[test]
fn field_goal_changed() {
    let change = |driver: &mut Driver| {
        driver.send(Event::FieldGoalChanged(1, &request_to(1)));
        let effects = driver.send(Event::FieldGoalChanged(2, &request_to(1)));
        assert!(driver.state.request().is_none());
        assert_eq!(driver.state.field_goal_id(), 2);
        effects
    };
    check(change, &in_same_phase(Required(FieldGoalChanged), NOTHING));
}

#[test]
fn field_goal_and_traveller_changed_at_once() {
    let mut wider = request_to(1);
    wider.traveller.radius = 2.0;
    assert!(
        Driver::rechecking()
            .send(Event::FieldGoalChanged(1, &wider))
            .may_be_blocked
    );
}

#[test]
fn request_changed() {
    check(
        |driver| driver.change_request(request_to(2)),
        &superseding(RequestChanged, PENDING),
    );

    let mut wider = request_to(1);
    wider.traveller.radius = 2.0;
    let effects = Effects {
        may_be_blocked: true,
        ..PENDING
    };
    check(
        |driver| driver.change_request(wider.clone()),
        &superseding(RequestChanged, effects),
    );

    let change_map = |driver: &mut Driver| {
        driver.send(Event::RequestChanged {
            request: Arc::new(request_to(1)),
            map: Some(Entity::PLACEHOLDER),
        })
    };
    check(change_map, &superseding(MapReplaced, PENDING));
}

#[test]
fn settings_changed() {
    check(
        |driver| driver.send(Event::SettingsChanged),
        &superseding(SettingsChanged, NOTHING),
    );
}

#[test]
fn map_removed_or_replaced() {
    let lose_path = changing(ComponentChange::RemovePath, PENDING);
    let ending_in = |after| {
        ALL.map(|phase| match phase {
            Waiting => (phase, (after, Required(RequestChanged), PENDING)),
            _ => (phase, (after, Required(MapReplaced), lose_path)),
        })
    };
    check(|driver| driver.send(Event::MapRemoved), &ending_in(Waiting));
    check(
        |driver| driver.send(Event::MapReplaced { version: 9 }),
        &ending_in(Idle),
    );
}

#[test]
fn map_edited() {
    let edit = |cost_fell, damage| move |driver: &mut Driver| driver.edit_map(cost_fell, damage);
    // A request with no map sees no edit.
    check(edit(false, None), &in_same_phase(No, NOTHING)[1..]);
    check(
        edit(true, None),
        &in_same_phase(Optional(CostFell), NOTHING)[1..],
    );
    check(
        edit(false, Some(PathDamage::CostRose)),
        &[
            (Idle, (Idle, Required(CostRose), NOTHING)),
            (Searching, (Searching, No, NOTHING)),
            (Rechecking, (Rechecking, Required(CostRose), NOTHING)),
        ],
    );
    let blocked = Effects {
        may_be_blocked: true,
        ..PENDING
    };
    check(
        edit(false, Some(PathDamage::Blocked)),
        &[
            (Idle, (Idle, Required(PathBlocked), blocked)),
            (Searching, (Searching, No, blocked)),
            (Rechecking, (Rechecking, Required(PathBlocked), blocked)),
        ],
    );
}

#[test]
fn map_edited_with_no_path() {
    let edit = |driver: &mut Driver| {
        driver.facts.has_path = false;
        driver.edit_map(true, None)
    };
    check(
        edit,
        &[
            (Idle, (Idle, Optional(MapEdited), NOTHING)),
            (Searching, (Searching, No, NOTHING)),
            (Rechecking, (Rechecking, No, NOTHING)),
        ],
    );
}

#[test]
fn target_observed() {
    let observe = |sighting| {
        move |driver: &mut Driver| driver.send(Event::TargetObserved { sighting, tick: 9 })
    };
    // The last search had no target, so only one that appears is news.
    check(observe(None), &in_same_phase(No, NOTHING)[1..]);
    check(
        observe(Some(Sighting::default())),
        &[
            (Idle, (Idle, Required(TargetMoved), NOTHING)),
            (Searching, (Searching, No, NOTHING)),
            (Rechecking, (Rechecking, Required(TargetMoved), NOTHING)),
        ],
    );
}

#[test]
fn early_retry() {
    let retry = |driver: &mut Driver| {
        driver.state.next_recheck = 99;
        let effects = driver.send(Event::EarlyRetry);
        assert_eq!(driver.state.next_recheck == 0, kind(driver) == Idle);
        effects
    };
    check(retry, &in_same_phase(No, NOTHING));
}

#[test]
fn backed_off() {
    let wait = |tick| {
        move |driver: &mut Driver| {
            driver
                .state
                .journey
                .get_or_insert_default()
                .setbacks
                .wait_for_brief_opening(0);
            driver.send(Event::BackedOff {
                tick,
                is_paused: false,
            })
        }
    };
    check(wait(9), &in_same_phase(No, NOTHING)[1..]);
    check(
        wait(999),
        &[
            (Idle, (Idle, Required(PathBlocked), NOTHING)),
            (Searching, (Searching, No, NOTHING)),
            (Rechecking, (Rechecking, Required(PathBlocked), NOTHING)),
        ],
    );
}

#[test]
fn walked() {
    let walk = |driver: &mut Driver| {
        let progress = (
            1,
            AgentLocation {
                position: Vec3::X,
                committed_to: None,
            },
        );
        driver.send(Event::Walked {
            cost: 1.0,
            progress,
            has_jumped: false,
        });
        let effects = driver.send(Event::Walked {
            cost: 2.0,
            progress,
            has_jumped: false,
        });
        assert_eq!(driver.state.odometer().cost, 3.0);
        effects
    };
    check(walk, &in_same_phase(No, NOTHING));
}

#[test]
fn path_removed() {
    check(
        |driver| driver.send(Event::PathRemoved),
        &in_same_phase(Required(PathRemoved), PENDING)[1..],
    );
}

#[test]
fn repath_requested() {
    check(
        |driver| driver.send(Event::RepathRequested(AgentDisplaced)),
        &in_same_phase(Required(AgentDisplaced), NOTHING),
    );
}

#[test]
fn search_started() {
    let required = |driver: &mut Driver| {
        driver.send(Event::RepathRequested(AgentDisplaced));
        driver.start_search()
    };
    let started = (Searching, No, NOTHING);
    check(
        required,
        &[Waiting, Idle, Rechecking].map(|phase| (phase, started)),
    );
    let optional = |driver: &mut Driver| {
        driver.edit_map(true, None);
        driver.start_search()
    };
    check(optional, &[(Idle, (Rechecking, No, NOTHING))]);
}

#[test]
fn search_finished() {
    let finish = |validation| move |driver: &mut Driver| driver.finish(validation);
    let in_flight = |effects| [Searching, Rechecking].map(|phase| (phase, (Idle, No, effects)));
    let accepted = Effects {
        status: Some(PathStatus::Found),
        cursor: Some(CursorChange::Restart),
        notification: Some(Notification::Found { is_replan: true }),
        ..changing(ComponentChange::InsertPath, NOTHING)
    };
    check(finish(Validation::Accept), &in_flight(accepted));

    let error = PathError::Unreachable;
    let failed = Effects {
        status: Some(PathStatus::Failed(error)),
        notification: Some(Notification::Failed(error)),
        ..changing(ComponentChange::RemovePath, NOTHING)
    };
    check(finish(Validation::Fail(error)), &in_flight(failed));
    check(finish(Validation::Keep), &in_flight(NOTHING));
    let blocked = Effects {
        cursor: Some(CursorChange::Restart),
        ..changing(ComponentChange::InsertPath, Effects::BLOCKED)
    };
    check(finish(Validation::AcceptBlocked), &in_flight(blocked));

    for (reason, cursor) in [
        (Retry::MapChanged, None),
        (Retry::NotReady, None),
        (Retry::AgentMoved, Some(CursorChange::Wait)),
    ] {
        let effects = Effects { cursor, ..NOTHING };
        check(
            finish(Validation::Retry(reason)),
            &[
                (Searching, (Idle, Required(ResultOutdated), effects)),
                (Rechecking, (Idle, Optional(CostFell), NOTHING)),
            ],
        );
    }
}

#[test]
fn end_reached() {
    let arrived = Effects {
        status: Some(PathStatus::Arrived),
        notification: Some(Notification::Arrived),
        ..changing(ComponentChange::RemoveRequest, NOTHING)
    };
    check(
        Driver::reach_end,
        &[
            (Waiting, (Waiting, Required(RequestChanged), NOTHING)),
            (Idle, (Fulfilled, No, arrived)),
            (Searching, (Fulfilled, No, arrived)),
            (Rechecking, (Fulfilled, No, arrived)),
            (Fulfilled, (Fulfilled, No, NOTHING)),
        ],
    );
    let with_new_request = |driver: &mut Driver| driver.send(Event::EndReached(&request_to(2)));
    check(with_new_request, &in_same_phase(No, NOTHING));
}
