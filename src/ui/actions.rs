//! One list of actions feeds the buttons, the menus and the shortcuts.

use egui::{Key, KeyboardShortcut, Modifiers, Ui};
use strum::VariantArray;

use super::Bench;
use crate::capture::Format;
use crate::session::live::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(super) enum Action {
    PlayOrPause,
    StepBack,
    Step,
    Restart,
    Open,
    SaveCapture,
    SavePreset,
    Quit,
}

impl Action {
    fn describe(self, bench: &Bench) -> (&'static str, Option<KeyboardShortcut>) {
        let key = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
        match self {
            Self::PlayOrPause => (if bench.status.paused { "Play" } else { "Pause" }, key(Modifiers::NONE, Key::F9)),
            Self::StepBack => ("Back", key(Modifiers::NONE, Key::F8)),
            Self::Step => ("Step", key(Modifiers::NONE, Key::F10)),
            Self::Restart => ("Restart", key(Modifiers::NONE, Key::F5)),
            Self::Open => ("Open…", key(Modifiers::COMMAND, Key::O)),
            Self::SaveCapture => ("Save capture…", key(Modifiers::COMMAND, Key::S)),
            Self::SavePreset => ("Save preset…", None),
            Self::Quit => ("Quit", key(Modifiers::COMMAND, Key::Q)),
        }
    }

    fn run(self, bench: &mut Bench) {
        match self {
            Self::PlayOrPause => {
                if bench.status.paused {
                    bench.timeline.follow_game();
                }
                bench.send(Command::Pause(!bench.status.paused));
            }
            Self::StepBack => bench.send(Command::Seek(bench.status.tick.saturating_sub(1))),
            Self::Step => {
                bench.timeline.follow_game();
                bench.send(Command::Step(1));
            }
            Self::Restart => bench.restart(None),
            Self::Open => bench.ask_to_open(),
            Self::SaveCapture => bench.ask_to_export(Format::DEFAULT),
            Self::SavePreset => {
                bench.present_scenario().into_iter().for_each(|scenario| bench.ask_to_save_preset(&scenario))
            }
            Self::Quit => bench.context.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    /// A button with its shortcut as a hint, or in a menu beside it.
    pub fn button(self, ui: &mut Ui, bench: &mut Bench) {
        let (label, shortcut) = self.describe(bench);
        let shortcut = shortcut.map(|shortcut| ui.ctx().format_shortcut(&shortcut));
        let response = match shortcut {
            Some(shortcut) if egui::containers::menu::is_in_menu(ui) => {
                ui.add(egui::Button::new(label).shortcut_text(shortcut))
            }
            Some(shortcut) => ui.add(egui::Button::new(label).min_size(egui::vec2(44.0, 0.0))).on_hover_text(shortcut),
            None => ui.button(label),
        };
        if response.clicked() {
            self.run(bench);
        }
    }

    pub fn run_shortcuts(bench: &mut Bench) {
        for action in Self::VARIANTS {
            if action
                .describe(bench)
                .1
                .is_some_and(|shortcut| bench.context.input_mut(|input| input.consume_shortcut(&shortcut)))
            {
                action.run(bench);
            }
        }
    }
}

impl Bench {
    /// Starts over with the knobs as they are, except those that the preset itself moves.
    pub(super) fn restart(&mut self, seed: Option<u64>) {
        if let Some(live) = &self.live {
            self.start(
                live.scenario.restarted(&self.status.settings, seed),
                self.status.paused && self.status.trouble.is_none(),
            );
        }
    }
}
