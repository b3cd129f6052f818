//! Choosing the landmarks.

use super::{
    FAR,
    lowering::{Lowering, Quantum},
};
use crate::{
    grid::{
        movement::STRAIGHT,
        overlay::{
            graph::Overlay,
            lanes::{LANES, Lanes},
            partition::SideId,
        },
        view::GridView,
    },
    search::Cost,
    task::yield_now,
};

/// So many lanes are spread over the map. Each part of it that holds two gets landmarks of its own.
const PROBES: usize = 127;

const SIDES_PER_SLICE: usize = 4096;

/// A lane of a side.
type Source = (SideId, usize);

/// Open lanes, evenly spread.
async fn probes(overlay: &Overlay, view: &GridView) -> Vec<Source> {
    let (partition, mut open) = (&overlay.partition, Vec::new());
    for side in 0..partition.sides() as SideId {
        let is_open = |&lane: &usize| {
            (partition.node_on(side, lane)).is_some_and(|node| view.steps[node as usize] != 0)
        };
        open.extend((0..LANES).find(is_open).map(|lane| (side, lane)));
        if side % 512 == 0 {
            yield_now().await;
        }
    }
    let stride = open.len().div_ceil(PROBES).max(1);
    open.into_iter().step_by(stride).collect()
}

/// The lane with the greatest distance that is not [`FAR`], and that distance.
async fn remotest(distances: &[Lanes<u16>]) -> (Source, u16) {
    // One more wraps `FAR` round to nothing.
    let highest = |lanes: &Lanes<u16>| lanes.iter().fold(0, |max, it| it.wrapping_add(1).max(max));
    let mut best = (0, 0);
    for (side, lanes) in distances.iter().enumerate() {
        best = best.max((highest(lanes), side));
        if side % SIDES_PER_SLICE == 0 {
            yield_now().await;
        }
    }
    let (distance, side) = (best.0 - 1, best.1);
    let lane = distances[side].iter().position(|&it| it == distance);
    (
        (side as SideId, lane.expect("it was found there")),
        distance,
    )
}

/// For each column, a landmark in every large region; and a quantum that suits their distances. Each
/// landmark is as far as can be from those before it.
pub(super) async fn choose_sources(
    overlay: &Overlay,
    view: &GridView,
    columns: usize,
) -> (Vec<Vec<Source>>, Quantum) {
    let step = Cost::from(view.cost_range.0) * Cost::from(STRAIGHT);
    let (mut lowering, mut probes) = (Lowering::default(), probes(overlay, view).await);
    let (mut sources, mut farthest, mut finest) = (vec![Vec::new(); columns], 0, step / 8);
    let min_probes = 1 + usize::from(probes.len() > PROBES / 2);
    while let Some(&probe) = probes.last() {
        let (quantum, mut nearest) = (
            Quantum::new(finest, step),
            vec![[FAR; LANES]; overlay.partition.sides()],
        );
        let mut spread_from = async |source: Source, nearest: &mut Vec<Lanes<u16>>| {
            let mut pass = lowering.pass(overlay, view, quantum, nearest);
            pass.start_at(source);
            pass.run().await;
        };
        spread_from(probe, &mut nearest).await;
        let (_, radius) = remotest(&nearest).await;
        if radius > FAR / 4 * 3 && finest < Quantum::MAX {
            finest *= 8;
            continue;
        }
        let before = probes.len();
        probes.retain(|&(side, lane)| nearest[side as usize][lane] == FAR);
        if before - probes.len() < min_probes {
            continue;
        }
        farthest = farthest.max(2 * quantum.cost_of(radius) as Cost);
        let mut landmarks = Vec::new();
        for _ in 0..columns {
            let (landmark, _) = remotest(&nearest).await;
            landmarks.push(landmark);
            spread_from(landmark, &mut nearest).await;
        }
        landmarks.sort_unstable();
        (sources.iter_mut().zip(landmarks)).for_each(|(column, landmark)| column.push(landmark));
    }
    (sources, Quantum::new(farthest.div_ceil(FAR.into()), step))
}
