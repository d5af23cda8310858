//! The builds of the game that this window has run, and the one that is being made.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::ComparisonResult;

#[derive(Default)]
pub(in crate::ui) struct Builds {
    /// Where cargo is run, if this program can be built again.
    pub(in crate::ui) project_folder: Option<PathBuf>,
    pub(in crate::ui) stage: BuildStage,
    /// What cargo last printed.
    pub(in crate::ui) output: Vec<String>,
    pub(in crate::ui) list: BuildList,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::ui) enum BuildStage {
    #[default]
    Idle,
    Compiling,
    /// The new build plays the session, before it is trusted with the window.
    Replaying,
    /// Why there is no new build.
    Failed(String),
    /// Why the new build could not play the session.
    Stopped(String),
}

impl BuildStage {
    pub(in crate::ui) fn is_under_way(&self) -> bool {
        matches!(self, Self::Compiling | Self::Replaying)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::ui) struct BuildList {
    /// The first is the one that was started, and the last the one that is running.
    pub(in crate::ui) entries: Vec<BuildEntry>,
    /// The position of the build that each new one is also compared with.
    pub(in crate::ui) baseline: usize,
}

impl Default for BuildList {
    fn default() -> Self {
        Self {
            entries: vec![BuildEntry::now()],
            baseline: 0,
        }
    }
}

impl BuildList {
    /// The position of the build that is running.
    pub(in crate::ui) fn present(&self) -> usize {
        self.entries.len().saturating_sub(1)
    }

    /// The positions of those that it is compared with: the last one, and the baseline.
    pub(in crate::ui) fn rivals(&self) -> Vec<usize> {
        let mut rivals = Vec::from_iter(self.present().checked_sub(1));
        if self.baseline + 1 < self.present() {
            rivals.push(self.baseline);
        }
        rivals
    }
}

pub(in crate::ui) fn build_name(position: usize) -> String {
    format!("build {}", position + 1)
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::ui) struct BuildEntry {
    pub(in crate::ui) made: SystemTime,
    /// The position of each build that it was compared with, and the verdict in a few words.
    pub(in crate::ui) verdicts: Vec<(usize, String)>,
}

impl BuildEntry {
    pub(in crate::ui) fn now() -> Self {
        Self {
            made: SystemTime::now(),
            verdicts: Vec::new(),
        }
    }
}

/// The position of each build that the running one has been compared with so far, and the result.
pub(in crate::ui) type BuildVerdicts = Vec<(usize, Arc<ComparisonResult>)>;
