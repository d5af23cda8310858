//! Small traces of other programs, made for the tests.

use std::collections::BTreeMap;

use framelab::capture::{Capture, Report};
use framelab::profile::ScopeStats;
use serde_json::{Value, json};

/// A complete event, with times in milliseconds.
pub fn call(name: &str, thread: u32, start_ms: f64, ms: f64) -> Value {
    json!({"ph": "X", "name": name, "pid": 1, "tid": thread, "ts": start_ms * 1e3, "dur": ms * 1e3})
}

pub fn with(mut event: Value, key: &str, value: impl Into<Value>) -> Value {
    event[key] = value.into();
    event
}

pub fn read(events: &[Value]) -> Capture {
    Capture::from_bytes(json!(events).to_string().as_bytes()).unwrap()
}

/// The report of `count` frames at 60 a second, or as fast as they can come. `frame` is given a
/// frame's index and start, and returns its events, the first of which is the frame's scope.
pub fn framed(count: u64, mut frame: impl FnMut(u64, f64) -> Vec<Value>) -> Report {
    let mut events: Vec<Value> = Vec::new();
    let mut start_ms = 0.0;
    for index in 0..count {
        let new = frame(index, start_ms);
        start_ms += 16.0;
        for event in new.iter().filter(|event| event["tid"] == 1) {
            start_ms = start_ms
                .max((event["ts"].as_f64().unwrap() + event["dur"].as_f64().unwrap()) / 1e3 + 0.01);
        }
        events.extend(new);
    }
    let mut capture = read(&events);
    capture
        .frame_by(events[0]["name"].as_str().unwrap())
        .unwrap();
    capture.report()
}

#[track_caller]
pub fn scope<'a>(report: &'a Report, name: &str) -> &'a ScopeStats {
    report
        .scopes
        .iter()
        .find(|scope| scope.name == name)
        .unwrap_or_else(|| panic!("no {name} in {:?}", report.scopes))
}

/// A puffin file, written by puffin itself.
pub struct PuffinFile {
    pub bytes: Vec<u8>,
    ids: BTreeMap<&'static str, puffin::ScopeId>,
    profiler: puffin::GlobalProfiler,
    names: puffin::ScopeCollection,
}

/// One outermost scope: its thread, its name, and its start and end in milliseconds.
pub type PuffinScope = (&'static str, &'static str, f64, f64);

impl PuffinFile {
    pub fn new() -> Self {
        Self {
            bytes: b"PUF0".to_vec(),
            ids: BTreeMap::new(),
            profiler: puffin::GlobalProfiler::default(),
            names: Default::default(),
        }
    }

    /// Only a profiler can give a scope an id, and it tells of it with its next frame.
    fn id_of(&mut self, name: &'static str) -> puffin::ScopeId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        let id = self
            .profiler
            .register_user_scopes(&[puffin::ScopeDetails::from_scope_name(name)])[0];
        let (sender, frames) = std::sync::mpsc::channel();
        let sink = self
            .profiler
            .add_sink(Box::new(move |frame| sender.send(frame).unwrap()));
        let mut stream = puffin::Stream::default();
        let (offset, _) = stream.begin_scope(|| 0, id, "");
        stream.end_scope(offset, 1);
        let thread = puffin::ThreadInfo {
            start_time_ns: None,
            name: String::new(),
        };
        self.profiler.report_user_scopes(
            thread,
            &puffin::StreamInfo::parse(stream)
                .unwrap()
                .as_stream_into_ref(),
        );
        self.profiler.new_frame();
        self.profiler.remove_sink(sink);
        self.names
            .insert(frames.recv().unwrap().scope_delta[0].clone());
        self.ids.insert(name, id);
        id
    }

    /// Adds a frame. With `has_names` it carries the name of every scope so far.
    pub fn add(&mut self, index: u64, scopes: &[PuffinScope], has_names: bool) {
        let mut streams = BTreeMap::<puffin::ThreadInfo, puffin::StreamInfo>::new();
        for &(thread, name, start_ms, end_ms) in scopes {
            let id = self.id_of(name);
            let info = streams
                .entry(puffin::ThreadInfo {
                    start_time_ns: None,
                    name: thread.into(),
                })
                .or_default();
            let (offset, _) = info.stream.begin_scope(|| (start_ms * 1e6) as i64, id, "");
            info.stream.end_scope(offset, (end_ms * 1e6) as i64);
            info.num_scopes += 1;
            info.range_ns = (0, 1);
        }
        let frame = puffin::FrameData::new(index, streams, Vec::new(), false).unwrap();
        let names = if has_names { Some(&self.names) } else { None };
        frame.write_into(names, &mut self.bytes).unwrap();
    }

    pub fn report(&self) -> Report {
        Capture::from_bytes(&self.bytes).unwrap().report()
    }
}
