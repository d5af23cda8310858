//! Lines and inlined calls, from DWARF or, for Microsoft's linker, from a PDB file.

use std::path::Path;

/// A call as debug information gives it.
pub(super) struct SourceCall {
    /// It is empty if only the line is known.
    pub name: String,
    pub path: Option<String>,
    pub line: u32,
}

impl SourceCall {
    pub(super) fn named(name: String) -> Self {
        Self {
            name,
            path: None,
            line: 0,
        }
    }
}

#[cfg(not(target_env = "msvc"))]
pub(super) struct DebugInfo(addr2line::Loader);

#[cfg(not(target_env = "msvc"))]
impl DebugInfo {
    pub(super) fn load(path: &Path) -> Option<Self> {
        addr2line::Loader::new(path).ok().map(Self)
    }

    /// The calls at an address, the outermost first. `stated` is the address as its file gives it.
    pub(super) fn calls_at(&self, _address: u64, stated: u64) -> Vec<SourceCall> {
        let mut calls = Vec::new();
        let Ok(mut frames) = self.0.find_frames(stated) else {
            return calls;
        };
        while let Ok(Some(frame)) = frames.next() {
            let name = frame
                .function
                .as_ref()
                .and_then(|name| name.demangle().ok());
            let mut call = SourceCall::named(name.unwrap_or_default().into_owned());
            if let Some(location) = frame.location {
                call.path = location.file.map(String::from);
                call.line = location.line.unwrap_or(0);
            }
            calls.push(call);
        }
        calls.reverse();
        calls
    }
}

/// The system's debug helper finds and reads the PDB files.
#[cfg(target_env = "msvc")]
pub(super) struct DebugInfo;

#[cfg(target_env = "msvc")]
impl DebugInfo {
    pub(super) fn load(_path: &Path) -> Option<Self> {
        Some(Self)
    }

    /// The calls at an address, the outermost first.
    pub(super) fn calls_at(&self, address: u64, _stated: u64) -> Vec<SourceCall> {
        let mut calls = Vec::new();
        // It takes a return address, and looks up the byte before it.
        let return_address = std::ptr::without_provenance_mut(address as usize + 1);
        backtrace::resolve(return_address, |symbol| {
            calls.push(SourceCall {
                name: symbol
                    .name()
                    .map(|name| format!("{name:#}"))
                    .unwrap_or_default(),
                path: symbol
                    .filename()
                    .map(|path| path.to_string_lossy().into_owned()),
                line: symbol.lineno().unwrap_or(0),
            });
        });
        calls.reverse();
        calls
    }
}
