//! What a browser's trace says about its page: the thread, the frames and the sampled functions.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::event::{Event, ThreadId, unquoted};
use crate::capture::import::trace::{MAIN_THREAD_STAND_IN, Trace};
use crate::capture::import::v8;

#[derive(PartialEq, Eq, Hash)]
struct ProfileKey<'a> {
    process: &'a str,
    id: &'a str,
}

/// Where and when sampling began.
struct ProfileStart<'a> {
    thread: ThreadId<'a>,
    time_ns: i64,
}

/// Some samples, still as the text of their event's arguments.
struct ProfileChunk<'a> {
    time_ns: i64,
    arguments: &'a str,
}

/// The samples of one thread.
#[derive(Default)]
struct SampledProfile<'a> {
    start: Option<ProfileStart<'a>>,
    chunks: Vec<ProfileChunk<'a>>,
}

/// The browser's own events. They are kept until it is known which thread runs the page.
#[derive(Default)]
pub(super) struct Browser<'a> {
    /// When each thread began a frame.
    frame_marks_ns: IndexMap<ThreadId<'a>, Vec<i64>>,
    /// The process of the page that DevTools was recording.
    page_process: Option<String>,
    profiles: FxHashMap<ProfileKey<'a>, SampledProfile<'a>>,
}

/// Whether a sample event is a part of one of V8's sampled profiles.
pub(super) fn is_profile(event: &Event<'_>) -> bool {
    matches!(unquoted(event.name), "Profile" | "ProfileChunk")
}

impl<'a> Browser<'a> {
    /// Notes an instant event if it begins a frame or says which page is recorded.
    pub(super) fn note_instant(&mut self, event: &Event<'a>, time_ns: i64) {
        match unquoted(event.name) {
            "BeginMainThreadFrame" => {
                let marks_ns = self.frame_marks_ns.entry(event.thread_id()).or_default();
                marks_ns.push(time_ns);
            }
            "TracingStartedInBrowser" => self.page_process = page_process(event),
            _ => {}
        }
    }

    /// Adds the start of a sampled profile, or a chunk of its samples.
    pub(super) fn add_profile_event(&mut self, event: &Event<'a>, time_ns: i64) {
        let key = ProfileKey {
            process: unquoted(event.pid),
            id: unquoted(event.id),
        };
        let profile = self.profiles.entry(key).or_default();
        if unquoted(event.name) == "Profile" {
            let thread = event.thread_id();
            profile.start = Some(ProfileStart { thread, time_ns });
        } else {
            let arguments = unquoted(event.args);
            profile.chunks.push(ProfileChunk { time_ns, arguments });
        }
    }

    /// The thread of the page that was recorded, or else the one that began the most frames.
    pub(super) fn page_thread(&self) -> Option<ThreadId<'a>> {
        let (thread, _) = self
            .frame_marks_ns
            .iter()
            .max_by_key(|(thread, marks_ns)| {
                let is_page = self.page_process.as_deref() == Some(thread.process);
                (is_page, marks_ns.len())
            })?;
        Some(*thread)
    }

    /// Adds the frames and the samples of the page's thread to `trace`. Without a page, as in
    /// Node's traces, it adds the samples of every thread.
    pub(super) fn add_to(
        mut self,
        trace: &mut Trace,
        page_thread: Option<ThreadId<'a>>,
        label_of: impl Fn(ThreadId<'a>) -> String,
    ) {
        if let Some(thread) = page_thread {
            trace.frame_marks_ns = self.frame_marks_ns.swap_remove(&thread).unwrap_or_default();
        }

        for mut profile in self.profiles.into_values() {
            let Some(start) = profile.start else {
                trace.leave_out("sampled profiles that never began");
                continue;
            };
            let thread = match page_thread {
                Some(page) if page == start.thread => MAIN_THREAD_STAND_IN,
                None => trace.names.intern(&label_of(start.thread)),
                Some(_) => {
                    trace.leave_out("sampled profiles of threads that run no frames");
                    continue;
                }
            };
            profile.chunks.sort_by_key(|chunk| chunk.time_ns);
            let chunks = profile.chunks.iter().map(|chunk| chunk.arguments);
            let samples = v8::read_chunks(start.time_ns, chunks, thread);
            // A page is idle between any two frames, which needs no notice.
            trace.samples.extend(
                samples
                    .into_iter()
                    .filter(|sample| !v8::is_idle(&sample.stack)),
            );
        }
    }
}

/// The process of the top page among the HTML frames that `TracingStartedInBrowser` lists.
fn page_process(event: &Event<'_>) -> Option<String> {
    let data = event.arguments().swap_remove("data")?;
    let html_frames = data["frames"].as_array()?;
    let page = html_frames.iter().find(|frame| frame["parent"].is_null())?;
    Some(page["processId"].to_string())
}
