use framelab::{CountingAllocator, Workbench};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> std::process::ExitCode {
    // Without a runtime folder, Mesa's search for a Wayland display prints an error that means nothing here.
    let is_unset = |name| std::env::var_os(name).is_none();
    if cfg!(target_os = "linux")
        && ["XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY"]
            .into_iter()
            .all(is_unset)
    {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
    Workbench::built_in().run()
}
