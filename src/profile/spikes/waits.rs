//! Follows a wait to the work that it was for. Traces do not mark waits, so the sign of one is
//! that another thread's work rose as much, and ended just as the main thread went on.

use std::convert::Infallible;

use rustc_hash::FxHashMap;

use super::fraction::Fraction;
use super::times::{ScopeTime, ScopeTimes};
use super::usual::{Rise, UsualFrame, rises, time_of};
use crate::profile::{Frame, Name, Names, Profile, Span, measures_row};

/// Work that a frame waits for may have begun this many frames earlier, and a trace holds a scope
/// in the frame in which it begins.
const FRAMES_BACK: usize = 3;
/// puffin delivers a scope with the frame in which it ends, which may be this many frames later.
const FRAMES_AHEAD: usize = 1;
/// How long a thread may take to wake.
const WAKING_NS: i64 = 200_000;
/// The awaited work may end earlier by this share of the wait's rise too.
const END_SLACK_SHARE: Fraction = Fraction::new(1, 20);
/// Work on another thread is as usual while it is under this many times its usual pace.
const USUAL_PACE_FACTOR: f64 = 1.5;
/// Work explains a wait only if it rose by at least this share of the wait's rise.
const MIN_EXPLAINING_SHARE: Fraction = Fraction::new(1, 2);
/// A scope rose about as much as the one that rose most from this share of that rise on.
const SIMILAR_RISE_SHARE: Fraction = Fraction::new(4, 5);

/// Words that mean a wait anywhere in a scope's name.
const LONG_WAIT_WORDS: [&str; 5] = ["sleep", "vsync", "swapbuffers", "swap_buffers", "yield"];
/// Words that mean a wait only where no letter comes before them, so that `sparks` is no wait.
const SHORT_WAIT_WORDS: [&str; 4] = ["wait", "idle", "park", "recv"];

/// Whether a scope is named as programs name a wait. Only the last part of a path counts.
pub(super) fn is_named_as_wait(scope: &str) -> bool {
    let name = scope.rsplit("::").next().unwrap_or(scope).to_lowercase();
    LONG_WAIT_WORDS.iter().any(|word| name.contains(word))
        || SHORT_WAIT_WORDS
            .iter()
            .any(|word| has_word_beginning_with(&name, word))
}

fn has_word_beginning_with(text: &str, prefix: &str) -> bool {
    text.match_indices(prefix)
        .any(|(at, _)| !text[..at].ends_with(char::is_alphabetic))
}

/// The work on another thread that explains `wait`, a rise on the main thread, if there is any.
pub(super) fn awaited_work(
    profile: &Profile,
    position: usize,
    wait: &Rise,
    usual: &UsualFrame,
) -> Option<Rise> {
    let frame = &*profile.frames[position].with_spans();
    let main = profile.thread_of(frame)?;
    let gap = longest_gap(frame, main, wait.scope)?;

    let mut finished = FinishedWork::new(gap, wait);
    let start = position.saturating_sub(FRAMES_BACK);
    let end = profile.frames.len().min(position + 1 + FRAMES_AHEAD);
    for neighbour in profile.frames.range(start..end) {
        finished.add_frame(&neighbour.with_spans(), |thread| {
            can_be_waited_for(profile, main, thread)
        });
    }
    finished.keep_possible_causes(&profile.names, usual);

    let rises = rises(&finished.times, &usual.breakdown.others, 1.0);
    let largest_rise_ns = rises.first()?.rise_ns;
    if largest_rise_ns < MIN_EXPLAINING_SHARE.of(wait.rise_ns) {
        return None;
    }

    // The thread that rose most may itself have waited for a third, whose work then rose as much
    // and ended sooner.
    rises
        .into_iter()
        .filter(|rise| rise.rise_ns >= SIMILAR_RISE_SHARE.of(largest_rise_ns))
        .min_by_key(|rise| (finished.ends_ns[&rise.scope], rise.took_ns))
}

/// Whether `thread` is another real thread in the process of `main`.
fn can_be_waited_for(profile: &Profile, main: Name, thread: Name) -> bool {
    let main_name = &profile.names[main];
    let name = &profile.names[thread];
    let is_same_process = match process_of(main_name) {
        Some(process) => process_of(name) == Some(process),
        None => true,
    };
    thread != main && is_same_process && !name.starts_with(&measures_row(main_name))
}

/// The process that a thread's name begins with, as it does in a trace of several processes.
fn process_of(thread_name: &str) -> Option<&str> {
    let (process, _) = thread_name.split_once(": ")?;
    Some(process)
}

/// A stretch that a thread spent in one scope and in nothing inside it.
#[derive(Clone, Copy)]
struct Gap {
    start_ns: i64,
    end_ns: i64,
}

impl Gap {
    fn duration_ns(self) -> i64 {
        self.end_ns - self.start_ns
    }
}

/// The longest gap of `thread` in `scope`.
fn longest_gap(frame: &Frame, thread: Name, scope: Name) -> Option<Gap> {
    let mut longest: Option<Gap> = None;
    let mut open_scopes: Vec<Name> = Vec::new();
    let mut last_event_ns = 0;
    let Ok(()) = frame.walk::<Infallible>(|span, opens| {
        if span.thread != thread {
            return Ok(());
        }

        let event_ns = if opens { span.start_ns } else { span.end_ns() };
        let gap = Gap {
            start_ns: last_event_ns,
            end_ns: event_ns,
        };
        let longest_ns = longest.map_or(0, Gap::duration_ns);
        if open_scopes.last() == Some(&scope) && gap.duration_ns() > longest_ns {
            longest = Some(gap);
        }
        last_event_ns = event_ns;

        if opens {
            open_scopes.push(span.name);
        } else {
            open_scopes.pop();
        }
        Ok(())
    });
    longest
}

/// The work that other threads finished during a gap on the main thread.
struct FinishedWork {
    gap: Gap,
    /// Work that ended before this did not end the gap.
    earliest_end_ns: i64,
    times: ScopeTimes,
    /// The last end of each scope that, by itself or with a job around it, ended the gap.
    ends_ns: FxHashMap<Name, i64>,
}

impl FinishedWork {
    /// No work yet, for a gap in the scope of `wait`.
    fn new(gap: Gap, wait: &Rise) -> Self {
        // After waking, the scope may still have all its usual work to do.
        let slack_ns = END_SLACK_SHARE.of(wait.rise_ns) + WAKING_NS;
        let after_work_ns = wait.usual.self_ns.saturating_add(slack_ns);
        Self {
            gap,
            earliest_end_ns: gap.end_ns - after_work_ns.min(gap.duration_ns()),
            times: ScopeTimes::default(),
            ends_ns: FxHashMap::default(),
        }
    }

    /// Adds the work of those of a frame's threads that `is_wanted` picks.
    fn add_frame(&mut self, frame: &Frame, is_wanted: impl Fn(Name) -> bool) {
        let self_times_ns = frame.self_times_ns();
        let mut first = 0;
        for spans in frame.spans_by_thread() {
            if is_wanted(spans[0].thread) {
                self.add_thread(spans, &self_times_ns[first..]);
            }
            first += spans.len();
        }
    }

    /// Adds those of one thread's spans that end during the gap.
    fn add_thread(&mut self, spans: &[Span], self_times_ns: &[i64]) {
        let during_gap = self.gap.start_ns..=self.gap.end_ns.saturating_add(WAKING_NS);
        // For each span that encloses the present one, whether it ended the gap.
        let mut enclosing: Vec<bool> = Vec::new();
        for (span, &self_ns) in spans.iter().zip(self_times_ns) {
            enclosing.truncate(span.depth as usize);
            let parent_ended_gap = enclosing.last() == Some(&true);
            let ends_during_gap = during_gap.contains(&span.end_ns());
            let ended_gap =
                ends_during_gap && (span.end_ns() >= self.earliest_end_ns || parent_ended_gap);
            enclosing.push(ended_gap);

            if ends_during_gap {
                self.add_time(span, self_ns);
            }
            if ended_gap {
                let last_end_ns = self.ends_ns.entry(span.name).or_insert(i64::MIN);
                *last_end_ns = span.end_ns().max(*last_end_ns);
            }
        }
    }

    /// Adds one call to its scope's time. Time off the processor is not self time.
    fn add_time(&mut self, span: &Span, self_ns: i64) {
        let off_cpu_ns = i64::from(span.off_cpu_us) * 1000;
        let running_ns = (span.duration_ns - off_cpu_ns).max(0);

        let time = self.times.entry(span.name).or_default();
        time.calls += 1;
        time.self_ns = time.self_ns.saturating_add(self_ns.min(running_ns));
        time.inclusive_ns = time.inclusive_ns.saturating_add(span.duration_ns);
    }

    /// Keeps the scopes that ended the gap, are no waits themselves, and were slower than usual.
    fn keep_possible_causes(&mut self, names: &Names, usual: &UsualFrame) {
        self.times.retain(|&scope, time| {
            let usual_time = time_of(scope, &usual.breakdown.others);
            self.ends_ns.contains_key(&scope)
                && !is_named_as_wait(&names[scope])
                && !is_at_usual_pace(time, &usual_time, self.gap, usual.interval_ns)
        });
    }
}

/// Whether a scope's calls took as long as usual, and filled no more of the gap than they do of a usual
/// frame. A thread that is always at work does more in a longer frame, without being any slower.
fn is_at_usual_pace(time: &ScopeTime, usual: &ScopeTime, gap: Gap, usual_interval_ns: i64) -> bool {
    let per_call_ns = |time: &ScopeTime| time.self_ns as f64 / time.calls.max(1) as f64;
    let usual_share = usual.self_ns as f64 / usual_interval_ns.max(1) as f64;
    let expected_ns = gap.duration_ns() as f64 * usual_share;
    per_call_ns(time) < per_call_ns(usual) * USUAL_PACE_FACTOR
        && (time.self_ns as f64) < expected_ns * USUAL_PACE_FACTOR
}
