//! Call stacks, and the samples that a sampler takes of them.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Name;
use super::stream::MAX_DEPTH;

/// Whose code a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// The program's own.
    Own,
    /// A crate that the program depends on.
    Dependency,
    /// The standard library, the system or the browser.
    Runtime,
    /// Code in the program that was built without line tables.
    WithoutLines,
}

/// A function of the program that was sampled.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    /// The function's name, with its module's path where that is known.
    pub name: String,
    /// The source file, without any folder of the user's, such as `src/ai.rs`.
    pub file: Option<String>,
    /// Whose code it is.
    pub origin: Origin,
    /// Where the source file is on this machine. A capture's file never holds this.
    pub local_path: Option<String>,
}

/// One level of a call stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The function that is running.
    pub function: Arc<Function>,
    /// The line that it is at, from 1, or 0 if that is not known.
    pub line: u32,
    /// Whether the compiler has put the function inside its caller.
    pub is_inlined: bool,
}

struct Node {
    call: Call,
    caller: Option<Stack>,
    depth: usize,
}

/// A call and all its callers. Stacks share the callers that they have in common.
#[derive(Clone)]
pub struct Stack(Arc<Node>);

impl Stack {
    /// The stack of `call`, made from `caller`. In one that is 1,000 deep, it replaces the innermost call.
    pub fn new(call: Call, caller: Option<&Self>) -> Self {
        let caller = match caller {
            Some(stack) if stack.depth() >= MAX_DEPTH => stack.caller(),
            other => other,
        };
        Self(Arc::new(Node {
            call,
            depth: caller.map_or(0, Self::depth) + 1,
            caller: caller.cloned(),
        }))
    }

    /// The innermost call.
    pub fn call(&self) -> &Call {
        &self.0.call
    }

    /// The stack without its innermost call.
    pub fn caller(&self) -> Option<&Self> {
        self.0.caller.as_ref()
    }

    /// How many calls the stack has.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// The stack, its caller's, and so on outwards.
    pub fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |stack| stack.caller())
    }

    /// The calls, from the outermost to the innermost.
    pub fn calls(&self) -> Vec<&Call> {
        let mut calls: Vec<&Call> = self.outwards().map(Self::call).collect();
        calls.reverse();
        calls
    }

    /// A number that this stack shares only with its clones, for as long as one of them lives.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl PartialEq for Stack {
    fn eq(&self, other: &Self) -> bool {
        self.calls() == other.calls()
    }
}

impl fmt::Debug for Stack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.calls().fmt(formatter)
    }
}

impl Serialize for Stack {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.calls().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stack {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stack = None;
        for call in Vec::deserialize(deserializer)? {
            stack = Some(Self::new(call, stack.as_ref()));
        }
        stack.ok_or_else(|| serde::de::Error::custom("a stack has no calls"))
    }
}

/// What one thread was running at one moment, or at several that a file has counted together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StackSample {
    /// What was running.
    pub stack: Stack,
    /// The thread that ran it.
    pub thread: Name,
    /// The innermost scope that was open on that thread.
    pub scope: Option<Name>,
    /// When the sample was taken.
    pub time_ns: i64,
    /// The time that the sample stands for, or 0 if its file only counts samples.
    pub duration_ns: i64,
    /// How many samples this is.
    pub count: u64,
}

impl StackSample {
    /// What the sample counts for in a share: its time, or else its count.
    pub fn weight(&self) -> f64 {
        if self.duration_ns > 0 {
            self.duration_ns as f64
        } else {
            self.count as f64
        }
    }
}
