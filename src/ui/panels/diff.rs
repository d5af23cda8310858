use std::sync::Arc;

use egui::Ui;
use parking_lot::Mutex;

use super::{Home, Panel};
use crate::capture::Capture;
use crate::format::printable;
use crate::profile::{Diff, Profile};
use crate::ui::{Bench, widgets};

const ROWS_SHOWN: usize = 200;

#[derive(Default)]
struct Sides {
    /// The old and the new, each with what it is.
    profiles: [Option<(String, Profile)>; 2],
    diff: Option<Diff>,
}

#[derive(Default)]
pub(super) struct DiffPanel(Arc<Mutex<Sides>>);

/// Reads one side and works out the difference, off the window's thread.
fn set_side(
    bench: &mut Bench,
    sides: Arc<Mutex<Sides>>,
    side: usize,
    label: String,
    read: impl FnOnce() -> Result<Profile, String> + Send + 'static,
) {
    bench.in_background(format!("Reading {label}…"), false, move || {
        let outcome = read().map(|profile| {
            let mut profiles = sides.lock().profiles.clone();
            profiles[side] = Some((label, profile));
            let diff = profiles[0]
                .as_ref()
                .zip(profiles[1].as_ref())
                .map(|((_, old), (_, new))| Diff::between(old, new));
            *sides.lock() = Sides { profiles, diff };
        });
        Box::new(|bench| bench.message = outcome.err().map(Err))
    });
}

impl Panel for DiffPanel {
    fn title(&self) -> &'static str {
        "Diff"
    }

    fn home(&self) -> Home {
        Home::Middle
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        for (side, name) in ["old", "new"].into_iter().enumerate() {
            ui.horizontal(|ui| {
                let sides = Arc::clone(&self.0);
                if ui
                    .button(format!("Take as {name}"))
                    .on_hover_text("The selected frames, or else all of them")
                    .clicked()
                {
                    let range = bench
                        .timeline
                        .selection
                        .clone()
                        .unwrap_or(bench.timeline.all.clone());
                    let label = format!("{}, frames {range:?}", bench.file_stem());
                    let profile = bench.with_capture(|capture| capture.profile.slice(range));
                    set_side(bench, Arc::clone(&sides), side, label, || Ok(profile));
                }
                if ui.button(format!("Open as {name}…")).clicked() {
                    bench.ask_for_file("Open a capture", move |bench, path| {
                        let (label, path) = (path.display().to_string(), path.to_owned());
                        set_side(bench, sides, side, label, move || {
                            Capture::open(&path)
                                .map(|capture| capture.profile)
                                .map_err(|error| error.to_string())
                        });
                    });
                }
                ui.add(
                    egui::Label::new(
                        self.0.lock().profiles[side]
                            .as_ref()
                            .map_or("nothing yet".into(), |(label, _)| printable(label)),
                    )
                    .truncate(),
                );
            });
        }
        ui.separator();
        match &self.0.lock().diff {
            Some(diff) => {
                widgets::note(ui, diff.sentence());
                widgets::table(ui, "diff", 1, diff.table().take(ROWS_SHOWN));
            }
            None => widgets::note(
                ui,
                "Two captures, or two ranges dragged in the frame graph, side by side and matched by scope name.",
            ),
        }
    }
}
