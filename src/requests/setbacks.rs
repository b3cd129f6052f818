//! Backing off from a map that keeps changing an agent's way, such as by a door that opens and shuts.
//!
//! The cheapest path of each moment can send an agent to and fro for ever. So one that turned round for
//! a gain and then lost it *commits* to its path, and looks for no cheaper one for a while. One that is
//! set back again and again *waits*: it keeps its blocked path, and walks up to the blockage.

use super::comparison::Comparison;

/// An agent waits at this many setbacks without headway. Fewer are a map that has merely changed.
const WAIT_AFTER: u32 = 3;
/// The fewest ticks that are taken for a map's period.
const MIN_PERIOD: u64 = 8;
/// The most ticks that a first wait puts off the news that there is no path.
const MAX_SILENT_WAIT: u64 = 240;
/// A first commitment lasts at most this many periods. Each later one lasts twice as long.
const COMMITTED_PERIODS: u64 = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Setbacks {
    /// How many there have been since the agent last made headway.
    count: u32,
    /// The cost to go after the first of those, less half of what has been walked since. Less is headway.
    cost_to_beat: Option<f32>,
    last_tick: Option<u64>,
    /// Whether anything has become cheaper since then. Walls that are only added are no doors.
    cost_fell: bool,
    /// When it turned round for a cheaper path, if it has had no setback since.
    gain_tick: Option<u64>,
    commitment: Option<Commitment>,
    commitments: u32,
    wait: Wait,
    /// The least that the next wait lasts: twice the last that was in vain.
    min_wait: u64,
    /// When the map was last edited, and the most ticks that it has been seen to go without.
    last_edit: u64,
    longest_rest: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Commitment {
    /// It ends once nothing has become cheaper for this many ticks, so a map at rest gives the cheapest path.
    quiet_ticks: u64,
    ends_at: u64,
    latest_end: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Wait {
    #[default]
    No,
    Until {
        tick: u64,
        length: u64,
    },
    /// The next result is used, however bad.
    TimedOut,
}

impl Setbacks {
    pub fn is_waiting(&self) -> bool {
        matches!(self.wait, Wait::Until { .. })
    }

    /// Whether its way has closed so often that it would rather wait than give up its path.
    pub fn would_wait(&self) -> bool {
        self.count >= WAIT_AFTER && self.wait != Wait::TimedOut
    }

    pub fn is_committed(&self) -> bool {
        self.commitment.is_some()
    }

    /// Whether it waits, or is committed.
    pub fn is_backing_off(&self) -> bool {
        self.is_waiting() || self.is_committed()
    }

    pub fn note_edit(&mut self, cost_fell: bool, tick: u64) {
        self.longest_rest = self
            .longest_rest
            .map(|rest| rest.max(tick - self.last_edit));
        self.last_edit = tick;
        self.cost_fell |= cost_fell;
        if let Some(commitment) = self.commitment.as_mut().filter(|_| cost_fell) {
            commitment.ends_at = commitment.latest_end.min(tick + commitment.quiet_ticks);
        }
    }

    /// Starts to time the map's rests, if it has not yet.
    fn watch_map(&mut self, tick: u64) {
        if self.longest_rest.is_none() {
            self.longest_rest = Some(0);
            self.last_edit = tick;
        }
    }

    /// Notes that the agent has turned round for a cheaper path.
    pub fn note_gain(&mut self, tick: u64) {
        self.gain_tick = Some(tick);
        self.watch_map(tick);
    }

    /// Takes in the result of a search for a path that an edit has damaged. Afterwards the agent
    /// [`Self::is_waiting`] if it is to keep that path instead.
    pub fn note_result(&mut self, result: Comparison, tick: u64) {
        let is_worse = result.is_setback() && !result.is_clear_gain();
        if self.is_waiting() && is_worse {
            return;
        }
        let is_new_setback = self.wait == Wait::No && result.is_setback();
        self.end_wait();
        if !is_new_setback {
            return;
        }
        let period = self
            .last_tick
            .or(self.gain_tick)
            .map_or(0, |last| tick - last)
            .max(MIN_PERIOD);
        let has_lost_gain = self.gain_tick.is_some();
        self.count_setback(result, tick);
        match result.cost {
            Some(_) if has_lost_gain => self.commit(period, tick),
            Some(_) if is_worse && self.would_wait() => self.wait_for(2 * period, tick),
            None if self.would_wait() => self.wait_for(MAX_SILENT_WAIT.min(2 * period), tick),
            _ => {}
        }
    }

    fn count_setback(&mut self, result: Comparison, tick: u64) {
        if let Some(cost) = result.cost {
            let to_beat = self
                .cost_to_beat
                .map(|to_beat| to_beat - result.old_cost_walked / 2.0);
            let has_made_headway = to_beat.is_some_and(|to_beat| cost < to_beat);
            if has_made_headway {
                self.count = 0;
                self.min_wait = 0;
            }
            self.cost_to_beat = to_beat.filter(|_| !has_made_headway).or(Some(cost));
        }
        self.count += u32::from(self.cost_fell || self.count == 0);
        self.last_tick = Some(tick);
        self.watch_map(tick);
        self.cost_fell = false;
        self.gain_tick = None;
        self.commitment = None;
    }

    fn commit(&mut self, period: u64, tick: u64) {
        let quiet_ticks = period + period / 2;
        self.commitment = Some(Commitment {
            quiet_ticks,
            ends_at: tick + quiet_ticks,
            latest_end: tick + ((period * COMMITTED_PERIODS) << self.commitments.min(16)),
        });
        self.commitments += 1;
    }

    /// Has the agent wait on a path that was open for less time than its search took.
    pub fn wait_for_brief_opening(&mut self, tick: u64) {
        self.count = self.count.max(WAIT_AFTER);
        self.last_tick = Some(tick);
        self.watch_map(tick);
        self.wait_for(MAX_SILENT_WAIT, tick);
    }

    fn wait_for(&mut self, ticks: u64, now: u64) {
        let length = ticks.max(self.min_wait);
        self.wait = Wait::Until {
            tick: now + length,
            length,
        };
    }

    pub fn end_wait(&mut self) {
        self.wait = Wait::No;
    }

    /// Stops backing off if that has lasted too long, or the map seems to have stopped changing. So it
    /// does while time is paused, when a new path takes the agent nowhere. Returns whether a wait has ended.
    pub fn time_out(&mut self, now: u64, is_paused: bool) -> bool {
        let usual_rest = self.longest_rest.unwrap_or(0).max(MIN_PERIOD);
        let is_map_at_rest = now - self.last_edit > self.min_wait.max(2 * usual_rest);
        let is_over = |end: u64| now >= end || is_map_at_rest || is_paused;
        self.commitment
            .take_if(|commitment| is_over(commitment.ends_at));
        match self.wait {
            Wait::Until { tick, length } if is_over(tick) => {
                self.wait = Wait::TimedOut;
                if !is_paused {
                    self.min_wait = 2 * length;
                }
                true
            }
            _ => false,
        }
    }

    /// With no path there is nothing to wait on, or to be committed to.
    pub fn note_failure(&mut self) {
        self.end_wait();
        self.commitment = None;
    }
}
