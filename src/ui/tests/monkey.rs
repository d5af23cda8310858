//! Random clicks, drags, keys and sizes.

use std::collections::HashSet;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2, pos2, vec2};
use egui_kittest::kittest::Queryable;
use rand::{RngExt, SeedableRng};
use tempfile::tempdir;

use super::harness::{Window, drag_events, open, open_every_panel, shows_text, tab_groups};
use crate::prelude::SimRng;
use crate::testing::wait_until;
use crate::ui::app::WINDOW_SIZE;

const USUAL_MOVES: usize = 700;
const MOVES_WITH_CHOSEN_SEED: usize = 6000;

const KEYS: [Key; 14] = [
    Key::F1,
    Key::F5,
    Key::F6,
    Key::F7,
    Key::F8,
    Key::F9,
    Key::F10,
    Key::Escape,
    Key::Tab,
    Key::Space,
    Key::W,
    Key::ArrowLeft,
    Key::ArrowDown,
    Key::Backspace,
];
const TEXTS: [&str; 4] = ["7", "-1", "nan", "é"];
const WINDOW_SIZES: [Vec2; 6] = [
    vec2(0.0, 0.0),
    vec2(130.0, 900.0),
    vec2(700.0, 160.0),
    vec2(1280.0, 800.0),
    vec2(1280.0, 800.0),
    vec2(1920.0, 1080.0),
];

struct Monkey {
    rng: SimRng,
    window_size: Vec2,
}

impl Monkey {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len())]
    }

    fn pick_position(&mut self) -> Pos2 {
        let x = self.rng.random_range(0.0..=self.window_size.x);
        let y = self.rng.random_range(0.0..=self.window_size.y);
        pos2(x, y)
    }

    /// Does one thing to the window, and runs its frames.
    fn make_move(&mut self, window: &mut Window) {
        let from = self.pick_position();
        let to = self.pick_position();
        let drag_from =
            |start: Pos2, button| drag_events(button, &[start, start.lerp(to, 0.5), to]);
        let tabs: Vec<Pos2> = window
            .query_all_by_label_contains(" tab")
            .map(|tab| tab.rect().center())
            .collect();

        let events = match self.rng.random_range(0..20) {
            0..8 => drag_events(PointerButton::Primary, &[from]),
            8 => drag_from(to, PointerButton::Secondary),
            9..12 => drag_from(from, PointerButton::Primary),
            12 if !tabs.is_empty() => drag_from(self.pick(&tabs), PointerButton::Primary),
            13 => vec![Event::MouseWheel {
                unit: egui::MouseWheelUnit::Point,
                delta: (to - from) * 3.0,
                modifiers: Modifiers::NONE,
            }],
            14 => vec![Event::Text(self.pick(&TEXTS).into())],
            15 => {
                self.window_size = self.pick(&WINDOW_SIZES);
                window.set_size(self.window_size);
                Vec::new()
            }
            // The key that goes up need not be the one that went down.
            _ => vec![self.key_event(true), self.key_event(false)],
        };
        for event in events {
            window.event(event);
        }
        window.step();
    }

    fn key_event(&mut self, pressed: bool) -> Event {
        Event::Key {
            key: self.pick(&KEYS),
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        }
    }
}

/// The monkey must neither browse this machine with a file dialog, nor attach to whatever listens
/// on it.
fn close_dialogs_that_reach_outside(window: &mut Window) {
    // A dialog that the last move asked for is shown in the next frame.
    window.step();
    wait_until(|| {
        let is_open = shows_text(window, "🚫 Cancel") || shows_text(window, "Watch the program");
        if is_open {
            window.key_press(Key::Escape);
            window.step();
        }
        !is_open
    });
}

/// `FRAMELAB_MONKEY=SEED` runs another seed, for longer.
#[test]
fn a_monkey_cannot_make_the_window_panic() {
    let (seed, moves) = match std::env::var("FRAMELAB_MONKEY") {
        Ok(seed) => (seed.parse().unwrap(), MOVES_WITH_CHOSEN_SEED),
        Err(_) => (1, USUAL_MOVES),
    };
    let mut monkey = Monkey {
        rng: SimRng::seed_from_u64(seed),
        window_size: WINDOW_SIZE.into(),
    };
    let folder = tempdir().unwrap();
    let mut window = open("tanks", &[], 30);
    open_every_panel(&mut window);

    let mut layouts = HashSet::new();
    for _ in 0..moves {
        window.state_mut().state.folder = folder.path().into();
        close_dialogs_that_reach_outside(&mut window);
        monkey.make_move(&mut window);

        if let Some(trouble) = &window.state().state.target.status.progress.trouble {
            assert!(!trouble.to_string().contains("panicked"), "{trouble}");
        }
        layouts.insert(tab_groups(&window));
    }
    assert!(layouts.len() > 2, "the monkey docked nothing");
}
