use std::ops::Range;
use std::sync::Arc;

use egui::Ui;
use puffin::FrameView;
use puffin_egui::{MaybeMutRef, ProfilerUi};

use super::{Home, Panel};
use crate::capture::PuffinEncoder;
use crate::profile::{Frame, Profile};
use crate::ui::{Bench, widgets};

/// puffin_egui goes over every scope each time that it draws.
const MAX_SPANS: usize = 4000;

#[derive(Default)]
pub(super) struct Flame {
    profiler: ProfilerUi,
    view: FrameView,
    shown: Option<(Range<u64>, i64)>,
    is_partial: bool,
}

impl Flame {
    /// puffin_egui shows only the latest frame of a view, so the selection goes in as one.
    fn load(&mut self, profile: &Profile) {
        let spans = || profile.frames.iter().flat_map(|frame| &frame.spans);
        let mut durations: Vec<i64> = spans().map(|span| span.duration_ns).collect();
        // A span is no shorter than those inside it, so a cut by length keeps the nesting.
        let too_short = durations.len().checked_sub(MAX_SPANS + 1).map(|rank| *durations.select_nth_unstable(rank).1);
        let mut merged = Frame {
            index: profile.range().start,
            spans: spans().filter(|span| Some(span.duration_ns) > too_short).copied().collect(),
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
        let (frames, is_selection) = (&bench.timeline.figures.frames, bench.timeline.selection.is_some());
        let range =
            if is_selection { frames.range() } else { frames.range().end.saturating_sub(1)..frames.range().end };
        let identity = Some((range.clone(), frames.frames.back().map_or(0, |frame| frame.start_ns)));
        if std::mem::replace(&mut self.shown, identity.clone()) != identity {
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
                if self.is_partial { format!(", cut to the {MAX_SPANS} longest calls") } else { String::new() }
            ),
        );
        self.profiler.ui(ui, &mut MaybeMutRef::Ref(&self.view));
    }
}
