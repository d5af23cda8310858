//! Follows a wait to the work that it was for. Traces do not mark waits, so the sign of one is
//! that another thread's work rose as much, and ended just as the main thread went on.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::times::{Rise, ScopeTime, ScopeTimes, Usual, rises};
use crate::profile::{Frame, Name, Profile, Span, measures_row};

/// Work that a frame waits for may have begun this many frames earlier.
const FRAMES_BACK: usize = 3;
/// How long a thread may take to wake.
const WAKING_NS: i64 = 200_000;

/// Whether a scope is named as programs name a wait.
pub(super) fn is_named_as_wait(scope: &str) -> bool {
    const WORDS: [&str; 9] = [
        "wait",
        "sleep",
        "idle",
        "vsync",
        "swapbuffers",
        "swap_buffers",
        "park",
        "recv",
        "yield",
    ];
    let name = scope.rsplit("::").next().unwrap_or(scope).to_lowercase();
    // A word begins after anything that is no letter, so `sparks` is no wait.
    let begins_a_word = |word: &str| {
        name.match_indices(word)
            .any(|(at, _)| word.len() > 4 || !name[..at].ends_with(char::is_alphabetic))
    };
    WORDS.into_iter().any(begins_a_word)
}

/// A thread that is always at work does more in a longer frame, without being any slower.
fn is_only_as_usual(
    time: &ScopeTime,
    usual: &ScopeTime,
    gap_ns: i64,
    usual_interval_ns: i64,
) -> bool {
    let each_ns = |time: &ScopeTime| time.self_ns as f64 / time.calls.max(1) as f64;
    let usual_share = usual.self_ns as f64 / usual_interval_ns.max(1) as f64;
    each_ns(time) < each_ns(usual) * 1.5
        && (time.self_ns as f64) < gap_ns as f64 * usual_share * 1.5
}

/// The work on another thread that explains `wait`, a rise on the main thread, if there is any.
pub(super) fn awaited_work(
    profile: &Profile,
    position: usize,
    wait: &Rise,
    usual: &Usual,
) -> Option<Rise> {
    let frame = &profile.frames[position];
    let main = profile.thread_of(frame)?;
    let gap = longest_gap(frame, main, wait.scope)?;
    // After waking, the scope may still have all its usual work to do.
    let earliest_end_ns = gap.end
        - wait
            .usual
            .self_ns
            .saturating_add(wait.rise_ns / 20 + WAKING_NS)
            .min(gap.end - gap.start);
    let mut awaited = Awaited {
        gap,
        earliest_end_ns,
        times: ScopeTimes::default(),
        ends_ns: FxHashMap::default(),
    };
    // puffin delivers a scope with the frame in which it ends, and a trace with that in which it begins.
    for neighbour in profile
        .frames
        .range(position.saturating_sub(FRAMES_BACK)..profile.frames.len().min(position + 2))
    {
        awaited.gather(neighbour, |thread| can_be_waited_for(profile, main, thread));
    }
    let gap_ns = awaited.gap.end - awaited.gap.start;
    awaited.times.retain(|scope, time| {
        let usual_time = usual
            .breakdown
            .others
            .get(scope)
            .copied()
            .unwrap_or_default();
        awaited.ends_ns.contains_key(scope)
            && !is_named_as_wait(&profile.names[*scope])
            && !is_only_as_usual(time, &usual_time, gap_ns, usual.interval_ns)
    });
    let rises = rises(&awaited.times, &usual.breakdown.others, 1.0);
    let most_ns = rises.first()?.rise_ns;
    if most_ns < wait.rise_ns / 2 {
        return None;
    }
    // That thread may itself have waited for a third, whose work then rose as much and ended sooner.
    let likely = rises
        .into_iter()
        .filter(|rise| rise.rise_ns >= most_ns / 5 * 4);
    likely.min_by_key(|rise| (awaited.ends_ns[&rise.scope], rise.took_ns))
}

/// In a trace of several processes, a thread's name begins with that of its process.
fn can_be_waited_for(profile: &Profile, main: Name, thread: Name) -> bool {
    let main_name = &profile.names[main];
    let name = &profile.names[thread];
    let is_same_process = match main_name.split_once(": ") {
        Some((process, _)) => name
            .split_once(": ")
            .is_some_and(|(other, _)| other == process),
        None => true,
    };
    thread != main && is_same_process && !name.starts_with(&measures_row(main_name))
}

/// The longest stretch that `thread` spent in `scope` and in nothing inside it.
fn longest_gap(frame: &Frame, thread: Name, scope: Name) -> Option<Range<i64>> {
    let mut longest: Option<Range<i64>> = None;
    let mut open: Vec<Name> = Vec::new();
    let mut last_ns = 0;
    let Ok(()) = frame.walk::<std::convert::Infallible>(|span, opens| {
        if span.thread != thread {
            return Ok(());
        }
        let now_ns = if opens { span.start_ns } else { span.end_ns() };
        if open.last() == Some(&scope)
            && now_ns - last_ns > longest.as_ref().map_or(0, |gap| gap.end - gap.start)
        {
            longest = Some(last_ns..now_ns);
        }
        last_ns = now_ns;
        if opens {
            open.push(span.name);
        } else {
            open.pop();
        }
        Ok(())
    });
    longest
}

/// The work that other threads finished during a gap on the main thread.
struct Awaited {
    gap: Range<i64>,
    /// Work that ended before this did not end the gap.
    earliest_end_ns: i64,
    times: ScopeTimes,
    /// The last end of each scope that, by itself or with a job around it, ended the gap.
    ends_ns: FxHashMap<Name, i64>,
}

impl Awaited {
    fn gather(&mut self, frame: &Frame, is_wanted: impl Fn(Name) -> bool) {
        let self_times_ns = frame.self_times_ns();
        let mut first = 0;
        for spans in frame.spans.chunk_by(|a, b| a.thread == b.thread) {
            if is_wanted(spans[0].thread) {
                self.gather_thread(spans, &self_times_ns[first..]);
            }
            first += spans.len();
        }
    }

    fn gather_thread(&mut self, spans: &[Span], self_times_ns: &[i64]) {
        // For each span that encloses the present one, whether it ended the gap.
        let mut enclosing: Vec<bool> = Vec::new();
        for (span, &self_ns) in spans.iter().zip(self_times_ns) {
            enclosing.truncate(span.depth as usize);
            let ends_within =
                (self.gap.start..=self.gap.end.saturating_add(WAKING_NS)).contains(&span.end_ns());
            let ends_gap = ends_within
                && (span.end_ns() >= self.earliest_end_ns || enclosing.last() == Some(&true));
            enclosing.push(ends_gap);
            if !ends_within {
                continue;
            }
            let time: &mut ScopeTime = self.times.entry(span.name).or_default();
            time.calls += 1;
            let running_ns = span.duration_ns - i64::from(span.off_cpu_us) * 1000;
            time.self_ns = time.self_ns.saturating_add(self_ns.min(running_ns.max(0)));
            time.inclusive_ns = time.inclusive_ns.saturating_add(span.duration_ns);
            if ends_gap {
                let end_ns = self.ends_ns.entry(span.name).or_insert(i64::MIN);
                *end_ns = span.end_ns().max(*end_ns);
            }
        }
    }
}
