//! Rebuilding the game: cargo's output, the verdict on the running build, and the builds so far.

use std::path::Path;

use egui::{Label, RichText, Ui};

use super::Panel;
use super::compare::Details;
use crate::format::printable;
use crate::ui::action::Group;
use crate::ui::command::{BuildCommand, Command, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::state::{BuildList, BuildStage, build_name};
use crate::ui::theme;
use crate::ui::widgets::{
    Table, action_buttons, follow_job, heading, note, start_button, verdict_card,
};

/// While cargo runs, so many of its last lines are shown.
const LATEST_LINES: usize = 8;
/// After it has failed, so many are shown from its first error on.
const MOST_ERROR_LINES: usize = 300;

#[derive(Default)]
pub(super) struct BuildsPanel {
    /// Which of the running build's verdicts is shown in full.
    shown: usize,
    details: Details,
}

impl Panel for BuildsPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let builds = &viewer.builds;
        let Some(folder) = &builds.project_folder else {
            note(
                ui,
                "Start the game with `cargo run`. Then saving a source file builds it again, and it comes back at the same tick with a verdict.",
            );
            return;
        };
        ui.horizontal_wrapped(|ui| show_controls(ui, viewer));
        match &builds.stage {
            BuildStage::Idle => self.show_verdicts(ui, viewer),
            BuildStage::Compiling => {
                let latest = &builds.output[builds.output.len().saturating_sub(LATEST_LINES)..];
                show_output(ui, viewer, latest, folder);
            }
            BuildStage::Replaying => _ = ui.label("The new build is playing the session…"),
            BuildStage::Failed(why) => {
                ui.colored_label(
                    theme::BAD,
                    format!("The game is as it was: {}.", printable(why)),
                );
                let first_error = builds
                    .output
                    .iter()
                    .position(|line| line.starts_with("error"));
                let errors = &builds.output[first_error.unwrap_or(0)..];
                show_output(
                    ui,
                    viewer,
                    &errors[..errors.len().min(MOST_ERROR_LINES)],
                    folder,
                );
            }
            BuildStage::Stopped(why) => {
                ui.colored_label(
                    theme::BAD,
                    "The game is as it was, since the new build cannot play the session.",
                );
                ui.label(printable(why));
                let button = ui.button("Switch anyway");
                if button
                    .on_hover_text("Go to where the new build stops, to debug it")
                    .clicked()
                {
                    viewer.send(Command::Build(BuildCommand::SwitchAnyway));
                }
            }
        }
        show_list(ui, &builds.list);
    }
}

fn show_controls(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let send = |command| viewer.send(Command::Build(command));
    if viewer.builds.stage.is_under_way() {
        if ui.button("Cancel the build").clicked() {
            send(BuildCommand::Cancel);
        }
        return;
    }
    action_buttons(ui, viewer, Group::Building);
    let mut rebuilds_on_save = viewer.preferences.rebuilds_on_save;
    if ui.checkbox(&mut rebuilds_on_save, "On save").changed() {
        viewer.send(Preference::RebuildsOnSave(rebuilds_on_save));
    }

    let list = &viewer.builds.list;
    if list.present() > 0 {
        let again = start_button(ui, viewer, "Compare again");
        if again
            .on_hover_text("On the selected frames, or else the whole session")
            .clicked()
        {
            send(BuildCommand::CompareAgain);
        }
    }
    if list.baseline != list.present() && ui.button("Pin as baseline").clicked() {
        send(BuildCommand::PinBaseline);
    }
}

impl BuildsPanel {
    fn show_verdicts(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let verdicts = follow_job(ui, viewer, viewer.lab.builds.as_ref()).unwrap_or_default();
        if verdicts.is_empty() {
            note(
                ui,
                "Change the game's code and save it. The new build comes back at this tick, with a verdict on the selected frames or else the whole session.",
            );
            return;
        }
        self.shown = self.shown.min(verdicts.len() - 1);
        ui.horizontal_wrapped(|ui| {
            for (index, (rival, result)) in verdicts.iter().enumerate() {
                let label = format!(
                    "Against {}: {}",
                    build_name(*rival),
                    result.comparison.headline()
                );
                ui.selectable_value(&mut self.shown, index, label);
            }
        });
        let (_, result) = &verdicts[self.shown];
        verdict_card(ui, &result.comparison, viewer.lab.is_busy());
        egui::CollapsingHeader::new("By system and by function")
            .show(ui, |ui| self.details.show(ui, result));
    }
}

fn show_output(ui: &mut Ui, viewer: ViewerContext<'_>, lines: &[String], folder: &Path) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for line in lines {
            let mut text = RichText::new(printable(line)).monospace();
            if line.starts_with("error") {
                text = text.color(theme::BAD);
            }
            let Some((file, number)) = place_named_by(line) else {
                ui.add(Label::new(text).wrap());
                continue;
            };
            if ui
                .link(text)
                .on_hover_text("Open it in the editor")
                .clicked()
            {
                // Cargo's paths start at the workspace, which may be further up.
                let mut files = folder.ancestors().map(|root| root.join(file));
                let file = files.find(|file| file.is_file()).unwrap_or(file.into());
                viewer.send(Command::OpenInEditor { file, line: number });
            }
        }
    });
}

/// The file and the line of a compiler's `--> FILE:LINE:COLUMN`.
fn place_named_by(line: &str) -> Option<(&str, u32)> {
    let (without_column, _) = line.trim_start().strip_prefix("--> ")?.rsplit_once(':')?;
    let (file, number) = without_column.rsplit_once(':')?;
    Some((file, number.parse().ok()?))
}

fn show_list(ui: &mut Ui, list: &BuildList) {
    if list.entries.len() < 2 {
        return;
    }
    heading(ui, "The builds so far");
    let titles = ["build", "after", "against the last", "against the baseline"];
    let mut table = Table::new("builds", titles).text_columns(titles.len());
    for (position, entry) in list.entries.iter().enumerate().rev() {
        let pin = if position == list.baseline {
            ", the baseline"
        } else {
            ""
        };
        let age = entry
            .made
            .duration_since(list.entries[0].made)
            .unwrap_or_default();
        let mut cells = vec![
            format!("{}{pin}", position + 1),
            format!("{} min", age.as_secs() / 60),
        ];
        for (index, (rival, headline)) in entry.verdicts.iter().enumerate() {
            let which = if index == 0 {
                String::new()
            } else {
                format!(" ({})", build_name(*rival))
            };
            cells.push(format!("{headline}{which}"));
        }
        table.add_row(cells);
    }
    table.show(ui);
}
