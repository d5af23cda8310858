use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{TextureHandle, Ui};

use super::{Home, Panel};
use crate::format::printable;
use crate::ui::{Bench, Start, theme, widgets};

const SCOPES_LISTED: usize = 300;

#[derive(Default)]
pub(super) struct CapturePanel {
    /// Each picture with its texture, unless it cannot be decoded.
    textures: BTreeMap<u64, (Arc<[u8]>, Option<TextureHandle>)>,
}

/// Lets the user name the scope that marks a frame.
pub(super) fn frame_scope_picker(ui: &mut Ui, bench: &mut Bench) {
    let hint = if bench.timeline.shown.is_unframed {
        "This trace marks no frames. Pick the scope that runs once a frame."
    } else {
        "Frames can be cut anew, at each call of a scope."
    };
    widgets::note(ui, hint);
    let mut chosen = None;
    if let Some(scope) = &bench.timeline.figures.likeliest_frame_scope
        && ui
            .button(format!(
                "Cut it at {}, which looks like a frame",
                printable(scope)
            ))
            .clicked()
    {
        chosen = Some(scope.clone());
    }
    egui::ComboBox::from_id_salt("frame scope")
        .selected_text("A frame is a call of…")
        .height(320.0)
        .show_ui(ui, |ui| {
            let scopes = bench
                .timeline
                .figures
                .scopes
                .iter()
                .filter(|scope| scope.count > 1)
                .take(SCOPES_LISTED);
            for scope in scopes {
                if ui
                    .button(format!(
                        "{} ({} calls)",
                        printable(&scope.name),
                        scope.count
                    ))
                    .clicked()
                {
                    chosen = Some(scope.name.clone());
                }
            }
        });
    let Some(scope) = chosen else { return };
    let (name, mut capture, why) = (
        bench.source.name.clone(),
        bench.with_capture(Clone::clone),
        bench.source.why_no_game.clone(),
    );
    bench.in_background(
        format!("Cutting it at each {scope}…"),
        false,
        move || match capture.frame_by(&scope) {
            Ok(()) => Box::new(|bench| {
                bench.start(
                    Start::Capture {
                        name,
                        capture,
                        scenario: Err(why.unwrap_or_default()),
                    },
                    true,
                )
            }),
            Err(cause) => Box::new(|bench| bench.message = Some(Err(cause))),
        },
    );
}

impl Panel for CapturePanel {
    fn title(&self) -> &'static str {
        "Capture"
    }

    fn home(&self) -> Home {
        Home::Middle
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let (mut details, notices, pictures, frames) = bench.with_capture(|capture| {
            (
                capture.details.clone(),
                capture.notices.clone(),
                capture.pictures.clone(),
                capture.profile.frames.len(),
            )
        });
        ui.strong(printable(&bench.source.name));
        match bench.describe_source() {
            Ok(_) if bench.source.verification.is_some() && bench.agreement().is_none() => {
                drop(ui.label("Replaying it to check its hashes…"))
            }
            Ok(sentence) if sentence == bench.source.name => {}
            Ok(sentence) => drop(ui.label(printable(&sentence))),
            Err(sentence) => drop(ui.colored_label(theme::BAD, printable(&sentence))),
        }
        bench.source.why_no_game.iter().for_each(|why| {
            widgets::note(
                ui,
                printable(
                    why.strip_prefix(&format!("{}: ", bench.source.name))
                        .unwrap_or(why),
                ),
            )
        });
        notices
            .iter()
            .for_each(|notice| drop(ui.colored_label(theme::FAIR, printable(notice))));
        let frames = if bench.timeline.shown.is_unframed {
            "not marked".into()
        } else {
            frames.to_string()
        };
        let rows = [
            ("frames", frames),
            ("build", printable(&details.build)),
            ("machine", printable(&details.machine)),
        ];
        rows.into_iter()
            .filter(|(_, text)| !text.is_empty())
            .for_each(|(label, text)| drop(ui.label(format!("{label}: {text}"))));
        let note = egui::TextEdit::multiline(&mut details.note)
            .hint_text("A note, saved with the capture")
            .desired_rows(2)
            .desired_width(f32::INFINITY);
        if ui.add(note).changed() {
            bench.source.capture.lock().details.note = details.note;
        }
        if bench.live.is_none()
            && bench.source.attachment.is_none()
            && !bench.timeline.shown.is_unframed
        {
            frame_scope_picker(ui, bench);
        }
        self.textures.retain(|frame, (png, _)| {
            pictures
                .get(frame)
                .is_some_and(|shown| Arc::ptr_eq(shown, png))
        });
        for (frame, png) in pictures.into_iter().take(8) {
            let decode = || {
                (
                    Arc::clone(&png),
                    image::load_from_memory(&png)
                        .ok()
                        .map(|image| widgets::texture(ui, &image.into_rgba8())),
                )
            };
            let (_, texture) = self.textures.entry(frame).or_insert_with(decode);
            if ui.link(format!("The spike in frame {frame}")).clicked() {
                bench.go_to(frame);
            }
            texture.iter().for_each(|texture| {
                drop(ui.add(egui::Image::new(texture).max_width(ui.available_width().min(400.0))))
            });
        }
    }
}
