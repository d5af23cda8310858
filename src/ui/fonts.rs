//! The window's fonts. One for Chinese, Japanese and Korean is large, so it is taken from the
//! system, and only when some text needs it.

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{Context, FontData, FontFamily};

const WIDE_FAMILIES: [&str; 10] = [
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

pub(super) fn install(context: &Context) {
    let mut fonts = egui::FontDefinitions::default();
    // The monospace font has the arrows that the proportional one lacks.
    fonts
        .families
        .entry(FontFamily::Proportional)
        .or_default()
        .push("Hack".into());
    context.set_fonts(fonts);
}

pub(super) fn needs_wide(text: &str) -> bool {
    !text.is_ascii()
        && text
            .chars()
            .any(|character| ('\u{2E80}'..='\u{D7FF}').contains(&character))
}

pub(super) fn find_wide() -> Option<FontInsert> {
    let mut database = fontdb::Database::new();
    database.load_system_fonts();
    let id = database.query(&fontdb::Query {
        families: &WIDE_FAMILIES.map(fontdb::Family::Name),
        ..Default::default()
    })?;
    let data = database.with_face_data(id, |bytes, index| FontData {
        index,
        ..FontData::from_owned(bytes.to_vec())
    })?;
    let families =
        [FontFamily::Proportional, FontFamily::Monospace].map(|family| InsertFontFamily {
            family,
            priority: FontPriority::Lowest,
        });
    Some(FontInsert::new("wide", data, families.into()))
}
