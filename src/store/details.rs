//! What frames hold beyond their spans, counters and markers: samples, the calls' data and the
//! scopes' source lines. A file and a link carry it in the same form.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[cfg(feature = "workbench")]
use crate::profile::{Call, StackSample, stream::is_time};
use crate::profile::{Frame, Function, Name, Names, Origin, SpanData, Stack};

/// With this many stacks the tables begin anew, so that a long recording's writer does not grow.
const MOST_STACKS: usize = 1 << 20;

/// The details of some frames. Functions and stacks are added to two tables that last from one of
/// these to the next, and are referred to by position.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Details {
    scope_sources: Vec<(Name, String)>,
    /// Whether the tables are emptied first.
    begins_tables: bool,
    functions: Vec<StoredFunction>,
    stacks: Vec<StoredStack>,
    frames: Vec<FrameDetails>,
}

#[derive(Serialize, Deserialize)]
struct StoredFunction {
    name: String,
    file: Option<String>,
    origin: Origin,
    local_path: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredStack {
    caller: Option<usize>,
    function: usize,
    line: u32,
    is_inlined: bool,
}

#[derive(Serialize, Deserialize)]
struct FrameDetails {
    index: u64,
    span_data: Vec<SpanData>,
    samples: Vec<StoredSample>,
}

#[derive(Serialize, Deserialize)]
struct StoredSample {
    stack: usize,
    thread: Name,
    scope: Option<Name>,
    time_ns: i64,
    duration_ns: i64,
    count: u64,
}

impl Details {
    pub(crate) fn is_empty(&self) -> bool {
        self.scope_sources.is_empty() && self.frames.is_empty()
    }
}

#[derive(Default)]
pub(crate) struct DetailsEncoder {
    /// Only a link, which stays on this machine, is told where source files are.
    keeps_local_paths: bool,
    sources_encoded: usize,
    functions: FxHashMap<Arc<Function>, usize>,
    /// Each stack's position, by its identity. The stack is kept so that no other gets that.
    stacks: FxHashMap<usize, (usize, Stack)>,
}

impl DetailsEncoder {
    pub(crate) fn for_link() -> Self {
        Self {
            keeps_local_paths: true,
            ..Self::default()
        }
    }

    pub(crate) fn encode<'a>(
        &mut self,
        names: &Names,
        frames: impl IntoIterator<Item = &'a Frame>,
    ) -> Details {
        if self.stacks.len() > MOST_STACKS {
            self.stacks.clear();
            self.functions.clear();
        }
        let mut details = Details {
            begins_tables: self.stacks.is_empty(),
            ..Details::default()
        };
        for (scope, source) in names.sources().iter().skip(self.sources_encoded) {
            details.scope_sources.push((*scope, source.to_string()));
            self.sources_encoded += 1;
        }

        for frame in frames {
            if frame.samples.is_empty() && frame.span_data.is_empty() {
                continue;
            }
            let mut samples = Vec::with_capacity(frame.samples.len());
            for sample in &frame.samples {
                samples.push(StoredSample {
                    stack: self.stack_position(&sample.stack, &mut details),
                    thread: sample.thread,
                    scope: sample.scope,
                    time_ns: sample.time_ns,
                    duration_ns: sample.duration_ns,
                    count: sample.count,
                });
            }
            details.frames.push(FrameDetails {
                index: frame.index,
                span_data: frame.span_data.clone(),
                samples,
            });
        }
        details
    }

    fn stack_position(&mut self, stack: &Stack, details: &mut Details) -> usize {
        if let Some(&(position, _)) = self.stacks.get(&stack.identity()) {
            return position;
        }
        let call = stack.call();
        let stored = StoredStack {
            caller: stack
                .caller()
                .map(|caller| self.stack_position(caller, details)),
            function: self.function_position(&call.function, details),
            line: call.line,
            is_inlined: call.is_inlined,
        };
        details.stacks.push(stored);
        let position = self.stacks.len();
        self.stacks
            .insert(stack.identity(), (position, stack.clone()));
        position
    }

    fn function_position(&mut self, function: &Arc<Function>, details: &mut Details) -> usize {
        if let Some(&position) = self.functions.get(function) {
            return position;
        }
        let mut stored = StoredFunction {
            name: function.name.clone(),
            file: function.file.clone(),
            origin: function.origin,
            local_path: None,
        };
        if self.keeps_local_paths {
            stored.local_path.clone_from(&function.local_path);
        }
        details.functions.push(stored);
        let position = self.functions.len();
        self.functions.insert(Arc::clone(function), position);
        position
    }
}

#[cfg(feature = "workbench")]
#[derive(Default)]
pub(crate) struct DetailsDecoder {
    functions: Vec<Arc<Function>>,
    stacks: Vec<Stack>,
}

/// One frame's details, as they have been read.
#[cfg(feature = "workbench")]
pub(crate) struct DecodedFrame {
    pub index: u64,
    pub span_data: Vec<SpanData>,
    pub samples: Vec<StackSample>,
}

#[cfg(feature = "workbench")]
impl DetailsDecoder {
    /// Adds the scopes' sources to `names`, and returns the rest. `rename` gives what each stored
    /// name is in `names`. `None` if the details are not consistent.
    pub(crate) fn decode(
        &mut self,
        details: Details,
        names: &mut Arc<Names>,
        rename: impl Fn(Name) -> Option<Name>,
    ) -> Option<Vec<DecodedFrame>> {
        for (scope, source) in &details.scope_sources {
            Names::set_source_line(names, rename(*scope)?, source);
        }
        if details.begins_tables {
            *self = Self::default();
        }
        for stored in details.functions {
            self.functions.push(Arc::new(Function {
                name: stored.name,
                file: stored.file,
                origin: stored.origin,
                local_path: stored.local_path,
            }));
        }
        for stored in &details.stacks {
            self.add_stack(stored)?;
        }

        let mut frames = Vec::new();
        for mut frame in details.frames {
            for data in &mut frame.span_data {
                data.thread = rename(data.thread)?;
            }
            let samples = frame
                .samples
                .iter()
                .map(|stored| self.sample(stored, &rename));
            frames.push(DecodedFrame {
                index: frame.index,
                samples: samples.collect::<Option<_>>()?,
                span_data: frame.span_data,
            });
        }
        Some(frames)
    }

    fn add_stack(&mut self, stored: &StoredStack) -> Option<()> {
        let call = Call {
            function: Arc::clone(self.functions.get(stored.function)?),
            line: stored.line,
            is_inlined: stored.is_inlined,
        };
        let caller = match stored.caller {
            Some(caller) => Some(self.stacks.get(caller)?),
            None => None,
        };
        self.stacks.push(Stack::new(call, caller));
        Some(())
    }

    fn sample(
        &self,
        stored: &StoredSample,
        rename: &impl Fn(Name) -> Option<Name>,
    ) -> Option<StackSample> {
        if !is_time(stored.time_ns) || !is_time(stored.duration_ns) || stored.count == 0 {
            return None;
        }
        Some(StackSample {
            stack: self.stacks.get(stored.stack)?.clone(),
            thread: rename(stored.thread)?,
            scope: match stored.scope {
                Some(scope) => Some(rename(scope)?),
                None => None,
            },
            time_ns: stored.time_ns,
            duration_ns: stored.duration_ns,
            count: stored.count,
        })
    }
}
