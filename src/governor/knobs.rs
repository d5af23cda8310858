//! An optimiser whose levers are knobs.

use super::levels::{LevelGovernor, Restriction, TimedFrame};
use crate::knobs::{Knob, KnobKind, KnobValues, Knobs};
use crate::optimiser::{Optimiser, Strategy};
use crate::profile::{Frame, GpuTime, Names};

/// After a change of levels, the GPU's time for the new ones is waited for this long.
const FRAMES_TO_WAIT_FOR_GPU: u64 = 120;

/// What the optimiser is to aim for, and what it may do about it.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub(crate) strategy: Strategy,
    /// Whether it may also move the knobs that change the game's state.
    pub(crate) changes_gameplay: bool,
    pub(crate) budget_ms: f64,
}

/// A finished frame, with the settings that it ran under.
pub(crate) struct Observation<'a> {
    pub(crate) frame: &'a Frame,
    pub(crate) names: &'a Names,
    pub(crate) gpu: Option<GpuTime>,
    pub(crate) settings: &'a KnobValues,
}

/// What the governor made of one frame.
pub(crate) struct Ruling {
    /// The mean worth of the levels that the frame ran at.
    pub(crate) quality: f64,
    /// The knobs to set before the next frame.
    pub(crate) changes: KnobValues,
}

/// An optimiser, with the knobs that its levers stand for.
#[derive(Clone)]
pub(crate) struct Governor {
    by_level: LevelGovernor,
    /// One for each of the optimiser's levers, in the same order.
    knobs: Vec<Knob>,
    /// The levels of the last frame.
    levels: Vec<usize>,
    /// The first frame that had those levels.
    levels_since: u64,
}

impl Governor {
    pub(crate) fn new(knobs: &Knobs) -> Self {
        let mut governed = Vec::new();
        let mut levers = Vec::new();
        for knob in knobs.iter() {
            if let Some(lever) = &knob.lever {
                governed.push(knob.clone());
                levers.push(lever.clone());
            }
        }
        Self {
            by_level: LevelGovernor::new(levers),
            knobs: governed,
            levels: Vec::new(),
            levels_since: 0,
        }
    }

    pub(crate) fn optimiser(&self) -> &Optimiser {
        self.by_level.optimiser()
    }

    /// `first_frame` is the index of the first frame that was observed.
    pub(crate) fn view(&self, first_frame: u64) -> super::OptimiserView {
        super::OptimiserView::of(&self.by_level, first_frame)
    }

    /// The knobs behind the optimiser's levers, in the same order.
    pub(crate) fn knobs(&self) -> &[Knob] {
        &self.knobs
    }

    /// Limits what the optimiser may do to the knob called `name`.
    pub(crate) fn restrict(&mut self, name: &str, restriction: Restriction) {
        self.by_level.restrict(name, restriction);
    }

    /// Shows a frame to the optimiser, and returns the settings that it wants changed.
    pub(crate) fn observe(&mut self, observation: &Observation<'_>, policy: Policy) -> Ruling {
        self.follow_settings(observation, policy);
        let mut ruling = Ruling {
            quality: self.optimiser().quality(),
            changes: KnobValues::new(),
        };

        let timed = TimedFrame {
            frame: observation.frame,
            names: observation.names,
            gpu_ms: observation.gpu.map(|gpu| gpu.ms),
            budget_ms: policy.budget_ms,
            is_outdated: self.awaits_gpu(observation),
        };
        for change in self.by_level.observe(&timed) {
            let knob = &self.knobs[change.lever];
            let value = knob.domain.choices()[change.level].clone();
            ruling.changes.insert(knob.name.clone(), value);
        }
        ruling
    }

    /// In a window the GPU's time comes late. That of the old levels would teach the optimiser
    /// that its change did nothing.
    fn awaits_gpu(&self, observation: &Observation<'_>) -> bool {
        let Some(gpu) = observation.gpu else {
            return false;
        };
        let frame = observation.frame;
        let work_ms = frame.own_work_ns(observation.names) as f64 / 1e6;
        gpu.frame < self.levels_since
            && gpu.ms > work_ms
            && frame.index < self.levels_since + FRAMES_TO_WAIT_FOR_GPU
    }

    /// Tells the optimiser where the knobs stand and what it may move.
    fn follow_settings(&mut self, observation: &Observation<'_>, policy: Policy) {
        self.by_level.set_strategy(policy.strategy);
        for (lever, knob) in self.knobs.iter().enumerate() {
            let value = &observation.settings[&knob.name];
            let choices = knob.domain.choices();
            let level = choices.iter().position(|choice| choice == value);
            let may_move = knob.kind == KnobKind::Quality || policy.changes_gameplay;
            self.by_level
                .follow(lever, level.unwrap_or(usize::MAX), may_move);
        }
        if self.levels != self.optimiser().levels() {
            self.levels = self.optimiser().levels().to_vec();
            self.levels_since = observation.frame.index;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::knobs::Domain;
    use crate::optimiser::Lever;
    use crate::profile::{Sample, Span, counters};

    /// One quality knob, which no game is behind.
    fn knobs() -> Knobs {
        let knob = Knob {
            name: "sparks".into(),
            help: String::new(),
            kind: KnobKind::Quality,
            domain: Domain::Choice(vec!["few".into(), "many".into()]),
            default: "many".into(),
            needs: None,
            draws: false,
            lever: Some(Lever::new("sparks", &[0.5, 1.0], &[0.1, 1.0], &["effects"])),
            burst: None,
            before_it_existed: None,
        };
        vec![knob].into()
    }

    /// A frame that is all `effects`, of which the machine took `machine_ms`.
    fn frame(names: &mut Names, index: u64, work_ms: i64, machine_ms: f64) -> Frame {
        let work_ns = work_ms * 1_000_000;
        let span = Span {
            name: names.intern("effects"),
            thread: names.intern("game"),
            depth: 0,
            start_ns: 0,
            duration_ns: work_ns,
            off_cpu_us: 0,
        };
        let lost = Sample {
            name: names.intern(counters::MACHINE_MS),
            time_ns: 0,
            value: machine_ms,
        };
        Frame {
            index,
            work_ns,
            spans: vec![span].into(),
            counters: vec![lost],
            ..Frame::default()
        }
    }

    /// The settings after 100 frames that take 40 ms more than usual.
    fn settings_under_load(machine_ms: f64) -> KnobValues {
        let knobs = knobs();
        let mut governor = Governor::new(&knobs);
        let mut settings = knobs.defaults();
        let mut names = Names::default();
        let policy = Policy {
            strategy: Strategy::Predictive,
            changes_gameplay: false,
            budget_ms: 16.0,
        };
        for index in 0..110 {
            let frame = if index < 10 {
                frame(&mut names, index, 1, 0.0)
            } else {
                frame(&mut names, index, 41, machine_ms)
            };
            let observation = Observation {
                frame: &frame,
                names: &names,
                gpu: None,
                settings: &settings,
            };
            let ruling = governor.observe(&observation, policy);
            settings.extend(ruling.changes);
            if settings["sparks"] == "few".into() {
                break;
            }
        }
        settings
    }

    #[test]
    fn the_optimiser_acts_on_the_games_time_and_not_on_the_machines() {
        assert_eq!(settings_under_load(40.0)["sparks"], "many".into());
        assert_eq!(settings_under_load(10.0)["sparks"], "few".into());
    }
}
