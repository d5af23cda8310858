//! Every call on every thread, along time and across frames.

mod index;
mod tooltip;
mod tracks;
mod view;

use std::ops::Range;
use std::time::{Duration, Instant};

use egui::scroll_area::ScrollSource;
use egui::{Response, ScrollArea, Sense, Ui, vec2};

use super::Panel;
use crate::format::printable;
use crate::profile::Profile;
use crate::ui::background::Background;
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::note;
use index::{Index, Order};
use tooltip::frame_at;
use tracks::{Pointed, Tracks};
use view::TimeView;

/// The calls of a capture with more than this are indexed only around what is in view.
const MOST_INDEXED_CALLS: usize = 12_000_000;
/// While frames arrive, the index is made anew this often, and of no more calls than this.
const LIVE_PERIOD: Duration = Duration::from_millis(400);
const MOST_LIVE_CALLS: usize = 300_000;
/// While it follows a game, the timeline shows this much.
const FOLLOWED_NS: i64 = 100_000_000;
/// The logarithm of the view's length changes by this for each point that the wheel scrolls.
const ZOOM_PER_SCROLL_POINT: f64 = 0.006;

#[derive(Default)]
pub(super) struct TimelinePanel {
    target_number: u64,
    index: Index,
    coming: Background<Index>,
    /// What an index was last asked for with, and when.
    asked: Option<(Order, Instant)>,
    /// What was in view then.
    asked_view: TimeView,
    /// What the user has zoomed to. Without that, it is the selection, the latest frames or all.
    view: Option<TimeView>,
    /// The frames that were selected when the user last zoomed.
    selection: Option<Range<u64>>,
    counters: Vec<String>,
}

impl Panel for TimelinePanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        if self.target_number != viewer.target_number {
            *self = Self::default();
            self.target_number = viewer.target_number;
        }
        if self.selection != viewer.selection.frames {
            self.selection.clone_from(&viewer.selection.frames);
            self.view = None;
        }
        self.update_index(ui, viewer);
        ui.horizontal_wrapped(|ui| self.controls(ui, viewer));
        if self.index.profile.frames.is_empty() {
            note(
                ui,
                "The calls of each thread appear here, once there are frames.",
            );
            return;
        }

        let view = self.present_view(viewer);
        let (ruler, _) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
        tracks::paint_ruler(ui, ruler, view, self.index.times_ns.start);
        // The wheel zooms, so only a drag and the bar scroll.
        let scroll = ScrollArea::vertical().scroll_source(ScrollSource::SCROLL_BAR);
        scroll
            .auto_shrink(false)
            .show(ui, |ui| self.tracks(ui, viewer, view, ruler.width()));
    }
}

// What is indexed.
impl TimelinePanel {
    fn update_index(&mut self, ui: &Ui, viewer: ViewerContext<'_>) {
        if let Some(index) = self.coming.take() {
            let old = std::mem::replace(&mut self.index, index);
            // Freeing millions of calls takes a while.
            std::thread::spawn(move || drop(old));
        }
        if !self.coming.is_pending() && self.is_outdated(viewer) {
            let profile = viewer
                .target
                .with_capture(|capture| capture.profile.clone());
            let order = Order {
                all_frames: profile.range(),
                detailed_frames: self.frames_to_detail(&profile, viewer),
                counters: self.counters.clone(),
            };
            if self.asked.as_ref().is_none_or(|(asked, _)| *asked != order) {
                let for_index = order.clone();
                self.coming = Background::start(|cancel| Index::of(profile, for_index, cancel));
            }
            self.asked = Some((order, Instant::now()));
            self.asked_view = self.present_view(viewer);
        }
        if self.coming.is_pending() {
            ui.ctx().request_repaint_after(Duration::from_millis(15));
        } else if self.lacks_something(viewer) {
            ui.ctx().request_repaint_after(LIVE_PERIOD);
        }
    }

    fn is_outdated(&self, viewer: ViewerContext<'_>) -> bool {
        let Some((order, asked_at)) = &self.asked else {
            return true;
        };
        order.counters != self.counters
            || (self.lacks_something(viewer) && asked_at.elapsed() > LIVE_PERIOD)
    }

    fn lacks_something(&self, viewer: ViewerContext<'_>) -> bool {
        let has_view_moved = self.asked_view != self.present_view(viewer);
        self.index.order.all_frames != viewer.timeline.all
            || (has_view_moved && !self.has_calls_in_view(viewer))
    }

    fn has_calls_in_view(&self, viewer: ViewerContext<'_>) -> bool {
        let in_view = frames_within(&self.index.profile, &self.present_view(viewer).times_ns());
        let detailed = &self.index.order.detailed_frames;
        detailed.start <= in_view.start && in_view.end <= detailed.end
    }

    /// All the frames if their calls are few enough, or else those around the view, or else none.
    fn frames_to_detail(&self, profile: &Profile, viewer: ViewerContext<'_>) -> Range<u64> {
        let is_moving = viewer.target.is_moving();
        let most_calls = if is_moving {
            MOST_LIVE_CALLS
        } else {
            MOST_INDEXED_CALLS
        };
        if profile.is_unframed || (!is_moving && profile.span_count() <= most_calls) {
            return profile.range();
        }
        let view = self.view.unwrap_or_else(|| usual_view(profile, viewer));
        for margin in [1.0, 0.0] {
            let frames = frames_within(
                profile,
                &(view.time_at(-margin)..view.time_at(1.0 + margin)),
            );
            if profile.slice(frames.clone()).span_count() <= most_calls {
                return frames;
            }
        }
        0..0
    }
}

// What is shown.
impl TimelinePanel {
    fn present_view(&self, viewer: ViewerContext<'_>) -> TimeView {
        self.view
            .unwrap_or_else(|| usual_view(&self.index.profile, viewer))
    }

    fn controls(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        if ui.button("Whole capture").clicked() {
            self.view = Some(TimeView::around(&self.index.times_ns));
        }
        let usual = if viewer.selection.frames.is_some() {
            "Selection"
        } else {
            "Follow"
        };
        let has_usual = viewer.selection.frames.is_some() || viewer.target.is_moving();
        if has_usual && ui.selectable_label(self.view.is_none(), usual).clicked() {
            self.view = None;
        }
        if !viewer.timeline.figures.counters.is_empty() {
            ui.menu_button("Counters", |ui| {
                ScrollArea::vertical().show(ui, |ui| self.counter_switches(ui, viewer));
            });
        }

        if self.has_calls_in_view(viewer) || self.index.profile.frames.is_empty() {
            note(
                ui,
                "Scroll to zoom, drag to move, and double-click a call to fit it.",
            );
        } else if self.coming.is_pending() && !viewer.target.is_moving() {
            note(ui, "Reading the calls…");
        } else {
            note(ui, "Zoom in to see the calls of these frames.");
        }
    }

    fn counter_switches(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        for name in viewer.timeline.figures.counters.keys() {
            let mut is_chosen = self.counters.contains(name);
            if ui.checkbox(&mut is_chosen, printable(name)).changed() {
                self.counters.retain(|chosen| chosen != name);
                self.counters.extend(is_chosen.then(|| name.clone()));
            }
        }
    }

    fn tracks(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>, view: TimeView, width: f32) {
        let height = tracks::height(&self.index).max(ui.available_height());
        let (response, painter) = ui.allocate_painter(vec2(width, height), Sense::click_and_drag());
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "timeline"));
        let area = response.rect;
        if let Some(times_ns) = selected_times_ns(&self.index.profile, viewer) {
            let edges = view.x_of(times_ns.start, area.x_range())
                ..=view.x_of(times_ns.end, area.x_range()) + 1.0;
            let shade = egui::Rect::from_x_y_ranges(edges, area.y_range());
            painter.rect_filled(shade, 0.0, theme::ACCENT.gamma_multiply(0.12));
        }

        let budget_ms = viewer.target.status.progress.budget_ms;
        let pointed = Tracks::new(ui, &painter, area, view, response.hover_pos())
            .paint(&self.index, budget_ms);
        self.zoom_and_move(ui, &response, view);
        match pointed {
            Some(pointed) if response.clicked() => self.click(&response, viewer, view, pointed),
            Some(pointed) if !response.dragged() => {
                response.on_hover_ui_at_pointer(|ui| tooltip::show(ui, &self.index, pointed));
            }
            _ => {}
        }
    }

    fn zoom_and_move(&mut self, ui: &Ui, response: &Response, view: TimeView) {
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else {
            return;
        };
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        let drag = response.drag_delta();
        let factor = (-f64::from(scroll.y) * ZOOM_PER_SCROLL_POINT).exp() / f64::from(pinch);
        let moved = -f64::from((drag.x + scroll.x) / response.rect.width());
        if factor != 1.0 || moved != 0.0 {
            let across = f64::from((pointer.x - response.rect.left()) / response.rect.width());
            let all_ns = &self.index.times_ns;
            self.view = Some(view.zoomed(factor, across, all_ns).panned(moved, all_ns));
        }
        if drag.y != 0.0 {
            ui.scroll_with_delta_animation(vec2(0.0, drag.y), egui::style::ScrollAnimation::none());
        }
    }

    /// A click selects the frame that a block is in, and a double click also zooms to the block.
    fn click(
        &mut self,
        response: &Response,
        viewer: ViewerContext<'_>,
        view: TimeView,
        pointed: Pointed,
    ) {
        let (Pointed::Frame(block) | Pointed::Gpu(block) | Pointed::Call { block, .. }) = pointed
        else {
            return;
        };
        self.view = Some(view);
        if response.double_clicked() {
            self.view = Some(TimeView::around(&(block.start_ns..block.end_ns)));
        }
        let profile = &self.index.profile;
        if let Some(frame) = frame_at(profile, block.start_ns).filter(|_| !profile.is_unframed) {
            self.selection = Some(frame.index..frame.index + 1);
            viewer.send(Command::GoToFrame(frame.index));
        }
    }
}

/// From the start of a profile's first frame to the end of its last.
fn times_of(profile: &Profile, frames: &Range<u64>) -> Option<Range<i64>> {
    let count_before = |index| profile.frames.partition_point(|frame| frame.index < index);
    let mut held = profile
        .frames
        .range(count_before(frames.start)..count_before(frames.end));
    let first = held.next()?;
    let last = held.next_back().unwrap_or(first);
    Some(first.start_ns..last.start_ns + last.work_ns)
}

fn selected_times_ns(profile: &Profile, viewer: ViewerContext<'_>) -> Option<Range<i64>> {
    times_of(profile, viewer.selection.frames.as_ref()?)
}

fn usual_view(profile: &Profile, viewer: ViewerContext<'_>) -> TimeView {
    let mut all_ns = times_of(profile, &profile.range()).unwrap_or_default();
    if viewer.target.is_moving() {
        all_ns.start = all_ns.start.max(all_ns.end - FOLLOWED_NS);
    }
    TimeView::around(&selected_times_ns(profile, viewer).unwrap_or(all_ns))
}

/// The indices of the frames that lie in a stretch of time.
fn frames_within(profile: &Profile, times_ns: &Range<i64>) -> Range<u64> {
    match (
        frame_at(profile, times_ns.start),
        frame_at(profile, times_ns.end),
    ) {
        (Some(first), Some(last)) => first.index..last.index + 1,
        _ => 0..0,
    }
}
