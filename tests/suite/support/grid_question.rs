//! Random questions about a grid, and the judging of their answers.

use bevy::{math::DVec2, prelude::*};
use bevy_navgraph::{prelude::*, route::Method};

use super::{
    OnFailure,
    dice::Dice,
    grid_model::GridModel,
    grid_oracle::GridOracle,
    network::{Gap, assert_settles, least},
    tiling::shifted,
};

/// A place, and where it is.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub place: Place,
    pub cell: GridCell,
    pub unit: DVec2,
}

impl Spot {
    pub fn on(model: &GridModel, cell: GridCell) -> Self {
        let (place, unit) = (cell.into(), model.tiling.centre(cell));
        Self { place, cell, unit }
    }

    /// A world point somewhere in `cell`.
    pub fn within(model: &GridModel, cell: GridCell, dice: &mut Dice) -> Self {
        let tiling = &model.tiling;
        let reach = if tiling.is_hex() { 0.34 } else { 0.49 };
        let point = tiling.world(tiling.centre(cell) + dice.offset(reach), cell.floor);
        let place = match (cell.floor == 0 && dice.chance(0.5), tiling.plane) {
            (true, NavPlane::XZ) => point.xz().into(),
            (true, _) => point.xy().into(),
            (false, _) => point.into(),
        };
        let unit = tiling.unit(point).0;
        Self { place, cell, unit }
    }
}

/// How a route's end must lie to the goal's places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    At,
    NextTo,
    Within(f32),
    Beyond(f32),
}

impl Reach {
    /// Any kind, with a distance of up to `most`.
    pub fn random(dice: &mut Dice, most: f64) -> Self {
        let distance = dice.real(0.0, most) as f32;
        let (within, beyond) = (Self::Within(distance), Self::Beyond(distance));
        dice.pick(&[Self::At, Self::At, Self::NextTo, within, beyond])
    }

    pub fn goal(self, places: impl IntoIterator<Item = Place>, settles: bool) -> Goal {
        let goal = Goal::any_of(places);
        let goal = match self {
            Self::At => goal,
            Self::NextTo => goal.next_to(),
            Self::Within(distance) => goal.within(distance),
            Self::Beyond(distance) => goal.beyond(distance),
        };
        if settles { goal.or_nearest() } else { goal }
    }
}

#[derive(Clone, Debug)]
pub struct Question {
    pub start: Spot,
    pub goals: Vec<Spot>,
    pub reach: Reach,
    pub settles: bool,
}

impl Question {
    /// From one cell to another. Both are likely to be open.
    pub fn simple(oracle: &GridOracle, dice: &mut Dice) -> Self {
        let [start, goal] = [(); 2].map(|()| Spot::on(oracle.model, oracle.likely_open(dice)));
        Self {
            start,
            goals: vec![goal],
            reach: Reach::At,
            settles: false,
        }
    }

    /// With any kind of goal, and places that may be off-centre, blocked or off the map.
    pub fn random(oracle: &GridOracle, dice: &mut Dice) -> Self {
        let model = oracle.model;
        let spot = |dice: &mut Dice| {
            let cell = match dice.index(12) {
                0 => shifted(
                    model.random_cell(dice),
                    ivec2(dice.int(-9, 9), dice.int(-9, 9)),
                ),
                1 => model.random_cell(dice),
                _ => oracle.likely_open(dice),
            };
            match dice.chance(0.5) {
                true => Spot::on(model, cell),
                false => Spot::within(model, cell, dice),
            }
        };
        Self {
            start: spot(dice),
            goals: (0..dice.pick(&[1, 1, 1, 2, 3, 20]))
                .map(|_| spot(dice))
                .collect(),
            reach: Reach::random(dice, model.tiling.scale() * 9.0),
            settles: dice.chance(0.4),
        }
    }

    pub fn goal(&self) -> Goal {
        self.reach
            .goal(self.goals.iter().map(|spot| spot.place), self.settles)
    }

    /// Asks it of the model's map, and asserts that the answer is right. Returns the method that
    /// found a route, if one did.
    pub fn ask(
        &self,
        model: &GridModel,
        traveller: &Traveller,
        settings: &SearchSettings,
    ) -> Option<Method> {
        let navigator = model.nav.navigator(traveller);
        let answer = navigator.find_path(self.start.place, self.goal(), settings);
        let _note = OnFailure(|| {
            let map = model.describe();
            format!("{map}{traveller:?}\n{settings:?}\n{self:?}\n{answer:?}")
        });
        let oracle = GridOracle::new(model, traveller, Some(self.start.cell));
        oracle.judge(self, settings, &answer);
        answer.as_ref().ok().map(NavPath::method)
    }
}

impl GridOracle<'_> {
    pub fn likely_open(&self, dice: &mut Dice) -> GridCell {
        let open = (0..8)
            .map(|_| self.model.random_cell(dice))
            .find(|&cell| self.is_open(cell));
        open.unwrap_or_else(|| self.model.random_cell(dice))
    }

    /// Where the traveller is when it is at a spot, in unit space.
    fn point(&self, spot: &Spot) -> DVec2 {
        match (spot.place, self.anchor(spot.cell, spot.unit)) {
            (Place::Cell(_), Some(anchor)) => self.stance(anchor),
            _ => spot.unit,
        }
    }

    fn gap(&self, unit: DVec2, floor: i32, goal: &Spot) -> Gap {
        let [here, there] = [unit, self.point(goal)].map(|unit| self.tiling.flat(unit));
        (floor.abs_diff(goal.cell.floor), here.distance(there))
    }

    /// The cell by which a route can end exactly on a spot.
    fn entrance(&self, goal: &Spot) -> Option<GridCell> {
        self.anchor(goal.cell, goal.unit).filter(|&anchor| {
            let (from, to) = (self.stance(anchor), self.point(goal));
            let is_clear_by = |turn| {
                [from, to]
                    .iter()
                    .all(|&end| self.is_clear(end, turn, anchor.floor))
            };
            let turns = [from, from.with_x(to.x), from.with_y(to.y)];
            self.radius == 0.0 || from == to || turns.into_iter().any(is_clear_by)
        })
    }

    /// The nodes on which a route from `start` meets a goal.
    pub fn ends(&self, start: Option<&Spot>, goals: &[Spot], reach: Reach) -> Vec<usize> {
        let open = || self.tiling.cells().filter(|&cell| self.is_open(cell));
        let entrances = goals.iter().filter_map(|goal| self.entrance(goal));
        let by_distance = |distance: f32, inside: bool| {
            let first = start.and_then(|at| Some((self.anchor(at.cell, at.unit)?, self.point(at))));
            let stances = open().map(|cell| (cell, self.stance(cell))).chain(first);
            stances.filter_map(move |(cell, unit)| {
                let is_near = |goal| self.gap(unit, cell.floor, goal) <= (0, distance.into());
                (goals.iter().any(is_near) == inside).then_some(cell)
            })
        };
        let is_beside = |cell: GridCell, goal: GridCell| {
            let mut around = self.tiling.neighbours(goal, self.has_diagonals());
            (cell.xy() - goal.xy()).abs().max_element() <= self.width
                && self.footprint(cell).all(|part| part != goal)
                && around.any(|near| self.footprint(cell).any(|part| part == near))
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

    /// Asserts that `answer`, which is not smoothed, is the right error or a good enough route.
    pub fn judge(
        &self,
        question: &Question,
        settings: &SearchSettings,
        answer: &Result<NavPath, PathError>,
    ) {
        let Question {
            start,
            goals,
            reach,
            settles,
        } = question;
        let is_inside = |spot: &Spot| self.tiling.index(spot.cell).is_some();
        let Some(first) = self.anchor(start.cell, start.unit) else {
            return match answer {
                Err(PathError::StartBlocked(place)) if is_inside(start) => {
                    assert_eq!(*place, start.place)
                }
                Err(PathError::StartOutside { place, .. }) if !is_inside(start) => {
                    assert_eq!(*place, start.place)
                }
                _ => panic!("the start should be refused"),
            };
        };
        let (network, mut ends) = (self.network(), self.ends(Some(start), goals, *reach));
        let costs = network.costs_from(self.node(first));
        let (is_met, flees) = (
            least(&costs, &ends).is_finite(),
            matches!(reach, Reach::Beyond(_)),
        );
        if !is_met && !settles {
            // If the goal itself is out of bounds too, either reason is true.
            let is_either =
                matches!(reach, Reach::Within(_)) && self.ends(None, goals, Reach::At).is_empty();
            let is_shut_in = *reach == Reach::NextTo
                && goals
                    .iter()
                    .any(|goal| self.anchor(goal.cell, goal.unit).is_some());
            return match answer {
                Err(PathError::Unreachable) if is_either && !ends.is_empty() => {}
                Err(error) if flees || is_shut_in || !ends.is_empty() && !is_either => {
                    assert_eq!(*error, PathError::Unreachable)
                }
                Err(PathError::GoalBlocked(_)) => assert!(is_inside(&goals[0])),
                Err(PathError::GoalOutside { .. }) => assert!(!is_inside(&goals[0])),
                _ => panic!("the goal should be refused"),
            };
        }

        let path = answer.as_ref().expect("there is a route");
        self.walk(path);
        let route: Vec<_> = path.cells().map(|cell| self.node(cell)).collect();
        let (last, points) = (route[route.len() - 1], path.points());
        let [from, to] = [0, points.len() - 1].map(|at| self.tiling.unit(points[at]));
        assert_eq!(route[0], self.node(first));
        assert!(
            from.0.distance(self.point(start)) < 1e-3,
            "it starts at {from:?}"
        );
        assert_eq!(path.is_partial(), !is_met);
        let gaps = |unit, floor| goals.iter().map(move |goal| self.gap(unit, floor, goal));
        if is_met {
            assert!(
                ends.contains(&last),
                "it ends on {}",
                self.tiling.cell(last)
            );
            let chosen = self.gap(to.0, to.1, &goals[path.goal_index()]);
            let slack = self.tiling.scale() * 1e-3;
            let ends_well = match *reach {
                Reach::At => chosen < (0, slack),
                Reach::NextTo => self
                    .ends(None, &goals[path.goal_index()..][..1], *reach)
                    .contains(&last),
                Reach::Within(distance) => chosen < (0, f64::from(distance) + slack),
                Reach::Beyond(distance) => {
                    gaps(to.0, to.1).all(|gap| gap > (0, f64::from(distance) - slack))
                }
            };
            assert!(ends_well, "it ends at {to:?}");
        } else {
            ends = assert_settles(&costs, last, flees, |node| {
                let cell = self.tiling.cell(node);
                let nearer = |a: Gap, b: Gap| if b < a { b } else { a };
                gaps(self.stance(cell), cell.floor).reduce(nearer).unwrap()
            });
        }
        network.assert_promise_kept(&self.model.nav, settings, &route, path.cost(), &ends);
    }
}
