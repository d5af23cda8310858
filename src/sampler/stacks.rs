//! Makes stacks of addresses, with the calls that say something to the game's author.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::symbols::Symbols;
use crate::profile::{Call, Function, Origin, Stack};

/// Recursion can make new stacks for ever, so with this many the known ones are forgotten.
const MOST_KNOWN: usize = 1 << 19;
/// The loop that runs a hosted game is in this module.
const HOST_LOOP: &str = "framelab::session::";
/// A thread that has no role is the workbench's if it runs a function from one of these.
const WORKBENCH_CODE: [&str; 11] = [
    HOST_LOOP,
    "framelab::assets::loader::",
    "framelab::audio::",
    "framelab::capture::",
    "framelab::cli::",
    "framelab::experiment::",
    "framelab::target::",
    "framelab::ui::",
    "framelab::window::",
    "ma_worker_thread",
    "puffin_http::",
];

#[derive(Default)]
pub(super) struct Stacks {
    symbols: Symbols,
    /// The calls at each address, the outermost first. All but the first are inlined.
    calls: FxHashMap<u64, Arc<[Call]>>,
    /// Each stack, by its caller's identity and its innermost address.
    known: FxHashMap<(Option<usize>, u64), Stack>,
}

impl Stacks {
    /// The stack of `addresses`, which have the innermost first. `None` if there are none.
    pub(super) fn resolve(&mut self, addresses: &[u64]) -> Option<Stack> {
        if self.known.len() > MOST_KNOWN {
            self.known.clear();
        }
        let mut stack: Option<Stack> = None;
        for &address in self.without_plumbing(addresses).iter().rev() {
            let key = (stack.as_ref().map(Stack::identity), address);
            if let Some(known) = self.known.get(&key) {
                stack = Some(known.clone());
                continue;
            }
            for call in self.calls_at(address).iter() {
                stack = Some(Stack::new(call.clone(), stack.as_ref()));
            }
            self.known.insert(key, stack.clone()?);
        }
        stack
    }

    /// Leaves out the outer calls that lead to the game: the workbench's, or else the runtime's.
    fn without_plumbing<'a>(&mut self, addresses: &'a [u64]) -> &'a [u64] {
        let mut kept = addresses.len();
        for (position, &address) in addresses.iter().enumerate() {
            let calls = self.calls_at(address);
            if calls[0].function.name.contains(HOST_LOOP) {
                return &addresses[..=position];
            }
            if calls
                .iter()
                .any(|call| call.function.origin != Origin::Runtime)
            {
                kept = position + 1;
            }
        }
        &addresses[..kept]
    }

    fn calls_at(&mut self, address: u64) -> Arc<[Call]> {
        let look_up = || fold_inlined(self.symbols.calls_at(address)).into();
        Arc::clone(self.calls.entry(address).or_insert_with(look_up))
    }
}

/// Counts two kinds of inlined call as their caller's line: a library's, such as its operators and
/// iterators, and a closure that is written in its caller.
fn fold_inlined(calls: Vec<Call>) -> Vec<Call> {
    let mut kept: Vec<Call> = Vec::new();
    for call in calls {
        match kept.last_mut() {
            Some(_) if call.function.origin == Origin::Runtime => {}
            Some(caller)
                if call.function.origin == Origin::Dependency
                    && caller.function.origin == Origin::Own => {}
            Some(caller) if is_closure_of(&call.function, caller) => {
                caller.line = call.line;
            }
            _ => kept.push(call),
        }
    }
    kept
}

fn is_closure_of(function: &Function, caller: &Call) -> bool {
    let Some((owner, _)) = function.name.split_once("{closure") else {
        return false;
    };
    let owner = owner.trim_end_matches(['{', ':']);
    // With line tables alone a closure's name does not say whose it is, and an inlined caller may
    // be a helper that it was handed to.
    let is_callers = if owner.is_empty() {
        !caller.is_inlined
    } else {
        caller.function.name.starts_with(owner)
    };
    is_callers && function.file == caller.function.file
}

pub(super) fn is_workbench(stack: &Stack) -> bool {
    runs_any_of(stack, &WORKBENCH_CODE)
}

pub(super) fn is_probe(stack: &Stack) -> bool {
    runs_any_of(stack, &["framelab::probe::"])
}

fn runs_any_of(stack: &Stack, modules: &[&str]) -> bool {
    stack.outwards().any(|level| {
        let name = &level.call().function.name;
        modules.iter().any(|module| name.contains(module))
    })
}
