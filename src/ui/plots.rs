//! Figures plotted over the frames in the graph.

use egui::Ui;
use egui_plot::Line;

use super::{theme, widgets};
use crate::format::count;
use crate::profile::{Frame, Profile};

const MAX_POINTS: usize = 400;

pub(super) type Series = Vec<[f64; 2]>;

/// With too many points, each is the highest of several, so that no peak is lost.
fn thinned(points: Series) -> Series {
    let stretches = points.chunks(points.len().div_ceil(MAX_POINTS).max(1));
    stretches
        .filter_map(|stretch| stretch.iter().copied().max_by(|a, b| a[1].total_cmp(&b[1])))
        .collect()
}

pub(super) fn by_frame(profile: &Profile, value: impl Fn(&Frame) -> Option<f64>) -> Series {
    thinned(
        profile
            .frames
            .iter()
            .filter_map(|frame| {
                Some([
                    frame.index as f64,
                    value(frame).filter(|value| value.is_finite())?,
                ])
            })
            .collect(),
    )
}

/// By frame, or in a trace without frames by time.
pub(super) fn counter(profile: &Profile, name: &str, scale: f64) -> Series {
    let Some(name) = profile.names.find(name) else {
        return Series::new();
    };
    if !profile.is_unframed {
        return by_frame(profile, |frame| Some(frame.counter(name)? * scale));
    }
    let samples = profile
        .frames
        .iter()
        .flat_map(|frame| &frame.counters)
        .filter(|sample| sample.name == name);
    thinned(
        samples
            .map(|sample| [sample.time_ns as f64 / 1e6, sample.value * scale])
            .collect(),
    )
}

/// Named lines from zero up, under a key that does not hide them.
pub(super) fn lines<'a>(
    ui: &mut Ui,
    id: &str,
    height: f32,
    series: impl IntoIterator<Item = (&'a str, Series)>,
) {
    let series: Vec<_> = series
        .into_iter()
        .zip((0..).map(theme::series))
        .filter(|((_, points), _)| !points.is_empty())
        .collect();
    let Some(top) = series
        .iter()
        .flat_map(|((_, points), _)| points)
        .map(|point| point[1].abs())
        .reduce(f64::max)
    else {
        return;
    };
    if series.iter().any(|((name, _), _)| !name.is_empty()) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.y = 12.0;
            series
                .iter()
                .for_each(|((name, _), color)| widgets::key(ui, *color, name));
        });
    }
    let plot = widgets::fixed_plot(id)
        .height(height.max(24.0))
        .include_y(0.0)
        .include_y(if top > 0.0 { 0.0 } else { 1.0 })
        .show_axes([false, true])
        .show_grid(false);
    let plot = plot
        .set_margin_fraction(egui::vec2(0.0, 0.12))
        .y_grid_spacer(few_marks)
        .y_axis_formatter(|mark, _| count(mark.value));
    plot.show(ui, |plot| {
        series
            .into_iter()
            .for_each(|((name, points), color)| plot.line(Line::new(name, points).color(color)))
    });
}

/// Two to four round values, which are labelled however low the plot is.
pub(super) fn few_marks(input: egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    let (low, high) = input.bounds;
    let unit = 10_f64.powf(((high - low) / 4.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * unit)
        .find(|step| step * 4.0 >= high - low)
        .unwrap_or(unit * 10.0);
    let marks = (0..5)
        .map(|mark| ((low / step).ceil() + f64::from(mark)) * step)
        .filter(|value| *value <= high);
    marks
        .map(|value| egui_plot::GridMark {
            value: value + 0.0,
            step_size: step * 20.0,
        })
        .collect()
}
