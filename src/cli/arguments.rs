//! Arguments that several commands share.

use crate::session::{Catalog, LoadError, Scenario};

/// Frames are held in memory, at about a kilobyte each.
pub(super) const MAX_TICKS: u64 = 2_000_000;

#[derive(clap::Args)]
pub(super) struct Overrides {
    /// Set a knob; may be repeated
    #[arg(long, value_name = "K=V")]
    pub set: Vec<String>,
    /// Use this seed instead of the preset's
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl Overrides {
    pub fn load(&self, catalog: &Catalog, preset: &str) -> Result<Scenario, LoadError> {
        let scenario = catalog.load(preset)?.with(&self.set)?;
        Ok(Scenario { seed: self.seed.unwrap_or(scenario.seed), ..scenario })
    }
}
