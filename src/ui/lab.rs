//! Runs experiments from the window, one at a time, with the game paused meanwhile.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::channel;

use egui::Ui;

use super::{Bench, theme};
use crate::engine::{Halt, KnobValues};
use crate::experiment::{
    Allowance, Comparison, Job, Pictures, Rerun, SweepResult, Tuning, compare, compare_tuned,
};
use crate::optimiser::{Score, Strategy};
use crate::session::Fork;
use crate::session::live::Command;

/// A comparison, and for knobs that draw, the pictures once it is done.
pub(super) type Compared = (Comparison, Option<Pictures>);

/// The latest experiment of each kind.
#[derive(Default)]
pub struct Lab {
    pub(super) comparison: Option<Job<Compared>>,
    pub(super) sweep: Option<Job<SweepResult>>,
    pub(super) tuning: Option<Job<Tuning>>,
    /// With the frame that it runs again.
    pub(super) rerun: Option<Job<(u64, Rerun)>>,
    pub(super) scoreboard: Option<Job<Vec<(Strategy, Score)>>>,
    /// What a comparison may spend, if the user has said.
    pub(super) compare_seconds: Option<f64>,
    pub(super) tunes_sides: bool,
    /// Whether experiments render on a software driver too, and for knobs that do not draw.
    pub(super) always_renders: bool,
    /// Whether the game was playing before the experiment paused it.
    resumes: bool,
}

impl Lab {
    pub(super) const COMPARE_SECONDS: f64 = 3.0;

    /// Whether an experiment is running.
    pub fn is_busy(&self) -> bool {
        fn runs<T>(job: &Option<Job<T>>) -> bool {
            job.as_ref().is_some_and(|job| !job.is_finished())
        }
        runs(&self.comparison)
            || runs(&self.sweep)
            || runs(&self.tuning)
            || runs(&self.rerun)
            || runs(&self.scoreboard)
    }
}

impl Bench {
    /// Starts `work` on a copy of the game: of these ticks, or else from now on. `draws` says
    /// whether its knobs touch drawing.
    pub(super) fn experiment<T: Send + Sync + 'static>(
        &mut self,
        seconds: f64,
        ticks: Option<Range<u64>>,
        draws: bool,
        work: impl FnOnce(Fork, &Allowance, &mut dyn FnMut(T)) -> Result<T, Halt> + Send + 'static,
    ) -> Job<T> {
        let (reply, answer) = channel();
        self.lab.resumes |= !self.status.paused;
        self.send(Command::Pause(true));
        self.send(Command::Fork(
            ticks.as_ref().map(|ticks| ticks.start),
            reply,
        ));
        let gpu = self
            .shared_gpu()
            .filter(|gpu| self.lab.always_renders || draws && !gpu.is_software);
        Job::spawn(Allowance::usually(seconds), move |allowance, progress| {
            let fork: Fork = answer
                .recv()
                .map_err(|_| Halt::Refused("the game is no longer running".into()))?;
            work(
                Fork {
                    ticks: ticks.unwrap_or(fork.ticks.clone()),
                    gpu,
                    ..fork
                },
                allowance,
                progress,
            )
        })
    }

    /// The ticks of the selected frames, if history still holds them.
    pub(super) fn selected_ticks(&self) -> Option<Range<u64>> {
        let selection = self
            .timeline
            .selection
            .as_ref()
            .filter(|_| self.live.is_some())?;
        let ticks_of =
            |index| self.with_capture(|capture| capture.profile.frame(index)?.ticks.clone());
        Some(ticks_of(selection.start)?.start..ticks_of(selection.end - 1)?.end)
            .filter(|ticks| !ticks.is_empty() && ticks.start >= self.status.reach.start)
    }

    /// Compares the knobs as they are with `b`, on these ticks or from now on.
    pub(super) fn compare_with(&mut self, b: KnobValues, ticks: Option<Range<u64>>) {
        let a: KnobValues = b
            .keys()
            .map(|name| (name.clone(), self.status.settings[name].clone()))
            .collect();
        let draws = self
            .kind()
            .is_some_and(|kind| kind.knobs.any_draws(b.keys()));
        let gpu = self.shared_gpu().filter(|_| draws);
        let run = if self.lab.tunes_sides {
            compare_tuned
        } else {
            compare
        };
        let job = self.experiment(
            self.lab.compare_seconds.unwrap_or(Lab::COMPARE_SECONDS),
            ticks,
            draws,
            move |fork, allowance, progress| {
                let comparison = run(&fork, &a, &b, allowance, &mut |so_far| {
                    progress((so_far, None))
                })?;
                progress((comparison.clone(), None));
                let pictures = gpu.and_then(|gpu| {
                    Pictures::take(
                        &fork,
                        &comparison.a.settings,
                        &comparison.b.settings,
                        gpu,
                        allowance,
                    )
                    .ok()
                });
                Ok((comparison, pictures))
            },
        );
        (self.lab.comparison, self.panel_wanted) = (Some(job), Some("Compare"));
    }

    /// Sets knobs to what an experiment found best.
    pub(super) fn adopt(&mut self, settings: &KnobValues) {
        settings
            .iter()
            .for_each(|(name, value)| self.set_typed(name, value));
        if self.timeline.selection.is_some() {
            self.timeline.follow_game();
            self.send(Command::Pause(false));
        }
        self.panel_wanted = Some("Game");
    }

    pub(super) fn update_lab(&mut self) {
        if self.lab.is_busy() {
            self.context.request_repaint_after_secs(0.2);
        } else if self
            .source
            .verification
            .as_ref()
            .is_some_and(|job| !job.is_finished())
            && !self.lab.resumes
        {
            self.context.request_repaint_after_secs(0.5);
        } else if std::mem::take(&mut self.lab.resumes) {
            self.send(Command::Pause(false));
        }
    }
}

/// Shows a job's progress or failure, and returns what it has.
pub(super) fn follow<T>(ui: &mut Ui, job: Option<&Job<T>>) -> Option<Arc<T>> {
    let job = job?;
    if !job.is_finished() {
        ui.horizontal(|ui| {
            if ui
                .button("Cancel")
                .on_hover_text("Stop, and keep what has been measured")
                .clicked()
            {
                job.cancel();
            }
            ui.add(egui::ProgressBar::new(job.progress() as f32));
        });
    }
    job.latest()?
        .map_err(|halt| ui.colored_label(theme::BAD, halt.to_string()))
        .ok()
}

/// The settings that every experiment has.
pub(super) fn options(ui: &mut Ui, seconds: &mut f64, always_renders: &mut bool) {
    ui.add(
        egui::DragValue::new(seconds)
            .range(0.2..=600.0)
            .speed(0.1)
            .suffix(" s"),
    )
    .on_hover_text("How long to measure for. A long recording or schedule takes more.");
    ui.checkbox(always_renders, "Render too")
        .on_hover_text("Measure uploading and GPU time on any adapter. A real GPU is always used for knobs that draw.");
}
