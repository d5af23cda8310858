//! Which frames the panels show. They all follow the same selection.

use std::ops::Range;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use crate::profile::{CounterStats, Distribution, Profile, ScopeStats};

/// Figures change slowly enough to read.
const REFRESH: Duration = Duration::from_millis(400);
/// Without a selection, figures cover this many of the latest frames.
const RECENT_FRAMES: u64 = 120;
const USUAL_SPAN: u64 = 240;

/// More calls than this are summed up off the window's thread.
const SPANS_AT_ONCE: usize = 20_000;

/// The figures of the selected frames, or of the latest.
#[derive(Default)]
pub struct Figures {
    pub frames: Profile,
    pub cost: Option<Distribution>,
    pub scopes: Vec<ScopeStats>,
    pub counters: IndexMap<String, CounterStats>,
    /// For a trace that marks no frames.
    pub likeliest_frame_scope: Option<String>,
}

/// The frames on show.
pub struct Timeline {
    /// Every frame there is.
    pub all: Range<u64>,
    /// How many the graph spans.
    pub span: u64,
    /// Where the graph ends, if it is frozen and not following the game.
    pub frozen_at: Option<u64>,
    /// The frames that the user picked.
    pub selection: Option<Range<u64>>,
    /// The frames in the graph.
    pub shown: Profile,
    pub(super) figures: Figures,
    figures_of: Option<(Range<u64>, Instant)>,
    coming: Option<JoinHandle<Figures>>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            all: 0..0,
            span: USUAL_SPAN,
            frozen_at: None,
            selection: None,
            shown: Profile::default(),
            figures: Figures::default(),
            figures_of: None,
            coming: None,
        }
    }
}

impl Timeline {
    pub(super) fn window(&self) -> Range<u64> {
        let start = self
            .frozen_at
            .unwrap_or(self.all.end)
            .min(self.all.end)
            .saturating_sub(self.span)
            .max(self.all.start);
        start..start + self.span
    }

    /// Copies the frames that are needed, and returns those whose figures are due.
    pub(super) fn follow(&mut self, profile: &Profile, is_moving: bool) -> Option<Profile> {
        if let Some(Ok(figures)) = self
            .coming
            .take_if(|coming| coming.is_finished())
            .map(JoinHandle::join)
        {
            self.figures = figures;
        }
        self.all = profile.range();
        let window = self.window();
        if self.shown.range() != (window.start..window.end.min(self.all.end)) {
            self.shown = profile.slice(window);
        }
        let recent = self.shown.range();
        let latest = if self.frozen_at.is_some() || !is_moving && self.span > USUAL_SPAN {
            recent
        } else {
            recent.end.saturating_sub(RECENT_FRAMES)..recent.end
        };
        let wanted = self.selection.clone().unwrap_or(latest);
        let can_wait =
            |since: &Instant| is_moving && self.selection.is_none() && since.elapsed() < REFRESH;
        if self.coming.is_some()
            || self
                .figures_of
                .as_ref()
                .is_some_and(|(range, since)| *range == wanted || can_wait(since))
        {
            return None;
        }
        self.figures_of = Some((wanted.clone(), Instant::now()));
        Some(profile.slice(wanted))
    }

    pub(super) fn summarise(&mut self, frames: Profile) {
        let spans: usize = frames.frames.iter().map(|frame| frame.spans.len()).sum();
        let figures = move || Figures {
            cost: frames.frame_stats(),
            scopes: frames.scope_stats(),
            counters: frames.counter_stats(),
            likeliest_frame_scope: if frames.is_unframed {
                frames.likeliest_frame_scope().map(String::from)
            } else {
                None
            },
            frames,
        };
        if spans > SPANS_AT_ONCE {
            self.coming = Some(std::thread::spawn(figures));
        } else {
            self.figures = figures();
        }
    }

    /// Whether the figures of a large selection are still to come.
    pub fn is_summarising(&self) -> bool {
        self.coming.is_some()
    }

    /// Picks frames, and holds the graph still with them in view.
    pub fn select(&mut self, frames: Range<u64>) {
        let window = self.window();
        let end = if window.contains(&frames.start) {
            window.end
        } else {
            frames.start + self.span / 2
        };
        (self.frozen_at, self.selection) = (Some(end.min(self.all.end)), Some(frames));
    }

    pub(super) fn follow_game(&mut self) {
        (self.frozen_at, self.selection) = (None, None);
    }

    /// What the figures cover, in words.
    pub(super) fn describe(&self) -> String {
        let (range, count) = (
            self.figures.frames.range(),
            self.figures.frames.frames.len(),
        );
        match (&self.selection, self.frozen_at) {
            _ if self.shown.is_unframed => "the whole trace".into(),
            (None, None) => format!("the last {count} frames"),
            _ if count == 1 => format!("frame {}", range.start),
            _ => format!("frames {} to {}", range.start, range.end.saturating_sub(1)),
        }
    }
}
