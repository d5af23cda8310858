//! Running a recording again, against its hashes.

use serde::{Deserialize, Serialize};

use crate::engine::FieldDifferences;
#[cfg(feature = "workbench")]
use {
    super::{Runner, Scenario, Simulation, guarded},
    crate::capture::Run,
    crate::engine::Halt,
    crate::instrument::Cancel,
};

/// A sentence names at most this many fields that differ.
const MOST_FIELDS_NAMED: usize = 8;

/// How far a new run agrees with a recording.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agreement {
    /// The first checked tick that differs.
    pub first_divergence: Option<u64>,
    /// The last checked tick that agrees, before any that differs.
    pub last_agreement: Option<u64>,
    /// How many ticks were checked.
    pub ticks_checked: usize,
    /// The state's top-level fields that differ at `first_divergence`. A recording by the first
    /// release cannot tell.
    pub differing: Vec<String>,
    fields: FieldDifferences,
}

impl Agreement {
    /// Runs `scenario` without drawing, as far as it agrees with `recorded`, and shows the game to
    /// `follow` at the start and after each tick.
    #[cfg(feature = "workbench")]
    pub(crate) fn check(
        scenario: &Scenario,
        recorded: &Run,
        cancel: Cancel,
        mut follow: impl FnMut(&mut Simulation) -> Result<(), Halt>,
    ) -> Result<Self, Halt> {
        let mut runner = Runner::start(scenario, puffin::now_ns, cancel)?;
        let mut agreement = Self::default();
        for tick in 0..=scenario.recorded_ticks {
            runner.skip_to(tick)?;
            follow(&mut runner.simulation)?;
            agreement.look_at(&runner.simulation, recorded)?;
            if agreement.first_divergence.is_some() {
                break;
            }
        }
        Ok(agreement)
    }

    /// Checks the game's present tick, if `recorded` has its hash. Ticks after the first divergence
    /// do not count.
    #[cfg(feature = "workbench")]
    pub(super) fn look_at(&mut self, game: &Simulation, recorded: &Run) -> Result<(), Halt> {
        if self.first_divergence.is_some() {
            return Ok(());
        }
        let tick = game.tick();
        let Some(check) = guarded(|| Ok(recorded.check_state(tick, game.world.as_ref())))? else {
            return Ok(());
        };
        self.ticks_checked += 1;
        self.fields.merge(check.fields);
        if check.agrees {
            self.last_agreement = Some(tick);
            return Ok(());
        }

        self.first_divergence = Some(tick);
        for path in &self.fields.differing {
            let top_level = path.split('.').next().unwrap_or_default().to_owned();
            if !top_level.is_empty() && !self.differing.contains(&top_level) {
                self.differing.push(top_level);
            }
        }
        Ok(())
    }

    /// Whether the states agree, and have the same fields too.
    #[cfg(feature = "workbench")]
    pub(crate) fn is_exact(&self) -> bool {
        self.first_divergence.is_none() && self.fields == FieldDifferences::default()
    }

    /// How far the replay agrees with the recording, in a sentence or a few.
    pub fn sentence(&self) -> String {
        let mut text = match (self.first_divergence, self.last_agreement) {
            (Some(first), Some(last)) if last + 1 < first => format!(
                "The replay differs from the recording at tick {first}; they last agreed at tick \
                 {last}, and the ticks between were not hashed."
            ),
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
        };
        if !self.differing.is_empty() {
            let paths = &self.fields.differing;
            let named = paths[..paths.len().min(MOST_FIELDS_NAMED)].join(", ");
            let more = if paths.len() > MOST_FIELDS_NAMED {
                " and more"
            } else {
                ""
            };
            text += &format!(" These fields differ: {named}{more}.");
        }
        if let Some(note) = self.fields.note() {
            text += &format!(" {note}");
        }
        text
    }
}
