//! One list of actions feeds the buttons, the menus, the shortcuts and the palette.

use egui::{Key, KeyboardShortcut, Modifiers, Ui};
use strum::VariantArray;

use super::Bench;
use super::dialogs::Dialog;
use crate::capture::{Attachment, Format};
use crate::session::live::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(super) enum Action {
    PlayOrPause,
    StepBack,
    Step,
    Restart,
    PreviousSpike,
    NextSpike,
    Open,
    Attach,
    SaveCapture,
    Record,
    SavePreset,
    ResetLayout,
    Mute,
    Palette,
    Shortcuts,
    Guide,
    Quit,
}

impl Action {
    pub fn describe(self, bench: &Bench) -> (&'static str, Option<KeyboardShortcut>) {
        let key = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
        match self {
            Self::PlayOrPause => (
                if bench.status.paused { "Play" } else { "Pause" },
                key(Modifiers::NONE, Key::F9),
            ),
            Self::StepBack => ("Back", key(Modifiers::NONE, Key::F8)),
            Self::Step => ("Step", key(Modifiers::NONE, Key::F10)),
            Self::Restart => ("Restart", key(Modifiers::NONE, Key::F5)),
            Self::PreviousSpike => ("Previous spike", key(Modifiers::NONE, Key::F6)),
            Self::NextSpike => ("Next spike", key(Modifiers::NONE, Key::F7)),
            Self::Open => ("Open…", key(Modifiers::COMMAND, Key::O)),
            Self::Attach => ("Attach to a program…", None),
            Self::SaveCapture => ("Save capture…", key(Modifiers::COMMAND, Key::S)),
            Self::Record => (
                if bench.is_recording() {
                    "Stop recording"
                } else {
                    "Record to a file…"
                },
                key(Modifiers::COMMAND, Key::R),
            ),
            Self::SavePreset => ("Save preset…", None),
            Self::ResetLayout => ("Reset layout", None),
            Self::Mute => (
                if bench.preferences.is_muted {
                    "Unmute"
                } else {
                    "Mute"
                },
                key(Modifiers::COMMAND, Key::M),
            ),
            Self::Palette => ("Command palette", key(Modifiers::COMMAND, Key::P)),
            Self::Shortcuts => ("Shortcuts", key(Modifiers::NONE, Key::F1)),
            Self::Guide => ("First steps", None),
            Self::Quit => ("Quit", key(Modifiers::COMMAND, Key::Q)),
        }
    }

    pub fn run(self, bench: &mut Bench) {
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
            Self::PreviousSpike | Self::NextSpike => {
                let from = bench.timeline.selection.as_ref().map(|range| range.start);
                let found = match self {
                    Self::NextSpike => bench
                        .alerts
                        .spike_frames()
                        .find(|&frame| from.is_none_or(|from| frame > from)),
                    _ => bench
                        .alerts
                        .spike_frames()
                        .rfind(|&frame| from.is_none_or(|from| frame < from)),
                };
                if let Some(frame) = found {
                    bench.go_to(frame);
                }
            }
            Self::Open => bench.ask_for_file("Open a preset or a capture", |bench, path| {
                bench.open(&path.to_string_lossy())
            }),
            Self::Attach => bench.dialog = Some(Dialog::Attach(Attachment::DEFAULT_ADDRESS.into())),
            Self::SaveCapture => bench.ask_to_export(Format::Framelab),
            Self::Record if bench.is_recording() => bench.stop_recording(),
            Self::Record => bench.ask_to_save(
                "Record to a file",
                Format::Framelab.names().0,
                Bench::record_to,
            ),
            Self::SavePreset => bench
                .present_scenario()
                .into_iter()
                .for_each(|scenario| bench.ask_to_save_preset(&scenario)),
            Self::ResetLayout => bench.wants_default_layout = true,
            Self::Mute => bench.preferences.is_muted ^= true,
            Self::Palette => bench.dialog = Some(Dialog::Palette(Default::default())),
            Self::Shortcuts => bench.dialog = Some(Dialog::Shortcuts),
            Self::Guide => bench.preferences.shows_guide = true,
            Self::Quit => bench
                .context
                .send_viewport_cmd(egui::ViewportCommand::Close),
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
            Some(shortcut) => ui
                .add(egui::Button::new(label).min_size(egui::vec2(44.0, 0.0)))
                .on_hover_text(shortcut),
            None => ui.button(label),
        };
        if response.clicked() {
            self.run(bench);
        }
    }

    pub fn run_shortcuts(bench: &mut Bench) {
        if bench.has_dialog() {
            return;
        }
        for action in Self::VARIANTS {
            if action.describe(bench).1.is_some_and(|shortcut| {
                bench
                    .context
                    .input_mut(|input| input.consume_shortcut(&shortcut))
            }) {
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
                live.scenario
                    .restarted(&self.status.lasting_settings(), seed),
                self.status.paused && self.status.trouble.is_none(),
            );
        }
    }
}
