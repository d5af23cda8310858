//! The probe's calls that return a knob's value.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::target::WriteTarget;
use super::{Amount, Probe};
use crate::link::{Assignment, Declaration, Role, Values};

/// A workload without an upper limit gets this one, below which an `f64` holds every whole number.
const MOST_AMOUNT: f64 = 1e15;

impl Probe {
    /// The way to do something in this frame. Its first use declares the knob, and its first choice
    /// is the default. Ask in every frame, so that the workbench can switch it as the game plays.
    ///
    /// # Panics
    /// If there are no choices.
    #[inline]
    pub fn technique<T: Clone + Display>(&mut self, name: &str, choices: impl AsRef<[T]>) -> T {
        self.choose(name, Role::Technique, choices.as_ref())
    }

    /// The level of quality to use in this frame. The choices go from the best, which is the
    /// default, to the cheapest. The optimiser may move the knob. It learns fastest if a scope of
    /// the knob's name holds the work that the knob changes.
    ///
    /// # Panics
    /// If there are no choices.
    #[inline]
    pub fn quality<T: Clone + Display>(&mut self, name: &str, choices: impl AsRef<[T]>) -> T {
        self.choose(name, Role::Quality, choices.as_ref())
    }

    #[inline]
    fn choose<T: Clone + Display>(&mut self, name: &str, role: Role, choices: &[T]) -> T {
        let Some(default) = choices.first() else {
            panic!("the knob `{name}` has no choices");
        };
        let Some(collector) = &mut self.collector else {
            return default.clone();
        };
        let position = collector.knobs.read(name, || Declaration {
            name: name.into(),
            role,
            values: Values::Choices(choices.iter().map(T::to_string).collect()),
            default: 0.0,
        });
        choices.get(position as usize).unwrap_or(default).clone()
    }

    /// How much of something there is to be in this frame, such as enemies. A default that is
    /// not finite makes no knob.
    #[inline]
    pub fn workload<T: Amount>(&mut self, name: &str, limits: RangeInclusive<T>, default: T) -> T {
        let Some(collector) = &mut self.collector else {
            return default;
        };
        if !default.is_finite() {
            return default;
        }
        let number = collector.knobs.read(name, || {
            let default = default.to_f64();
            let low = limits.start().to_f64().max(-MOST_AMOUNT).min(default);
            let high = limits.end().to_f64().min(MOST_AMOUNT).max(default);
            Declaration {
                name: name.into(),
                role: Role::Workload,
                values: Values::Range {
                    limits: low..=high,
                    is_whole: T::IS_WHOLE,
                },
                default,
            }
        });
        T::from_f64(number)
    }

    /// Sets a knob from the game's side, as when the player has changed it in a menu. A value that
    /// the knob does not take is passed over.
    pub fn set(&mut self, name: &str, value: impl Display) {
        if let Some(collector) = &mut self.collector {
            collector.knobs.set(&Assignment {
                knob: name.into(),
                value: value.to_string(),
            });
        }
    }

    /// Has the optimiser move the [quality](Self::quality) knobs so that a frame's work stays within
    /// `budget_ms`. It needs no workbench, so it can stay on in a shipped game. Call it once, and
    /// again when the budget changes. It turns puffin's scopes on.
    pub fn optimise(&mut self, budget_ms: f64) {
        if self.collector.is_none() {
            *self = Self::start(WriteTarget::Nowhere);
        }
        if let Some(collector) = &mut self.collector {
            collector.quality.switch_on(budget_ms, &mut collector.knobs);
        }
    }
}
