//! Random path queries on a grid, and the checking of their results.

use bevy::{math::DVec2, prelude::*};
use bevy_navgraph::{prelude::*, route::Method};

use super::{
    OnFailure,
    grid_model::GridModel,
    grid_oracle::GridOracle,
    network::{Gap, Network, assert_nearest, least},
    rng::TestRng,
    tiling::shifted,
};

/// A start or goal, with its cell and its point in unit space.
#[derive(Clone, Copy, Debug)]
pub struct Endpoint {
    pub place: Place,
    pub cell: GridCell,
    pub unit: DVec2,
}

impl Endpoint {
    pub fn on(model: &GridModel, cell: GridCell) -> Self {
        let (place, unit) = (cell.into(), model.tiling.centre(cell));
        Self { place, cell, unit }
    }

    /// A world point somewhere in `cell`.
    pub fn within(model: &GridModel, cell: GridCell, rng: &mut TestRng) -> Self {
        let tiling = &model.tiling;
        let reach = if tiling.is_hex() { 0.34 } else { 0.49 };
        let point = tiling.world(tiling.centre(cell) + rng.offset(reach), cell.floor);
        let place = match (cell.floor == 0 && rng.chance(0.5), tiling.plane) {
            (true, NavPlane::XZ) => point.xz().into(),
            (true, _) => point.xy().into(),
            (false, _) => point.into(),
        };
        let unit = tiling.unit(point).0;
        Self { place, cell, unit }
    }
}

/// How a path's end must lie to the goal's places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    At,
    NextTo,
    Within(f32),
    Beyond(f32),
}

impl Reach {
    /// Any kind, with a distance of up to `most`.
    pub fn random(rng: &mut TestRng, most: f64) -> Self {
        let distance = rng.real(0.0, most) as f32;
        let (within, beyond) = (Self::Within(distance), Self::Beyond(distance));
        rng.pick(&[Self::At, Self::At, Self::NextTo, within, beyond])
    }

    pub fn goal(self, places: impl IntoIterator<Item = Place>, allow_partial: bool) -> Goal {
        let goal = Goal::any_of(places);
        let goal = match self {
            Self::At => goal,
            Self::NextTo => goal.next_to(),
            Self::Within(distance) => goal.within(distance),
            Self::Beyond(distance) => goal.beyond(distance),
        };
        if allow_partial {
            goal.or_nearest()
        } else {
            goal
        }
    }
}

#[derive(Clone, Debug)]
pub struct GridQuery {
    pub start: Endpoint,
    pub goals: Vec<Endpoint>,
    pub reach: Reach,
    pub allow_partial: bool,
}

/// [`GridQuery::simple`] or [`GridQuery::random`].
pub type QueryGenerator = fn(&GridOracle, &mut TestRng) -> GridQuery;

impl GridQuery {
    /// From one cell to another. Both are likely to be open.
    pub fn simple(oracle: &GridOracle, rng: &mut TestRng) -> Self {
        let [start, goal] = [(); 2].map(|()| Endpoint::on(oracle.model, oracle.likely_open(rng)));
        Self {
            start,
            goals: vec![goal],
            reach: Reach::At,
            allow_partial: false,
        }
    }

    /// With any kind of goal, and places that may be off-centre, blocked or off the map.
    pub fn random(oracle: &GridOracle, rng: &mut TestRng) -> Self {
        let model = oracle.model;
        let endpoint = |rng: &mut TestRng| {
            let cell = match rng.index(12) {
                0 => shifted(
                    model.random_cell(rng),
                    ivec2(rng.int(-9, 9), rng.int(-9, 9)),
                ),
                1 => model.random_cell(rng),
                _ => oracle.likely_open(rng),
            };
            match rng.chance(0.5) {
                true => Endpoint::on(model, cell),
                false => Endpoint::within(model, cell, rng),
            }
        };
        Self {
            start: endpoint(rng),
            goals: (0..rng.pick(&[1, 1, 1, 2, 3, 20]))
                .map(|_| endpoint(rng))
                .collect(),
            reach: Reach::random(rng, model.tiling.scale() * 9.0),
            allow_partial: rng.chance(0.4),
        }
    }

    pub fn goal(&self) -> Goal {
        self.reach.goal(
            self.goals.iter().map(|endpoint| endpoint.place),
            self.allow_partial,
        )
    }

    /// Runs it on the model's map, and asserts that the result is right. Returns the method that
    /// found a path, if one did.
    pub fn check(
        &self,
        model: &GridModel,
        traveller: &Traveller,
        settings: &SearchSettings,
    ) -> Option<Method> {
        let navigator = model.nav.navigator(traveller);
        let result = navigator.find_path(self.start.place, self.goal(), settings);
        let _note = OnFailure(|| {
            let map = model.describe();
            format!("{map}{traveller:?}\n{settings:?}\n{self:?}\n{result:?}")
        });
        let oracle = GridOracle::new(model, traveller, Some(self.start.cell));
        oracle.assert_correct(self, settings, &result);
        result.as_ref().ok().map(NavPath::method)
    }
}

impl GridOracle<'_> {
    pub fn likely_open(&self, rng: &mut TestRng) -> GridCell {
        let open = (0..8)
            .map(|_| self.model.random_cell(rng))
            .find(|&cell| self.is_open(cell));
        open.unwrap_or_else(|| self.model.random_cell(rng))
    }

    /// The nodes by which the traveller leaves or reaches an endpoint, each with where it is then.
    pub fn stances(&self, endpoint: &Endpoint) -> Vec<(GridCell, DVec2)> {
        let anchors = self.anchors(endpoint.cell, endpoint.unit).into_iter();
        let stance = |anchor| match endpoint.place {
            Place::Cell(_) => (anchor, self.anchor_point(anchor)),
            _ => (anchor, endpoint.unit),
        };
        anchors.map(stance).collect()
    }

    /// The cost of reaching each node from an endpoint.
    pub fn costs_from(&self, network: &Network, start: &Endpoint) -> Vec<f64> {
        let anchors = self.anchors(start.cell, start.unit).into_iter();
        network.costs_from_all(anchors.map(|anchor| (self.node(anchor), 0.0)))
    }

    fn gap(&self, unit: DVec2, floor: i32, goal: &Endpoint) -> Gap {
        let [here, there] = [unit, goal.unit].map(|unit| self.tiling.flat(unit));
        (floor.abs_diff(goal.cell.floor), here.distance(there))
    }

    /// How near a step onto a node comes to the nearest of `threats` on its floor.
    pub fn hop_gap(&self, threats: &[Endpoint]) -> impl Fn(usize, usize) -> f64 {
        let gap = |cell: GridCell| {
            let gaps = threats
                .iter()
                .map(|threat| self.gap(self.anchor_point(cell), cell.floor, threat));
            gaps.filter(|gap| gap.0 == 0)
                .fold(f64::INFINITY, |least, gap| least.min(gap.1))
        };
        let gaps: Vec<_> = self.tiling.cells().map(gap).collect();
        move |_, to| gaps[to]
    }

    /// Whether a path can end exactly on a unit point by way of `anchor`.
    fn fits(&self, anchor: GridCell, to: DVec2) -> bool {
        let from = self.anchor_point(anchor);
        let is_clear_by = |turn| {
            [from, to]
                .iter()
                .all(|&end| self.is_clear(end, turn, anchor.floor))
        };
        let turns = match self.tiling.is_hex() {
            true => self.tiling.corners(anchor, 1.0),
            false => vec![from.with_x(to.x), from.with_y(to.y)],
        };
        self.radius == 0.0 || from == to || turns.into_iter().chain([from]).any(is_clear_by)
    }

    /// The nodes on which a path from `start` meets a goal.
    pub fn ends(&self, start: Option<&Endpoint>, goals: &[Endpoint], reach: Reach) -> Vec<usize> {
        let open = || self.tiling.cells().filter(|&cell| self.is_open(cell));
        let stances = goals.iter().flat_map(|goal| self.stances(goal));
        let entrances =
            stances.filter_map(|(anchor, unit)| self.fits(anchor, unit).then_some(anchor));
        let by_distance = |distance: f32, inside: bool| {
            let first = start.map(|at| self.stances(at)).unwrap_or_default();
            let anchor_points = open()
                .map(|cell| (cell, self.anchor_point(cell)))
                .chain(first);
            anchor_points.filter_map(move |(cell, unit)| {
                let is_near = |goal| self.gap(unit, cell.floor, goal) <= (0, distance.into());
                (goals.iter().any(is_near) == inside).then_some(cell)
            })
        };
        let is_passable = |side| self.cost(side).is_some();
        let edge_cost = |from, to| self.edge_cost(from, to);
        let is_beside = |cell: GridCell, goal: GridCell| {
            let mut around = self.tiling.neighbours(goal, self.has_diagonals());
            (cell.xy() - goal.xy()).abs().max_element() <= self.width
                && self.footprint(cell).all(|part| part != goal)
                && around.any(|near| {
                    self.footprint(cell).any(|part| part == near)
                        && self.passes_diagonal(near, goal, is_passable)
                        && self
                            .cost_of_edges([near, goal], edge_cost, is_passable)
                            .is_some()
                })
        };
        let cells: Vec<_> = match reach {
            Reach::At => entrances.collect(),
            Reach::NextTo => open()
                .filter(|&at| goals.iter().any(|goal| is_beside(at, goal.cell)))
                .collect(),
            Reach::Within(distance) => by_distance(distance, true).chain(entrances).collect(),
            Reach::Beyond(distance) => by_distance(distance, false).collect(),
        };
        cells.into_iter().map(|cell| self.node(cell)).collect()
    }

    /// Asserts that `result`, which is not smoothed, is the right error, or a legal path within
    /// the cost bound of `settings`.
    pub fn assert_correct(
        &self,
        query: &GridQuery,
        settings: &SearchSettings,
        result: &Result<NavPath, PathError>,
    ) {
        let GridQuery {
            start,
            goals,
            reach,
            allow_partial,
        } = query;
        let is_inside = |endpoint: &Endpoint| self.tiling.index(endpoint.cell).is_some();
        let stances = self.stances(start);
        if stances.is_empty() {
            return match result {
                Err(PathError::StartBlocked(place)) if is_inside(start) => {
                    assert_eq!(*place, start.place)
                }
                Err(PathError::StartOutside { place, .. }) if !is_inside(start) => {
                    assert_eq!(*place, start.place)
                }
                _ => panic!("the start should be refused"),
            };
        }
        let (network, mut ends) = (self.network(), self.ends(Some(start), goals, *reach));
        let costs = self.costs_from(&network, start);
        let (is_met, flees) = (
            least(&costs, &ends).is_finite(),
            matches!(reach, Reach::Beyond(_)),
        );
        if !is_met && !allow_partial {
            // If the goal itself is out of bounds too, either reason is true.
            let is_either =
                matches!(reach, Reach::Within(_)) && self.ends(None, goals, Reach::At).is_empty();
            let is_shut_in =
                *reach == Reach::NextTo && goals.iter().any(|goal| !self.stances(goal).is_empty());
            return match result {
                Err(PathError::Unreachable) if is_either && !ends.is_empty() => {}
                Err(error) if flees || is_shut_in || !ends.is_empty() && !is_either => {
                    assert_eq!(*error, PathError::Unreachable)
                }
                Err(PathError::GoalBlocked(_)) => assert!(is_inside(&goals[0])),
                Err(PathError::GoalOutside { .. }) => assert!(!is_inside(&goals[0])),
                _ => panic!("the goal should be refused"),
            };
        }

        let path = result.as_ref().expect("there is a path");
        self.assert_legal(path);
        let nodes: Vec<_> = path.cells().map(|cell| self.node(cell)).collect();
        let (last, points) = (nodes[nodes.len() - 1], path.points());
        let [from, to] = [0, points.len() - 1].map(|at| self.tiling.unit(points[at]));
        let is_on = |stances: &[(GridCell, DVec2)], node, point: DVec2| {
            stances
                .iter()
                .any(|&(anchor, unit)| self.node(anchor) == node && unit.distance(point) < 1e-3)
        };
        assert!(is_on(&stances, nodes[0], from.0), "it starts at {from:?}");
        assert_eq!(path.is_partial(), !is_met);
        let network = match flees {
            true => {
                let starts: Vec<_> = stances.iter().map(|stance| self.node(stance.0)).collect();
                network.assert_keeps_away(&nodes, &starts, &ends, self.hop_gap(goals))
            }
            false => network,
        };
        let gaps = |unit, floor| goals.iter().map(move |goal| self.gap(unit, floor, goal));
        if is_met {
            assert!(
                ends.contains(&last),
                "it ends on {}",
                self.tiling.cell(last)
            );
            let goal = &goals[path.goal_index()];
            let (chosen, is_there) = (
                self.gap(to.0, to.1, goal),
                is_on(&self.stances(goal), last, to.0),
            );
            let slack = self.tiling.scale() * 1e-3;
            let ends_well = match *reach {
                Reach::At => is_there,
                Reach::NextTo => self
                    .ends(None, &goals[path.goal_index()..][..1], *reach)
                    .contains(&last),
                Reach::Within(distance) => {
                    let has_no_room = is_there && !self.fits(self.tiling.cell(last), goal.unit);
                    chosen < (0, f64::from(distance) + slack) || has_no_room
                }
                Reach::Beyond(distance) => {
                    gaps(to.0, to.1).all(|gap| gap > (0, f64::from(distance) - slack))
                }
            };
            assert!(ends_well, "it ends at {to:?}");
        } else {
            ends = assert_nearest(&self.costs_from(&network, start), last, flees, |node| {
                let cell = self.tiling.cell(node);
                let nearer = |a: Gap, b: Gap| if b < a { b } else { a };
                gaps(self.anchor_point(cell), cell.floor)
                    .reduce(nearer)
                    .unwrap()
            });
        }
        network.assert_within_bound(&self.model.nav, settings, &nodes, path.cost(), &ends);
        // It is as good as a path from any other anchor.
        for (anchor, _) in stances
            .into_iter()
            .filter(|&(anchor, _)| self.node(anchor) != nodes[0])
        {
            network.assert_within_bound(
                &self.model.nav,
                settings,
                &[self.node(anchor)],
                path.cost(),
                &ends,
            );
        }
    }
}
