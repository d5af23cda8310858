//! How the times of frames, or of one scope's calls, are spread.

use egui::{RichText, Ui};
use egui_plot::{Bar, BarChart};

use super::Panel;
use crate::format::{ms, printable};
use crate::profile::{Distribution, Histogram, Times};
use crate::ui::context::ViewerContext;
use crate::ui::state::Figures;
use crate::ui::theme;
use crate::ui::widgets::{note, pick, plots};

// The two subjects that are not scopes.
const WORK: &str = "work in a frame";
const INTERVAL: &str = "time between frames";

const SCOPES_LISTED: usize = 200;

#[derive(Default)]
pub(super) struct HistogramPanel {
    subject: String,
    /// What the histogram is of, so that it is counted once.
    counted: Counted,
    histogram: Histogram,
    spread: Option<Distribution>,
}

#[derive(Default, PartialEq, Eq)]
struct Counted {
    subject: String,
    frames: usize,
    last_start_ns: Option<i64>,
}

impl Panel for HistogramPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let figures = &viewer.timeline.figures;
        let mut subjects = if figures.frames.is_unframed {
            Vec::new()
        } else {
            vec![WORK, INTERVAL]
        };
        subjects.extend(
            figures
                .scopes
                .iter()
                .take(SCOPES_LISTED)
                .map(|scope| scope.name.as_str()),
        );
        ui.horizontal(|ui| {
            pick(ui, "histogram", &mut self.subject, &subjects);
            ui.add(
                egui::Label::new(RichText::new(viewer.describe_figures()).small().weak())
                    .truncate(),
            );
        });

        self.count_if_changed(figures);
        let Some(spread) = self.spread else {
            note(
                ui,
                format!("These frames do not hold the {}.", printable(&self.subject)),
            );
            return;
        };
        ui.monospace(format!(
            "p50 {}  p95 {}  p99 {}  1% low {}",
            ms(spread.p50_ms),
            ms(spread.p95_ms),
            ms(spread.p99_ms),
            ms(spread.low_1pct_ms)
        ))
        .on_hover_text("In milliseconds. The 1% low is the mean of the slowest 1%.");
        self.plot(ui, viewer.target.status.progress.budget_ms);
    }
}

impl HistogramPanel {
    fn count_if_changed(&mut self, figures: &Figures) {
        let profile = &figures.frames;
        let wanted = Counted {
            subject: self.subject.clone(),
            frames: profile.frames.len(),
            last_start_ns: profile.frames.back().map(|frame| frame.start_ns),
        };
        if self.counted == wanted {
            return;
        }
        let times = times_of(&self.subject, figures);
        self.counted = wanted;
        self.histogram = Histogram::of(&times);
        self.spread = times.distribution();
    }

    /// Times are on a log axis, and counts on a square-root one, so that a rare slow call shows.
    fn plot(&self, ui: &mut Ui, budget_ms: f64) {
        let mut bars = Vec::new();
        for &([from_ms, to_ms], count) in &self.histogram.bins {
            if count == 0 {
                continue;
            }
            let bar = Bar::new(from_ms.ln().midpoint(to_ms.ln()), (count as f64).sqrt())
                .width((to_ms / from_ms).ln())
                .fill(theme::against_budget(from_ms, budget_ms))
                .name(format!("{count} from {} to {} ms", ms(from_ms), ms(to_ms)));
            bars.push(bar);
        }
        let chart =
            BarChart::new("times", bars).element_formatter(Box::new(|bar, _| bar.name.clone()));
        plots::fixed_plot("histogram")
            .show_grid(false)
            .x_grid_spacer(plots::even_marks)
            .x_axis_formatter(|mark, _| format!("{} ms", ms(mark.value.exp())))
            .y_axis_formatter(|mark, _| format!("{:.0}", mark.value.powi(2)))
            .label_formatter(|_, _| String::new())
            .show(ui, |plot| plot.bar_chart(chart));
    }
}

fn times_of(subject: &str, figures: &Figures) -> Times {
    let frames = figures.frames.frames.iter();
    match subject {
        WORK => frames.map(|frame| frame.work_ns).collect(),
        INTERVAL => frames.filter_map(|frame| frame.interval_ns).collect(),
        scope => figures.call_times(scope).cloned().unwrap_or_default(),
    }
}
