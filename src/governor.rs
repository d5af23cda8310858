//! Connects the optimiser to a set of knobs: frames go in, and settings come out.
//!
//! It knows nothing of the game behind the knobs. Whoever calls it applies the settings.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::knobs::{Knob, KnobKind, KnobValues, Knobs};
use crate::optimiser::{Optimiser, Strategy, Timings};
use crate::profile::{Frame, GpuTime, Names};

/// After a change of levels, the GPU's time for the new ones is waited for this long.
const FRAMES_TO_WAIT_FOR_GPU: u64 = 120;

/// The user's limits on what the optimiser may do to one knob.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Restriction {
    /// Whether the optimiser must leave the knob alone.
    pub(crate) locked: bool,
    /// The lowest level that the optimiser may choose.
    pub(crate) floor: usize,
}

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

/// A knob whose values are levels of quality.
#[derive(Clone)]
pub(crate) struct GovernedKnob {
    pub(crate) knob: Knob,
    pub(crate) restriction: Restriction,
}

/// An optimiser, with the knobs that its levers stand for.
#[derive(Clone)]
pub(crate) struct Governor {
    optimiser: Optimiser,
    /// One for each of the optimiser's levers, in the same order.
    knobs: Vec<GovernedKnob>,
    /// The scopes that the levers name.
    watched_scopes: Vec<String>,
    /// The times of those scopes in the last frame, and then that of the rest of its work.
    last_parts_ms: Vec<f64>,
    /// The levels of the last frame.
    levels: Vec<usize>,
    /// The first frame that had those levels.
    levels_since: u64,
}

impl Governor {
    pub(crate) fn new(knobs: &Knobs) -> Self {
        let mut governed = Vec::new();
        let mut levers = Vec::new();
        let mut watched_scopes = IndexSet::new();
        for knob in knobs.iter() {
            let Some(lever) = &knob.lever else { continue };
            governed.push(GovernedKnob {
                knob: knob.clone(),
                restriction: Restriction::default(),
            });
            levers.push(lever.clone());
            watched_scopes.extend(lever.scopes.iter().cloned());
        }
        Self {
            optimiser: Optimiser::new(Strategy::Off, levers),
            knobs: governed,
            last_parts_ms: vec![0.0; watched_scopes.len() + 1],
            watched_scopes: watched_scopes.into_iter().collect(),
            levels: Vec::new(),
            levels_since: 0,
        }
    }

    pub(crate) fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }

    /// The knobs behind the optimiser's levers, in the same order.
    pub(crate) fn knobs(&self) -> &[GovernedKnob] {
        &self.knobs
    }

    /// Limits what the optimiser may do to the knob called `name`.
    pub(crate) fn restrict(&mut self, name: &str, restriction: Restriction) {
        if let Some(governed) = self
            .knobs
            .iter_mut()
            .find(|governed| governed.knob.name == name)
        {
            governed.restriction = restriction;
        }
    }

    /// Shows a frame to the optimiser, and returns the settings that it wants changed.
    pub(crate) fn observe(&mut self, observation: &Observation<'_>, policy: Policy) -> Ruling {
        let Observation {
            frame, names, gpu, ..
        } = *observation;
        self.follow_settings(observation, policy);
        self.measure_parts(frame, names);
        let mut ruling = Ruling {
            quality: self.optimiser.quality(),
            changes: KnobValues::new(),
        };

        let work_ms = frame.own_work_ns(names) as f64 / 1e6;
        let scope_names = self.watched_scopes.iter().map(String::as_str);
        let scopes: Vec<(&str, f64)> = scope_names
            .zip(self.last_parts_ms.iter().copied())
            .collect();
        let timings = Timings {
            budget_ms: policy.budget_ms,
            work_ms,
            gpu_ms: gpu.map(|gpu| gpu.ms),
            scopes: &scopes,
        };

        // In a window the GPU's time comes late. That of the old levels would teach the optimiser
        // that its change did nothing.
        let is_outdated = gpu.is_some_and(|gpu| gpu.frame < self.levels_since && gpu.ms > work_ms);
        if is_outdated && frame.index < self.levels_since + FRAMES_TO_WAIT_FOR_GPU {
            self.optimiser.skip(&timings);
            return ruling;
        }

        if let Some(decision) = self.optimiser.observe(&timings) {
            for change in &decision.changes {
                let knob = &self.knobs[change.lever].knob;
                let value = knob.domain.choices()[change.level].clone();
                ruling.changes.insert(knob.name.clone(), value);
            }
        }
        ruling
    }

    /// Tells the optimiser where the knobs stand and what it may move.
    fn follow_settings(&mut self, observation: &Observation<'_>, policy: Policy) {
        self.optimiser.strategy = policy.strategy;
        for (lever, GovernedKnob { knob, restriction }) in self.knobs.iter().enumerate() {
            let value = &observation.settings[&knob.name];
            let level = knob
                .domain
                .choices()
                .iter()
                .position(|choice| choice == value);
            self.optimiser.set_level(lever, level.unwrap_or(usize::MAX));

            let is_forbidden = knob.kind != KnobKind::Quality && !policy.changes_gameplay;
            self.optimiser
                .restrict(lever, restriction.locked || is_forbidden, restriction.floor);
        }
        if self.levels != self.optimiser.levels() {
            self.levels = self.optimiser.levels().to_vec();
            self.levels_since = observation.frame.index;
        }
    }

    /// Works out the times of the watched scopes and of the rest, without the time in which the
    /// machine ran something else. Lower quality would not win that time back.
    fn measure_parts(&mut self, frame: &Frame, names: &Names) {
        let mut parts_ms = Vec::with_capacity(self.last_parts_ms.len());
        for scope in &self.watched_scopes {
            parts_ms.push(names.find(scope).map_or(0.0, |name| frame.scope_ms(name)));
        }
        let watched_ms: f64 = parts_ms.iter().sum();
        parts_ms.push((frame.work_ms() - watched_ms).max(0.0));

        // It is not known where the lost time fell, so it is first taken from the parts that rose
        // since the last frame, and what remains from all of them.
        let lost_ms = frame.lost_to_machine_ms(names);
        let remaining_ms = take_from_above(&mut parts_ms, &self.last_parts_ms, lost_ms);
        let zeros = vec![0.0; parts_ms.len()];
        take_from_above(&mut parts_ms, &zeros, remaining_ms);
        self.last_parts_ms = parts_ms;
    }
}

/// Takes up to `wanted_ms` from the parts, in proportion to how far each is above its floor.
/// Returns what could not be taken.
fn take_from_above(parts_ms: &mut [f64], floors_ms: &[f64], wanted_ms: f64) -> f64 {
    let mut above_ms = 0.0;
    for (part_ms, floor_ms) in parts_ms.iter().zip(floors_ms) {
        above_ms += (part_ms - floor_ms).max(0.0);
    }
    let taken_ms = wanted_ms.min(above_ms);
    if taken_ms <= 0.0 {
        return wanted_ms;
    }
    for (part_ms, floor_ms) in parts_ms.iter_mut().zip(floors_ms) {
        *part_ms -= (*part_ms - floor_ms).max(0.0) * taken_ms / above_ms;
    }
    wanted_ms - taken_ms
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
            spans: vec![span],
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
