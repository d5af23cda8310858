//! The samples on show: those of the latest profile, or else those that the frames hold.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::lab::{Lab, ProfileResult};
use super::selection::Selection;
use super::timeline::Timeline;
use crate::profile::{CallTree, FunctionId, Profile, ScopeShare, StackSample, StackTotals, Weight};
use crate::ui::background::Background;

/// Which samples count. `None` lets all through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::ui) struct SampleFilter {
    pub(in crate::ui) scope: Option<String>,
    pub(in crate::ui) thread: Option<String>,
}

/// What the samples that count add up to.
pub(in crate::ui) struct SampleView {
    pub(in crate::ui) totals: StackTotals,
    pub(in crate::ui) tree: CallTree,
    pub(in crate::ui) functions: Vec<Weight>,
    pub(in crate::ui) lines: IndexMap<(FunctionId, u32), Weight, FxBuildHasher>,
    /// The scopes and the threads that there are to choose from.
    pub(in crate::ui) scopes: Vec<ScopeShare>,
    pub(in crate::ui) threads: Vec<String>,
}

impl SampleView {
    fn of(profile: &Profile, filter: &SampleFilter) -> Self {
        let name_of = |text: &Option<String>| text.as_ref().map(|text| profile.names.find(text));
        let scope = name_of(&filter.scope);
        let thread = name_of(&filter.thread);
        let counts = |sample: &&StackSample| {
            scope.is_none_or(|scope| scope.is_some() && sample.scope == scope)
                && thread.is_none_or(|thread| Some(sample.thread) == thread)
        };
        let totals = StackTotals::of(profile.samples().filter(counts));
        let threads: IndexSet<_, FxBuildHasher> =
            profile.samples().map(|sample| sample.thread).collect();
        Self {
            tree: CallTree::of(&totals),
            functions: totals.by_function(),
            lines: totals.by_line(),
            scopes: profile.scope_shares(),
            threads: threads
                .iter()
                .map(|&thread| profile.names[thread].into())
                .collect(),
            totals,
        }
    }
}

#[derive(Default)]
pub(in crate::ui) struct Samples {
    pub(in crate::ui) filter: SampleFilter,
    /// The profile that the samples are from. Without one they are those of the figures' frames.
    pub(in crate::ui) profile: Option<Arc<ProfileResult>>,
    /// `None` while there are no samples.
    pub(in crate::ui) view: Option<Arc<SampleView>>,
    /// The filter and the figures that a view was last asked for.
    asked: (SampleFilter, Option<u64>),
    coming: Background<SampleView>,
}

impl Samples {
    pub(in crate::ui) fn is_pending(&self) -> bool {
        self.coming.is_pending()
    }

    pub(super) fn refresh(&mut self, lab: &Lab, timeline: &Timeline, selection: &Selection) {
        if let Some(view) = self.coming.take() {
            self.view = Some(Arc::new(view));
        }
        if self.is_pending() {
            return;
        }

        let latest = lab.profile.as_ref().and_then(|job| job.latest()?.ok());
        let profile = latest.filter(|result| result.frames == selection.frames);
        let (frames, figures_number) = match &profile {
            Some(result) => (&result.profiled.capture.profile, None),
            None => (&timeline.figures.frames, Some(timeline.figures_number)),
        };
        let is_same_profile =
            profile.as_ref().map(Arc::as_ptr) == self.profile.as_ref().map(Arc::as_ptr);
        if is_same_profile && self.asked.0 == self.filter && self.asked.1 == figures_number {
            return;
        }

        self.asked = (self.filter.clone(), figures_number);
        if frames.samples().next().is_none() {
            self.view = None;
        } else {
            let frames = frames.clone();
            let filter = self.filter.clone();
            self.coming = Background::start(move |_| SampleView::of(&frames, &filter));
        }
        self.profile = profile;
    }
}
