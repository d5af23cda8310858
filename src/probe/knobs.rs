//! The knobs that a program has declared by using them.

use crate::governor::Restriction;
use crate::link::{Assignment, Declaration, KnobState, Values};

/// A program that makes a knob for each entity would be slowed by looking them up.
const MAX_KNOBS: usize = 256;

pub(super) struct Knob {
    pub declaration: Declaration,
    /// What the user or the optimiser has set.
    pub value: f64,
    pub restriction: Restriction,
    /// What an experiment is trying in place of `value`.
    tried: Option<f64>,
    /// What the program got when it last asked.
    last_read: f64,
}

impl Knob {
    pub(super) fn in_force(&self) -> f64 {
        self.tried.unwrap_or(self.value)
    }

    /// The value that `text` stands for, if the knob takes it.
    fn parse(&self, text: &str) -> Option<f64> {
        match &self.declaration.values {
            Values::Choices(labels) => {
                let exact = labels.iter().position(|label| label == text);
                let in_any_case = || {
                    labels
                        .iter()
                        .position(|label| label.eq_ignore_ascii_case(text))
                };
                exact.or_else(in_any_case).map(|position| position as f64)
            }
            Values::Range { limits, is_whole } => {
                let number: f64 = text.parse().ok()?;
                let is_taken = limits.contains(&number) && (!is_whole || number.fract() == 0.0);
                if is_taken { Some(number) } else { None }
            }
        }
    }
}

#[derive(Default)]
pub(super) struct KnobTable {
    knobs: Vec<Knob>,
    /// What has been set for knobs that are not declared yet.
    early_settings: Vec<Assignment>,
    /// What has been set since, for knobs that have not been used yet.
    own_early_settings: Vec<Assignment>,
    has_changed: bool,
}

impl KnobTable {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Knob> {
        self.knobs.iter()
    }

    pub(super) fn find(&mut self, name: &str) -> Option<&mut Knob> {
        self.knobs
            .iter_mut()
            .find(|knob| knob.declaration.name == name)
    }

    /// The value to use now. `declare` is called only at the knob's first use.
    pub(super) fn read(&mut self, name: &str, declare: impl FnOnce() -> Declaration) -> f64 {
        if let Some(knob) = self.find(name) {
            knob.last_read = knob.in_force();
            return knob.last_read;
        }
        self.add(declare())
    }

    #[cold]
    fn add(&mut self, declaration: Declaration) -> f64 {
        let mut knob = Knob {
            value: declaration.default,
            restriction: Restriction::default(),
            tried: None,
            last_read: declaration.default,
            declaration,
        };
        // What the workbench was started with comes last, and so prevails.
        for setting in self.own_early_settings.iter().chain(&self.early_settings) {
            if setting.knob.eq_ignore_ascii_case(&knob.declaration.name)
                && let Some(value) = knob.parse(&setting.value)
            {
                knob.value = value;
                knob.last_read = value;
            }
        }

        let value = knob.value;
        if self.knobs.len() < MAX_KNOBS {
            self.knobs.push(knob);
            self.has_changed = true;
        }
        value
    }

    pub(super) fn start_with(&mut self, settings: Vec<Assignment>) {
        self.early_settings = settings;
    }

    /// Sets a knob, now or at its first use. A value that it does not take is passed over.
    pub(super) fn set(&mut self, assignment: &Assignment) {
        let Some(knob) = self.find(&assignment.knob) else {
            self.own_early_settings
                .retain(|earlier| earlier.knob != assignment.knob);
            if self.own_early_settings.len() < MAX_KNOBS {
                self.own_early_settings.push(assignment.clone());
            }
            return;
        };
        if let Some(value) = knob.parse(&assignment.value) {
            knob.value = value;
            self.has_changed = true;
        }
    }

    /// Puts `settings` in force in place of any that were being tried.
    pub(super) fn try_out(&mut self, settings: &[Assignment]) {
        for knob in &mut self.knobs {
            let setting = settings
                .iter()
                .find(|setting| setting.knob == knob.declaration.name);
            knob.tried = setting.and_then(|setting| knob.parse(&setting.value));
        }
    }

    /// Whether the program has yet to ask for a value that is being tried.
    pub(super) fn has_unread_trial(&self) -> bool {
        self.knobs
            .iter()
            .any(|knob| knob.tried.is_some_and(|tried| tried != knob.last_read))
    }

    /// Every knob, if one has been declared or set since the last call.
    pub(super) fn take_change(&mut self) -> Option<Vec<KnobState>> {
        if !self.has_changed {
            return None;
        }
        self.has_changed = false;
        let state_of = |knob: &Knob| KnobState {
            declaration: knob.declaration.clone(),
            value: knob.value,
        };
        Some(self.knobs.iter().map(state_of).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_knob_that_is_set_before_its_first_use_starts_at_that_value() {
        let mut knobs = KnobTable::default();
        knobs.set(&Assignment {
            knob: "shadows".into(),
            value: "low".into(),
        });
        let declare = || Declaration {
            name: "shadows".into(),
            role: crate::link::Role::Technique,
            values: Values::Choices(vec!["high".into(), "low".into()]),
            default: 0.0,
        };
        assert_eq!(knobs.read("shadows", declare), 1.0);
    }
}
