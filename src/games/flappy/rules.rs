//! The systems, in the order in which they run.

use super::{
    Act, Bird, Flappy, GROUND_Y, Happening, LOADING_TICKS, PIPE_WIDTH, PLAY, Pipes, SCROLL_SPEED,
    SIZE, draw,
};
use crate::games::sounds::{DIVE, EXPLOSION, FLAP, HIT, POINT};
use crate::prelude::*;

const PIPE_TICKS: u32 = 100;

impl Flappy {
    fn note(&mut self, what: Happening, tick: &Tick<'_, Self>) {
        self.last[what as usize] = Some(tick.number);
    }

    pub(super) fn is_scrolling(&self) -> bool {
        !matches!(self.stage.scene(), Act::Dying | Act::GameOver)
    }

    pub(super) fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        let (is_spaced, is_tapped) = (tick.input.pressed(Key::Space), tick.input.tap().is_some());
        self.stage.ticks += tick.elapsed;
        match self.stage.scene() {
            Act::Loading if self.stage.ticks >= LOADING_TICKS => self.go_to(Act::Title),
            Act::Title | Act::GameOver if is_spaced || PLAY.is_tapped(&tick.input) => {
                self.go_to(Act::Tutorial)
            }
            Act::Tutorial if is_spaced || is_tapped => self.go_to(Act::Play),
            _ => {}
        }
        if self.stage.scene() == Act::Play && (is_spaced || is_tapped) {
            self.is_flap_due = true;
            self.note(Happening::Flap, tick);
        }
    }

    pub(super) fn advance(&mut self) {
        if matches!(self.stage.scene(), Act::Play | Act::Dying) {
            self.bird[0].fly(std::mem::take(&mut self.is_flap_due));
        }
        self.flock
            .iter_mut()
            .for_each(|bird| bird.fly(bird.should_flap(&self.pipes)));
        self.scrolled = (self.scrolled
            + if self.is_scrolling() {
                SCROLL_SPEED
            } else {
                0.0
            })
            % draw::SCENERY_REPEAT;
        if self.stage.scene() == Act::Play {
            self.pipes.retain(|pipes| {
                pipes.left -= SCROLL_SPEED;
                pipes.left > -2.0 * PIPE_WIDTH
            });
            self.ticks_to_pipes = self.ticks_to_pipes.checked_sub(1).unwrap_or(PIPE_TICKS - 1);
            if self.ticks_to_pipes == PIPE_TICKS - 1 {
                self.pipes.spawn(Pipes {
                    left: SIZE.x,
                    upper_height: self.rng.random_range(50..=300) as f32,
                    is_passed: false,
                });
            }
        }
    }

    pub(super) fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        let bird = self.bird[0].bounds();
        tick.space.index(
            [bird]
                .into_iter()
                .chain(self.flock.iter().map(Bird::bounds)),
        );
        let (mut hits_pipe, hits_ground) = (false, bird.max.y >= GROUND_Y);
        for (row, _) in tick
            .space
            .pairs_with(self.pipes.iter().flat_map(Pipes::boxes))
            .iter()
        {
            match row.checked_sub(1) {
                Some(other) => self.flock[other as usize].fall_speed = 3.0,
                None => hits_pipe = true,
            }
        }
        match self.stage.scene() {
            Act::Play if hits_pipe || hits_ground => {
                self.note(Happening::Hit, tick);
                self.go_to(Act::Dying);
            }
            Act::Play => {
                if let Some(pipes) = self
                    .pipes
                    .iter_mut()
                    .find(|pipes| !pipes.is_passed && pipes.left + PIPE_WIDTH < bird.min.x)
                {
                    (pipes.is_passed, self.score) = (true, self.score + 1);
                    self.note(Happening::Point, tick);
                }
            }
            Act::Dying if hits_ground => {
                self.bird[0].position.y = GROUND_Y;
                self.note(Happening::Crash, tick);
                self.go_to(Act::GameOver);
            }
            Act::Dying if self.stage.ticks == 3 => self.note(Happening::Dive, tick),
            _ => {}
        }
    }

    pub(super) fn react(&self, sparks: &mut Sparks, moment: &Moment<'_, Self>) {
        let is_new = self
            .last
            .map(|last| last.is_some_and(|tick| moment.is_new(tick)));
        [&FLAP, &POINT, &HIT, &DIVE, &EXPLOSION]
            .into_iter()
            .zip(is_new)
            .filter(|(_, is_new)| *is_new)
            .for_each(|(sound, _)| moment.play(sound, 0.8, 0.0));
        sparks.advance(moment.elapsed);
        let at = self.bird[0].position;
        if is_new[Happening::Point as usize] {
            sparks.burst(at, 16, 3.0, 4.0, Color::hex(0xFFE38A));
        }
        if is_new[Happening::Crash as usize] {
            [0xFF6B2E, 0xFFC857, 0x3FA9F5]
                .into_iter()
                .for_each(|rgb| sparks.burst(at, 30, 7.0, 9.0, Color::hex(rgb)));
        }
    }
}
