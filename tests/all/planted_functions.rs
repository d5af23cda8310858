//! A game whose functions take known shares of its time. The benchmarks use it too.

use std::hint::black_box;

use framelab::prelude::*;

/// The loop that every planted function runs. The line of its use is the line of its samples.
#[collapse_debuginfo(yes)]
macro_rules! spin {
    ($steps:expr) => {{
        let mut state = 1_u64;
        for step in 0..$steps {
            state = black_box(state ^ step).wrapping_mul(31);
        }
        state
    }};
}

/// Each planted function's name, its share, and the text of the line that takes its time.
pub const PLANTED: [(&str, f64, &str); 3] = [
    ("called", 0.6, "spin!(6 * tenth)"),
    ("inlined", 0.3, "spin!(3 * tenth)"),
    ("on_worker", 0.1, "spin!(tenth)"),
];

/// The number of the line of this file that holds only `text`.
pub fn line_of(text: &str) -> u32 {
    let mut lines = include_str!("planted_functions.rs").lines();
    let position = lines.position(|line| line.trim() == text);
    position.expect("a line of this file") as u32 + 1
}

#[inline(never)]
fn called(tenth: u64) -> u64 {
    spin!(6 * tenth)
}

#[inline(always)]
fn inlined(tenth: u64) -> u64 {
    spin!(3 * tenth)
}

#[inline(never)]
fn on_worker(tenth: u64) -> u64 {
    spin!(tenth)
}

#[inline(never)]
fn extra(steps: u64) -> u64 {
    spin!(steps + 1)
}

#[inline(never)]
fn litter(count: u32) {
    for _ in 0..count {
        black_box(Vec::<u8>::with_capacity(100));
    }
}

#[derive(Clone, serde::Serialize)]
pub struct Planted(u64);

#[derive(Clone)]
pub struct Load {
    /// A tenth of a tick's work, in steps of the loop.
    tenth: u32,
    /// How many more tenths the function `extra` takes in every tick.
    extra_tenths: u32,
    /// How many it takes in every 40th tick.
    spike_tenths: u32,
    litter: u32,
}

impl Default for Load {
    fn default() -> Self {
        Self {
            tenth: 500_000,
            extra_tenths: 0,
            spike_tenths: 0,
            litter: 0,
        }
    }
}

impl Planted {
    fn work(&mut self, tick: &mut Tick<'_, Self>) {
        let tenth = u64::from(tick.settings.tenth);
        let worker = std::thread::spawn(move || on_worker(tenth));
        self.0 ^= called(tenth);
        self.0 ^= inlined(tenth);
        self.0 ^= worker.join().expect("it does not panic");
    }

    fn chores(&mut self, tick: &mut Tick<'_, Self>) {
        let mut tenths = tick.settings.extra_tenths;
        if tick.number % 40 == 20 {
            tenths += tick.settings.spike_tenths;
        }
        black_box(extra(u64::from(tenths) * u64::from(tick.settings.tenth)));
        litter(tick.settings.litter);
    }
}

impl Game for Planted {
    const NAME: &'static str = "planted";
    type Settings = Load;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.technique("tenth", 1..=10_000_000, |load| &mut load.tenth);
        d.technique("extra", 0..=100, |load| &mut load.extra_tenths);
        d.technique("spike", 0..=1000, |load| &mut load.spike_tenths);
        d.technique("litter", 0..=1000, |load| &mut load.litter);
        d.system("work", Self::work);
        d.system("chores", Self::chores);
    }

    fn new(seed: u64, _: &Load) -> Self {
        Self(seed)
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole([0.0, 0.0, 64.0, 64.0].into())
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}
