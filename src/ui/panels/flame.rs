use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use egui::{Event, Key, Modifiers, Ui};
use puffin::FrameView;
use puffin_egui::{MaybeMutRef, ProfilerUi};

use super::{Home, Panel};
use crate::capture::PuffinEncoder;
use crate::profile::{Frame, Profile, Span};
use crate::ui::{Bench, widgets};

/// puffin_egui goes over every scope each time that it draws.
const MAX_SPANS: usize = 4000;

#[derive(Default)]
pub(super) struct Flame {
    profiler: ProfilerUi,
    view: FrameView,
    shown: Option<(Range<u64>, i64)>,
    is_partial: bool,
    is_paused: bool,
}

impl Flame {
    /// puffin_egui shows only the latest frame of a view, so the selection goes in as one.
    fn load(&mut self, profile: &Profile) {
        let spans = || profile.frames.iter().flat_map(|frame| &frame.spans);
        // A span is no shorter than those inside it and comes before them, so this cut keeps the nesting.
        let rank = |(position, span): (usize, &Span)| (Reverse(span.duration_ns), position);
        let mut ranks: Vec<_> = spans().enumerate().map(rank).collect();
        let too_short = (ranks.len() > MAX_SPANS).then(|| *ranks.select_nth_unstable(MAX_SPANS).1);
        let kept = spans()
            .enumerate()
            .filter(|&entry| too_short.is_none_or(|too_short| rank(entry) < too_short));
        let mut merged = Frame {
            index: profile.range().start,
            spans: kept.map(|(_, span)| *span).collect(),
            ..Frame::default()
        };
        merged.spans.sort_by_key(|span| span.thread);
        (self.view, self.is_partial) = (FrameView::default(), too_short.is_some());
        PuffinEncoder::default()
            .encode(&merged, &profile.names)
            .into_iter()
            .for_each(|frame| self.view.add_frame(Arc::new(frame)));
        self.profiler.reset();
        self.profiler.flamegraph_options.merge_scopes = profile.frames.len() > 1;
        self.profiler.flamegraph_options.canvas_width_ns = 0.0;
    }
}

impl Panel for Flame {
    fn title(&self) -> &'static str {
        "Flame graph"
    }

    fn home(&self) -> Home {
        Home::BottomRight
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let (frames, is_selection) = (
            &bench.timeline.figures.frames,
            bench.timeline.selection.is_some(),
        );
        let range = if is_selection {
            frames.range()
        } else {
            frames.range().end.saturating_sub(1)..frames.range().end
        };
        let identity = Some((
            range.clone(),
            frames.frames.back().map_or(0, |frame| frame.start_ns),
        ));
        let is_new = std::mem::replace(&mut self.shown, identity.clone()) != identity;
        if is_new {
            self.load(&frames.slice(range));
        }
        let subject = if is_selection || frames.is_unframed {
            bench.timeline.describe()
        } else {
            "a recent frame; pick others in the frame graph".into()
        };
        widgets::note(
            ui,
            format!(
                "Showing {subject}{}",
                if self.is_partial {
                    format!(", cut to the {MAX_SPANS} longest calls")
                } else {
                    String::new()
                }
            ),
        );
        // puffin_egui repaints for ever unless its private pause is on. Space toggles that, when
        // nothing has the focus: it gets one press for each new view, and none of the user's.
        self.is_paused &= !is_new;
        let pauses = !bench.is_moving() && !std::mem::replace(&mut self.is_paused, true);
        let focused = ui.memory(|memory| memory.focused()).filter(|_| pauses);
        let events = ui.input_mut(|input| {
            let events = input.events.clone();
            input.events.retain(|event| {
                !matches!(
                    event,
                    Event::Key {
                        key: Key::Space,
                        ..
                    }
                )
            });
            input.events.extend(pauses.then_some(Event::Key {
                key: Key::Space,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers: Modifiers::NONE,
            }));
            events
        });
        focused
            .iter()
            .for_each(|&id| ui.memory_mut(|memory| memory.surrender_focus(id)));
        self.profiler.ui(ui, &mut MaybeMutRef::Ref(&self.view));
        focused
            .iter()
            .for_each(|&id| ui.memory_mut(|memory| memory.request_focus(id)));
        ui.input_mut(|input| input.events = events);
    }
}
