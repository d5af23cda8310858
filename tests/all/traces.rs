//! Small files of other programs, made for the tests. The readers' mutation test, which is a unit
//! test, starts from them too.

use std::collections::BTreeMap;
use std::io::Write;

use bincode::Options;
use framelab::capture::{Capture, Destination, Report};
use framelab::profile::ScopeStats;
use serde_json::{Value, json};

/// A complete event of a Chrome trace, with times in milliseconds.
pub(crate) fn call(name: &str, thread: u32, start_ms: f64, ms: f64) -> Value {
    json!({"ph": "X", "name": name, "pid": 1, "tid": thread, "ts": start_ms * 1e3, "dur": ms * 1e3})
}

/// An event with one field added or replaced.
pub(crate) fn with(mut event: Value, key: &str, value: impl Into<Value>) -> Value {
    event[key] = value.into();
    event
}

/// Reads a file of any format, which must be readable.
#[track_caller]
pub(crate) fn read(file: impl AsRef<[u8]>) -> Capture {
    Capture::from_bytes(file.as_ref()).unwrap()
}

/// Reads the Chrome trace that these events make.
#[track_caller]
pub(crate) fn read_events(events: &[Value]) -> Capture {
    read(json!(events).to_string())
}

/// The file that a capture is saved as, in the format that `extension` picks.
pub(crate) fn saved_as(capture: &Capture, extension: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("file.{extension}"));
    Destination::new(&path).unwrap().save(capture).unwrap();
    std::fs::read(path).unwrap()
}

/// The extensions of the formats that are both written and read.
pub(crate) const READABLE_EXTENSIONS: [&str; 4] = ["framelab", "puffin", "json", "speedscope.json"];

/// The figures of the scope of this name.
#[track_caller]
pub(crate) fn scope<'a>(report: &'a Report, name: &str) -> &'a ScopeStats {
    let Some(scope) = report.scopes.iter().find(|scope| scope.name == name) else {
        panic!("no {name} in {:?}", report.scopes)
    };
    scope
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A text as little-endian UTF-16, with a byte order mark.
pub(crate) fn utf16(text: &str) -> Vec<u8> {
    let marked = format!("\u{FEFF}{text}");
    marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A Chrome trace with events out of order, numbers as strings, spans that lack a start or an end,
/// and kinds of event that are not read. It lacks its closing `]}`.
pub(crate) const UNTIDY_TRACE: &str = r#"{"other":{"x":[1]},"traceEvents":[{},
{"ph":"E","ts":"1700000000000000100","pid":"p","tid":"t"},
{"ph":"X","name":"in\u006Eer","ts":1700000000000000010.5,"dur":"20.25","pid":"p","tid":"t"},
{"ph":"B","name":"outer","ts":1700000000000000000,"pid":"p","tid":"t"},
{"ph":"X","name":"across","ts":1700000000000000090,"dur":3e1,"pid":"p","tid":"t"},
{"ph":"X","name":"inner","ts":1700000000000000000,"dur":5},
{"ph":"E","ts":1700000000000000300},{"ph":"B","name":"open","ts":1700000000000000400},
{"ph":"C","name":"heap","ts":1700000000000000001,"args":{"used":"7","free":3}},
{"ph":"b","name":"fetch","ts":5},{"ph":"s","name":"flow","ts":5},
{"ph":"M","name":"thread_name","pid":"p","tid":"t","args":{"name":"main"}}"#;

/// A puffin file in layout PFD1, PFD2 or PFD3. Its one frame is number 7, in which `outer` takes
/// 8 µs, and `inner` 3 of those.
pub(crate) fn old_puffin_file(version: u8) -> Vec<u8> {
    const NO_COMPRESSION: u8 = 0;

    let frame_index = 7_u64;
    let range_ns = (1000_i64, 9000_i64);
    let byte_count = 0_u64;
    let scope_count = 2_u64;
    let depth = 2_u64;

    // The tuples stand for puffin's structs, which bincode writes alike.
    let inner = old_puffin_scope("inner", 2000, 5000, &[]);
    let stream = old_puffin_scope("outer", 1000, 9000, &inner);
    let thread_info = (Some(0_i64), "main");
    let stream_info = (stream, scope_count, depth, range_ns);
    let threads = vec![(thread_info, stream_info)];
    let meta = (frame_index, range_ns, byte_count, scope_count);

    let mut file = format!("PUF0PFD{version}").into_bytes();
    match version {
        1 => {
            let frame = (frame_index, &threads, range_ns, byte_count, scope_count);
            file.extend(with_length(&zstd(&bincode(&frame))));
        }
        2 => {
            file.extend(with_length(&bincode(&meta)));
            file.extend(with_length(&zstd(&bincode(&threads))));
        }
        _ => {
            let streams = bincode(&threads);
            file.extend(with_length(&bincode(&meta)));
            file.extend((streams.len() as u32).to_le_bytes());
            file.push(NO_COMPRESSION);
            file.extend(streams);
        }
    }
    file
}

/// One scope of a stream from before PFD4, when streams held their names.
fn old_puffin_scope(name: &str, start_ns: i64, end_ns: i64, children: &[u8]) -> Vec<u8> {
    let mut bytes = vec![b'('];
    bytes.extend(start_ns.to_le_bytes());

    let location = "";
    let data = "";
    for text in [name, location, data] {
        bytes.push(text.len() as u8);
        bytes.extend(text.as_bytes());
    }

    bytes.extend((children.len() as u64).to_le_bytes());
    bytes.extend(children);
    bytes.push(b')');
    bytes.extend(end_ns.to_le_bytes());
    bytes
}

fn bincode(value: &impl serde::Serialize) -> Vec<u8> {
    bincode::options().serialize(value).unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 3).unwrap()
}

/// Some bytes, after four that give their length.
fn with_length(bytes: &[u8]) -> Vec<u8> {
    let length = bytes.len() as u32;
    [&length.to_le_bytes(), bytes].concat()
}

/// A puffin file, written by puffin itself.
pub(crate) struct PuffinFile {
    bytes: Vec<u8>,
    ids: BTreeMap<&'static str, puffin::ScopeId>,
    profiler: puffin::GlobalProfiler,
    names: puffin::ScopeCollection,
}

/// One outermost scope of a [`PuffinFile`].
pub(crate) struct PuffinCall {
    name: &'static str,
    thread: &'static str,
    start_ms: f64,
    end_ms: f64,
}

impl PuffinCall {
    /// A call that lasts from the start of `during_ms` to its end, even if that is earlier.
    pub(crate) fn new(
        name: &'static str,
        thread: &'static str,
        during_ms: std::ops::Range<f64>,
    ) -> Self {
        Self {
            name,
            thread,
            start_ms: during_ms.start,
            end_ms: during_ms.end,
        }
    }
}

impl PuffinFile {
    pub(crate) fn new() -> Self {
        Self {
            bytes: b"PUF0".to_vec(),
            ids: BTreeMap::new(),
            profiler: puffin::GlobalProfiler::default(),
            names: puffin::ScopeCollection::default(),
        }
    }

    /// Adds a frame that carries the name of every scope so far.
    pub(crate) fn add_frame(&mut self, index: u64, calls: &[PuffinCall]) {
        let frame = self.frame_of(index, calls);
        frame
            .write_into(Some(&self.names), &mut self.bytes)
            .unwrap();
    }

    /// Adds a frame that gives only the ids of its scopes.
    pub(crate) fn add_frame_without_names(&mut self, index: u64, calls: &[PuffinCall]) {
        let frame = self.frame_of(index, calls);
        frame.write_into(None, &mut self.bytes).unwrap();
    }

    pub(crate) fn report(&self) -> Report {
        read(&self.bytes).report()
    }

    fn frame_of(&mut self, index: u64, calls: &[PuffinCall]) -> puffin::FrameData {
        let mut streams = BTreeMap::<puffin::ThreadInfo, puffin::StreamInfo>::new();
        for call in calls {
            let id = self.id_of(call.name);
            let start_ns = (call.start_ms * 1e6) as i64;
            let end_ns = (call.end_ms * 1e6) as i64;

            let info = streams.entry(puffin_thread(call.thread)).or_default();
            let (offset, _) = info.stream.begin_scope(|| start_ns, id, "");
            info.stream.end_scope(offset, end_ns);
            info.num_scopes += 1;
            info.range_ns = (0, 1);
        }
        puffin::FrameData::new(index, streams, Vec::new(), false).unwrap()
    }

    /// The id of the scope of this name, which is registered at its first use.
    fn id_of(&mut self, name: &'static str) -> puffin::ScopeId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        let details = puffin::ScopeDetails::from_scope_name(name);
        let id = self.profiler.register_user_scopes(&[details])[0];
        self.ids.insert(name, id);

        // Only a profiler can put an id into a scope's details, and it hands those out with its next frame.
        let frame = self.profile_one_call(id);
        self.names.insert(frame.scope_delta[0].clone());
        id
    }

    /// Has the profiler make a frame with one call of a scope.
    fn profile_one_call(&mut self, id: puffin::ScopeId) -> std::sync::Arc<puffin::FrameData> {
        let mut stream = puffin::Stream::default();
        let (offset, _) = stream.begin_scope(|| 0, id, "");
        stream.end_scope(offset, 1);
        let stream = puffin::StreamInfo::parse(stream).unwrap();

        let profiler = &mut self.profiler;
        let (sender, frames) = std::sync::mpsc::channel();
        let sink = profiler.add_sink(Box::new(move |frame| sender.send(frame).unwrap()));
        profiler.report_user_scopes(puffin_thread(""), &stream.as_stream_into_ref());
        profiler.new_frame();
        profiler.remove_sink(sink);
        frames.recv().unwrap()
    }
}

fn puffin_thread(name: &str) -> puffin::ThreadInfo {
    puffin::ThreadInfo {
        start_time_ns: None,
        name: name.into(),
    }
}
