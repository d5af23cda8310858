//! A field for typing a condition, which offers to complete its paths.

use egui::text::{CCursor, CCursorRange};
use egui::{Key, Modifiers, RichText, TextEdit, Ui};

use crate::format::printable;
use crate::ui::context::ViewerContext;

const MOST_OFFERED: usize = 6;

/// Returns whether Enter was pressed in it. A path may leave out `usual_prefix`.
pub(in crate::ui) fn condition_field(
    ui: &mut Ui,
    viewer: ViewerContext<'_>,
    text: &mut String,
    hint: &str,
    usual_prefix: &str,
) -> bool {
    let id = ui.id().with("condition");
    let mut offers = Vec::new();
    let mut chosen = None;
    // A click on an offer takes the focus away before it ends.
    let was_offering = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let is_clicking = ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
    if has_focus || (was_offering && is_clicking) {
        viewer.needs().paths = true;
        if let Some(view) = &viewer.target.view {
            offers = completions(last_word(text), &view.inspection.paths, usual_prefix);
        }
    }
    ui.data_mut(|data| data.insert_temp(id, !offers.is_empty()));
    if has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Tab)) {
        chosen = offers.first().copied();
    }

    let field = TextEdit::singleline(text)
        .id(id)
        .code_editor()
        .hint_text(
            RichText::new(hint)
                .italics()
                .color(ui.visuals().weak_text_color().gamma_multiply(0.7)),
        )
        .desired_width(f32::INFINITY);
    let mut output = field.show(ui);
    let popup = egui::Popup::from_response(&output.response).open(!offers.is_empty());
    popup.show(|ui| {
        for &offer in &offers {
            if ui
                .selectable_label(false, RichText::new(printable(offer)).monospace())
                .clicked()
            {
                chosen = Some(offer);
            }
        }
        ui.weak("Tab takes the first");
    });

    if let Some(path) = chosen {
        text.truncate(text.len() - last_word(text).len());
        text.push_str(path);
        let end = CCursorRange::one(CCursor::new(text.chars().count()));
        output.state.cursor.set_char_range(Some(end));
        output.state.store(ui.ctx(), id);
        output.response.request_focus();
        return false;
    }
    let is_entered =
        output.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if is_entered {
        // The condition is often corrected or refined next.
        output.response.request_focus();
    }
    is_entered
}

/// The path that is being typed at the end of `text`.
fn last_word(text: &str) -> &str {
    let is_of_path = |letter: char| letter.is_alphanumeric() || "_.[]".contains(letter);
    &text[text.trim_end_matches(is_of_path).len()..]
}

/// The paths that begin with `word`, and then those that have it further in.
fn completions<'a>(word: &str, paths: &'a [String], usual_prefix: &str) -> Vec<&'a str> {
    let paths = paths
        .iter()
        .map(|path| path.strip_prefix(usual_prefix).unwrap_or(path));
    let is_name = word.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let mut offers: Vec<&str> = paths.filter(|path| path.contains(word)).collect();
    if !is_name || offers.contains(&word) {
        return Vec::new();
    }
    offers.sort_by_key(|path| !path.starts_with(word));
    offers.truncate(MOST_OFFERED);
    offers
}
