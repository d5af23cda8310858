//! A comparison in rounds of four blocks, A B B A or B A A B as chance has it.
//!
//! Chance makes the interval honest under any load. The mirrored order cancels a load that rises or
//! falls, and its two middle blocks show how long a switch is felt.

use std::collections::VecDeque;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::player::{PlayedFrame, Player, total_cost};
use super::summary::{ALL_THREADS, GAME_THREAD};
use super::{Pilot, PlayingGame, Setup, Shape, Switching};
use crate::engine::Halt;
use crate::experiment::compare::Segment;
use crate::experiment::estimate::{Evidence, Stage};
use crate::experiment::side::Side;
use crate::experiment::{Allowance, Comparison, Coverage, Estimate, Verdict};
use crate::knobs::{KnobKind, KnobValues};

/// An interval needs this many rounds.
const MIN_ROUNDS: usize = 6;
/// A fast game gets longer blocks, and not more rounds than about this.
const AIMED_ROUNDS: f64 = 150.0;
/// A slow game's blocks are shortened if its least rounds would take this many times the usual time.
const MOST_OVERRUN: f64 = 2.0;
/// Each side's pilot gets at most this share of the usual time, or this many seconds if that is more.
const PILOT_SHARE: f64 = 0.1;
const PILOT_S: f64 = 1.0;
/// Up to this many more frames are dropped before a round, so that rounds cannot keep step with
/// work that comes now and then.
const MOST_LEAD_FRAMES: usize = 5;
/// Rounds are asked for this far ahead, so that the game never waits for them.
const AHEAD_S: f64 = 0.15;
const PROGRESS_PERIOD_S: f64 = 0.5;
/// Frames have not settled if a block after a switch surely differs by this much from the next.
const UNSETTLED_SHARE: f64 = 0.02;
/// A switch's cost is told if it is more than this many frames' work.
const LEAST_SWITCH_TOLD: f64 = 0.5;

/// Switches a playing game between the settings `a` and `b`, and says what B costs against A.
pub(crate) fn compare_playing(
    game: &mut dyn PlayingGame,
    a: &KnobValues,
    b: &KnobValues,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Comparison),
) -> Result<Comparison, Halt> {
    compare_seeded(game, [a, b], allowance, rand::random(), progress)
}

pub(super) fn compare_seeded(
    game: &mut dyn PlayingGame,
    sides: [&KnobValues; 2],
    allowance: &Allowance,
    seed: u64,
    progress: &mut dyn FnMut(Comparison),
) -> Result<Comparison, Halt> {
    let setup = game.setup();
    let blank = blank_result(&setup, sides)?;
    progress(blank.clone());

    let mut trial = Trial {
        player: Player::new(game, &allowance.cancel),
        settings: [blank.a.settings.clone(), blank.b.settings.clone()],
        blank,
        budget_ms: setup.budget_ms,
        rng: Pcg64::seed_from_u64(seed),
        allowance,
    };
    let Some([a, b]) = trial.pilots()? else {
        return Ok(trial.blank);
    };
    let pair_s = a.interval_s + b.interval_s;
    let frames_for = |seconds: f64, rounds: f64| seconds / rounds / (2.0 * pair_s);
    let most_s =
        (allowance.seconds * MOST_OVERRUN).min(allowance.longest_s() - trial.player.elapsed_s());
    let affordable_frames = [
        frames_for(allowance.seconds, AIMED_ROUNDS),
        frames_for(most_s, MIN_ROUNDS as f64 + 1.0),
    ];
    let mut shape = Shape::suiting(&[&a, &b], affordable_frames);

    let mut end_s = allowance.seconds;
    loop {
        let rounds = trial.play_rounds(shape, pair_s, end_s, progress)?;
        let stage = if allowance.cancel.is_raised() {
            Stage::Interim
        } else {
            Stage::Final
        };
        let result = trial.conclude(&rounds, shape, stage);
        end_s = trial.player.elapsed_s() + allowance.seconds;
        if has_settled(&rounds) || stage == Stage::Interim || end_s > allowance.longest_s() {
            return Ok(result);
        }
        shape.dropped_frames = 2 * shape.frames();
    }
}

/// What is known before anything has run. Each side gets every knob that either sets.
fn blank_result(setup: &Setup, sides: [&KnobValues; 2]) -> Result<Comparison, Halt> {
    let mut result = Comparison {
        format: Comparison::FORMAT,
        cpu_only: true,
        switching: Some(Switching {
            has_settled: true,
            ..Switching::default()
        }),
        ..Comparison::default()
    };
    let refused = |error: crate::knobs::KnobError| Halt::Refused(error.to_string());
    for name in sides.iter().flat_map(|side| side.keys()) {
        let knob = setup.knobs.find(name).map_err(refused)?;
        if knob.kind == KnobKind::Pacing {
            return Err(Halt::Refused(format!(
                "`{name}` cannot be compared on a linked program, since the optimiser rests while \
                 knobs are switched"
            )));
        }
        for side in Side::BOTH {
            let typed = sides[side].get(name).or(setup.settings.get(name));
            let typed = typed.unwrap_or(&knob.default);
            let (name, value) = setup.knobs.check(name, typed).map_err(refused)?;
            result.figures_mut(side).settings.insert(name, value);
        }
        let differs = result.a.settings[&knob.name] != result.b.settings[&knob.name];
        result.different_workload |= differs && knob.kind == KnobKind::Workload;
    }
    Ok(result)
}

/// A round that has been asked for.
struct Order {
    /// The side of the first and the last block.
    outer: Side,
    frames: [usize; 4],
}

struct Round {
    outer: Side,
    segment: Segment,
    /// What the measured frames of each of the four blocks cost.
    blocks_ms: [f64; 4],
    /// What the dropped frames of the third block cost, and those of the second, which follow a switch.
    dropped_ms: [f64; 2],
}

impl Round {
    /// It is `None` if any of the blocks cannot be used.
    fn of(order: &Order, blocks: &[Vec<PlayedFrame>], shape: Shape) -> Option<Self> {
        let inner = order.outer.other();
        let mut segment = Segment {
            weight: 1.0,
            ..Segment::default()
        };
        let sides = [order.outer, inner, inner, order.outer];
        let mut blocks_ms = [0.0; 4];
        for (position, side) in sides.into_iter().enumerate() {
            let measured = shape.measured(&blocks[position], order.frames[position])?;
            let cost = total_cost(measured);
            blocks_ms[position] = cost.limit_ms;
            segment.costs[side].add(&cost, 1.0);
            segment.frames_ms[side].extend(measured.iter().map(|frame| frame.cost.limit_ms));
        }
        let dropped_ms = |block: &[PlayedFrame]| {
            let dropped = &block[..shape.dropped_frames];
            dropped.iter().map(|frame| frame.cost.limit_ms).sum()
        };
        Some(Self {
            outer: order.outer,
            segment,
            blocks_ms,
            dropped_ms: [dropped_ms(&blocks[2]), dropped_ms(&blocks[1])],
        })
    }
}

struct Trial<'a> {
    player: Player<'a>,
    settings: [KnobValues; 2],
    blank: Comparison,
    budget_ms: f64,
    rng: Pcg64,
    allowance: &'a Allowance,
}

impl Trial<'_> {
    /// Plays one long block on each side. B goes first, since A is mostly how the game already is.
    fn pilots(&mut self) -> Result<Option<[Pilot; 2]>, Halt> {
        let [a, b] = &self.settings;
        let longest_s = (self.allowance.seconds * PILOT_SHARE).max(PILOT_S);
        self.player
            .ask(&[(b, Pilot::FRAMES), (a, Pilot::FRAMES)], longest_s);
        let mut next_pilot = |settings| match self.player.next_block(self.allowance.longest_s())? {
            Some(frames) => Pilot::of(&frames, settings),
            None => Ok(None),
        };
        let Some(b) = next_pilot(b)? else {
            return Ok(None);
        };
        Ok(next_pilot(a)?.map(|a| [a, b]))
    }

    /// Plays rounds until `end_s`, and beyond that while there are too few. `pair_s` is the time
    /// that a frame of A and one of B take together.
    fn play_rounds(
        &mut self,
        shape: Shape,
        pair_s: f64,
        end_s: f64,
        progress: &mut dyn FnMut(Comparison),
    ) -> Result<Vec<Round>, Halt> {
        let round_s = 2.0 * shape.frames() as f64 * pair_s;
        let rounds_ahead = (AHEAD_S / round_s).min(AIMED_ROUNDS) as usize + 2;
        let mut orders = VecDeque::new();
        let mut rounds = Vec::new();
        let mut reported_s = self.player.elapsed_s();
        loop {
            while orders.len() < rounds_ahead {
                orders.push_back(self.ask_for_round(shape));
            }
            let deadline_s = if rounds.len() < MIN_ROUNDS {
                self.allowance.longest_s()
            } else {
                end_s
            };
            let mut blocks = Vec::new();
            for _ in 0..4 {
                let Some(block) = self.player.next_block(deadline_s)? else {
                    self.player.start_over();
                    return Ok(rounds);
                };
                blocks.push(block);
            }
            if let Some(order) = orders.pop_front()
                && let Some(round) = Round::of(&order, &blocks, shape)
            {
                rounds.push(round);
            }

            if self.player.elapsed_s() - reported_s > PROGRESS_PERIOD_S {
                progress(self.conclude(&rounds, shape, Stage::Interim));
                reported_s = self.player.elapsed_s();
            }
        }
    }

    fn ask_for_round(&mut self, shape: Shape) -> Order {
        let outer = if self.rng.random() { Side::A } else { Side::B };
        let mut frames = [shape.frames(); 4];
        frames[0] += self
            .rng
            .random_range(0..=MOST_LEAD_FRAMES.min(shape.measured_frames));

        let outer_settings = &self.settings[outer];
        let inner_settings = &self.settings[outer.other()];
        let blocks = [
            (outer_settings, frames[0]),
            (inner_settings, frames[1]),
            (inner_settings, frames[2]),
            (outer_settings, frames[3]),
        ];
        self.player.ask(&blocks, f64::INFINITY);
        Order { outer, frames }
    }

    fn conclude(&self, rounds: &[Round], shape: Shape, stage: Stage) -> Comparison {
        let mut result = self.blank.clone();
        result.seconds = self.player.elapsed_s();
        let segments: Vec<Segment> = rounds.iter().map(|round| round.segment.clone()).collect();
        result.estimate_from(&segments, evidence(MIN_ROUNDS, stage), [self.budget_ms; 2]);

        let frames_a_side = rounds.len() * 2 * shape.measured_frames;
        result.a.ticks_run = frames_a_side as u64;
        result.b.ticks_run = frames_a_side as u64;
        result.coverage = Coverage::of_played(frames_a_side as u64);
        let has_settled = has_settled(rounds);
        let are_clocks_at_odds = are_clocks_at_odds(&result);
        result.switching = Some(Switching {
            frames: 2 * frames_a_side,
            block_frames: shape.measured_frames,
            dropped_frames: shape.dropped_frames,
            period_frames: shape.period_frames,
            switch_ms: Side::BOTH.map(|side| switch_cost_ms(rounds, side, shape)),
            has_settled,
            are_clocks_at_odds,
        });

        if !has_settled {
            result.estimate.withhold();
            for scope in &mut result.scopes {
                scope.estimate.withhold();
            }
        }
        // Without an interval, one side had no work in any scope.
        if are_clocks_at_odds || result.estimate.interval.is_none() {
            result.estimate.withhold();
        }
        result
    }
}

/// Scopes may miss the work that a knob changes, so their verdict is checked against the time on
/// the processor. Where the system does not tell that, nothing can be called the same.
fn are_clocks_at_odds(result: &Comparison) -> bool {
    let verdict_of = |row| {
        let scope = result.scopes.iter().find(|scope| scope.name == row)?;
        Some(scope.estimate.verdict)
    };
    let verdict = result.estimate.verdict;
    if verdict == Verdict::Same {
        return verdict_of(ALL_THREADS).is_none_or(Verdict::is_difference);
    }
    verdict_of(GAME_THREAD).is_some_and(|other| other.is_difference() && other != verdict)
}

fn evidence(min_pairs: usize, stage: Stage) -> Evidence {
    Evidence {
        min_pairs,
        stage,
        common_bias: 0.0,
        are_repeated: false,
    }
}

/// The rounds whose two middle blocks are of `side`. The first of them follows a switch to it.
fn with_inner(rounds: &[Round], side: Side) -> impl Iterator<Item = &Round> {
    rounds.iter().filter(move |round| round.outer != side)
}

/// Whether a block that follows a switch costs what the next one does, on both sides.
fn has_settled(rounds: &[Round]) -> bool {
    for side in Side::BOTH {
        let mut pairs = Vec::new();
        for round in with_inner(rounds, side) {
            let [first, after_switch, later, last] = round.blocks_ms;
            // The outer blocks are three times as far apart, and show how the load drifted.
            let drift = (first / last).cbrt();
            if drift.is_normal() {
                pairs.push([later * drift, after_switch]);
            }
        }
        let estimate = Estimate::of(&pairs, evidence(MIN_ROUNDS / 2, Stage::Final));
        let is_large = estimate
            .ratio
            .is_some_and(|ratio| (ratio - 1.0).abs() > UNSETTLED_SHARE);
        if estimate.verdict.is_difference() && is_large {
            return false;
        }
    }
    true
}

/// What a switch to `side` adds to the frames that are dropped after it, if that is clear and large.
fn switch_cost_ms(rounds: &[Round], side: Side, shape: Shape) -> Option<f64> {
    let pairs: Vec<[f64; 2]> = with_inner(rounds, side)
        .map(|round| round.dropped_ms)
        .collect();
    let estimate = Estimate::of(&pairs, evidence(MIN_ROUNDS / 2, Stage::Final));
    let extra_frames = (estimate.ratio? - 1.0) * shape.dropped_frames as f64;
    if estimate.verdict != Verdict::Slower || extra_frames < LEAST_SWITCH_TOLD {
        return None;
    }
    let extra_ms: f64 = pairs.iter().map(|[usual, switched]| switched - usual).sum();
    Some(extra_ms / pairs.len() as f64)
}
