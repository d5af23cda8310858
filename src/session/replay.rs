//! Running a recording again, against its hashes.

use serde::Serialize;

use super::{Runner, Scenario};
use crate::capture::Run;
use crate::engine::Halt;
use crate::instrument::Cancel;

/// How far a new run agrees with a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Agreement {
    /// The first checked tick that differs.
    pub first_divergence: Option<u64>,
    /// The last checked tick before that.
    pub last_agreement: Option<u64>,
    /// How many ticks were checked.
    pub ticks_checked: usize,
}

impl Agreement {
    /// Checks `recorded` against the hashes of another run, where both have one.
    pub fn between(recorded: &Run, again: &Run) -> Self {
        let mut agreement = Self::default();
        for &(tick, hash) in &recorded.hashes {
            if let Ok(index) = again.hashes.binary_search_by_key(&tick, |&(tick, _)| tick) {
                agreement.note(tick, hash == again.hashes[index].1);
            }
        }
        agreement
    }

    /// Runs `scenario` without drawing, as far as it agrees with `recorded`.
    pub fn check(scenario: &Scenario, recorded: &Run, cancel: Cancel) -> Result<Self, Halt> {
        let (mut runner, mut agreement) = (
            Runner::start(scenario, puffin::now_ns, cancel)?,
            Self::default(),
        );
        for &(tick, hash) in recorded
            .hashes
            .iter()
            .filter(|(tick, _)| *tick <= scenario.recorded_ticks)
        {
            runner.skip_to(tick)?;
            agreement.note(tick, runner.simulation.hash()? == hash);
            if agreement.first_divergence.is_some() {
                break;
            }
        }
        Ok(agreement)
    }

    fn note(&mut self, tick: u64, agrees: bool) {
        if self.first_divergence.is_none() {
            self.ticks_checked += 1;
            *if agrees {
                &mut self.last_agreement
            } else {
                &mut self.first_divergence
            } = Some(tick);
        }
    }

    /// In words.
    pub fn sentence(&self) -> String {
        match (self.first_divergence, self.last_agreement) {
            (Some(first), Some(last)) => {
                format!(
                    "The replay differs from the recording at tick {first}; they last agreed at tick {last}."
                )
            }
            (Some(first), None) => {
                format!(
                    "The replay differs from the recording at tick {first}, the first that was checked."
                )
            }
            (None, Some(last)) => format!(
                "The replay agrees with the recording on all {} ticks checked, up to tick {last}.",
                self.ticks_checked
            ),
            (None, None) => "The recording holds no hash to check the replay against.".into(),
        }
    }
}
