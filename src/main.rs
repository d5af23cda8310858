use framelab::{CountingAllocator, Workbench};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> std::process::ExitCode {
    Workbench::built_in().run()
}
