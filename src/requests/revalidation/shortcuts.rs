//! Which paths a fall in cost may improve, and when each of them is searched for again.

use crate::{
    model::{Body, ProfileId, Reach, Segment},
    requests::{NavSettings, observe::CollectedRequestItem, state::Event},
    world::MapHistory,
};

/// Of the paths that one edit may improve, about this many are searched for on each frame.
const RECHECKS_PER_FRAME: u32 = 16;
/// How much longer than its cost says a path may be, since its ends are off-centre. In the map's resolution.
const END_SLACK: f32 = 2.0;

pub(super) struct Shortcuts {
    /// The most frames that they are spread over. Lockstep has only its own limit on rechecks.
    frames: u32,
    /// How many paths have been found to be worth a search, on this frame.
    found: u32,
    /// The last that was worked out, with the map's version and the profile that it is for.
    least_cost: Option<((u64, ProfileId), f32)>,
}

impl Shortcuts {
    pub fn new(settings: &NavSettings) -> Self {
        Self {
            frames: match settings.execution.is_deterministic() {
                true => 1,
                false => settings.recheck_interval.max(1),
            },
            found: 0,
            least_cost: None,
        }
    }

    /// Whether a cost has fallen where it may matter to a request. If so, and that has a path, gives it
    /// its turn to search.
    pub fn may_help(
        &mut self,
        item: &mut CollectedRequestItem,
        map: &MapHistory,
        tick: u64,
    ) -> bool {
        let version = item.requester.state.map_version();
        if !map.has_decreased_since(version, item.request.traveller.profile) {
            return false;
        }
        if item.requester.path().is_none() || item.has_no_way() {
            return true;
        }
        if self.are_too_far(item, map) == Some(true) {
            return false;
        }
        let wait = self.found / RECHECKS_PER_FRAME % self.frames;
        self.found += 1;
        if wait > 0 {
            let until = tick + u64::from(wait);
            item.requester.send(Event::RecheckDeferred { until });
        }
        true
    }

    /// A cheaper path between two points stays within the ellipse that has them as its foci, and is as
    /// long as the present one's cost could pay for. `None` for a path that may also end elsewhere.
    fn are_too_far(&mut self, item: &CollectedRequestItem, map: &MapHistory) -> Option<bool> {
        let (request, path) = (&*item.request, item.requester.path()?);
        let resolution = map.nav().resolution()?;
        let has_one_end = match item.follower() {
            Some(_) => path.goal_area.is_none(),
            None => request.field.is_none() && request.goal.places().len() == 1,
        };
        let is_plain = has_one_end
            && request.goal.reach == Reach::At
            && !path.is_partial()
            && path.corridor[1..]
                .iter()
                .all(|point| matches!(point.segment, Segment::Steps | Segment::Line))
            && !request.traveller.has_turn_rules();
        let changes = map.changes_since(item.requester.state.map_version());
        let (changes, nav) = (changes.filter(|_| is_plain)?, map.nav());

        let key = (map.version(), request.traveller.profile);
        self.least_cost.take_if(|(known, _)| *known != key);
        let (_, least_cost) =
            *(self.least_cost).get_or_insert_with(|| (key, nav.least_cost_per_length(key.1)));
        let ends = [path.points()[0], *path.points().last()?];
        let length = path.cost() / least_cost + END_SLACK * resolution;
        let apart = nav.separation(ends[0], ends[1]).1;
        let half_width = (length * length - apart * apart).sqrt() / 2.0;

        let mut body = Body::from(&request.traveller);
        body.radius = half_width
            + body
                .radius
                .max(item.follower().map_or(0.0, |agent| agent.radius));
        Some(body.radius.is_finite() && !changes.decreases.touches_line(body, ends))
    }
}
