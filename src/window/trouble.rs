//! The notice over the picture that says that the game has stopped or is very slow.

use egui::{Rect, RichText, Ui, vec2};

use crate::format::printable;
use crate::target::{Request, Status};

/// Shows the notice if there is cause, with `other_buttons` before its own. Returns the request
/// behind its own button once that is clicked.
pub(crate) fn show_trouble(
    ui: &mut Ui,
    picture: Rect,
    status: &Status,
    other_buttons: impl FnOnce(&mut Ui),
) -> Option<Request> {
    let text = describe(status)?;
    let (label, request) = match status.busy {
        Some(busy) if busy.seek.is_some() => ("Stop here", Request::Abort),
        Some(_) => ("Stop this frame", Request::Abort),
        None => ("Play on", Request::Play),
    };

    let mut is_clicked = false;
    let area = picture.shrink2(picture.size() * vec2(0.12, 0.3));
    ui.scope_builder(egui::UiBuilder::new().max_rect(area), |ui| {
        egui::Frame::popup(ui.style())
            .inner_margin(12.0)
            .show(ui, |ui| {
                ui.add(egui::Label::new(RichText::new(text).strong()).wrap());
                ui.horizontal_wrapped(|ui| {
                    other_buttons(ui);
                    is_clicked = ui.button(label).clicked();
                });
            });
    });
    if is_clicked { Some(request) } else { None }
}

fn describe(status: &Status) -> Option<String> {
    if let Some(busy) = status.busy
        && status.is_stuck()
    {
        return Some(match busy.seek {
            Some(seek) => format!(
                "Going to tick {}, and now at {}. A change made now applies there.",
                seek.wanted_tick, seek.reached_tick
            ),
            None => format!(
                "This frame has been running for {:.0} s.",
                busy.duration.as_secs_f64()
            ),
        });
    }
    let trouble = status.progress.trouble.as_ref()?;
    Some(format!("Stopped: {}", printable(&trouble.to_string())))
}
