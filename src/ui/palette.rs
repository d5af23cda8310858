//! Every action, panel, preset and technique, found by typing.

use egui::{Key, Modifiers, Theme, Ui};
use strum::VariantArray;

use super::actions::Action;
use super::{Bench, panels, widgets};
use crate::capture::Format;
use crate::format::printable;

const ROWS: usize = 12;

type Entry = (String, Box<dyn FnOnce(&mut Bench)>);

#[derive(Default)]
pub(super) struct Palette {
    typed: String,
    chosen: usize,
}

fn entries(bench: &Bench) -> Vec<Entry> {
    let mut entries = Vec::<Entry>::new();
    for &action in Action::VARIANTS {
        entries.push((
            action.describe(bench).0.into(),
            Box::new(move |bench| action.run(bench)),
        ));
    }
    for title in panels::all().iter().map(|panel| panel.title()) {
        entries.push((
            format!("Show {title}"),
            Box::new(move |bench| bench.panel_wanted = Some(title)),
        ));
    }
    for theme in [Theme::Light, Theme::Dark] {
        entries.push((
            format!("{theme:?} theme"),
            Box::new(move |bench| bench.context.set_theme(theme)),
        ));
    }
    for &format in Format::VARIANTS {
        entries.push((
            format!("Export {}…", format.names().1),
            Box::new(move |bench| bench.ask_to_export(format)),
        ));
    }
    for name in bench
        .catalog
        .preset_names()
        .into_iter()
        .map(String::from)
        .chain(bench.preferences.recent_files.clone())
    {
        entries.push((
            format!("Open {name}"),
            Box::new(move |bench| bench.open(&name)),
        ));
    }
    for knob in bench.kind().iter().flat_map(|kind| kind.knobs.iter()) {
        for value in knob
            .domain
            .choices()
            .iter()
            .filter(|value| bench.status.settings[&knob.name] != **value)
            .cloned()
        {
            let name = knob.name.clone();
            entries.push((
                format!("Set {name} = {value}"),
                Box::new(move |bench| bench.set(&name, value)),
            ));
        }
    }
    entries
}

impl Palette {
    /// Returns whether an entry was run.
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Bench) -> bool {
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        ui.set_width(420.0);
        let field = ui.add(
            egui::TextEdit::singleline(&mut self.typed)
                .hint_text("Type a command, panel, preset or setting")
                .desired_width(f32::INFINITY),
        );
        field.request_focus();
        let (typed, mut matching) = (self.typed.to_lowercase(), entries(bench));
        matching.retain(|(label, _)| {
            typed
                .split_whitespace()
                .all(|word| label.to_lowercase().contains(word))
        });
        matching.truncate(ROWS);
        let moved = (self.chosen + usize::from(down)).saturating_sub(usize::from(up));
        self.chosen = if field.changed() {
            0
        } else {
            moved.min(matching.len().saturating_sub(1))
        };
        if matching.is_empty() {
            widgets::note(ui, "Nothing matches.");
        }
        let is_picked = |(row, (label, _)): &(usize, Entry)| {
            ui.selectable_label(*row == self.chosen, printable(label))
                .clicked()
                || enter && *row == self.chosen
        };
        let picked = matching.into_iter().enumerate().filter(is_picked).last();
        picked.map(|(_, (_, run))| run(bench)).is_some()
    }
}
