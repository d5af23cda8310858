//! Named figures that a frame reports beside its timings.

use std::collections::BTreeMap;

use parking_lot::Mutex;

/// Room is kept for this many counters, since counting must not allocate within a tick.
const RESERVED_COUNTERS: usize = 64;

/// The named figures of one frame.
#[derive(Clone, Debug, Default)]
pub struct Counters {
    values: Vec<(&'static str, f64)>,
}

impl Counters {
    /// Sets a figure for this frame.
    pub fn set(&mut self, name: &'static str, value: f64) {
        *self.value_mut(name) = value;
    }

    /// Adds to a figure, for what accumulates over a frame's ticks.
    pub fn add(&mut self, name: &'static str, value: f64) {
        *self.value_mut(name) += value;
    }

    /// The name of the counter of one system's allocations. Each name is leaked only once.
    pub(crate) fn allocations_of(system: &str) -> &'static str {
        static NAMES: Mutex<BTreeMap<String, &str>> = Mutex::new(BTreeMap::new());
        NAMES
            .lock()
            .entry(system.to_owned())
            .or_insert_with(|| format!("allocations.{system}").leak())
    }

    /// Takes out each name and value.
    #[cfg(feature = "player")]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (&'static str, f64)> {
        self.values.drain(..)
    }

    /// Forgets the figures, and makes room for those of a frame.
    #[cfg(feature = "player")]
    pub(crate) fn clear(&mut self) {
        self.values.clear();
        self.values.reserve(RESERVED_COUNTERS);
    }

    /// The value of the counter `name`, which starts at zero.
    fn value_mut(&mut self, name: &'static str) -> &mut f64 {
        let (_, value) = match self.values.iter().position(|(known, _)| *known == name) {
            Some(index) => &mut self.values[index],
            None => self.values.push_mut((name, 0.0)),
        };
        value
    }
}
