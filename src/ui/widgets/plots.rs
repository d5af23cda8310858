//! Figures plotted over the frames in the graph, and the axes that plots share.

use egui::Ui;
use egui_plot::{GridInput, GridMark, Line, Plot};

use super::basic::series_key;
use crate::format::{count, printable};
use crate::profile::{Frame, Profile};
use crate::ui::theme;

const MAX_POINTS: usize = 400;
/// A greater number is left out, as an infinite one is.
const GREATEST_HEIGHT: f64 = 1e30;
/// An axis has about this many marks.
const MARKS: u32 = 4;

/// The points of one line, as x and y.
pub(in crate::ui) type Series = Vec<[f64; 2]>;

/// With too many points, each is the highest of several, so that no peak is lost.
fn thinned(points: &[[f64; 2]]) -> Series {
    let points_per_stretch = points.len().div_ceil(MAX_POINTS).max(1);
    let highest = |stretch: &[[f64; 2]]| {
        stretch
            .iter()
            .copied()
            .max_by(|[_, a], [_, b]| a.total_cmp(b))
    };
    points
        .chunks(points_per_stretch)
        .filter_map(highest)
        .collect()
}

/// A point for each frame that has a finite `value`.
pub(in crate::ui) fn by_frame(profile: &Profile, value: impl Fn(&Frame) -> Option<f64>) -> Series {
    let mut points = Series::new();
    for frame in &profile.frames {
        if let Some(value) = value(frame)
            && value.is_finite()
        {
            points.push([frame.index as f64, value]);
        }
    }
    thinned(&points)
}

/// A counter times `scale`: by frame, or in a trace without frames by time.
pub(in crate::ui) fn counter(profile: &Profile, name: &str, scale: f64) -> Series {
    let Some(name) = profile.names.find(name) else {
        return Series::new();
    };
    if !profile.is_unframed {
        return by_frame(profile, |frame| Some(frame.counter(name)? * scale));
    }
    let mut points = Series::new();
    for sample in profile.frames.iter().flat_map(|frame| &frame.counters) {
        if sample.name == name {
            points.push([sample.time_ns as f64 / 1e6, sample.value * scale]);
        }
    }
    thinned(&points)
}

/// Plots named lines from zero up, under a key that does not hide them. Without points it shows
/// nothing.
pub(in crate::ui) fn lines<'a>(
    ui: &mut Ui,
    id: &str,
    height: f32,
    series: impl IntoIterator<Item = (&'a str, Series)>,
) {
    let mut lines = Vec::new();
    let mut keys = Vec::new();
    let mut is_all_zero = true;
    for (index, (name, points)) in series.into_iter().enumerate() {
        if points.is_empty() {
            continue;
        }
        let color = theme::series(index as u32);
        is_all_zero &= points.iter().all(|[_, y]| *y == 0.0);
        lines.push(Line::new(name, points).color(color));
        if !name.is_empty() {
            keys.push((name, color));
        }
    }
    if lines.is_empty() {
        return;
    }

    if !keys.is_empty() {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.y = 12.0;
            for (name, color) in keys {
                series_key(ui, color, name);
            }
        });
    }
    let mut plot = fixed_plot(id)
        .height(height.max(24.0))
        .include_y(0.0)
        .show_axes([false, true])
        .show_grid(false)
        .set_margin_fraction(egui::vec2(0.0, 0.12))
        .y_grid_spacer(round_marks)
        .y_axis_formatter(|mark, _| count(mark.value));
    if is_all_zero {
        plot = plot.include_y(1.0);
    }
    plot.show(ui, |plot| {
        for line in lines {
            plot.line(line);
        }
    });
}

/// Plots named lines over ticks or frames, in the room that is left, with a line at `cursor`. Returns
/// the one that was clicked. `unit` names what they are.
pub(in crate::ui) fn over_time<'a>(
    ui: &mut Ui,
    unit: &'static str,
    series: impl Iterator<Item = (&'a str, &'a [[f64; 2]])>,
    cursor: Option<f64>,
) -> Option<u64> {
    let mut lines = Vec::new();
    let mut heights = Vec::new();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().interact_size.y = 12.0;
        for (index, (name, points)) in series.enumerate() {
            let color = theme::series(index as u32);
            series_key(ui, color, &printable(name));
            let mut outline = outline_of(points);
            outline.retain(|[_, height]| height.abs() <= GREATEST_HEIGHT);
            heights.extend(outline.iter().map(|[_, height]| *height as f32));
            lines.push(Line::new(name, outline).color(color));
        }
    });

    let cursor_color = ui.visuals().strong_text_color();
    let mut plot = fixed_plot(unit)
        .height(ui.available_height().max(24.0))
        .show_grid(false)
        .set_margin_fraction(egui::vec2(0.02, 0.1))
        .x_grid_spacer(round_marks)
        .y_grid_spacer(round_marks)
        .y_axis_formatter(|mark, _| count(mark.value))
        .label_formatter(move |name, point| {
            format!(
                "{unit} {:.0}\n{} {}",
                point.x,
                printable(name),
                count(point.y)
            )
        });
    // egui_plot cannot make room around a line that is flat and far from zero.
    if heights.iter().all(|&height| height == heights[0]) {
        plot = plot.include_y(0.0);
    }
    let shown = plot.show(ui, |plot| {
        for line in lines {
            plot.line(line);
        }
        plot.pointer_coordinate()
    });
    if let Some(cursor) = cursor {
        let area = *shown.transform.frame();
        let x = shown.transform.position_from_point_x(cursor);
        ui.painter_at(area)
            .vline(x, area.y_range(), (1.0, cursor_color));
    }
    let point = shown.inner.filter(|_| shown.response.clicked())?;
    Some(point.x.round() as u64)
}

/// With too many points, each stretch gives its lowest and its highest, in their order.
fn outline_of(points: &[[f64; 2]]) -> Series {
    if points.len() <= 2 * MAX_POINTS {
        return points.to_vec();
    }
    let by_height = |a: &&[f64; 2], b: &&[f64; 2]| a[1].total_cmp(&b[1]);
    let mut outline = Series::new();
    for stretch in points.chunks(points.len().div_ceil(MAX_POINTS)) {
        let first = outline.len();
        outline.extend(stretch.iter().min_by(by_height));
        outline.extend(stretch.iter().max_by(by_height));
        outline[first..].sort_by(|a, b| a[0].total_cmp(&b[0]));
    }
    outline
}

/// A plot that leaves the wheel and drags to the panel around it.
pub(in crate::ui) fn fixed_plot<'a>(id: &str) -> Plot<'a> {
    Plot::new(id)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .y_axis_min_width(30.0)
}

/// Two to four marks at round values.
pub(in crate::ui) fn round_marks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let least_step = (high - low) / f64::from(MARKS);
    let power_of_ten = 10_f64.powf(least_step.log10().floor());
    let mut steps = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power_of_ten);
    let step = steps
        .find(|&step| step >= least_step)
        .unwrap_or(power_of_ten * 10.0);

    let mut marks = Vec::new();
    for mark in 0..=MARKS {
        // Adding zero turns a negative zero into a plain one.
        let value = ((low / step).ceil() + f64::from(mark)) * step + 0.0;
        if value <= high {
            // egui_plot fades the labels of marks that it takes to be close, however low the plot is.
            marks.push(GridMark {
                value,
                step_size: step * 20.0,
            });
        }
    }
    marks
}

/// Four evenly spaced marks, for an axis whose values are logarithms of what is shown.
pub(in crate::ui) fn even_marks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let step = (high - low) / f64::from(MARKS);
    let mark = |index| GridMark {
        value: low + (f64::from(index) + 0.5) * step,
        step_size: high - low,
    };
    (0..MARKS).map(mark).collect()
}
