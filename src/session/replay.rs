//! Running a recording again, against its hashes.

use serde::{Deserialize, Serialize};

#[cfg(feature = "workbench")]
use super::{Runner, Scenario};
#[cfg(feature = "workbench")]
use crate::capture::Run;
#[cfg(feature = "workbench")]
use crate::engine::Halt;
#[cfg(feature = "workbench")]
use crate::instrument::Cancel;

/// How far a new run agrees with a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Agreement {
    /// The first checked tick that differs.
    pub first_divergence: Option<u64>,
    /// The last checked tick that agrees, before any that differs.
    pub last_agreement: Option<u64>,
    /// How many ticks were checked.
    pub ticks_checked: usize,
}

impl Agreement {
    /// Checks `recorded` against the hashes of another run, where both have one.
    #[cfg(feature = "workbench")]
    pub(crate) fn between(recorded: &Run, again: &Run) -> Self {
        let mut agreement = Self::default();
        for &(tick, hash) in &recorded.hashes {
            if let Ok(index) = again.hashes.binary_search_by_key(&tick, |&(tick, _)| tick) {
                let (_, hash_again) = again.hashes[index];
                agreement.compare_hashes(tick, hash, hash_again);
            }
        }
        agreement
    }

    /// Runs `scenario` without drawing, as far as it agrees with `recorded`, and shows the game to
    /// `follow` at the start and after each tick.
    #[cfg(feature = "workbench")]
    pub(crate) fn check(
        scenario: &Scenario,
        recorded: &Run,
        cancel: Cancel,
        mut follow: impl FnMut(&mut super::Simulation) -> Result<(), Halt>,
    ) -> Result<Self, Halt> {
        let mut runner = Runner::start(scenario, puffin::now_ns, cancel)?;
        follow(&mut runner.simulation)?;
        let mut agreement = Self::default();
        for &(tick, hash) in &recorded.hashes {
            if tick > scenario.recorded_ticks {
                continue;
            }
            for next in runner.simulation.tick() + 1..=tick {
                runner.skip_to(next)?;
                follow(&mut runner.simulation)?;
            }
            agreement.compare_hashes(tick, hash, runner.simulation.hash()?);
            if agreement.first_divergence.is_some() {
                break;
            }
        }
        Ok(agreement)
    }

    /// Takes in the two runs' hashes at `tick`. Ticks after the first divergence do not count.
    #[cfg(feature = "workbench")]
    fn compare_hashes(&mut self, tick: u64, recorded: u64, again: u64) {
        if self.first_divergence.is_some() {
            return;
        }
        self.ticks_checked += 1;
        if recorded == again {
            self.last_agreement = Some(tick);
        } else {
            self.first_divergence = Some(tick);
        }
    }

    /// A sentence that says how far the replay agrees with the recording.
    #[cfg(feature = "workbench")]
    pub(crate) fn sentence(&self) -> String {
        match (self.first_divergence, self.last_agreement) {
            (Some(first), Some(last)) => format!(
                "The replay differs from the recording at tick {first}; they last agreed at tick {last}."
            ),
            (Some(first), None) => format!(
                "The replay differs from the recording at tick {first}, the first that was checked."
            ),
            (None, Some(last)) => format!(
                "The replay agrees with the recording on all {} ticks checked, up to tick {last}.",
                self.ticks_checked
            ),
            (None, None) => "The recording holds no hash to check the replay against.".into(),
        }
    }
}
