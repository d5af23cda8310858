//! What is known of the capture on show: where it is from, its note, and its pictures of spikes.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{TextureHandle, Ui};

use super::Panel;
use crate::format::printable;
use crate::target::{Capability, Condition};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{frame_scope_picker, note, texture};

const PICTURES_SHOWN: usize = 8;

#[derive(Default)]
pub(super) struct CapturePanel {
    /// By the index of their frame.
    pictures: BTreeMap<u64, DecodedPicture>,
}

struct DecodedPicture {
    png: Arc<[u8]>,
    /// `None` if the PNG is damaged.
    texture: Option<TextureHandle>,
}

impl Panel for CapturePanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        show_source(ui, viewer);
        show_facts(ui, viewer);

        // Only a trace's frames can be cut anew: nothing else is tied to their indices.
        let target = &viewer.target;
        let is_plain_trace =
            !target.can(Capability::LiveFrames) && !target.can(Capability::Picture);
        if is_plain_trace && !viewer.timeline.shown.is_unframed {
            frame_scope_picker(ui, viewer);
        }
        self.show_pictures(ui, viewer);
    }
}

fn show_source(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let target = &viewer.target;
    let name = &target.description.name;
    ui.strong(printable(name));

    let sentence = target.describe();
    if let Condition::Verifying { percent } = target.status.condition {
        ui.label(format!("Replaying it to check its hashes: {percent}%"));
    } else if target.status.condition.is_failure() {
        ui.colored_label(theme::BAD, printable(&sentence));
    } else if sentence != *name {
        ui.label(printable(&sentence));
    }
    if let Some(why) = &target.description.why_no_game {
        note(ui, printable(why));
    }
}

fn show_facts(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let target = &viewer.target;
    for notice in target.with_capture(|capture| capture.notices.clone()) {
        ui.colored_label(theme::FAIR, printable(&notice));
    }
    if viewer.timeline.shown.is_unframed {
        ui.label("frames: not marked");
    } else {
        ui.label(format!(
            "frames: {}",
            target.with_capture(|capture| capture.profile.frames.len())
        ));
    }

    let mut info = target.with_capture(|capture| capture.details.clone());
    for (label, text) in [("build", &info.build), ("machine", &info.machine)] {
        if !text.is_empty() {
            ui.label(format!("{label}: {}", printable(text)));
        }
    }
    let note_field = egui::TextEdit::multiline(&mut info.note)
        .hint_text("A note, saved with the capture")
        .desired_rows(2)
        .desired_width(f32::INFINITY);
    if ui.add(note_field).changed() {
        viewer.send(Command::SetNote(info.note));
    }
}

impl CapturePanel {
    fn show_pictures(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let stored = viewer
            .target
            .with_capture(|capture| capture.pictures.clone());
        self.pictures.retain(|frame, decoded| {
            stored
                .get(frame)
                .is_some_and(|png| Arc::ptr_eq(png, &decoded.png))
        });

        for (frame, png) in stored.into_iter().take(PICTURES_SHOWN) {
            let decoded = self
                .pictures
                .entry(frame)
                .or_insert_with(|| decode(ui, png));
            if ui.link(format!("The spike in frame {frame}")).clicked() {
                viewer.send(Command::GoToFrame(frame));
            }
            if let Some(texture) = &decoded.texture {
                ui.add(egui::Image::new(texture).max_width(ui.available_width().min(400.0)));
            }
        }
    }
}

fn decode(ui: &Ui, png: Arc<[u8]>) -> DecodedPicture {
    let image = image::load_from_memory(&png).ok();
    DecodedPicture {
        png,
        texture: image.map(|image| texture(ui, &image.into_rgba8())),
    }
}
