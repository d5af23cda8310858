//! A sweep of a game that cannot be run twice. Its points are played over and over in a random
//! order, so that a load that drifts falls on them all alike.

use rand::seq::SliceRandom;

use super::{SweepPlan, SweepResult};
use crate::engine::Halt;
use crate::experiment::switchback::{Pilot, Player, PlayingGame, Shape, total_cost};
use crate::experiment::{Allowance, Coverage};
use crate::knobs::{KnobKind, KnobValues};

/// The first, long blocks get this share of the usual time.
const PILOT_SHARE: f64 = 0.4;
/// A point is skipped unless this many frames are expected to fit its share of the usual time.
const LEAST_FRAMES: f64 = 3.0;
/// Blocks are sized so that the usual time holds between these numbers of rounds.
const LEAST_ROUNDS: f64 = 3.0;
const MOST_ROUNDS: f64 = 30.0;

/// A point that was not too slow to play.
struct Played {
    index: usize,
    settings: KnobValues,
    pilot: Pilot,
    total_ms: f64,
    frames: u64,
}

impl SweepPlan {
    /// Measures every point that fits the allowance on a game as it plays, the light ones first.
    pub(crate) fn run_playing(
        &self,
        game: &mut dyn PlayingGame,
        allowance: &Allowance,
        progress: &mut dyn FnMut(SweepResult),
    ) -> Result<SweepResult, Halt> {
        let setup = game.setup();
        let swept = setup.knobs.find(&self.over.knob);
        let mut sweep = SweepResult {
            budget_ms: setup.budget_ms,
            cpu_only: true,
            was_switched: true,
            is_over_load: swept.is_ok_and(|knob| knob.kind == KnobKind::Workload),
            ..self.blank_result()
        };
        let mut report = |sweep: &mut SweepResult| {
            sweep.analyse(&setup.name, self.curve_count());
            progress(sweep.clone());
        };
        report(&mut sweep);

        let mut player = Player::new(game, &allowance.cancel);
        let mut played = Vec::new();
        for index in 0..sweep.points.len() {
            if let Some(point) = play_pilot(&mut player, &sweep, index, allowance)? {
                sweep.points[index].frame_ms = Some(point.pilot.frame_ms);
                played.push(point);
            }
            report(&mut sweep);
        }

        // The pilots ran one after another, so their figures stand only until a round has been played.
        while !played.is_empty() && play_round(&mut player, &mut played, allowance)? {
            for point in played.iter().filter(|point| point.frames > 0) {
                sweep.points[point.index].frame_ms = Some(point.total_ms / point.frames as f64);
                sweep.points[point.index].coverage = Coverage::of_played(point.frames);
            }
            report(&mut sweep);
        }
        Ok(sweep)
    }
}

/// Plays one long block of a point, unless its curve shows that it would take too long.
fn play_pilot(
    player: &mut Player<'_>,
    sweep: &SweepResult,
    index: usize,
    allowance: &Allowance,
) -> Result<Option<Played>, Halt> {
    let point = &sweep.points[index];
    let count = sweep.points.len() as f64;
    let curve = &sweep.curves[index % sweep.curves.len()];
    let load = point.over.as_number();
    let expected_frame_s = load.and_then(|load| curve.expected_frame_s(load));
    if expected_frame_s.is_some_and(|frame_s| frame_s * LEAST_FRAMES > allowance.seconds / count) {
        return Ok(None);
    }

    let settings = sweep.settings_at(point);
    player.ask(
        &[(&settings, Pilot::FRAMES)],
        allowance.seconds * PILOT_SHARE / count,
    );
    let frames = player
        .next_block(allowance.longest_s())?
        .unwrap_or_default();
    let played = Pilot::of(&frames, &settings)?.map(|pilot| Played {
        index,
        settings,
        pilot,
        total_ms: 0.0,
        frames: 0,
    });
    Ok(played)
}

/// Plays a block of every point, and says whether there was time for that.
fn play_round(
    player: &mut Player<'_>,
    played: &mut [Played],
    allowance: &Allowance,
) -> Result<bool, Halt> {
    let is_first = played.iter().all(|point| point.frames == 0);
    let deadline_s = if is_first {
        allowance.longest_s()
    } else {
        allowance.seconds
    };
    let block_s = allowance.seconds * (1.0 - PILOT_SHARE) / played.len() as f64;
    played.shuffle(&mut rand::rng());

    let mut shapes = Vec::new();
    let mut blocks = Vec::new();
    for point in played.iter() {
        let frames = block_s / point.pilot.interval_s;
        let shape = Shape::suiting(
            &[&point.pilot],
            [frames / MOST_ROUNDS, frames / LEAST_ROUNDS],
        );
        shapes.push(shape);
        blocks.push((&point.settings, shape.frames()));
    }
    player.ask(&blocks, f64::INFINITY);

    // Only whole rounds count, or some points would have seen a load that the others have not.
    let mut costs = Vec::new();
    for shape in shapes {
        let Some(block) = player.next_block(deadline_s)? else {
            return Ok(false);
        };
        costs.push(shape.measured(&block, shape.frames()).map(total_cost));
    }
    for (point, cost) in played.iter_mut().zip(costs) {
        if let Some(cost) = cost {
            point.total_ms += cost.limit_ms;
            point.frames += cost.frames as u64;
        }
    }
    Ok(true)
}
