//! Paints the timeline's tracks, one under the other, and finds what the pointer is on.

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, Ui, pos2};

use super::index::{Block, CounterTrack, Index, Row};
use super::view::TimeView;
use crate::format::{count, printable};
use crate::profile::Name;
use crate::ui::theme;
use crate::ui::widgets::bar_label;

const TITLE_HEIGHT: f32 = 15.0;
const ROW_HEIGHT: f32 = 16.0;
const COUNTER_HEIGHT: f32 = 36.0;
/// Calls that lie within this many points of each other are drawn as one.
const MERGED_POINTS: f64 = 4.0;
/// Only a block that is this wide can have its name on it.
const LABELLED_POINTS: f32 = 26.0;
const MOST_MARKERS: usize = 200;

/// What the pointer is on.
#[derive(Clone, Copy)]
pub(super) enum Pointed {
    Frame(Block),
    Gpu(Block),
    Call { thread: Name, block: Block },
    Counter { track: usize, value: f64 },
    Marker(usize),
}

/// The height of all the tracks.
pub(super) fn height(index: &Index) -> f32 {
    let mut rows_of_tracks: Vec<usize> = index.threads.iter().map(|(_, rows)| rows.len()).collect();
    rows_of_tracks.extend(index.gpu.iter().map(|_| 1));
    let rows_height: f32 = rows_of_tracks
        .iter()
        .map(|&rows| TITLE_HEIGHT + rows as f32 * ROW_HEIGHT)
        .sum();
    let counters_height = index.counters.len() as f32 * (TITLE_HEIGHT + COUNTER_HEIGHT);
    TITLE_HEIGHT + ROW_HEIGHT + rows_height + counters_height
}

pub(super) struct Tracks<'a> {
    ui: &'a Ui,
    painter: &'a Painter,
    area: Rect,
    view: TimeView,
    pointer: Option<Pos2>,
    /// The top of what is painted next.
    y: f32,
    pointed: Option<Pointed>,
}

impl<'a> Tracks<'a> {
    pub(super) fn new(
        ui: &'a Ui,
        painter: &'a Painter,
        area: Rect,
        view: TimeView,
        pointer: Option<Pos2>,
    ) -> Self {
        Self {
            ui,
            painter,
            area,
            view,
            pointer,
            y: area.top(),
            pointed: None,
        }
    }

    /// Paints every track, and returns what the pointer is on.
    pub(super) fn paint(mut self, index: &Index, budget_ms: f64) -> Option<Pointed> {
        let names = &index.profile.names;
        self.title("frames");
        let frame_color = |block: &Block| match block.calls {
            1 => theme::against_budget(block.duration_ns() as f64 / 1e6, budget_ms),
            _ => Color32::GRAY,
        };
        self.row(&index.frames, frame_color, |_| "", Pointed::Frame);
        if let Some(gpu) = &index.gpu {
            self.title("GPU");
            self.row(gpu, |_| theme::GOOD, |_| "", Pointed::Gpu);
        }
        for (position, track) in index.counters.iter().enumerate() {
            self.title(&format!(
                "{}, up to {}",
                track.name,
                count(track.values.end)
            ));
            self.counter(position, track);
        }
        for (thread, rows) in &index.threads {
            self.title(&names[*thread]);
            for row in rows {
                let pointed = |block| Pointed::Call {
                    thread: *thread,
                    block,
                };
                self.row(
                    row,
                    |block| theme::scope(block.name),
                    |block| &names[block.name],
                    pointed,
                );
            }
        }
        self.markers(&index.markers);
        self.pointed
    }

    /// Takes the next strip of this height. `None` if it is scrolled out of view.
    fn next_strip(&mut self, height: f32) -> Option<Rect> {
        let strip = Rect::from_x_y_ranges(self.area.x_range(), self.y..=self.y + height - 1.0);
        self.y += height;
        Some(strip).filter(|&strip| self.ui.is_rect_visible(strip))
    }

    fn x_of(&self, time_ns: i64) -> f32 {
        self.view.x_of(time_ns, self.area.x_range())
    }

    fn title(&mut self, title: &str) {
        let Some(strip) = self.next_strip(TITLE_HEIGHT) else {
            return;
        };
        let visuals = self.ui.visuals();
        self.painter.hline(
            strip.x_range(),
            strip.top(),
            visuals.widgets.noninteractive.bg_stroke,
        );
        let font = FontId::proportional(theme::SMALL_TEXT);
        self.painter.text(
            strip.left_center(),
            Align2::LEFT_CENTER,
            printable(title),
            font,
            visuals.text_color(),
        );
    }

    fn row<'n>(
        &mut self,
        row: &Row,
        color_of: impl Fn(&Block) -> Color32,
        name_of: impl Fn(&Block) -> &'n str,
        pointed: impl Fn(Block) -> Pointed,
    ) {
        let Some(strip) = self.next_strip(ROW_HEIGHT) else {
            return;
        };
        let within_ns = self.view.length_ns / f64::from(strip.width()) * MERGED_POINTS;
        let blocks = row.blocks(&self.view.times_ns(), within_ns as i64);
        let pointer = self.pointer.filter(|&pointer| strip.contains(pointer));

        let mut mesh = Mesh::default();
        mesh.reserve_vertices(4 * blocks.len());
        mesh.reserve_triangles(2 * blocks.len());
        let mut labelled = Vec::new();
        let mut nearest_points = 2.0;
        for block in blocks {
            let left = self.x_of(block.start_ns);
            // Neighbours of one colour are told apart by a gap, and nothing is too thin to be seen.
            let right = (self.x_of(block.end_ns) - 0.5).max(left + 1.0);
            let bar = Rect::from_x_y_ranges(left..=right, strip.y_range());
            let color = color_of(block);
            mesh.add_colored_rect(bar, color);
            if bar.width() >= LABELLED_POINTS {
                labelled.push((bar, color, name_of(block)));
            }
            if let Some(pointer) = pointer
                && bar.distance_to_pos(pointer) < nearest_points
            {
                nearest_points = bar.distance_to_pos(pointer);
                self.pointed = Some(pointed(*block));
            }
        }
        self.painter.add(mesh);
        for (bar, color, name) in labelled {
            bar_label(self.painter, bar, color, name);
        }
    }

    /// Each value holds until the next. A column with several shows the highest.
    fn counter(&mut self, position: usize, track: &CounterTrack) {
        let Some(strip) = self.next_strip(COUNTER_HEIGHT) else {
            return;
        };
        let value_span = (track.values.end - track.values.start).max(f64::MIN_POSITIVE);
        let count_before = |x: f32| {
            let time_ns = self
                .view
                .time_at(f64::from((x - strip.left()) / strip.width()));
            track
                .points
                .partition_point(|(point_ns, _)| *point_ns <= time_ns)
        };

        let mut line = Vec::new();
        let mut x = strip.left();
        while x < strip.right() {
            let points = &track.points[count_before(x).saturating_sub(1)..count_before(x + 2.0)];
            if let Some(value) = points.iter().map(|(_, value)| *value).reduce(f64::max) {
                let up = ((value - track.values.start) / value_span) as f32;
                line.push(pos2(x, strip.bottom() - up * (strip.height() - 2.0)));
                if self.pointer.is_some_and(|pointer| {
                    strip.contains(pointer) && (x..x + 2.0).contains(&pointer.x)
                }) {
                    self.pointed = Some(Pointed::Counter {
                        track: position,
                        value,
                    });
                }
            }
            x += 2.0;
        }
        self.painter
            .add(Shape::line(line, Stroke::new(1.0_f32, theme::ACCENT)));
    }

    /// A line down through all the tracks for each marker, or for some of them if they are many.
    fn markers(&mut self, markers: &[(i64, String)]) {
        let times_ns = self.view.times_ns();
        let first = markers.partition_point(|(time_ns, _)| *time_ns < times_ns.start);
        let end = markers.partition_point(|(time_ns, _)| *time_ns < times_ns.end);
        let step = (end - first).div_ceil(MOST_MARKERS).max(1);
        let flag_bottom = self.area.top() + TITLE_HEIGHT;
        // Many lines would hide the calls.
        let bottom = if end - first > MOST_MARKERS / 10 {
            flag_bottom
        } else {
            self.y
        };
        for position in (first..end).step_by(step) {
            let x = self.x_of(markers[position].0);
            self.painter
                .vline(x, self.area.top()..=bottom, (1.0, theme::FAIR));
            if let Some(pointer) = self.pointer
                && (pointer.x - x).abs() < 3.0
                && (self.pointed.is_none() || pointer.y < flag_bottom)
            {
                self.pointed = Some(Pointed::Marker(position));
            }
        }
    }
}

/// The ruler above the tracks, in time since `origin_ns`.
pub(super) fn paint_ruler(ui: &Ui, area: Rect, view: TimeView, origin_ns: i64) {
    const POINTS_A_MARK: f64 = 110.0;
    let least_step_ns = (view.length_ns / f64::from(area.width()) * POINTS_A_MARK).max(1.0);
    let decade_ns = 10_f64.powf(least_step_ns.log10().floor());
    let steps_ns = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * decade_ns);
    let step_ns = steps_ns
        .into_iter()
        .find(|&step_ns| step_ns >= least_step_ns)
        .unwrap_or(decade_ns) as i64;

    let painter = ui.painter_at(area);
    let color = ui.visuals().weak_text_color();
    let times_ns = view.times_ns();
    let mut since_ns = (times_ns.start - origin_ns).max(0) / step_ns * step_ns;
    while since_ns < times_ns.end - origin_ns {
        let x = view.x_of(origin_ns + since_ns, area.x_range());
        if x >= area.left() {
            painter.vline(x, area.y_range(), (1.0, color));
            let text = format!("{:?}", std::time::Duration::from_nanos(since_ns as u64));
            painter.text(
                pos2(x + 3.0, area.center().y),
                Align2::LEFT_CENTER,
                text,
                FontId::proportional(theme::SMALL_TEXT),
                color,
            );
        }
        since_ns = since_ns.saturating_add(step_ns);
    }
}
