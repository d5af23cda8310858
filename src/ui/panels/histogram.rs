use egui::Ui;
use egui_plot::{Bar, BarChart};

use super::{Home, Panel};
use crate::format::{ms, printable};
use crate::profile::{Distribution, Histogram};
use crate::ui::{Bench, theme, widgets};

const WORK: &str = "work in a frame";
const INTERVAL: &str = "time between frames";
const SCOPES_LISTED: usize = 200;

#[derive(Default)]
pub(super) struct HistogramPanel {
    subject: String,
    /// What it is of, so that it is counted once.
    counted: Option<(String, usize, Option<i64>)>,
    histogram: Histogram,
    spread: Option<Distribution>,
}

impl Panel for HistogramPanel {
    fn title(&self) -> &'static str {
        "Histogram"
    }

    fn home(&self) -> Home {
        Home::BottomLeft
    }

    fn scrolls(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let (figures, profile) = (&bench.timeline.figures, &bench.timeline.figures.frames);
        let of_frames = [WORK, INTERVAL]
            .into_iter()
            .filter(|_| !profile.is_unframed);
        let subjects: Vec<&str> = of_frames
            .chain(
                figures
                    .scopes
                    .iter()
                    .take(SCOPES_LISTED)
                    .map(|scope| scope.name.as_str()),
            )
            .collect();
        ui.horizontal(|ui| {
            widgets::pick(ui, "histogram", &mut self.subject, &subjects);
            ui.add(
                egui::Label::new(
                    egui::RichText::new(bench.timeline.describe())
                        .small()
                        .weak(),
                )
                .truncate(),
            );
        });
        let identity = Some((
            self.subject.clone(),
            profile.frames.len(),
            profile.frames.back().map(|frame| frame.start_ns),
        ));
        if self.counted != identity {
            let (frames, name) = (profile.frames.iter(), profile.names.find(&self.subject));
            let times_ns: Vec<i64> = match self.subject.as_str() {
                WORK => frames.map(|frame| frame.work_ns).collect(),
                INTERVAL => frames.filter_map(|frame| frame.interval_ns).collect(),
                _ => frames
                    .flat_map(|frame| &frame.spans)
                    .filter(|span| Some(span.name) == name)
                    .map(|span| span.duration_ns)
                    .collect(),
            };
            (self.counted, self.histogram, self.spread) = (
                identity,
                Histogram::of(times_ns.iter().copied()),
                Distribution::of(times_ns),
            );
        }
        let Some(spread) = self.spread else {
            return widgets::note(
                ui,
                format!("These frames do not hold the {}.", printable(&self.subject)),
            );
        };
        let [p50, p95, p99, low] = [
            spread.p50_ms,
            spread.p95_ms,
            spread.p99_ms,
            spread.low_1pct_ms,
        ]
        .map(ms);
        ui.monospace(format!("p50 {p50}  p95 {p95}  p99 {p99}  1% low {low}"))
            .on_hover_text("In milliseconds. The 1% low is the mean of the slowest 1%.");
        let bar = |&([from, to], count): &([f64; 2], usize)| {
            let bar = Bar::new(from.ln().midpoint(to.ln()), (count as f64).sqrt())
                .width((to / from).ln());
            bar.fill(theme::against_budget(from, bench.status.budget_ms))
                .name(format!("{count} from {} to {} ms", ms(from), ms(to)))
        };
        let chart = BarChart::new(
            "times",
            self.histogram
                .bins
                .iter()
                .filter(|bin| bin.1 > 0)
                .map(bar)
                .collect(),
        );
        widgets::fixed_plot("histogram")
            .show_grid(false)
            .x_grid_spacer(widgets::even_marks)
            .x_axis_formatter(|mark, _| format!("{} ms", ms(mark.value.exp())))
            .y_axis_formatter(|mark, _| format!("{:.0}", mark.value.powi(2)))
            .label_formatter(|_, _| String::new())
            .show(ui, |plot| {
                plot.bar_chart(chart.element_formatter(Box::new(|bar, _| bar.name.clone())))
            });
    }
}
