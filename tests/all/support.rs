use std::alloc::{GlobalAlloc, Layout};
use std::path::Path;
use std::time::{Duration, Instant};

use framelab::CountingAllocator;
use framelab::capture::{Author, Capture, Event, Report};
use framelab::engine::{Input, KnobValues};
use framelab::instrument::Allocated;
use framelab::session::{Catalog, Headless, Runner, Scenario, Simulation};

pub fn scenario(preset: &str, assignments: &[&str]) -> Scenario {
    Catalog::built_in()
        .load(preset)
        .unwrap()
        .with(assignments)
        .unwrap()
}

/// This binary, set to run one ignored test in a process of its own.
pub fn alone(test: &str) -> std::process::Command {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--ignored", "--nocapture"]);
    command
}

pub fn settings(scenario: &Scenario, assignments: &[&str]) -> KnobValues {
    assignments
        .iter()
        .map(|assignment| scenario.kind.knobs.parse(assignment).unwrap())
        .collect()
}

pub fn capture(scenario: &Scenario, ticks: u64) -> Capture {
    let finished = Headless::of(ticks).run(scenario);
    assert_eq!(finished.halt, None);
    finished.capture
}

pub fn report(preset: &str, assignments: &[&str], ticks: u64) -> Report {
    capture(&scenario(preset, assignments), ticks).report()
}

pub fn hash(scenario: &Scenario, ticks: u64) -> String {
    capture(scenario, ticks).report().state_hash.unwrap()
}

thread_local! { static NOW_NS: std::cell::Cell<i64> = const { std::cell::Cell::new(0) }; }

/// A clock that moves only when this thread says that it has [`spent`] time.
pub fn fake_now_ns() -> i64 {
    NOW_NS.get()
}

pub fn spent(ms: f64) {
    NOW_NS.set(NOW_NS.get() + (ms * 1e6).round() as i64);
}

/// Waits for another thread. The limit is only there to end a test that hangs.
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "gave up waiting"
        );
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> serde_json::Value {
        assert_eq!(self.code, 0, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, parts: &[&str]) {
        assert_eq!(self.code, 2, "{}", self.stderr);
        assert!(
            parts.iter().all(|part| self.stderr.contains(part)),
            "{parts:?} are not all in: {}",
            self.stderr
        );
    }
}

/// Runs the real binary in `folder`, with no display.
pub fn framelab(folder: impl AsRef<Path>, arguments: &str) -> Ran {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_framelab"));
    let output = command
        .current_dir(&folder)
        .args(arguments.split(' ').filter(|word| !word.is_empty()))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran {
        code: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

pub fn start(preset: &str, assignments: &[&str]) -> Simulation {
    Runner::start(
        &scenario(preset, assignments),
        puffin::now_ns,
        Default::default(),
    )
    .unwrap()
    .simulation
}

pub fn play(game: &mut Simulation, input: Input, ticks: u32) -> serde_json::Value {
    game.inject(Author::User, Event::Input(Some(input)))
        .unwrap();
    (0..ticks).for_each(|_| game.step().unwrap());
    game.world.state()
}

/// Changes some fields of one entity, as the inspector does.
pub fn edit(game: &mut Simulation, pool: usize, row: usize, changes: serde_json::Value) {
    let (handle, mut fields) = (
        game.world.pool(pool).handle(row),
        game.world.pool(pool).fields(row),
    );
    changes
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, value)| fields[name] = value.clone());
    game.inject(
        Author::User,
        Event::Edit(game.kind.pools[pool].0.into(), handle, fields, None),
    )
    .unwrap();
}

/// The items that every test game has alike.
macro_rules! bare_game {
    ($name:literal) => {
        const NAME: &'static str = $name;
        type Cosmetic = ();

        fn framing(&self, _: f32) -> Framing {
            Framing::whole([0.0, 0.0, 64.0, 64.0].into())
        }
    };
}
pub(crate) use bare_game;

/// Every reading takes a little time, so that time passes in games that spend none.
pub fn pretend(seconds: f64) -> framelab::experiment::Allowance {
    let clock = || {
        spent(0.0001);
        fake_now_ns()
    };
    framelab::experiment::Allowance {
        clock: Some(clock),
        ..framelab::experiment::Allowance::seconds(seconds)
    }
}

thread_local! { static PEAK_BYTES: std::cell::Cell<i64> = const { std::cell::Cell::new(0) }; }

/// The counting allocator, which also notes the most that each thread has held.
pub struct PeakAllocator;

fn note_peak() {
    PEAK_BYTES.set(
        PEAK_BYTES
            .get()
            .max(Allocated::so_far().unwrap_or_default().net_bytes),
    );
}

// SAFETY: every call goes to the counting allocator unchanged.
unsafe impl GlobalAlloc for PeakAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { CountingAllocator.alloc(layout) };
        note_peak();
        block
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { CountingAllocator.alloc_zeroed(layout) };
        note_peak();
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let block = unsafe { CountingAllocator.realloc(block, layout, size) };
        note_peak();
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { CountingAllocator.dealloc(block, layout) }
    }
}

/// Runs `work`, and also returns the most that this thread held meanwhile beyond what it held before.
pub fn with_peak_bytes<R>(work: impl FnOnce() -> R) -> (R, i64) {
    let before = Allocated::so_far().unwrap().net_bytes;
    PEAK_BYTES.set(before);
    let result = work();
    (result, PEAK_BYTES.get() - before)
}
