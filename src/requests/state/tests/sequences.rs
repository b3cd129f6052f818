//! Rules that depend on what went before.

use bevy::prelude::{Entity, default};

use super::{Driver, RECHECK_INTERVAL, request_to};
use crate::{
    model::PathError,
    requests::{
        Cause, PathRequest, PathStatus,
        comparison::Comparison,
        repath::Repath,
        state::{ComponentChange, Effects, Event, Notification, PathDamage},
        validation::{Findings, Retry, Validation},
    },
    task::Job,
};

#[test]
fn only_an_agent_keeps_a_search_that_is_superseded_twice_running() {
    for is_agent in [true, false] {
        let mut driver = Driver::searching();
        driver.facts.is_agent = is_agent;
        for goal in 2..5 {
            driver.change_request(request_to(goal));
            driver.start_search();
        }
        let cancelled: Vec<_> = driver.jobs[1..]
            .iter()
            .map(|job| job.is_cancelled())
            .collect();
        assert_eq!(cancelled, [true, !is_agent, true, false]);
    }
}

#[test]
fn a_superseded_path_is_walked_silently_and_its_end_is_no_arrival() {
    let mut driver = Driver::searching();
    for goal in 2..4 {
        driver.change_request(request_to(goal));
        driver.start_search();
    }
    let effects = driver.finish_job(2, Validation::Accept, default());
    assert_eq!(effects.components, Some(ComponentChange::InsertPath));
    assert_eq!((effects.status, effects.notification), (None, None));
    assert!(driver.state.is_searching());
    assert_eq!(driver.reach_end(), Effects::NONE);

    let first = Notification::Found { is_replan: false };
    assert_eq!(driver.finish(Validation::Accept).notification, Some(first));
    assert!(driver.state.may_arrive());
}

#[test]
fn a_result_for_a_request_that_changed_after_collection_is_not_reported() {
    for validation in [Validation::Accept, Validation::Fail(PathError::Unreachable)] {
        let mut driver = Driver::searching();
        driver.facts.is_agent = false;
        driver.request = request_to(2);
        assert_eq!(driver.finish(validation), Effects::NONE);
        assert_eq!(
            driver.due_repath(),
            Some(Repath::Required(Cause::RequestChanged))
        );
    }
}

#[test]
fn a_required_repath_waits_for_a_search_but_cancels_a_recheck() {
    let mut driver = Driver::searching();
    driver.send(Event::RepathRequested(Cause::AgentDisplaced));
    assert_eq!(driver.due_repath(), None);
    driver.finish(Validation::Accept);
    assert_eq!(
        driver.due_repath(),
        Some(Repath::Required(Cause::AgentDisplaced))
    );

    let mut driver = Driver::rechecking();
    driver.send(Event::RepathRequested(Cause::AgentDisplaced));
    driver.start_search();
    assert!(driver.jobs[1].is_cancelled());
    assert_eq!(driver.state.last_cause(), Some(Cause::AgentDisplaced));
}

#[test]
fn optional_repaths_are_rate_limited() {
    let mut driver = Driver::rechecking();
    driver.finish(Validation::Keep);
    driver.edit_map(true, None);
    driver.tick += u64::from(RECHECK_INTERVAL) - 1;
    assert_eq!(driver.due_repath(), None);
    driver.tick += 1;
    assert_eq!(driver.due_repath(), Some(Repath::Optional(Cause::CostFell)));
    assert_eq!(driver.state.due_repath(None), None);
}

#[test]
fn a_changed_map_earns_one_retry_until_a_result_is_used() {
    let mut driver = Driver::searching();
    for (validation, may_retry) in [
        (Validation::Retry(Retry::NotReady), true),
        (Validation::Retry(Retry::MapChanged), false),
        (Validation::Retry(Retry::AgentMoved), false),
        (Validation::Accept, true),
    ] {
        driver.finish(validation);
        assert_eq!(driver.state.may_retry(), may_retry, "{validation:?}");
        driver.send(Event::RepathRequested(Cause::AgentOffPath));
        driver.start_search();
    }
}

#[test]
fn each_kind_of_error_is_notified_once() {
    let mut driver = Driver::searching();
    let out_of_range = |cost| PathError::OutOfRange { cost, range: 1.0 };
    for (error, is_news) in [
        (out_of_range(2.0), true),
        (out_of_range(3.0), false),
        (PathError::Unreachable, true),
    ] {
        let effects = driver.finish(Validation::Fail(error));
        assert_eq!(effects.notification.is_some(), is_news);
        assert_eq!(driver.status(), PathStatus::Failed(error));
        driver.send(Event::RepathRequested(Cause::AgentDisplaced));
        driver.start_search();
    }
}

#[test]
fn a_recheck_that_finds_its_agent_in_a_wall_requires_a_search() {
    let mut driver = Driver::rechecking();
    let findings = Findings {
        is_in_wall: true,
        ..default()
    };
    let effects = driver.finish_job(1, Validation::Retry(Retry::NotReady), findings);
    assert!(effects.is_displaced);
    assert!(driver.state.must_repath());
}

#[test]
fn a_path_checked_on_unrecorded_edits_is_validated_again() {
    let mut driver = Driver::searching();
    let findings = Findings {
        needs_validation: true,
        ..default()
    };
    driver.finish_job(1, Validation::Accept, findings);
    assert_eq!(driver.state.validated_version(), 0);
    driver.edit_map(false, None);
    assert_eq!(driver.state.validated_version(), 2);
}

#[test]
fn a_pursuit_outlasts_arrival_and_keeps_only_its_optional_repath() {
    let mut driver = Driver::idle();
    driver.change_request(PathRequest::follow(Entity::PLACEHOLDER));
    driver.start_search();
    driver.finish(Validation::Accept);
    driver.edit_map(true, None);
    driver.send(Event::RepathRequested(Cause::AgentOffPath));
    assert_eq!(
        driver.reach_end().components,
        Some(ComponentChange::RemovePath)
    );
    assert_eq!(driver.status(), PathStatus::Arrived);
    driver.send(Event::SettingsChanged);
    assert_eq!(driver.due_repath(), Some(Repath::Optional(Cause::CostFell)));
}

/// Blocks the path, and finishes the search with one that turns the agent round. Returns whether it
/// takes that.
fn takes_detour(driver: &mut Driver, cost_fell: bool) -> bool {
    driver.tick += 30;
    driver.edit_map(cost_fell, Some(PathDamage::Blocked));
    driver.start_search();
    let comparison = Comparison {
        cost: Some(12.0),
        old_cost_walked: 2.0,
        old_cost_left: 10.0,
        turns_round: true,
    };
    let findings = Findings {
        comparison: Some(comparison),
        ..default()
    };
    driver.finish_job(driver.jobs.len() - 1, Validation::Accept, findings);
    driver.status() == PathStatus::Found
}

#[test]
fn an_agent_waits_at_its_third_setback_unless_walls_are_only_added() {
    for cost_fell in [true, false] {
        let mut driver = Driver::idle();
        let taken = [(); 3].map(|()| takes_detour(&mut driver, cost_fell));
        assert_eq!(taken, [true, true, !cost_fell]);
    }
}

#[test]
fn a_waiting_agent_goes_on_at_once_when_its_path_opens_and_then_looks_for_a_cheaper() {
    let mut driver = Driver::waiting_for_opening();
    driver.edit_map(false, Some(PathDamage::Blocked));
    driver.send(Event::RepathRequested(Cause::PathBlocked));
    assert_eq!(
        (driver.due_repath(), driver.status()),
        (None, PathStatus::Pending)
    );
    let effects = driver.edit_map(true, None);
    assert_eq!(
        effects.notification,
        Some(Notification::Found { is_replan: true })
    );
    assert_eq!(
        (driver.due_repath(), driver.status()),
        (Some(Repath::Optional(Cause::CostFell)), PathStatus::Found)
    );
}

/// Every request's summary is read on every frame.
#[test]
fn the_summary_is_small() {
    let size = size_of::<super::super::RequestSummary>();
    assert!(size <= 24, "{size}");
}
