//! Matching units to slots so that the group keeps its shape, and few of their ways cross.
//!
//! The matching with the least sum of squared distances does both.
//! Finding it exactly takes cubic time, so both sets are halved alike, and neighbours then swap.

use bevy::prelude::*;

use super::mean;

/// Two ways cross when their units change sides, so a move across the line of march counts this many
/// times one along it.
const SIDEWAYS_WEIGHT: f32 = 2.0;

/// In a group of up to this many, every pair is tried for a swap.
const MAX_ALL_PAIRS: usize = 128;
/// In a larger one, each unit is tried with this many of its neighbours.
const NEIGHBOURS: usize = 8;
/// The directions along which neighbours are listed, one for each pass.
const SWEEPS: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::ONE, Vec2::new(1.0, -1.0)];
/// The most passes over all pairs.
const MAX_PASSES: usize = 16;

/// A unit or a slot, relative to the middle of its set and to the line of march.
#[derive(Clone, Copy)]
struct Member {
    point: Vec2,
    index: usize,
}

/// For each of `units`, the index of its slot. There are as many of each.
pub(super) fn assign(units: &[Vec2], slots: &[Vec2]) -> Vec<usize> {
    let [from, to] = [units, slots].map(|points| mean(points.iter().copied()));
    let ahead = (to - from).normalize_or(Vec2::X);
    let members = |points: &[Vec2], middle: Vec2| -> Vec<_> {
        let member = |(index, &point): (usize, &Vec2)| {
            let offset = point - middle;
            let point = vec2(ahead.perp_dot(offset) * SIDEWAYS_WEIGHT, ahead.dot(offset));
            Member { point, index }
        };
        points.iter().enumerate().map(member).collect()
    };
    let (mut units, mut slots) = (members(units, from), members(slots, to));
    halve_alike(&mut units, &mut slots);
    let mut pairs: Vec<_> = units.into_iter().zip(slots).collect();
    if pairs.len() <= MAX_ALL_PAIRS {
        for _ in 0..MAX_PASSES {
            if !swap_nearby(&mut pairs, MAX_ALL_PAIRS) {
                break;
            }
        }
    } else {
        for direction in SWEEPS {
            sort_into_strips(&mut pairs, direction);
            swap_nearby(&mut pairs, NEIGHBOURS);
        }
    }
    let mut assigned = vec![0; pairs.len()];
    for (unit, slot) in pairs {
        assigned[unit.index] = slot.index;
    }
    assigned
}

fn size_of_set(points: impl Iterator<Item = Vec2>) -> Vec2 {
    let bounds = points.fold(Rect::EMPTY, |bounds, point| bounds.union_point(point));
    bounds.size()
}

/// Orders both sets by splitting each at its median, along the same axes.
fn halve_alike(units: &mut [Member], slots: &mut [Member]) {
    if units.len() < 2 {
        return;
    }
    let [unit_size, slot_size] =
        [&*units, &*slots].map(|set| size_of_set(set.iter().map(|member| member.point)));
    // The split matters most along an axis on which both sets are spread out.
    let spread = unit_size * slot_size;
    let (axis, half) = (usize::from(spread.y > spread.x), units.len() / 2);
    for set in [&mut *units, &mut *slots] {
        set.select_nth_unstable_by(half, |a, b| {
            (a.point[axis].total_cmp(&b.point[axis]))
                .then(a.point[1 - axis].total_cmp(&b.point[1 - axis]))
                .then(a.index.cmp(&b.index))
        });
    }
    let (units, slots) = (units.split_at_mut(half), slots.split_at_mut(half));
    halve_alike(units.0, slots.0);
    halve_alike(units.1, slots.1);
}

/// Lists the pairs along strips that are a few slots wide, so that neighbours come close together.
fn sort_into_strips(pairs: &mut [(Member, Member)], direction: Vec2) {
    let size = size_of_set(pairs.iter().map(|(_, slot)| slot.point));
    let spacing = (size.element_product() / pairs.len() as f32).sqrt();
    pairs.sort_by_cached_key(|(_, slot)| {
        let point = slot.point / spacing;
        let strip = (direction.perp_dot(point) / 3.0).floor();
        (strip as i32, (direction.dot(point) * 16.0) as i32)
    });
}

/// Swaps the slots of any two pairs, up to `window` apart, that gain by it. Returns whether any did.
fn swap_nearby(pairs: &mut [(Member, Member)], window: usize) -> bool {
    let mut has_swapped = false;
    for first in 0..pairs.len() {
        for second in first + 1..pairs.len().min(first + 1 + window) {
            let ((unit, slot), (other_unit, other_slot)) = (pairs[first], pairs[second]);
            if (unit.point - other_unit.point).dot(slot.point - other_slot.point) < 0.0 {
                pairs[first].1 = other_slot;
                pairs[second].1 = slot;
                has_swapped = true;
            }
        }
    }
    has_swapped
}
