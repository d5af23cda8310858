//! Switching knobs on a simulated game, whose true costs are known.

use std::collections::VecDeque;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::compare::compare_seeded;
use super::*;
use crate::experiment::{Allowance, Comparison, SweepPlan, Verdict};
use crate::knobs::{Domain, Knob, KnobKind, Value};
use crate::profile::{Frame, Sample, counters};

/// What a frame's cost can depend on.
#[derive(Clone, Copy)]
struct Moment {
    frame: u64,
    is_on: bool,
    /// How many frames ago `effect` last changed.
    since_switch: u64,
    count: f64,
}

/// A game at 60 frames a second whose load wanders by a third, with noise of 5% in every frame.
struct Simulated {
    cost_ms: fn(Moment) -> f64,
    moment: Moment,
    /// Whether the game ever asks for its knobs again.
    reads_knobs: bool,
    /// The work that lies outside every scope, for a game that tells its time on the processor.
    unscoped_ms: Option<fn(Moment) -> f64>,
    blocks: VecDeque<Block>,
    profile: Profile,
    rng: Pcg64,
    now_s: f64,
}

impl Simulated {
    fn new(seed: u64, cost_ms: fn(Moment) -> f64) -> Self {
        Self {
            cost_ms,
            moment: Moment {
                frame: seed * 37,
                is_on: false,
                since_switch: 1000,
                count: 10.0,
            },
            reads_knobs: true,
            unscoped_ms: None,
            blocks: VecDeque::new(),
            profile: Profile::default(),
            rng: Pcg64::seed_from_u64(seed),
            now_s: 0.0,
        }
    }

    fn count(&mut self, frame: &mut Frame, name: &str, value: f64) {
        frame.counters.push(Sample {
            name: Arc::make_mut(&mut self.profile.names).intern(name),
            time_ns: 0,
            value,
        });
    }

    fn take_up(&mut self, block: Option<&Block>) {
        let value_of = |knob: &str| {
            let setting = block?
                .settings
                .iter()
                .find(|setting| setting.knob == knob)?;
            Some(setting.value.as_str())
        };
        let is_on = value_of("effect") == Some("true");
        self.moment.since_switch += 1;
        if is_on != self.moment.is_on {
            self.moment.since_switch = 0;
        }
        self.moment.is_on = is_on;
        self.moment.count = value_of("count").map_or(10.0, |count| count.parse().unwrap());
    }
}

impl PlayingGame for Simulated {
    fn setup(&self) -> Setup {
        let effect = Knob {
            name: "effect".into(),
            help: String::new(),
            kind: KnobKind::Approximate,
            domain: Domain::Choice(vec![false.into(), true.into()]),
            default: false.into(),
            needs: None,
            draws: false,
            lever: None,
            burst: None,
            before_it_existed: None,
        };
        let count = Knob {
            name: "count".into(),
            kind: KnobKind::Workload,
            domain: Domain::Range {
                limits: 1.0..=1e6,
                whole: true,
                words: Vec::new(),
            },
            default: 10.into(),
            ..effect.clone()
        };
        let knobs = Knobs::from(vec![effect, count]);
        Setup {
            name: "simulated".into(),
            settings: knobs.defaults(),
            knobs,
            budget_ms: 16.0,
        }
    }

    fn play(&mut self, blocks: Vec<Block>) {
        self.blocks.extend(blocks);
    }

    fn next_frames(&mut self) -> Result<Profile, Halt> {
        let mut frame = Frame::default();
        let block = self.blocks.pop_front();
        self.take_up(block.as_ref());
        if let Some(mut block) = block {
            self.count(&mut frame, counters::TRIAL_BLOCK, block.id.into());
            if !self.reads_knobs {
                self.count(&mut frame, counters::TRIAL_UNREAD, 1.0);
            }
            block.frames -= 1;
            if block.frames > 0 {
                self.blocks.push_front(block);
            }
        }

        self.moment.frame += 1;
        let load = 1.0 + 0.3 * (self.moment.frame as f64 / 48.0).sin();
        let noise = self.rng.random_range(0.91..1.09);
        let cost_ms = (self.cost_ms)(self.moment) * load * noise;
        let interval_ms = cost_ms.max(1e3 / 60.0);
        self.now_s += interval_ms / 1e3;
        if let Some(unscoped_ms) = self.unscoped_ms {
            let cpu_ms = cost_ms + unscoped_ms(self.moment) * load;
            self.count(&mut frame, counters::CPU_MS, cpu_ms);
            self.count(&mut frame, counters::PROCESS_CPU_MS, cpu_ms);
        }
        frame.work_ns = (cost_ms * 1e6) as i64;
        frame.interval_ns = Some((interval_ms * 1e6) as i64);
        Ok(Profile {
            frames: [Arc::new(frame)].into(),
            ..self.profile.clone()
        })
    }

    fn restore(&mut self) {
        self.blocks.clear();
    }

    fn now_s(&self) -> f64 {
        self.now_s
    }
}

fn compare_effect(
    game: &mut Simulated,
    seed: u64,
    allowance: &Allowance,
) -> Result<Comparison, Halt> {
    let b = [("effect".to_owned(), Value::from(true))].into();
    compare_seeded(game, [&KnobValues::new(), &b], allowance, seed, &mut |_| ())
}

/// Comparisons of ten seconds each, on games with other seeds.
fn comparisons(count: u64, cost_ms: fn(Moment) -> f64) -> Vec<Comparison> {
    let compare = |seed| {
        let mut game = Simulated::new(seed, cost_ms);
        let comparison = compare_effect(&mut game, seed, &Allowance::seconds(10.0)).unwrap();
        assert!(game.blocks.is_empty(), "the knob was not given back");
        comparison
    };
    (0..count).map(compare).collect()
}

fn count_of(comparisons: &[Comparison], verdicts: &[Verdict]) -> usize {
    let has_verdict = |comparison: &&Comparison| verdicts.contains(&comparison.estimate.verdict);
    comparisons.iter().filter(has_verdict).count()
}

fn if_on(moment: Moment, ms: f64) -> f64 {
    if moment.is_on { ms } else { 0.0 }
}

const DIFFERENCES: [Verdict; 2] = [Verdict::Faster, Verdict::Slower];

#[test]
fn a_knob_that_does_nothing_is_rarely_said_to_differ_and_never_to_play_the_same() {
    let results = comparisons(200, |_| 4.0);
    assert!(count_of(&results, &DIFFERENCES) <= 4);
    assert!(results.iter().all(|result| result.same_state.is_none()));
}

#[test]
fn five_percent_is_found_when_it_is_steady_periodic_or_behind_a_costly_switch() {
    let costs: [fn(Moment) -> f64; 3] = [
        |moment| 4.0 + if_on(moment, 0.2),
        |moment| 4.0 + if_on(moment, if moment.frame % 3 == 0 { 0.6 } else { 0.0 }),
        |moment| 4.0 + if_on(moment, 0.2) + if moment.since_switch == 0 { 40.0 } else { 0.0 },
    ];
    for cost_ms in costs {
        let results = comparisons(30, cost_ms);
        assert!(count_of(&results, &[Verdict::Slower]) >= 27);
        let holds_truth = |result: &&Comparison| {
            result
                .estimate
                .interval
                .is_some_and(|[low, high]| low < 1.05 && high > 1.05)
        };
        assert!(results.iter().filter(holds_truth).count() >= 27);
    }
}

#[test]
fn a_switch_that_is_felt_for_long_is_not_charged_to_the_technique() {
    let costs: [fn(Moment) -> f64; 2] = [
        |moment| 4.0 + if_on(moment, if moment.since_switch < 10 { 4.0 } else { 0.0 }),
        // This one is too small to be seen in a single block.
        |moment| 4.0 + if_on(moment, if moment.since_switch < 8 { 1.0 } else { 0.0 }),
    ];
    for cost_ms in costs {
        assert!(count_of(&comparisons(30, cost_ms), &DIFFERENCES) <= 1);
    }
}

#[test]
fn work_in_every_seventh_frame_is_covered_whole() {
    let cost_ms = |moment: Moment| {
        4.0 + if moment.frame.is_multiple_of(7) {
            30.0
        } else {
            0.0
        } + if_on(moment, 1.0)
    };
    let results = comparisons(10, cost_ms);
    for result in &results {
        assert_eq!(result.switching.as_ref().unwrap().block_frames % 7, 0);
    }
    assert!(count_of(&results, &[Verdict::Slower]) >= 9);
}

#[test]
fn work_that_moves_out_of_the_scopes_leaves_no_interval_for_a_gate_to_act_on() {
    let mut game = Simulated::new(1, |moment| 4.0 - if_on(moment, 1.0));
    game.unscoped_ms = Some(|moment| if_on(moment, 3.0));
    let result = compare_effect(&mut game, 1, &Allowance::seconds(10.0)).unwrap();
    assert_eq!(result.estimate.verdict, Verdict::Inconclusive);
    assert_eq!(result.estimate.interval, None);
    assert!(result.switching.unwrap().are_clocks_at_odds);
}

#[test]
fn a_knob_that_is_read_only_at_the_start_gets_no_verdict() {
    let mut game = Simulated::new(1, |_| 4.0);
    game.reads_knobs = false;
    let error = compare_effect(&mut game, 1, &Allowance::seconds(10.0)).unwrap_err();
    assert!(error.to_string().contains("did not take up effect=true"));
    assert!(game.blocks.is_empty());
}

#[test]
fn tuning_adopts_the_cheaper_choice_without_claiming_the_same_game() {
    let mut game = Simulated::new(1, |moment| 8.0 - if_on(moment, 4.0));
    let tuning = tune_playing(&mut game, &Allowance::usually(20.0), &mut |_| ()).unwrap();
    assert_eq!(tuning.changes["effect"], true.into());
    assert!((0.45..0.55).contains(&tuning.ratio));
    assert!(tuning.sentence().contains("plays the same is not known"));
}

#[test]
fn a_sweep_finds_where_two_curves_cross() {
    let cost_ms = |moment: Moment| {
        if moment.is_on {
            2.0
        } else {
            moment.count / 100.0
        }
    };
    let mut game = Simulated::new(1, cost_ms);
    let plan = SweepPlan::parse(&game.setup().knobs, "count=10,100,1000", Some("effect")).unwrap();
    let sweep = plan
        .run_playing(&mut game, &Allowance::seconds(60.0), &mut |_| ())
        .unwrap();
    let [crossover] = &sweep.crossovers[..] else {
        panic!("the curves cross once");
    };
    assert!((140.0..280.0).contains(&crossover.over));
}
