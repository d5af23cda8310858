//! What the game has logged, by tick and system.

use egui::{Color32, Label, RichText, Sense, Ui};
use egui_extras::{Column, TableBuilder, TableRow};

use super::Panel;
use crate::debug::{Cause, Place};
use crate::format::printable;
use crate::notes::LogLine;
use crate::target::Capability;
use crate::ui::command::{Command, DebugCommand};
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{ROW_HEIGHT, note};

#[derive(Default)]
pub(super) struct LogPanel {
    filter: String,
    /// The line that the table was last scrolled to.
    scrolled_to: Option<LogLine>,
}

impl Panel for LogPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let filter = egui::TextEdit::singleline(&mut self.filter);
        ui.add(filter.hint_text("some text, a level or a system"));
        viewer.needs().log = Some(self.filter.clone());

        let view = viewer.target.view.as_ref();
        match view.and_then(|view| view.debugging.log.as_ref()) {
            Some(lines) if !lines.is_empty() => self.show_lines(ui, viewer, lines),
            Some(_) if !self.filter.trim().is_empty() => note(ui, "No line matches."),
            Some(_) if viewer.target.can(Capability::Engine) => {
                note(
                    ui,
                    "What a system writes with `log` or `tracing` is listed here.",
                );
            }
            Some(_) => note(
                ui,
                "What a linked program gives to Probe::logger is listed here.",
            ),
            None => note(
                ui,
                "This program has set a logger of its own, which gets the lines.",
            ),
        }
    }
}

impl LogPanel {
    fn show_lines(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>, lines: &[LogLine]) {
        let is_hosted = viewer.target.can(Capability::Engine);
        let present_tick = if is_hosted {
            viewer.target.status.progress.tick
        } else {
            viewer.selection.single_frame().unwrap_or(u64::MAX)
        };
        let past_count = lines.partition_point(|line| line.tick <= present_tick);
        let latest = past_count.saturating_sub(1);

        ui.spacing_mut().item_spacing.y = 0.0;
        let mut table = TableBuilder::new(ui)
            .striped(true)
            .sense(Sense::click())
            .min_scrolled_height(0.0)
            .columns(Column::exact(48.0), 2)
            .column(Column::exact(96.0).clip(true))
            .column(Column::remainder().clip(true));
        if self.scrolled_to.as_ref() != Some(&lines[latest]) {
            self.scrolled_to = Some(lines[latest].clone());
            table = table.scroll_to_row(latest, None).animate_scrolling(false);
        }
        let titles = if is_hosted {
            ["tick", "level", "system", "text"]
        } else {
            ["frame", "level", "module", "text"]
        };
        let table = table.header(ROW_HEIGHT, |mut header| {
            for title in titles {
                header.col(|ui| _ = ui.small(title));
            }
        });
        table.body(|body| {
            body.rows(ROW_HEIGHT, lines.len(), |mut row| {
                let line = &lines[row.index()];
                row.set_selected(line.tick == present_tick);
                show_line(row, viewer, line);
            });
        });
    }
}

fn show_line(mut row: TableRow<'_, '_>, viewer: ViewerContext<'_>, line: &LogLine) {
    let color = match line.level.as_str() {
        "error" => theme::BAD,
        "warn" => theme::FAIR,
        _ => Color32::PLACEHOLDER,
    };
    row.col(|ui| _ = ui.monospace(line.tick.to_string()));
    row.col(|ui| _ = ui.colored_label(color, printable(&line.level)));
    for text in [&line.source, &line.text] {
        row.col(|ui| _ = ui.add(Label::new(RichText::new(printable(text))).truncate()));
    }
    if !row.response().clicked() {
        return;
    }
    match line.system {
        Some(index) => viewer.send(DebugCommand::GoToPlace(Place {
            tick: line.tick,
            cause: Cause::System(index),
        })),
        None => viewer.send(Command::GoToFrame(line.tick)),
    }
}
