//! The program's file and the libraries that it has loaded.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use findshlibs::{Segment, SharedLibrary, TargetSharedLibrary};
use object::{Object, ObjectSegment, ReadCache};

/// Code that is made at run time is in no module, and must not cause a search with every sample.
const SEARCH_PERIOD: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub(super) struct Module {
    /// The file's name, without its folder.
    pub name: String,
    pub path: PathBuf,
    /// Where its code is in memory.
    pub code: Range<u64>,
    /// Where in memory the address is that [`stated_base`] gives for its file.
    pub base: u64,
    pub is_program: bool,
}

pub(super) type ObjectFile<'a> = object::File<'a, &'a ReadCache<File>>;

impl Module {
    fn of(library: &TargetSharedLibrary<'_>) -> Option<Self> {
        let mut code: Option<Range<u64>> = None;
        for segment in library.segments().filter(Segment::is_code) {
            let start = segment.actual_virtual_memory_address(library).0 as u64;
            let end = start + segment.len() as u64;
            code = Some(match code {
                Some(code) => code.start.min(start)..code.end.max(end),
                None => start..end,
            });
        }
        let code = code?;
        let is_program = code.contains(&(stated_base as *const ()).addr().try_into().ok()?);

        let mut path = PathBuf::from(library.name());
        let name = path.file_name()?.to_string_lossy().into_owned();
        if cfg!(target_os = "linux") && Some(&path) == std::env::current_exe().ok().as_ref() {
            // This is still the running program after a rebuild has replaced its file.
            path = Path::new("/proc/self/exe").into();
        }
        let base = if cfg!(target_os = "macos") {
            library.actual_load_addr().0
        } else {
            library.virtual_memory_bias().0
        };
        Some(Self {
            name,
            path,
            code,
            base: base as u64,
            is_program,
        })
    }

    /// Gives the module's file to `read`. `None` if it has none that can be read.
    pub(super) fn read<T>(&self, read: impl FnOnce(&ObjectFile<'_>) -> T) -> Option<T> {
        let cache = ReadCache::new(File::open(&self.path).ok()?);
        let file = object::File::parse(&cache).ok()?;
        Some(read(&file))
    }
}

/// The address that a file's others are counted from.
pub(super) fn stated_base(file: &ObjectFile<'_>) -> u64 {
    let mut segments = file.segments();
    match segments.find(|segment| segment.name() == Ok(Some("__TEXT"))) {
        Some(text) => text.address(),
        None => file.relative_address_base(),
    }
}

#[derive(Default)]
pub(super) struct Modules {
    known: Vec<Module>,
    last_search: Option<Instant>,
}

impl Modules {
    /// The module whose code `address` is in.
    pub(super) fn at(&mut self, address: u64) -> Option<&Module> {
        let has_it = |module: &Module| module.code.contains(&address);
        let may_search = self
            .last_search
            .is_none_or(|last| last.elapsed() > SEARCH_PERIOD);
        if !self.known.iter().any(has_it) && may_search {
            self.last_search = Some(Instant::now());
            self.known.clear();
            TargetSharedLibrary::each(|library| self.known.extend(Module::of(library)));
        }
        self.known.iter().find(|module| has_it(module))
    }
}
