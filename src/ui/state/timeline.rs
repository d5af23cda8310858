//! Which frames the graph shows, and the figures of the selected or the latest ones.

use std::ops::Range;

use std::time::{Duration, Instant};

use super::figures::Figures;
use super::selection::Selection;
use crate::instrument::Cancel;
use crate::profile::Profile;
use crate::ui::background::Background;

/// While frames arrive, the figures change this often, which is slow enough to read.
const REFRESH_PERIOD: Duration = Duration::from_millis(400);
/// Without a selection, the figures cover this many of the latest frames.
const RECENT_FRAMES: u64 = 120;
/// The graph spans this many frames unless it is zoomed.
const USUAL_SPAN: u64 = 240;
const SHORTEST_SPAN: u64 = 30;
/// More calls than this are summed up off the window's thread.
const SPANS_AT_ONCE: usize = 20_000;

/// A change to the stretch of frames that the graph shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::ui) enum TimelineChange {
    /// Hold the graph still where it is.
    Freeze,
    /// Multiply the number of frames in view.
    Zoom(f32),
    /// Move the graph by this many frames, and hold it there.
    Pan(i64),
}

pub(in crate::ui) struct Timeline {
    /// The indices of every frame there is.
    pub(in crate::ui) all: Range<u64>,
    /// How many frames the graph spans.
    pub(in crate::ui) span: u64,
    /// The frames in the graph.
    pub(in crate::ui) shown: Profile,
    pub(in crate::ui) figures: Figures,
    /// Where the graph ends, if it is frozen and not following the game.
    frozen_at: Option<u64>,
    /// The frames that figures were last asked for, and when.
    figures_range: Option<Range<u64>>,
    figures_asked: Instant,
    coming: Background<Figures>,
    /// Counts the changes to `figures`.
    pub(super) figures_number: u64,
}

impl Default for Timeline {
    fn default() -> Self {
        Self::spanning(0..0)
    }
}

impl Timeline {
    /// A timeline whose graph has room for all of `frames`.
    pub(super) fn spanning(frames: Range<u64>) -> Self {
        Self {
            all: 0..0,
            span: USUAL_SPAN.max(frames.end - frames.start),
            shown: Profile::default(),
            figures: Figures::default(),
            frozen_at: None,
            figures_range: None,
            figures_asked: Instant::now(),
            coming: Background::default(),
            figures_number: 0,
        }
    }

    /// The indices that the graph has room for, whether or not there are such frames yet.
    pub(in crate::ui) fn window(&self) -> Range<u64> {
        let end = self.frozen_at.unwrap_or(self.all.end).min(self.all.end);
        let start = end.saturating_sub(self.span).max(self.all.start);
        start..start + self.span
    }

    pub(in crate::ui) fn is_frozen(&self) -> bool {
        self.frozen_at.is_some()
    }

    /// Whether the figures of a large selection are still to come.
    pub(in crate::ui) fn is_summarising(&self) -> bool {
        self.coming.is_pending()
    }

    pub(in crate::ui) fn change(&mut self, change: TimelineChange) {
        match change {
            TimelineChange::Freeze => {
                self.frozen_at.get_or_insert(self.all.end);
            }
            TimelineChange::Zoom(factor) => {
                let longest = USUAL_SPAN.max(self.all.end - self.all.start);
                let span = (self.span as f32 * factor).round() as u64;
                self.span = span.clamp(SHORTEST_SPAN, longest);
            }
            TimelineChange::Pan(frames) => {
                let end = self.window().end.saturating_add_signed(frames);
                self.frozen_at = Some(end.min(self.all.end));
            }
        }
    }

    /// Holds the graph still with this frame in view.
    pub(in crate::ui) fn freeze_around(&mut self, index: u64) {
        let window = self.window();
        let end = if window.contains(&index) {
            window.end
        } else {
            index + self.span / 2
        };
        self.frozen_at = Some(end.min(self.all.end));
    }

    pub(in crate::ui) fn unfreeze(&mut self) {
        self.frozen_at = None;
    }

    /// Copies the frames that the graph needs. Returns the frames to [summarise](Self::summarise),
    /// if new figures are due.
    pub(super) fn follow(
        &mut self,
        profile: &Profile,
        selection: &Selection,
        is_moving: bool,
    ) -> Option<Profile> {
        if let Some(figures) = self.coming.take() {
            self.set_figures(figures);
        }
        self.all = profile.range();
        let window = self.window();
        if self.shown.range() != (window.start..window.end.min(self.all.end)) {
            self.shown = profile.slice(window);
        }

        let wanted = selection
            .frames
            .clone()
            .unwrap_or_else(|| self.latest_frames(is_moving));
        if self.figures_range.as_ref() == Some(&wanted) {
            return None;
        }
        let is_following = is_moving && selection.frames.is_none();
        let is_recent =
            self.figures_range.is_some() && self.figures_asked.elapsed() < REFRESH_PERIOD;
        if is_following && (is_recent || self.is_summarising()) {
            return None;
        }
        self.figures_range = Some(wanted.clone());
        self.figures_asked = Instant::now();
        Some(profile.slice(wanted))
    }

    /// The frames that the figures cover while none is selected.
    fn latest_frames(&self, is_moving: bool) -> Range<u64> {
        let shown = self.shown.range();
        let is_still_overview = !is_moving && self.span > USUAL_SPAN;
        if self.is_frozen() || is_still_overview {
            return shown;
        }
        shown.end.saturating_sub(RECENT_FRAMES)..shown.end
    }

    fn set_figures(&mut self, figures: Figures) {
        self.figures = figures;
        self.figures_number += 1;
    }

    /// Works out the figures of `frames`: at once if they are few, or else on another thread.
    /// Any that are still to come are no longer wanted.
    pub(super) fn summarise(&mut self, frames: Profile) {
        if frames.span_count() > SPANS_AT_ONCE {
            self.coming = Background::start(|cancel| Figures::of(frames, cancel));
        } else {
            self.coming = Background::default();
            self.set_figures(Figures::of(frames, &Cancel::default()));
        }
    }

    /// Says in words which frames the figures cover.
    pub(super) fn describe(&self, selection: &Selection) -> String {
        let mut words = self.describe_frames(selection);
        if self.is_summarising()
            && let Some(wanted) = &self.figures_range
            && self.figures_asked.elapsed() > REFRESH_PERIOD
        {
            words += &format!(" (still adding up {} frames)", wanted.end - wanted.start);
        }
        if let Some(damage) = &self.figures.damage {
            words += &format!(", with scopes missing: {damage}");
        }
        words
    }

    fn describe_frames(&self, selection: &Selection) -> String {
        let range = self.figures.frames.range();
        let count = self.figures.frames.frames.len();
        if self.shown.is_unframed {
            "the whole trace".into()
        } else if count == 0 {
            "no frames yet".into()
        } else if selection.frames.is_none() && !self.is_frozen() {
            format!("the last {count} frames")
        } else if count == 1 {
            format!("frame {}", range.start)
        } else {
            format!("frames {} to {}", range.start, range.end.saturating_sub(1))
        }
    }
}
