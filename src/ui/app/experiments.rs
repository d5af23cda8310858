//! Starts experiments from the window: on a copy of the game, which is paused meanwhile, or else on
//! the game as it plays.

use std::ops::Range;

use crate::engine::Halt;
use crate::experiment::{
    Allowance, Job, Pictures, Rerun, SweepPlan, compare, compare_functions, compare_playing,
    compare_tuned, profile, scoreboard, tune, tune_playing,
};
use crate::knobs::{KnobError, KnobValues, Value};
use crate::session::{Fork, Scenario};
use crate::target::{Connection, LocalGame, Playing, Request};
use crate::ui::command::Experiment;
use crate::ui::state::{ComparisonResult, ProfileResult, RerunResult, ViewerState};

const RERUN_SECONDS: f64 = 3.0;
const PROFILE_SECONDS: f64 = 3.0;
/// The scoreboard runs to its end. This is only what its progress bar assumes.
const SCOREBOARD_SECONDS: f64 = 6.0;

/// The target's scenario from its start, with the knobs as they are now.
pub(super) fn present_scenario(connection: &Connection, seed: Option<u64>) -> Option<Scenario> {
    let settings = connection.status().progress.lasting_settings();
    Some(
        connection
            .local_game()?
            .scenario()
            .restarted(&settings, seed),
    )
}

/// Starts `experiment`, and puts its job in the lab.
pub(super) fn start(
    experiment: Experiment,
    connection: &Connection,
    state: &mut ViewerState,
) -> Result<(), KnobError> {
    let Some(game) = connection.local_game() else {
        return start_on_playing_game(experiment, connection, state);
    };
    let launcher = Launcher {
        connection,
        game,
        state,
    };
    match experiment {
        Experiment::Compare { b, ticks } => state.lab.comparison = Some(launcher.compare(b, ticks)),
        Experiment::Sweep { over, by, seconds } => {
            let knobs = &game.scenario().kind.knobs;
            let plan = SweepPlan::parse(knobs, &over, by.as_deref())?;
            let setup = Setup {
                seconds,
                ticks: None,
                draws: knobs.any_affects_drawing(plan.knobs()),
            };
            state.lab.sweep = Some(launcher.spawn(setup, move |fork, allowance, progress| {
                plan.run(&fork.for_any_load(), allowance, progress)
            }));
        }
        Experiment::Tune { seconds } => {
            let setup = Setup {
                seconds,
                ticks: None,
                draws: true,
            };
            state.lab.tuning = Some(launcher.spawn(setup, |fork, allowance, progress| {
                tune(&fork, allowance, progress)
            }));
        }
        Experiment::Rerun { frame } => state.lab.rerun = launcher.rerun(frame),
        Experiment::Profile => state.lab.profile = Some(launcher.profile()),
        Experiment::Scoreboard => {
            let progress = &state.target.status.progress;
            let mut scenario = game
                .scenario()
                .restarted(&progress.lasting_settings(), None);
            scenario.pin("budget_ms", &Value::Number(progress.budget_ms));
            let setup = Setup {
                seconds: SCOREBOARD_SECONDS,
                ticks: None,
                draws: false,
            };
            state.lab.scoreboard = Some(launcher.spawn(setup, move |_, allowance, _| {
                scoreboard(&scenario, &allowance.cancel)
            }));
        }
    }
    state.lab.resumes_game |= !state.target.status.progress.is_paused;
    Ok(())
}

fn start_on_playing_game(
    experiment: Experiment,
    connection: &Connection,
    state: &mut ViewerState,
) -> Result<(), KnobError> {
    let lab = &mut state.lab;
    let mut game = Playing::new(connection.clone());
    match experiment {
        Experiment::Compare { b, .. } => {
            let allowance = Allowance::usually(lab.options.compare_seconds);

            lab.comparison = Some(Job::spawn(allowance, move |allowance, progress| {
                let mut report = |comparison| progress(ComparisonResult::of(comparison));
                let a = KnobValues::new();
                compare_playing(&mut game, &a, &b, allowance, &mut report).map(ComparisonResult::of)
            }));
        }
        Experiment::Sweep { over, by, seconds } => {
            let plan = SweepPlan::parse(&state.target.knobs, &over, by.as_deref())?;
            lab.sweep = Some(Job::spawn(
                Allowance::usually(seconds),
                move |allowance, progress| plan.run_playing(&mut game, allowance, progress),
            ));
        }
        Experiment::Tune { seconds } => {
            lab.tuning = Some(Job::spawn(
                Allowance::usually(seconds),
                move |allowance, progress| tune_playing(&mut game, allowance, progress),
            ));
        }
        // These need a game that can be run again, and are not offered.
        Experiment::Rerun { .. } | Experiment::Profile | Experiment::Scoreboard => {}
    }
    Ok(())
}

/// How an experiment is to be run.
struct Setup {
    seconds: f64,
    /// The ticks to run, or `None` for those from now on.
    ticks: Option<Range<u64>>,
    /// Whether the experiment's knobs touch drawing.
    draws: bool,
}

struct Launcher<'a> {
    connection: &'a Connection,
    game: &'a dyn LocalGame,
    state: &'a ViewerState,
}

impl Launcher<'_> {
    /// Pauses the game, and starts `work` on a copy of it.
    fn spawn<T: Send + Sync + 'static>(
        &self,
        setup: Setup,
        work: impl FnOnce(Fork, &Allowance, &mut dyn FnMut(T)) -> Result<T, Halt> + Send + 'static,
    ) -> Job<T> {
        self.connection.send(Request::Pause);
        let coming_fork = self
            .game
            .fork(setup.ticks.as_ref().map(|ticks| ticks.start));
        let always_renders = self.state.lab.options.always_renders;
        let gpu = self
            .state
            .gpu()
            .filter(|gpu| always_renders || gpu.is_worth_measuring(setup.draws));

        Job::spawn(
            Allowance::usually(setup.seconds),
            move |allowance, progress| {
                let Ok(mut fork) = coming_fork.recv() else {
                    return Err(Halt::Refused("the game is no longer running".into()));
                };
                fork.gpu = gpu;
                if let Some(ticks) = setup.ticks {
                    fork.ticks = ticks;
                }
                work(fork, allowance, progress)
            },
        )
    }

    fn compare(&self, b: KnobValues, ticks: Option<Range<u64>>) -> Job<ComparisonResult> {
        let mut a = self.state.target.status.progress.settings.clone();
        a.retain(|name, _| b.contains_key(name));
        let draws = self.state.target.knobs.any_affects_drawing(b.keys());
        let picture_gpu = if draws { self.state.gpu() } else { None };
        let options = self.state.lab.options;
        let measure = if options.tunes_sides {
            compare_tuned
        } else {
            compare
        };

        let setup = Setup {
            seconds: options.compare_seconds,
            ticks,
            draws,
        };
        self.spawn(setup, move |fork, allowance, progress| {
            let mut report = |comparison| progress(ComparisonResult::of(comparison));
            let comparison = measure(&fork, &a, &b, allowance, &mut report)?;
            // The verdict is shown while the pictures are made.
            report(comparison.clone());

            let a = &comparison.a.settings;
            let b = &comparison.b.settings;
            let mut pictures = None;
            if let Some(gpu) = picture_gpu {
                pictures = Pictures::take(&fork, a, b, gpu, allowance).ok();
            }
            let mut functions = None;
            if options.compares_functions && !allowance.cancel.is_raised() {
                functions = Some(compare_functions(&fork, a, b, allowance));
            }
            Ok(ComparisonResult {
                comparison,
                pictures,
                functions,
            })
        })
    }

    fn profile(&self) -> Job<ProfileResult> {
        let frames = self.state.selection.frames.clone();
        let recorded = self
            .connection
            .capture()
            .profile
            .slice(frames.clone().unwrap_or_default());
        let setup = Setup {
            seconds: PROFILE_SECONDS,
            ticks: self.state.selected_ticks(),
            draws: false,
        };
        self.spawn(setup, move |fork, allowance, progress| {
            let result_of = |profiled| ProfileResult {
                frames: frames.clone(),
                profiled,
            };
            let mut report = |so_far| progress(result_of(so_far));
            profile(&fork, Some(&recorded), allowance, &mut report).map(result_of)
        })
    }

    fn rerun(&self, index: u64) -> Option<Job<RerunResult>> {
        let capture = self.connection.capture();
        let names = &capture.profile.names;
        let frame = capture.profile.frame(index)?;
        // Running the frame again makes its picture, and does not upload it.
        let upload_ms = names
            .find("upload")
            .map_or(0.0, |name| frame.scope_ms(name));
        let work_ms = frame.work_ms() - upload_ms;
        let allocations = frame.counter_named(names, "allocations");
        let setup = Setup {
            seconds: RERUN_SECONDS,
            ticks: frame.ticks.clone(),
            draws: false,
        };
        drop(capture);

        Some(self.spawn(setup, move |fork, allowance, _| {
            let rerun = Rerun::of(&fork, work_ms, allocations, allowance)?;
            Ok(RerunResult {
                frame: index,
                rerun,
            })
        }))
    }
}
