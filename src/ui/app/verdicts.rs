//! Compares the running build with the last one and with the baseline.

use std::sync::Arc;

use super::App;
use crate::engine::Halt;
use crate::experiment::{Allowance, Build, Builds, Job, Played};
use crate::session::Fork;
use crate::target::{Condition, Request};
use crate::ui::state::{BuildVerdicts, ComparisonResult, build_name};

/// A shorter session says too little, so the game is played on from its start.
const LEAST_SESSION_TICKS: u64 = 60;
const SAMPLING_SECONDS: f64 = 1.0;
/// The most that pictures or samples may take.
const LONGEST_EXTRA_S: f64 = 120.0;

impl App {
    /// Starts the verdict on a new build once the machine is quiet, and notes its result in the list.
    pub(super) fn update_verdicts(&mut self) {
        let status = &self.state.target.status;
        let is_quiet = status.is_settled
            && !matches!(status.condition, Condition::Verifying { .. })
            && !self.state.debugger.is_busy()
            && !self.is_building();
        if let Some(rebuilder) = &mut self.rebuilder
            && rebuilder.is_verdict_due
            && is_quiet
        {
            rebuilder.is_verdict_due = false;
            self.state.lab.resumes_game |= std::mem::take(&mut rebuilder.was_playing);
            self.compare_builds();
        }

        if let Some(Some(Ok(verdicts))) = self.state.lab.builds.as_ref().map(Job::latest)
            && let Some(entry) = self.state.builds.list.entries.last_mut()
        {
            let headline_of = |(rival, result): &(usize, Arc<ComparisonResult>)| {
                (*rival, result.comparison.headline())
            };
            entry.verdicts = verdicts.iter().map(headline_of).collect();
        }
    }

    pub(super) fn compare_builds(&mut self) {
        let (Some(rebuilder), Some(game)) = (&self.rebuilder, self.connection.local_game()) else {
            return;
        };
        let Some(mut run) = self.connection.capture().run.clone() else {
            return;
        };
        run.hashes.clear();
        run.fields = Default::default();
        let mut fork = Fork::from(game.scenario().clone());
        fork.viewport = self.state.display.viewport;
        fork.scenario.recorded_ticks = 0;
        // One selected frame is only where the cursor stands.
        let is_range = self.state.selection.single_frame().is_none();
        fork.ticks = match self.state.selected_ticks() {
            Some(ticks) if is_range => ticks,
            _ if run.outcome.ticks >= LEAST_SESSION_TICKS => 0..run.outcome.ticks,
            _ => 0..u64::MAX,
        };
        let played = Played::Run {
            name: fork.scenario.name.clone(),
            run: Box::new(run),
        };

        let list = &self.state.builds.list;
        let build_at = |position| Build {
            program: rebuilder.program_at(position),
            name: (position + 1).to_string(),
        };
        let mut pairs = Vec::new();
        for rival in list.rivals() {
            let builds = Builds {
                sides: [build_at(rival), build_at(list.present())],
                played: played.clone(),
                fork: fork.clone(),
                renders: false,
            };
            pairs.push((rival, builds));
        }

        self.connection.send(Request::Pause);
        let lab = &mut self.state.lab;
        lab.resumes_game |= !self.state.target.status.progress.is_paused;
        let seconds = lab.options.compare_seconds;
        let in_all = Allowance::usually((seconds + 2.0 * SAMPLING_SECONDS) * pairs.len() as f64);
        lab.builds = Some(Job::spawn(in_all, move |allowance, progress| {
            let for_each = Allowance {
                cancel: allowance.cancel.clone(),
                ..Allowance::usually(seconds)
            };
            compare_each(&pairs, &for_each, progress)
        }));
    }
}

/// The verdicts come first, and then what explains them.
fn compare_each(
    pairs: &[(usize, Builds)],
    allowance: &Allowance,
    progress: &mut dyn FnMut(BuildVerdicts),
) -> Result<BuildVerdicts, Halt> {
    let mut verdicts = BuildVerdicts::new();
    for (rival, builds) in pairs {
        let with_result = |comparison| {
            let result = (*rival, Arc::new(ComparisonResult::of(comparison)));
            verdicts.iter().cloned().chain([result]).collect()
        };
        let comparison = builds.compare(allowance, &mut |so_far| progress(with_result(so_far)));
        verdicts =
            with_result(comparison.map_err(|halt| {
                Halt::Refused(format!("Against {}: {halt}", build_name(*rival)))
            })?);
        progress(verdicts.clone());
    }

    let for_extras = Allowance {
        cancel: allowance.cancel.clone(),
        ..Allowance::seconds(LONGEST_EXTRA_S)
    };
    for (position, (_, builds)) in pairs.iter().enumerate() {
        let mut result = ComparisonResult::of(verdicts[position].1.comparison.clone());
        if allowance.cancel.is_raised() {
            break;
        }
        if result.comparison.first_divergence.is_some() {
            result.pictures = builds.pictures(&result.comparison, &for_extras).ok();
        }
        result.functions =
            Some(builds.functions(&result.comparison, SAMPLING_SECONDS, &for_extras));
        verdicts[position].1 = Arc::new(result);
        progress(verdicts.clone());
    }
    Ok(verdicts)
}
