//! The `framelab` program: the workbench with the built-in games.

use framelab::{CountingAllocator, Workbench};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> std::process::ExitCode {
    // Without a runtime folder, Mesa's search for a Wayland display prints an error that means
    // nothing here.
    if cfg!(target_os = "linux") && has_no_desktop() {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
    Workbench::built_in().run()
}

/// Whether the environment names neither a runtime folder nor a display.
fn has_no_desktop() -> bool {
    ["XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY"]
        .into_iter()
        .all(|name| std::env::var_os(name).is_none())
}
