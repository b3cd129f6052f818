//! What a request's earlier paths mean for the rest of its agent's turn.

use std::borrow::Cow;

use super::RequestState;
use crate::{
    model::{NavPath, Place, Surface, Traveller},
    nav_graph::{MapSurface, NavGraph},
    plan::TurnRules,
    search::Node,
};

impl RequestState {
    /// `traveller` for a search from `start`, where its agent has come to along `path`. An occupied place
    /// that it is passing is no place to end, and a zone that it has entered ends its move.
    pub(super) fn under_way<'a>(
        &self,
        mut traveller: Cow<'a, Traveller>,
        nav: &NavGraph,
        path: Option<&NavPath>,
        start: Place,
    ) -> Cow<'a, Traveller> {
        if !traveller.has_turn_rules() {
            return traveller;
        }
        let origin = self.odometer().origin;
        let own = traveller.to_mut();
        own.origin = origin.or(Some(start));
        // It may clip a zone on its way past, so only the one that its path leads to counts.
        let has_stopped = |path| {
            let surface = MapSurface::new(nav, own, Some(start)).ok()?;
            let last = last_node(&*surface, path)?;
            let rules = TurnRules::new(&*surface, own, None).ok()?;
            Some(rules.is_stop(last) && surface.anchor(start) == Some(last))
        };
        own.has_stopped = origin.and(path).and_then(has_stopped).unwrap_or(false);
        traveller
    }

    /// The rules of `traveller` on this request.
    pub(crate) fn turn_rules(
        &self,
        surface: &dyn Surface,
        traveller: &Traveller,
    ) -> Option<TurnRules> {
        TurnRules::new(surface, traveller, self.odometer().origin).ok()
    }

    /// Has steering and stepping keep an agent out of the zones that `path` goes round.
    pub(crate) fn keep_off_zones(
        &self,
        surface: &mut dyn Surface,
        traveller: &Traveller,
        path: &NavPath,
    ) {
        let Some(rules) = self.turn_rules(surface, traveller) else {
            return;
        };
        let ends = [
            surface.node_of(path.corridor[0].place),
            last_node(surface, path),
        ];
        for stop in rules.stops().filter(|&stop| !ends.contains(&Some(stop))) {
            surface.keep_off(stop);
        }
    }
}

fn last_node(surface: &dyn Surface, path: &NavPath) -> Option<Node> {
    surface.node_of(path.corridor.last()?.place)
}
