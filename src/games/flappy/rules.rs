//! The systems, in the order in which they run.

use std::ops::RangeInclusive;

use super::entities::{Bird, PIPE_WIDTH, PipePair};
use super::{Act, Event, Flappy, GROUND_Y, LOADING_TICKS, PLAY, SCROLL_SPEED, SIZE, scenery};
use crate::prelude::*;

/// A new pair of pipes comes this often.
const PIPE_INTERVAL_TICKS: u32 = 100;
const UPPER_PIPE_HEIGHT: RangeInclusive<i32> = 50..=300;
/// A pair of pipes is removed when its left edge gets here, well off the screen.
const PIPE_REMOVAL_X: f32 = -2.0 * PIPE_WIDTH;
/// How fast a bird of the flock slides down a pipe, in units a tick.
const SLIDE_SPEED: f32 = 3.0;
/// How long after a hit the dive begins.
const DIVE_DELAY_TICKS: u32 = 3;

impl Flappy {
    /// Notes that `event` happens in this tick.
    fn record(&mut self, event: Event, tick: &Tick<'_, Self>) {
        self.last[event as usize] = Some(tick.number);
    }

    pub(super) fn is_scrolling(&self) -> bool {
        !matches!(self.stage.scene(), Act::Dying | Act::GameOver)
    }

    /// Whether the player's bird is under gravity, rather than waiting or gone.
    pub(super) fn is_bird_flying(&self) -> bool {
        matches!(self.stage.scene(), Act::Play | Act::Dying)
    }

    /// Moves on through the scenes before play, and takes the player's flaps.
    pub(super) fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        self.stage.ticks += tick.elapsed;

        let input = tick.input;
        let wants_to_play = input.pressed(Key::Space) || PLAY.is_tapped(&input);
        let wants_to_flap = input.pressed(Key::Space) || input.tap().is_some();
        match self.stage.scene() {
            Act::Loading if self.stage.ticks >= LOADING_TICKS => self.go_to(Act::Title),
            Act::Title | Act::GameOver if wants_to_play => self.go_to(Act::Tutorial),
            Act::Tutorial if wants_to_flap => self.go_to(Act::Play),
            _ => {}
        }

        // The press that ends the tutorial is also the first flap.
        if self.stage.scene() == Act::Play && wants_to_flap {
            self.is_flap_due = true;
            self.record(Event::Flap, tick);
        }
    }

    /// Moves the birds, the scenery and the pipes, one tick at a time.
    pub(super) fn advance(&mut self, tick: &mut Tick<'_, Self>) {
        for _ in 0..tick.elapsed {
            self.move_birds();
            if self.is_scrolling() {
                self.scrolled = (self.scrolled + SCROLL_SPEED) % scenery::REPEAT_DISTANCE;
            }
            if self.stage.scene() == Act::Play {
                self.move_pipes();
            }
        }
    }

    fn move_birds(&mut self) {
        if self.is_bird_flying() {
            self.bird[0].fly(self.is_flap_due);
            self.is_flap_due = false;
        }
        for bird in self.flock.iter_mut() {
            let flaps = bird.should_flap(&self.pipes);
            bird.fly(flaps);
        }
    }

    /// Scrolls the pipes, removes those that have gone by, and adds a pair if one is due.
    fn move_pipes(&mut self) {
        self.pipes.retain(|pair| {
            pair.left -= SCROLL_SPEED;
            pair.left > PIPE_REMOVAL_X
        });

        if self.ticks_to_pipes == 0 {
            self.ticks_to_pipes = PIPE_INTERVAL_TICKS;
            self.pipes.spawn(PipePair {
                left: SIZE.x,
                upper_height: self.rng.random_range(UPPER_PIPE_HEIGHT) as f32,
                is_passed: false,
            });
        }
        self.ticks_to_pipes -= 1;
    }

    /// Tests the birds against the pipes and the ground, and scores or ends the game.
    pub(super) fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        let hits_pipe = self.collide_with_pipes(tick);
        let hits_ground = self.bird[0].bounds().max.y >= GROUND_Y;

        match self.stage.scene() {
            Act::Play if hits_pipe || hits_ground => {
                self.record(Event::Hit, tick);
                self.go_to(Act::Dying);
            }
            Act::Play => self.score_passed_pipes(tick),
            Act::Dying if hits_ground => {
                self.bird[0].position.y = GROUND_Y;
                self.record(Event::Crash, tick);
                self.go_to(Act::GameOver);
            }
            Act::Dying if self.stage.ticks == DIVE_DELAY_TICKS => self.record(Event::Dive, tick),
            _ => {}
        }
    }

    /// Sends the flock's birds that touch a pipe sliding, and says whether the player's touches one.
    fn collide_with_pipes(&mut self, tick: &mut Tick<'_, Self>) -> bool {
        // The player's bird is row 0 of the index, and the flock follows it.
        let player_bounds = std::iter::once(self.bird[0].bounds());
        let flock_bounds = self.flock.iter().map(Bird::bounds);
        tick.space.index(player_bounds.chain(flock_bounds));

        let pipe_boxes = self.pipes.iter().flat_map(PipePair::boxes);
        let mut player_hits_pipe = false;
        for (row, _) in tick.space.pairs_with(pipe_boxes).iter() {
            if row == 0 {
                player_hits_pipe = true;
            } else {
                self.flock[row as usize - 1].fall_speed = SLIDE_SPEED;
            }
        }
        player_hits_pipe
    }

    /// Scores a point if the player's bird has just left a pair of pipes behind.
    fn score_passed_pipes(&mut self, tick: &Tick<'_, Self>) {
        let bird_left = self.bird[0].bounds().min.x;
        let just_passed = self
            .pipes
            .iter_mut()
            .find(|pair| !pair.is_passed && pair.right() < bird_left);
        if let Some(pair) = just_passed {
            pair.is_passed = true;
            self.score += 1;
            self.record(Event::Point, tick);
        }
    }

    /// Plays the sounds, and throws the sparks, of the events since this system last ran.
    pub(super) fn update_effects(&self, sparks: &mut Sparks, moment: &Moment<'_, Self>) {
        let is_new =
            |event: Event| self.last[event as usize].is_some_and(|tick| moment.is_new(tick));
        for event in Event::ALL {
            if is_new(event) {
                moment.play(event.sound(), 0.8, 0.0);
            }
        }

        sparks.advance(moment.elapsed);
        let at = self.bird[0].position;
        if is_new(Event::Point) {
            sparks.burst(at, 16, 3.0, 4.0, Color::hex(0xFFE38A));
        }
        if is_new(Event::Crash) {
            for rgb in [0xFF6B2E, 0xFFC857, 0x3FA9F5] {
                sparks.burst(at, 30, 7.0, 9.0, Color::hex(rgb));
            }
        }
    }
}
