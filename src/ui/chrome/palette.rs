//! Every action, panel, preset and technique, found by typing.

use std::ops::ControlFlow;

use egui::{Key, Modifiers, Theme, Ui};
use strum::VariantArray;

use crate::format::printable;
use crate::ui::action::Action;
use crate::ui::command::{Command, FileCommand, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::panel_id::PanelId;
use crate::ui::widgets::note;
use crate::ui::workspace::Workspace;

const ROWS: usize = 12;

struct Entry {
    label: String,
    command: Command,
}

#[derive(Default)]
pub(in crate::ui) struct Palette {
    typed: String,
    /// The row that Enter would run.
    chosen: usize,
}

impl Palette {
    /// Breaks once an entry has been picked.
    pub(super) fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) -> ControlFlow<()> {
        // These are taken before the text field can have them.
        let take_key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let is_entered = take_key(Key::Enter);
        if take_key(Key::ArrowDown) {
            self.chosen += 1;
        }
        if take_key(Key::ArrowUp) {
            self.chosen = self.chosen.saturating_sub(1);
        }

        ui.set_width(420.0);
        let field = egui::TextEdit::singleline(&mut self.typed)
            .hint_text("Type a command, panel, preset or setting")
            .desired_width(f32::INFINITY);
        let field = ui.add(field);
        field.request_focus();
        if field.changed() {
            self.chosen = 0;
        }

        let entries = matching_entries(viewer, &self.typed);
        self.chosen = self.chosen.min(entries.len().saturating_sub(1));
        if entries.is_empty() {
            note(ui, "Nothing matches.");
        }
        for (row, entry) in entries.into_iter().enumerate() {
            let is_chosen = row == self.chosen;
            let is_clicked = ui
                .selectable_label(is_chosen, printable(&entry.label))
                .clicked();
            if is_clicked || (is_chosen && is_entered) {
                viewer.send(entry.command);
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }
}

/// The first entries whose labels hold every word that was typed.
fn matching_entries(viewer: ViewerContext<'_>, typed: &str) -> Vec<Entry> {
    let typed = typed.to_lowercase();
    let mut entries = all_entries(viewer);
    entries.retain(|entry| {
        let label = entry.label.to_lowercase();
        typed.split_whitespace().all(|word| label.contains(word))
    });
    entries.truncate(ROWS);
    entries
}

fn all_entries(viewer: ViewerContext<'_>) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut add = |label: String, command: Command| entries.push(Entry { label, command });
    for action in Action::all() {
        let offer = action.offer(&viewer);
        if offer.is_possible(&viewer) {
            add(offer.label, action.into());
        }
    }
    for &panel in PanelId::VARIANTS {
        add(format!("Show {panel}"), Command::ShowPanel(panel));
    }
    for &workspace in Workspace::VARIANTS {
        if workspace.suits(&viewer.target) {
            add(
                format!("{workspace} workspace"),
                Command::UseWorkspace(workspace),
            );
        }
    }
    for theme in [Theme::Light, Theme::Dark] {
        add(format!("{theme:?} theme"), Preference::Theme(theme).into());
    }
    let recent_files = viewer.preferences.recent_files.iter().map(String::as_str);
    for name in viewer
        .catalog
        .preset_names()
        .into_iter()
        .chain(recent_files)
    {
        add(
            format!("Open {name}"),
            FileCommand::Open(name.into()).into(),
        );
    }
    for knob in viewer.target.knobs.iter() {
        for value in knob.domain.choices() {
            if viewer.target.setting(&knob.name) != Some(value) {
                let command = Command::SetKnob {
                    name: knob.name.clone(),
                    value: value.clone(),
                };
                add(format!("Set {} = {value}", knob.name), command);
            }
        }
    }
    entries
}
