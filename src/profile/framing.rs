//! Cutting a trace into frames.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Frame, Name, Names, Profile, Sample, Span, counters};

/// Where a frame begins, and how much work it has.
#[derive(Clone, Copy, Default)]
struct Bounds {
    start_ns: i64,
    work_ns: i64,
    off_cpu_us: u64,
}

impl Profile {
    /// This trace cut anew, with a frame for each outermost call of the scope `name` on the thread
    /// that calls it most, or else for each marker of that text. `None` if there is neither.
    pub(crate) fn framed_by(&self, name: &str) -> Option<Self> {
        if let Some(scope) = self.names.find(name)
            && let Some(thread) = self.most_frequent_caller(scope)
        {
            let bounds = self.bounds_of_calls(scope, thread);
            return Some(self.cut_at(&bounds, Some(thread)));
        }

        let bounds = self.bounds_between_markers(name);
        if bounds.is_empty() {
            return None;
        }
        Some(self.cut_at(&bounds, self.main_thread))
    }

    /// This trace cut anew, with a frame for each of the sorted `marks_ns`, of which there is at least one.
    /// A frame's work is the tasks that `thread` runs in it, from the one that made its mark on.
    pub(crate) fn framed_at_marks(&self, thread: Name, marks_ns: &[i64]) -> Self {
        let tasks: Vec<&Span> = self
            .spans()
            .filter(|span| span.thread == thread && span.depth == 0)
            .collect();
        let mut bounds = bounds_at_marks(marks_ns, &tasks);
        add_work_of_tasks(&mut bounds, &tasks);
        self.cut_at(&bounds, Some(thread))
    }

    /// The thread that calls `scope` most often. Among equals it is the one that spends longest in it.
    fn most_frequent_caller(&self, scope: Name) -> Option<Name> {
        let mut calls_by_thread = FxHashMap::<Name, (usize, i64)>::default();
        for span in self.spans().filter(|span| span.name == scope) {
            let (count, total_ns) = calls_by_thread.entry(span.thread).or_default();
            *count += 1;
            *total_ns = total_ns.saturating_add(span.duration_ns);
        }
        let (thread, _) = calls_by_thread
            .into_iter()
            .max_by_key(|&(thread, (count, total_ns))| (count, total_ns, thread))?;
        Some(thread)
    }

    /// A frame for each call of `scope` on `thread` that does not lie within the time of another.
    fn bounds_of_calls(&self, scope: Name, thread: Name) -> Vec<Bounds> {
        let mut calls: Vec<&Span> = self
            .spans()
            .filter(|span| span.name == scope && span.thread == thread)
            .collect();
        calls.sort_by_key(|call| (call.start_ns, -call.duration_ns));
        calls.dedup_by(|later, kept| later.end_ns() <= kept.end_ns());

        let bounds_of = |call: &Span| Bounds {
            start_ns: call.start_ns,
            work_ns: call.duration_ns,
            off_cpu_us: call.off_cpu_us.into(),
        };
        calls.into_iter().map(bounds_of).collect()
    }

    /// A frame from each marker of this text to the next.
    fn bounds_between_markers(&self, text: &str) -> Vec<Bounds> {
        let markers = self.frames.iter().flat_map(|frame| &frame.markers);
        let mut times_ns: Vec<i64> = markers
            .filter(|marker| marker.text() == text)
            .map(|marker| marker.time_ns)
            .collect();
        times_ns.sort_unstable();
        times_ns.dedup();

        let bounds_of = |&[start_ns, next_ns]: &[i64; 2]| Bounds {
            start_ns,
            work_ns: next_ns - start_ns,
            off_cpu_us: 0,
        };
        times_ns.array_windows().map(bounds_of).collect()
    }

    /// This trace with one frame for each of `bounds`, and with counters that fit those frames.
    fn cut_at(&self, bounds: &[Bounds], main_thread: Option<Name>) -> Self {
        let mut profile = self.cut_into(empty_frames(bounds));
        profile.main_thread = main_thread;
        profile.keep_gaps_of(self);

        // An unframed trace is another program's, whose counter may have the name of one of ours.
        if !self.is_unframed {
            profile.remove_thread_counters();
        }
        if bounds.iter().any(|frame| frame.off_cpu_us > 0) {
            profile.add_off_cpu_counter(bounds);
        }
        profile
    }

    /// Carries over which frames of `source` are typical, and lets no interval span frames that it lacks.
    fn keep_gaps_of(&mut self, source: &Self) {
        let starts_ns: Vec<i64> = self.frames.iter().map(|frame| frame.start_ns).collect();
        let first_from = |time_ns| starts_ns.partition_point(|&start_ns| start_ns < time_ns);
        for (earlier, later) in source.frames.iter().zip(source.frames.iter().skip(1)) {
            let position = first_from(later.start_ns);
            let Some(frame) = self.frames.get_mut(position) else {
                return;
            };
            if earlier.index + 1 != later.index {
                Arc::make_mut(frame).interval_ns = None;
            }
            if earlier.index < source.first_typical && source.first_typical <= later.index {
                self.first_typical = position as u64;
            }
        }
    }

    /// Removes the counters that described the thread of each frame as it was cut before.
    fn remove_thread_counters(&mut self) {
        let outdated = counters::OF_THREAD.map(|name| self.names.find(name));
        for frame in &mut self.frames {
            let samples = &mut Arc::make_mut(frame).counters;
            samples.retain(|sample| !outdated.contains(&Some(sample.name)));
        }
    }

    /// Gives each frame a counter of the time off the processor that its bounds hold.
    fn add_off_cpu_counter(&mut self, bounds: &[Bounds]) {
        let name = Names::intern_shared(&mut self.names, counters::OFF_CPU_MS);
        for (frame, bounds) in self.frames.iter_mut().zip(bounds) {
            Arc::make_mut(frame).counters.push(Sample {
                name,
                time_ns: bounds.start_ns,
                value: bounds.off_cpu_us as f64 / 1e3,
            });
        }
    }

    /// Moves a copy of everything into `frames`, which are empty and in order of time, by when it
    /// began. What comes before the first frame goes into that frame, so that no total changes.
    pub(crate) fn cut_into(&self, mut frames: Vec<Frame>) -> Self {
        let starts_ns: Vec<i64> = frames.iter().map(|frame| frame.start_ns).collect();
        let position_at = |time_ns: i64| frames_begun_by(time_ns, &starts_ns).saturating_sub(1);

        for source in &self.frames {
            distribute_spans(&source.spans, &starts_ns, &mut frames);
            for sample in &source.counters {
                frames[position_at(sample.time_ns)].counters.push(*sample);
            }
            for marker in &source.markers {
                frames[position_at(marker.time_ns)]
                    .markers
                    .push(marker.clone());
            }
            for data in &source.span_data {
                frames[position_at(data.start_ns)]
                    .span_data
                    .push(data.clone());
            }
            for sample in &source.samples {
                frames[position_at(sample.time_ns)]
                    .samples
                    .push(sample.clone());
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

/// A frame with no work for each mark. It begins with the task that made the mark, if one did, and
/// the marks of one task share a frame.
fn bounds_at_marks(marks_ns: &[i64], tasks: &[&Span]) -> Vec<Bounds> {
    let mut bounds: Vec<Bounds> = Vec::new();
    for &mark_ns in marks_ns {
        let tasks_begun = tasks.partition_point(|task| task.start_ns <= mark_ns);
        let start_ns = match tasks[..tasks_begun].last() {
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
    bounds
}

/// Adds each task to the work of the frame in which it began. There is at least one frame.
fn add_work_of_tasks(bounds: &mut [Bounds], tasks: &[&Span]) {
    let first_start_ns = bounds[0].start_ns;
    let last_start_ns = bounds[bounds.len() - 1].start_ns;
    // What the thread does long after the last frame, such as ending the recording, is no part of it.
    let end_ns = match bounds.len() as i64 - 1 {
        0 => i64::MAX,
        intervals => last_start_ns + (last_start_ns - first_start_ns) / intervals,
    };

    for task in tasks {
        let frames_begun = bounds.partition_point(|frame| frame.start_ns <= task.start_ns);
        if frames_begun > 0 && task.start_ns <= end_ns {
            let frame = &mut bounds[frames_begun - 1];
            frame.work_ns += task.duration_ns;
            frame.off_cpu_us += u64::from(task.off_cpu_us);
        }
    }
}

/// A frame for each of `bounds`, with its times and nothing in it.
fn empty_frames(bounds: &[Bounds]) -> Vec<Frame> {
    let mut frames: Vec<Frame> = Vec::new();
    for (index, frame) in bounds.iter().enumerate() {
        let interval_ns = frames.last().map(|last| frame.start_ns - last.start_ns);
        frames.push(Frame {
            index: index as u64,
            start_ns: frame.start_ns,
            work_ns: frame.work_ns,
            interval_ns,
            ..Frame::default()
        });
    }
    frames
}

/// How many of the frames that begin at the sorted `starts_ns` have begun by `time_ns`.
fn frames_begun_by(time_ns: i64, starts_ns: &[i64]) -> usize {
    starts_ns.partition_point(|&start_ns| start_ns <= time_ns)
}

/// Where a span went when it was given to a frame.
struct Placement {
    /// How many frames had begun when the span did. It is 0 before the first.
    frames_begun: usize,
    depth: u32,
}

/// Gives each span to the frame in which it began. One whose parent began in an earlier frame becomes outermost.
fn distribute_spans(spans: &[Span], starts_ns: &[i64], frames: &mut [Frame]) {
    let mut frames_begun = 0;
    let mut enclosing: Vec<Placement> = Vec::new();
    for span in spans {
        // Most spans are in the same frame as the last, which saves the search.
        let from_ns = if frames_begun == 0 {
            i64::MIN
        } else {
            starts_ns[frames_begun - 1]
        };
        let to_ns = starts_ns.get(frames_begun).copied().unwrap_or(i64::MAX);
        if !(from_ns..to_ns).contains(&span.start_ns) {
            frames_begun = frames_begun_by(span.start_ns, starts_ns);
        }

        enclosing.truncate(span.depth as usize);
        let depth = match enclosing.last() {
            Some(parent) if parent.frames_begun == frames_begun => parent.depth + 1,
            _ => 0,
        };
        enclosing.push(Placement {
            frames_begun,
            depth,
        });

        let frame = &mut frames[frames_begun.saturating_sub(1)];
        frame.spans.push(Span { depth, ..*span });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// puffin_viewer keeps frame 3 for being slow, and the latest from 50 on.
    #[test]
    fn cutting_anew_keeps_the_gaps_and_which_frames_are_typical() {
        let mut source = Profile {
            first_typical: 50,
            ..Profile::default()
        };
        let name = Names::intern_shared(&mut source.names, "update");
        for index in [3, 50, 51] {
            let start_ns = index as i64 * 100;
            let span = Span {
                name,
                thread: name,
                depth: 0,
                start_ns,
                duration_ns: 10,
                off_cpu_us: 0,
            };
            let frame = Frame {
                index,
                start_ns,
                spans: vec![span].into(),
                ..Frame::default()
            };
            source.frames.push_back(Arc::new(frame));
        }

        let cut = source.framed_by("update").unwrap();
        let intervals_ns: Vec<_> = cut.frames.iter().map(|frame| frame.interval_ns).collect();
        assert_eq!(intervals_ns, [None, None, Some(100)]);
        assert_eq!(cut.first_typical, 1);
    }
}
