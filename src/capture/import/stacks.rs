//! Making stacks of the names that another profiler's file gives.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::profile::{Call, Function, Origin, Stack, shareable_path};

/// Makes each function and each stack once.
#[derive(Default)]
pub(super) struct StackBuilder {
    functions: FxHashSet<Arc<Function>>,
    /// Each stack, by its caller's identity, its function's and its line.
    stacks: FxHashMap<(Option<usize>, *const Function, u32), Stack>,
}

impl StackBuilder {
    /// The function of this name in this file. Its origin is `origin`, or else what its file says.
    pub(super) fn function(
        &mut self,
        name: &str,
        path: Option<&str>,
        origin: Option<Origin>,
    ) -> Arc<Function> {
        let shared = path.filter(|path| !path.is_empty()).map(shareable_path);
        let origin_of_file = shared.as_ref().map(|(_, origin)| *origin);
        let function = Function {
            name: name.into(),
            file: shared.map(|(file, _)| file),
            origin: origin.or(origin_of_file).unwrap_or(Origin::Own),
            local_path: None,
        };
        if let Some(known) = self.functions.get(&function) {
            return Arc::clone(known);
        }
        let function = Arc::new(function);
        self.functions.insert(Arc::clone(&function));
        function
    }

    /// The stack of `calls`, which have the outermost first. `None` if there are none.
    pub(super) fn stack<'a>(&mut self, calls: impl IntoIterator<Item = &'a Call>) -> Option<Stack> {
        let mut stack: Option<Stack> = None;
        for call in calls {
            let caller = stack.as_ref();
            let key = (
                caller.map(Stack::identity),
                Arc::as_ptr(&call.function),
                call.line,
            );
            let make = || Stack::new(call.clone(), caller);
            stack = Some(self.stacks.entry(key).or_insert_with(make).clone());
        }
        stack
    }
}
