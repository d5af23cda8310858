//! The lines that allocate in the profiled frames.

use std::sync::Arc;

use egui::{Grid, RichText, ScrollArea, Ui};

use super::rows::is_found;
use crate::experiment::AllocationSite;
use crate::format::{bytes, printable, short_function_name};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::state::SourceLine;
use crate::ui::widgets::note;

const MOST_SITES: usize = 200;

pub(super) fn show(ui: &mut Ui, viewer: ViewerContext<'_>, search: &str) {
    let Some(result) = &viewer.samples.profile else {
        note(
            ui,
            "Profile some frames to see the lines that allocate in them.",
        );
        return;
    };
    let Some(allocations) = &result.profiled.allocations else {
        let why = if viewer.lab.is_busy() {
            "Allocations are traced once the sampling is done."
        } else {
            "Allocations are traced at the end of a profile, if `framelab::CountingAllocator` is \
             the program's global allocator."
        };
        note(ui, why);
        return;
    };
    ui.label(allocations.sentence());

    let scope = viewer.samples.filter.scope.as_ref();
    let is_wanted = |site: &&AllocationSite| {
        is_found(&site.source, search) && scope.is_none_or(|scope| *scope == site.scope)
    };
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        Grid::new("allocations").striped(true).show(ui, |ui| {
            for title in ["count", "bytes", "in scope", "allocated by"] {
                ui.small(title);
            }
            ui.end_row();
            for site in allocations.sites.iter().filter(is_wanted).take(MOST_SITES) {
                show_site(ui, viewer, site);
                ui.end_row();
            }
        });
    });
}

fn show_site(ui: &mut Ui, viewer: ViewerContext<'_>, site: &AllocationSite) {
    ui.monospace(site.count.to_string());
    ui.monospace(bytes(site.bytes as usize));
    ui.label(printable(&site.scope));
    if ui
        .link(printable(&short_function_name(&site.function)))
        .clicked()
    {
        viewer.send(Command::SelectSource(SourceLine {
            function: Arc::clone(&site.source),
            line: site.line,
        }));
    }
    if let (Some(file), Some(line)) = (&site.file, site.line) {
        ui.label(
            RichText::new(format!("{}:{line}", printable(file)))
                .small()
                .weak(),
        );
    }
}
