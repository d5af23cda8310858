//! Has a game play blocks, and sorts the frames that come back into them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::PlayingGame;
use super::summary::{ALL_THREADS, GAME_THREAD};
use crate::engine::Halt;
use crate::experiment::cost::{Cost, ScopeCost};
use crate::instrument::Cancel;
use crate::knobs::KnobValues;
use crate::link::{Assignment, Block};
use crate::profile::{Frame, Names, counters};

/// No two blocks share an id, so that late frames of one experiment cannot count in the next.
static NEXT_BLOCK_ID: AtomicU32 = AtomicU32::new(0);

pub(in crate::experiment) struct PlayedFrame {
    pub cost: Cost,
    /// The time from this frame's start to the next one's.
    pub interval_s: f64,
    /// Whether the game had yet to ask for a knob that the block changed.
    pub is_unread: bool,
}

impl PlayedFrame {
    fn of(frame: &Frame, names: &Names) -> Self {
        let mut cost = Cost::of(frame, names);
        for (row, counter) in [
            (ALL_THREADS, counters::PROCESS_CPU_MS),
            (GAME_THREAD, counters::CPU_MS),
        ] {
            if let Some(ms) = frame.counter_named(names, counter) {
                cost.scopes.insert(row.into(), ScopeCost { ms, calls: 1.0 });
            }
        }
        Self {
            cost,
            interval_s: frame.interval_ns.unwrap_or(frame.work_ns) as f64 / 1e9,
            is_unread: frame.counter_named(names, counters::TRIAL_UNREAD).is_some(),
        }
    }
}

pub(in crate::experiment) fn total_cost(frames: &[PlayedFrame]) -> Cost {
    let mut total = Cost::default();
    for frame in frames {
        total.add(&frame.cost, 1.0);
    }
    total
}

struct Awaited {
    id: u32,
    frames: Vec<PlayedFrame>,
}

/// Dropping it gives the game its own settings back.
pub(in crate::experiment) struct Player<'a> {
    game: &'a mut dyn PlayingGame,
    cancel: Cancel,
    start_s: f64,
    /// The blocks that have been asked for and have not ended, in order.
    awaited: VecDeque<Awaited>,
    ended: VecDeque<Vec<PlayedFrame>>,
}

impl<'a> Player<'a> {
    pub(in crate::experiment) fn new(game: &'a mut dyn PlayingGame, cancel: &Cancel) -> Self {
        Self {
            start_s: game.now_s(),
            game,
            cancel: cancel.clone(),
            awaited: VecDeque::new(),
            ended: VecDeque::new(),
        }
    }

    pub(in crate::experiment) fn elapsed_s(&self) -> f64 {
        self.game.now_s() - self.start_s
    }

    /// Asks for blocks, each given as its settings and its frames, to be played without a gap. Each
    /// is cut short after `longest_s`.
    pub(in crate::experiment) fn ask(&mut self, blocks: &[(&KnobValues, usize)], longest_s: f64) {
        let mut requests = Vec::new();
        for &(settings, frames) in blocks {
            let id = NEXT_BLOCK_ID.fetch_add(1, Relaxed);
            self.awaited.push_back(Awaited {
                id,
                frames: Vec::new(),
            });
            let settings = settings.iter().map(|(knob, value)| Assignment {
                knob: knob.clone(),
                value: value.to_string(),
            });
            requests.push(Block {
                id,
                frames,
                longest: Duration::try_from_secs_f64(longest_s).unwrap_or(Duration::MAX),
                settings: settings.collect(),
            });
        }
        self.game.play(requests);
    }

    /// The frames of the next block, of which some may have been lost. It is `None` if the block
    /// has not ended by `deadline_s`, or if the user cancels.
    pub(in crate::experiment) fn next_block(
        &mut self,
        deadline_s: f64,
    ) -> Result<Option<Vec<PlayedFrame>>, Halt> {
        while self.ended.is_empty() {
            if self.cancel.is_raised() || self.elapsed_s() > deadline_s {
                return Ok(None);
            }
            let profile = self.game.next_frames()?;
            for frame in &profile.frames {
                self.sort(frame, &profile.names);
            }
        }
        Ok(self.ended.pop_front())
    }

    /// A block has ended once a frame comes that is of a later block, or of none.
    fn sort(&mut self, frame: &Frame, names: &Names) {
        let id = frame.counter_named(names, counters::TRIAL_BLOCK);
        let position = self
            .awaited
            .iter()
            .position(|block| Some(f64::from(block.id)) == id);
        let has_first_begun = self
            .awaited
            .front()
            .is_some_and(|block| !block.frames.is_empty());
        let ended = position.unwrap_or(usize::from(has_first_begun));
        for block in self.awaited.drain(..ended) {
            self.ended.push_back(block.frames);
        }
        if position.is_some() {
            self.awaited[0].frames.push(PlayedFrame::of(frame, names));
        }
    }

    /// Forgets the blocks that have not been taken.
    pub(super) fn start_over(&mut self) {
        self.game.restore();
        self.awaited.clear();
        self.ended.clear();
    }
}

impl Drop for Player<'_> {
    fn drop(&mut self) {
        self.game.restore();
    }
}
