//! The function, file and line at an address of this process.

mod debug_info;
mod files;
#[cfg(target_os = "linux")]
mod indirect;
mod names;
mod table;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::modules::{Module, Modules, stated_base};
use crate::profile::{Call, Function, Origin};
use debug_info::{DebugInfo, SourceCall};
use files::SourceFiles;
use table::SymbolTable;

/// Without a file to go by, a function is the runtime's if its name begins with one of these.
const RUNTIME_PREFIXES: [&str; 6] = ["core::", "std::", "alloc::", "hashbrown::", "__", "_start"];

/// What has been read of one module's file.
#[derive(Default)]
struct ModuleSymbols {
    stated_base: u64,
    table: SymbolTable,
    debug_info: Option<DebugInfo>,
}

impl ModuleSymbols {
    fn of(module: &Module) -> Self {
        let symbols = module.read(|file| Self {
            stated_base: stated_base(file),
            table: SymbolTable::of(file, module),
            debug_info: DebugInfo::load(&module.path),
        });
        symbols.unwrap_or_default()
    }
}

#[derive(Default)]
pub(super) struct Symbols {
    modules: Modules,
    /// Each module's symbols, by where its code begins.
    by_module: FxHashMap<u64, ModuleSymbols>,
    files: SourceFiles,
    functions: FxHashSet<Arc<Function>>,
}

impl Symbols {
    /// The calls at an address, the outermost first. There is one, and then any that are inlined.
    pub(super) fn calls_at(&mut self, address: u64) -> Vec<Call> {
        let Some(module) = self.modules.at(address).cloned() else {
            return vec![self.call(SourceCall::named("(unknown code)".into()), false, false)];
        };
        let symbols = self
            .by_module
            .entry(module.code.start)
            .or_insert_with(|| ModuleSymbols::of(&module));
        let stated = address
            .wrapping_sub(module.base)
            .wrapping_add(symbols.stated_base);

        let mut found = match &symbols.debug_info {
            Some(debug_info) => debug_info.calls_at(address, stated),
            None => Vec::new(),
        };
        if found.is_empty() {
            found.push(SourceCall::named(String::new()));
        }
        // Line tables alone give a function's name without its module's.
        if !found[0].name.contains("::")
            && let Some(name) = symbols.table.name_at(stated)
        {
            found[0].name = name;
        }

        let mut calls = Vec::new();
        for mut call in found {
            if call.name.is_empty() {
                call.name = format!("({})", module.name);
            }
            calls.push(self.call(call, module.is_program, !calls.is_empty()));
        }
        calls
    }

    fn call(&mut self, source: SourceCall, is_in_program: bool, is_inlined: bool) -> Call {
        let bare_name = source.name.trim_start_matches(['<', '&']);
        let is_runtime = RUNTIME_PREFIXES
            .iter()
            .any(|prefix| bare_name.starts_with(prefix));
        // The C function that starts Rust's runtime has no module in its name.
        let is_entry = source.name == "main";
        let mut function = Function {
            origin: if is_in_program && !is_runtime && !is_entry {
                Origin::WithoutLines
            } else {
                Origin::Runtime
            },
            name: names::plain_name(&source.name),
            file: None,
            local_path: None,
        };
        if let Some(path) = source.path {
            let (file, origin) = self.files.describe(&path);
            function.file = Some(file);
            // Another library's C is the system's, even where that has its line tables installed.
            if is_in_program || path.ends_with(".rs") {
                function.origin = origin;
            }
            function.local_path = Some(path);
        }

        let function = match self.functions.get(&function) {
            Some(known) => Arc::clone(known),
            None => Arc::new(function),
        };
        self.functions.insert(Arc::clone(&function));
        Call {
            function,
            line: source.line,
            is_inlined,
        }
    }
}
