//! Cutting a trace into frames.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Frame, Name, Names, Profile, Sample, Span, counters};

/// A scope that is called at least this often, and this regularly, may be a trace's frame.
const LEAST_FRAMES: usize = 4;
const FRAME_INTERVALS_NS: std::ops::Range<i64> = 500_000..250_000_000;
const REGULAR_SHARE: f64 = 0.6;
/// A frame's scope lies near the top of its thread.
const DEEPEST_FRAME_SCOPE: u32 = 4;

/// Where a frame begins, and what its work is.
#[derive(Clone, Copy, Default)]
struct Bounds {
    start_ns: i64,
    work_ns: i64,
    off_cpu_us: u64,
}

impl Profile {
    /// The same trace with a frame for each outermost call of the scope `name` on the thread that
    /// calls it most, or else for each marker of that text. `None` if there is neither.
    pub fn framed_by(&self, name: &str) -> Option<Self> {
        if let Some(scope) = self.names.find(name)
            && let Some(thread) = self.chief_caller(scope)
        {
            return Some(self.cut_at(&self.calls_as_frames(scope, thread), Some(thread)));
        }
        let markers = self
            .frames
            .iter()
            .flat_map(|frame| &frame.markers)
            .filter(|marker| marker.text == name);
        let mut times_ns: Vec<i64> = markers.map(|marker| marker.time_ns).collect();
        times_ns.sort_unstable();
        times_ns.dedup();
        let mut bounds = Vec::new();
        for &[start_ns, next_ns] in times_ns.array_windows() {
            bounds.push(Bounds {
                start_ns,
                work_ns: next_ns - start_ns,
                off_cpu_us: 0,
            });
        }
        if bounds.is_empty() {
            None
        } else {
            Some(self.cut_at(&bounds, self.main_thread))
        }
    }

    /// The same trace with a frame for each of the sorted `marks_ns`, of which there is at least one.
    /// A frame's work is the tasks that `thread` runs in it, from the one that made its mark on.
    pub(crate) fn framed_at_marks(&self, thread: Name, marks_ns: &[i64]) -> Self {
        let tasks: Vec<&Span> = self
            .spans()
            .filter(|span| span.thread == thread && span.depth == 0)
            .collect();
        let mut bounds: Vec<Bounds> = Vec::new();
        for &mark_ns in marks_ns {
            let begun = &tasks[..tasks.partition_point(|task| task.start_ns <= mark_ns)];
            let start_ns = match begun.last() {
                Some(task) if task.end_ns() > mark_ns => task.start_ns,
                _ => mark_ns,
            };
            if bounds.last().is_none_or(|last| last.start_ns < start_ns) {
                bounds.push(Bounds {
                    start_ns,
                    ..Bounds::default()
                });
            }
        }
        // What the thread does long after the last frame, such as ending the recording, is no part of it.
        let last_ns = bounds[bounds.len() - 1].start_ns;
        let end_ns = last_ns + (last_ns - bounds[0].start_ns) / (bounds.len() as i64 - 1).max(1);
        for task in tasks {
            let begun = bounds.partition_point(|frame| frame.start_ns <= task.start_ns);
            if begun > 0 && (task.start_ns <= end_ns || bounds.len() == 1) {
                bounds[begun - 1].work_ns += task.duration_ns;
                bounds[begun - 1].off_cpu_us += u64::from(task.off_cpu_us);
            }
        }
        self.cut_at(&bounds, Some(thread))
    }

    /// The scope that looks most like a frame: of those that one thread calls regularly, at a
    /// game's rate, the one that takes the most time.
    pub fn likeliest_frame_scope(&self) -> Option<&str> {
        let mut calls = FxHashMap::<(Name, Name), (Vec<i64>, i64)>::default();
        for span in self
            .spans()
            .filter(|span| span.depth <= DEEPEST_FRAME_SCOPE)
        {
            let (starts_ns, total_ns) = calls.entry((span.name, span.thread)).or_default();
            starts_ns.push(span.start_ns);
            *total_ns = total_ns.saturating_add(span.duration_ns);
        }
        let length_ns = self.spans().map(Span::end_ns).max()? - self.origin_ns();
        // A game draws frames for most of its run.
        calls.retain(|_, (starts_ns, _)| {
            is_like_frames(starts_ns)
                && starts_ns[starts_ns.len() - 1] - starts_ns[0] > length_ns / 4
        });
        let most_calls = calls.values().map(|(starts_ns, _)| starts_ns.len()).max()?;
        // A rare job can be regular too, and a step of physics may run a few times a frame.
        calls.retain(|_, (starts_ns, _)| starts_ns.len() * 5 > most_calls);
        let ((scope, _), _) = calls
            .into_iter()
            .max_by_key(|(key, (_, total_ns))| (*total_ns, *key))?;
        Some(&self.names[scope])
    }

    fn spans(&self) -> impl Iterator<Item = &Span> {
        self.frames.iter().flat_map(|frame| &frame.spans)
    }

    /// The thread that calls `scope` most often. Among equals it is the one that spends longest in it.
    fn chief_caller(&self, scope: Name) -> Option<Name> {
        let mut calls = FxHashMap::<Name, (usize, i64)>::default();
        for span in self.spans().filter(|span| span.name == scope) {
            let (count, total_ns) = calls.entry(span.thread).or_default();
            *count += 1;
            *total_ns = total_ns.saturating_add(span.duration_ns);
        }
        calls
            .into_iter()
            .max_by_key(|&(thread, calls)| (calls, thread))
            .map(|(thread, _)| thread)
    }

    fn calls_as_frames(&self, scope: Name, thread: Name) -> Vec<Bounds> {
        let mut calls: Vec<&Span> = self
            .spans()
            .filter(|span| span.name == scope && span.thread == thread)
            .collect();
        calls.sort_by_key(|call| (call.start_ns, -call.duration_ns));
        calls.dedup_by(|later, kept| later.end_ns() <= kept.end_ns());
        let bounds = |call: &Span| Bounds {
            start_ns: call.start_ns,
            work_ns: call.duration_ns,
            off_cpu_us: call.off_cpu_us.into(),
        };
        calls.into_iter().map(bounds).collect()
    }

    fn cut_at(&self, bounds: &[Bounds], main_thread: Option<Name>) -> Self {
        let mut frames: Vec<Frame> = Vec::new();
        for (
            index,
            &Bounds {
                start_ns, work_ns, ..
            },
        ) in (0..).zip(bounds)
        {
            let interval_ns = frames.last().map(|last| start_ns - last.start_ns);
            frames.push(Frame {
                index,
                start_ns,
                work_ns,
                interval_ns,
                ..Frame::default()
            });
        }
        let mut profile = Self {
            main_thread,
            ..self.cut_into(frames)
        };
        let outdated = counters::OF_THREAD.map(|name| self.names.find(name));
        let knows_off_cpu = bounds.iter().any(|frame| frame.off_cpu_us > 0);
        for (frame, bounds) in profile.frames.iter_mut().zip(bounds) {
            let frame = Arc::make_mut(frame);
            // Another program's counter may have the name of one of ours.
            if !self.is_unframed {
                frame
                    .counters
                    .retain(|sample| !outdated.contains(&Some(sample.name)));
            }
            if knows_off_cpu {
                let name = Names::intern_shared(&mut profile.names, counters::OFF_CPU_MS);
                frame.counters.push(Sample {
                    name,
                    time_ns: frame.start_ns,
                    value: bounds.off_cpu_us as f64 / 1e3,
                });
            }
        }
        profile
    }

    /// Deals everything out to `frames`, which are empty and in order of time, by when it
    /// began. What comes before the first frame goes with it, so that no total changes.
    pub(crate) fn cut_into(&self, mut frames: Vec<Frame>) -> Self {
        let starts_ns: Vec<i64> = frames.iter().map(|frame| frame.start_ns).collect();
        let position_at = |time_ns: i64| {
            starts_ns
                .partition_point(|&start_ns| start_ns <= time_ns)
                .saturating_sub(1)
        };
        for source in &self.frames {
            deal_spans(&source.spans, &starts_ns, &mut frames);
            for sample in &source.counters {
                frames[position_at(sample.time_ns)].counters.push(*sample);
            }
            for marker in &source.markers {
                frames[position_at(marker.time_ns)]
                    .markers
                    .push(marker.clone());
            }
            for sample in &source.functions {
                frames[position_at(sample.start_ns)].functions.push(*sample);
            }
        }
        for frame in &mut frames {
            frame.spans.sort_by_key(|span| span.thread);
            frame.spans.shrink_to_fit();
        }
        Self {
            names: Arc::clone(&self.names),
            frames: frames.into_iter().map(Arc::new).collect(),
            main_thread: self.main_thread,
            ..Self::default()
        }
    }
}

/// Gives each span to the frame in which it began. One whose parent began in an earlier frame becomes outermost.
fn deal_spans(spans: &[Span], starts_ns: &[i64], frames: &mut [Frame]) {
    // How many frames had begun when a span did. It is 0 before the first.
    let mut begun = 0_usize;
    let mut enclosing: Vec<(usize, u32)> = Vec::new();
    for span in spans {
        let from_ns = if begun == 0 {
            i64::MIN
        } else {
            starts_ns[begun - 1]
        };
        let to_ns = starts_ns.get(begun).copied().unwrap_or(i64::MAX);
        if !(from_ns..to_ns).contains(&span.start_ns) {
            begun = starts_ns.partition_point(|&start_ns| start_ns <= span.start_ns);
        }
        enclosing.truncate(span.depth as usize);
        let depth = match enclosing.last() {
            Some(&(parent_begun, parent_depth)) if parent_begun == begun => parent_depth + 1,
            _ => 0,
        };
        enclosing.push((begun, depth));
        frames[begun.saturating_sub(1)]
            .spans
            .push(Span { depth, ..*span });
    }
}

fn is_like_frames(starts_ns: &[i64]) -> bool {
    if starts_ns.len() < LEAST_FRAMES {
        return false;
    }
    let mut intervals_ns: Vec<i64> = starts_ns
        .array_windows()
        .map(|[start, next]| next - start)
        .collect();
    let middle = intervals_ns.len() / 2;
    let usual_ns = *intervals_ns.select_nth_unstable(middle).1;
    let regular = intervals_ns
        .iter()
        .filter(|&&ns| (ns - usual_ns).abs() <= usual_ns / 2)
        .count();
    FRAME_INTERVALS_NS.contains(&usual_ns)
        && regular as f64 >= intervals_ns.len() as f64 * REGULAR_SHARE
}
