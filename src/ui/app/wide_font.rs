//! A font for Chinese, Japanese and Korean is large, so it is taken from the system, and only when
//! some text needs it.

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{FontData, FontFamily};

use crate::ui::state::ViewerState;

const FAMILIES: [&str; 10] = [
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimSun",
];

/// Looks through the text on show until it first meets a wide character.
#[derive(Default)]
pub(super) struct WideFont {
    was_needed: bool,
    /// How many of the present target's names have been looked at.
    names_checked: usize,
}

impl WideFont {
    pub(super) fn begin_target(&mut self) {
        self.names_checked = 0;
    }

    /// True once, when some text first needs the font.
    pub(super) fn has_become_needed(&mut self, state: &ViewerState) -> bool {
        if self.was_needed {
            return false;
        }
        let shown = &state.timeline.shown;
        let last_marker = shown.frames.back().and_then(|frame| frame.markers.last());
        self.was_needed = shown
            .names
            .iter()
            .skip(self.names_checked)
            .any(has_wide_character)
            || last_marker.is_some_and(|marker| has_wide_character(&marker.text()))
            || has_wide_character(&state.target.description.name)
            || state
                .target
                .with_capture(|capture| has_wide_character(&capture.details.note));
        self.names_checked = shown.names.iter().len();
        self.was_needed
    }
}

fn has_wide_character(text: &str) -> bool {
    let is_wide = |character| ('\u{2E80}'..='\u{D7FF}').contains(&character);
    !text.is_ascii() && text.chars().any(is_wide)
}

/// Searches the system's fonts, which takes a while.
pub(super) fn find() -> Option<FontInsert> {
    let mut database = fontdb::Database::new();
    database.load_system_fonts();
    let families = FAMILIES.map(fontdb::Family::Name);
    let id = database.query(&fontdb::Query {
        families: &families,
        ..Default::default()
    })?;
    let data = database.with_face_data(id, |bytes, index| FontData {
        index,
        ..FontData::from_owned(bytes.to_vec())
    })?;

    let as_fallback = |family| InsertFontFamily {
        family,
        priority: FontPriority::Lowest,
    };
    let uses = vec![
        as_fallback(FontFamily::Proportional),
        as_fallback(FontFamily::Monospace),
    ];
    Some(FontInsert::new("wide", data, uses))
}
