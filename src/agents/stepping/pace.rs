//! The frame of the stepping agents: each gets a node, they step if it is time, and they slide.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    StepClock,
    board::{exits, nearest},
    piece::{Piece, PieceItem},
    planner::{Token, plan},
};
use crate::{
    agents::{Arrival, DesiredVelocity, Stuck, arrival::arrive},
    requests::{LiveMaps, Maps, OnMap, PathStatus, Standing},
    route::{Footing, NavGraph},
    search::Node,
};

/// How many nodes an agent on a taken one looks at for a free one.
const SEAT_BUDGET: u32 = 16_384;

/// An agent that has waited this many steps behind its party settles, however far out.
const SETTLE_AFTER: u32 = 3;

pub(crate) fn step_agents(
    mut pieces: Query<Piece>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut clock: ResMut<StepClock>,
    mut commands: Commands,
) {
    let mut by_map: Vec<(Option<Entity>, Vec<PieceItem>)> = Vec::new();
    let (mut known, mut is_awaiting) = (FxHashMap::default(), false);
    for mut piece in &mut pieces {
        piece.body.is_driven = true;
        is_awaiting |= piece.order.standing.is_some_and(Standing::is_searching);
        let key = OnMap::key(piece.on_map);
        let index = *known.entry(key).or_insert_with(|| {
            by_map.push((key, Vec::new()));
            by_map.len() - 1
        });
        by_map[index].1.push(piece);
    }
    let is_step = clock.tick(time.delta(), is_awaiting);
    for (key, mut pieces) in by_map {
        let (Some(nav), Some(map)) = (live.checked(&maps, key), maps.get(key)) else {
            for piece in &mut pieces {
                piece.velocity.set_if_neq(DesiredVelocity::default());
            }
            continue;
        };
        let mut table = Table::seat(nav, map.born, &mut pieces);
        if is_step {
            table.step(&mut commands);
        }
        for piece in table.pieces {
            piece.show(nav, clock.share(), time.delta_secs());
            if let Some(arrival) = piece
                .arrival(nav)
                .filter(|_| !piece.is_sliding(clock.share()))
            {
                commands.queue(arrive(piece.entity, arrival));
            }
        }
    }
}

/// The agents that hold a node of one map.
struct Table<'a, 'w, 's> {
    nav: &'a NavGraph,
    pieces: Vec<&'a mut PieceItem<'w, 's>>,
    footings: Vec<Footing<'a>>,
    nodes: Vec<Node>,
    occupants: FxHashMap<Node, usize>,
}

impl<'a, 'w, 's> Table<'a, 'w, 's> {
    fn seat(nav: &'a NavGraph, born: u64, pieces: &'a mut [PieceItem<'w, 's>]) -> Self {
        let mut table = Self {
            nav,
            pieces: Vec::with_capacity(pieces.len()),
            footings: Vec::with_capacity(pieces.len()),
            nodes: Vec::with_capacity(pieces.len()),
            occupants: FxHashMap::with_capacity_and_hasher(pieces.len(), default()),
        };
        let mut newcomers = Vec::new();
        for piece in pieces {
            let Some(footing) = piece.footing(nav) else {
                continue;
            };
            match piece
                .seat(&footing, nav, born)
                .filter(|&node| table.is_free(node))
            {
                Some(node) => table.add(piece, footing, node),
                None => newcomers.push((piece.wanted_seat(&footing, nav), piece, footing)),
            }
        }
        // Those whose own nodes are free go first, so that no one takes another's.
        let mut crowded = Vec::new();
        for (wanted, piece, footing) in newcomers {
            if let Some(node) = wanted.filter(|&node| table.is_free(node)) {
                piece.take_seat(&footing, Some(node), born);
                table.add(piece, footing, node);
            } else {
                crowded.push((wanted, piece, footing));
            }
        }
        for (wanted, piece, footing) in crowded {
            let way = |from| {
                nearest(
                    &footing,
                    from,
                    SEAT_BUDGET,
                    |_| true,
                    |node| table.is_free(node),
                )
            };
            let node = wanted.and_then(way).and_then(|way| way.first().copied());
            piece.take_seat(&footing, node, born);
            match node {
                Some(node) => {
                    piece.jump(nav);
                    table.add(piece, footing, node);
                }
                None => _ = piece.velocity.set_if_neq(DesiredVelocity::default()),
            }
        }
        table
    }

    fn is_free(&self, node: Node) -> bool {
        !self.occupants.contains_key(&node)
    }

    fn add(&mut self, piece: &'a mut PieceItem<'w, 's>, footing: Footing<'a>, node: Node) {
        let (order, gait) = (&piece.order, &mut *piece.gait);
        match order.path.as_deref() {
            Some(path) if order.is_new() || !gait.has_trail => {
                gait.trail.follow(&footing, path, node);
                gait.home = gait.trail.nodes.first().copied();
                (gait.has_trail, gait.party) = (true, order.party(self.nav));
            }
            Some(_) => {}
            None => {
                gait.trail.clear();
                (gait.has_trail, gait.journey, gait.waits) = (false, 0, 0);
            }
        }
        self.occupants.insert(node, self.pieces.len());
        self.pieces.push(piece);
        self.footings.push(footing);
        self.nodes.push(node);
    }

    fn step(&mut self, commands: &mut Commands) {
        let mut settled = FxHashMap::<u64, u32>::default();
        for piece in &self.pieces {
            if piece.order.status == Some(&PathStatus::Arrived) {
                *settled.entry(piece.gait.party).or_default() += 1;
            }
        }
        let mut intents = Vec::with_capacity(self.pieces.len());
        for index in 0..self.pieces.len() {
            let intent = self.intent(index, &settled);
            if let Intent::Arrive(arrival) = intent {
                commands.queue(arrive(self.pieces[index].entity, arrival));
            }
            intents.push(intent);
        }
        let tokens = self.pieces.iter().zip(&self.nodes).zip(&intents);
        let tokens: Vec<_> = (tokens.map(|((piece, &at), intent)| Token {
            at,
            route: match intent {
                Intent::Go { .. } => &piece.gait.trail.nodes,
                _ => &[],
            },
            home: piece.gait.home,
            priority: piece.stepping.priority,
            urgency: piece.gait.journey,
            is_pinned: matches!(intent, Intent::Stay | Intent::Arrive(_)),
        }))
        .collect();
        let moves = plan(&self.footings, &tokens, &self.occupants);

        for (index, (to, intent)) in moves.into_iter().zip(intents).enumerate() {
            let (piece, footing) = (&mut *self.pieces[index], &self.footings[index]);
            let (from, wish) = (self.nodes[index], piece.gait.trail.nodes.last().copied());
            piece.end_slide(self.nav);
            piece.gait.resting = piece.gait.resting.saturating_sub(1);
            piece.gait.journey = (piece.gait.journey).saturating_add(wish.is_some().into());
            if to != from {
                let jumps = intent == Intent::Go { teleports: true } && wish == Some(to);
                piece.step_to(footing, self.nav, to, jumps);
                if let Some(path) = piece.order.path.as_deref() {
                    piece.gait.trail.note_step(footing, path, from, to);
                }
            } else if matches!(intent, Intent::Go { .. }) {
                piece.gait.waits = piece.gait.waits.saturating_add(1);
                if piece.gait.waits == piece.stepping.patience.max(1) {
                    let entity = piece.entity;
                    commands.trigger(Stuck { entity });
                }
            }
        }
    }

    fn intent(&mut self, index: usize, settled: &FxHashMap<u64, u32>) -> Intent {
        let (piece, footing, at) = (
            &*self.pieces[index],
            &self.footings[index],
            self.nodes[index],
        );
        if let Some(arrival) = piece.arrival(self.nav) {
            return Intent::Arrive(arrival);
        }
        if piece.is_fixed() || piece.gait.resting > 0 || !piece.has_caught_up(piece.scale(self.nav))
        {
            return Intent::Stay;
        }
        let (Some(path), Some(&wish)) =
            (piece.order.path.as_deref(), piece.gait.trail.nodes.last())
        else {
            return Intent::Idle;
        };
        let link = piece.gait.trail.link_ahead(footing, path, at);
        if link.is_none() && !exits(footing, at).contains(&wish) {
            // A blocked route is being re-planned already.
            let rider = &mut *self.pieces[index].rider;
            rider.needs_route |= !rider.is_wary;
            return Intent::Idle;
        }
        let go = Intent::Go {
            teleports: link == Some(true),
        };
        let occupant = |node| self.occupants.get(&node).map(|&other| &*self.pieces[other]);
        let Some(other) = occupant(wish) else {
            return go;
        };
        let is_firm = |other: &PieceItem| {
            other.is_fixed()
                || other.order.path.is_none() && other.stepping.priority > piece.stepping.priority
        };
        let (left, party) = (piece.gait.trail.nodes.len(), piece.gait.party);
        let is_mate = other.gait.party == party && other.order.status == Some(&PathStatus::Arrived);
        // So many steps from a goal enclose about three times their square in cells.
        let is_in_party = || 3 * (left - 1).pow(2) <= settled[&party] as usize;
        let is_crowded_out = other.entity.to_bits() == party
            || left == 1 && is_firm(other)
            || is_mate && (is_in_party() || piece.gait.waits >= SETTLE_AFTER);
        if is_crowded_out && piece.order.arrival().is_some() {
            return Intent::Arrive(Arrival::Crowd);
        }
        if other.entity.to_bits() == party {
            return Intent::Idle;
        }
        if is_firm(other) && link.is_none() {
            let mut trail = piece.gait.trail.clone();
            trail.skirt(footing, at, |node| occupant(node).is_some_and(is_firm));
            self.pieces[index].gait.trail = trail;
        }
        go
    }
}

/// What an agent means to do on a step.
#[derive(Clone, Copy, PartialEq)]
enum Intent {
    /// Move only if it is pushed.
    Idle,
    Stay,
    Arrive(Arrival),
    Go {
        teleports: bool,
    },
}
