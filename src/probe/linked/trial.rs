//! Plays an experiment's blocks. Their settings lie over the knobs' own values, which so come back
//! by themselves however the experiment ends.

use std::collections::VecDeque;
use std::time::Instant;

use crate::link::Block;
use crate::probe::knobs::KnobTable;

/// A block has this many frames even if they take longer than it may.
const LEAST_FRAMES: usize = 3;
const MAX_WAITING_BLOCKS: usize = 100_000;

struct Playing {
    block: Block,
    frames_played: usize,
    began: Instant,
}

impl Playing {
    fn is_over(&self) -> bool {
        let is_late = || self.began.elapsed() > self.block.longest;
        self.frames_played >= self.block.frames || (self.frames_played >= LEAST_FRAMES && is_late())
    }
}

#[derive(Default)]
pub(super) struct Trial {
    playing: Option<Playing>,
    waiting: VecDeque<Block>,
}

impl Trial {
    /// The id of the block that the frame in progress belongs to.
    pub(super) fn block_id(&self) -> Option<u32> {
        self.playing.as_ref().map(|playing| playing.block.id)
    }

    pub(super) fn add(&mut self, blocks: Vec<Block>) {
        self.waiting.extend(blocks);
        self.waiting.truncate(MAX_WAITING_BLOCKS);
    }

    pub(super) fn end(&mut self, knobs: &mut KnobTable) {
        *self = Self::default();
        knobs.try_out(&[]);
    }

    /// Puts the settings for the next frame in force.
    pub(super) fn begin_frame(&mut self, knobs: &mut KnobTable) {
        if let Some(playing) = &mut self.playing {
            playing.frames_played += 1;
            if !playing.is_over() {
                return;
            }
            self.playing = None;
            knobs.try_out(&[]);
        }
        if let Some(block) = self.waiting.pop_front() {
            knobs.try_out(&block.settings);
            self.playing = Some(Playing {
                block,
                frames_played: 0,
                began: Instant::now(),
            });
        }
    }
}
