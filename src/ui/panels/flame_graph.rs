//! puffin_egui's flame graph, showing the selected frames or a recent one.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use egui::{Event, Key, Modifiers, Ui};
use puffin::FrameView;
use puffin_egui::{MaybeMutRef, ProfilerUi};

use super::Panel;
use crate::capture::PuffinEncoder;
use crate::profile::{Frame, Profile, Span};
use crate::ui::context::ViewerContext;
use crate::ui::widgets::note;

/// puffin_egui goes over every scope each time that it draws.
const MAX_SPANS: usize = 4000;
/// No more frames of a selection are read once this many calls have been.
const MAX_SPANS_READ: usize = 1_000_000;

#[derive(Default)]
pub(super) struct FlameGraphPanel {
    profiler: ProfilerUi,
    view: FrameView,
    loaded: Option<LoadedFrames>,
    /// Whether short calls have been left out.
    is_partial: bool,
    /// The index of the first frame that has been left out, if any has.
    first_left_out: Option<u64>,
    /// Whether puffin_egui's own pause is on.
    is_paused: bool,
}

/// Tells one set of frames from another.
#[derive(PartialEq, Eq)]
struct LoadedFrames {
    indices: Range<u64>,
    /// Another target has frames of the same indices, at other times.
    last_start_ns: i64,
}

impl Panel for FlameGraphPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let frames = &viewer.timeline.figures.frames;
        let has_selection = viewer.selection.frames.is_some();
        let mut indices = frames.range();
        if !has_selection {
            indices.start = indices.end.saturating_sub(1);
        }
        let last_start_ns = frames.frames.back().map_or(0, |frame| frame.start_ns);
        let wanted = Some(LoadedFrames {
            indices: indices.clone(),
            last_start_ns,
        });
        if self.loaded != wanted {
            self.loaded = wanted;
            self.load(&frames.slice(indices));
        }

        let mut caption = if has_selection || frames.is_unframed {
            format!("Showing {}", viewer.describe_figures())
        } else {
            "Showing a recent frame; pick others in the frame graph".into()
        };
        if self.is_partial {
            caption += &format!(", cut to the {MAX_SPANS} longest calls");
        }
        if let Some(index) = self.first_left_out {
            caption += &format!(" before frame {index}");
        }
        note(ui, caption);
        self.show_profiler(ui, viewer.target.is_moving());
    }
}

impl FlameGraphPanel {
    /// puffin_egui shows only the latest frame of a view, so the selection goes in as one.
    fn load(&mut self, profile: &Profile) {
        let mut spans: Vec<Span> = Vec::new();
        self.first_left_out = None;
        for frame in &profile.frames {
            if spans.len() > MAX_SPANS_READ {
                self.first_left_out = Some(frame.index);
                break;
            }
            spans.extend_from_slice(&frame.spans.read());
        }
        self.is_partial = spans.len() > MAX_SPANS;
        if self.is_partial {
            spans = longest_spans(&spans);
        }
        spans.sort_by_key(|span| span.thread);
        let merged = Frame {
            index: profile.range().start,
            spans: spans.into(),
            ..Frame::default()
        };

        self.view = FrameView::default();
        if let Some(frame) = PuffinEncoder::default().encode(&merged, &profile.names) {
            self.view.add_frame(Arc::new(frame));
        }
        self.profiler.reset();
        self.is_paused = false;
        self.profiler.flamegraph_options.merge_scopes = profile.frames.len() > 1;
        self.profiler.flamegraph_options.canvas_width_ns = 0.0;
    }

    /// puffin_egui repaints for ever unless its private pause is on. Space toggles that, when
    /// nothing has the focus. So it gets one press for each still view, and none of the user's.
    fn show_profiler(&mut self, ui: &mut Ui, is_moving: bool) {
        let user_events = ui.input(|input| input.events.clone());
        ui.input_mut(|input| {
            input.events.retain(|event| {
                !matches!(
                    event,
                    Event::Key {
                        key: Key::Space,
                        ..
                    }
                )
            });
        });

        let mut focus_taken_from = None;
        if !is_moving && !self.is_paused {
            self.is_paused = true;
            ui.input_mut(|input| input.events.push(space_press()));
            focus_taken_from = ui.memory(egui::Memory::focused);
        }
        if let Some(id) = focus_taken_from {
            ui.memory_mut(|memory| memory.surrender_focus(id));
        }

        self.profiler.ui(ui, &mut MaybeMutRef::Ref(&self.view));

        if let Some(id) = focus_taken_from {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        ui.input_mut(|input| input.events = user_events);
    }
}

fn space_press() -> Event {
    Event::Key {
        key: Key::Space,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    }
}

/// The [`MAX_SPANS`] longest of more spans than that, in their order. A span is no shorter than
/// those inside it and comes before them, so this keeps the nesting.
fn longest_spans(spans: &[Span]) -> Vec<Span> {
    let mut positions: Vec<usize> = (0..spans.len()).collect();
    positions.select_nth_unstable_by_key(MAX_SPANS, |&position| {
        (Reverse(spans[position].duration_ns), position)
    });
    positions.truncate(MAX_SPANS);
    positions.sort_unstable();
    positions
        .into_iter()
        .map(|position| spans[position])
        .collect()
}
