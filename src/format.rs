//! Figures and text as the window and the terminal show them.

/// Milliseconds to about three significant digits.
#[cfg(feature = "workbench")]
pub(crate) fn ms(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 => 3,
        ..0.01 => 4,
        ..1.0 => 3,
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

/// A ratio to three decimals, or up to seven where it takes more to show two significant digits.
#[cfg(feature = "workbench")]
pub(crate) fn ratio(value: f64) -> String {
    let decimals_for_two_digits = 1.0 - value.log10().floor();
    let decimals = decimals_for_two_digits.clamp(3.0, 7.0) as usize;
    format!("{value:.decimals$}")
}

/// A count, or a mean of counts.
#[cfg(feature = "workbench")]
pub(crate) fn count(value: f64) -> String {
    if value.fract() == 0.0 || value.abs() >= 1000.0 {
        format!("{value:.0}")
    } else if value.abs() < 0.01 {
        format!("{value:.4}")
    } else {
        format!("{value:.2}")
    }
}

/// A share from 0 to 1, in per cent.
#[cfg(feature = "workbench")]
pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A function's name without the modules in it, for where there is little room.
#[cfg(feature = "workbench")]
pub(crate) fn short_function_name(name: &str) -> String {
    let mut short = String::new();
    for piece in name.split_inclusive(['<', '>', ' ', ',', '(', ')', '&']) {
        // The last two parts are a method and its type, or a function and its module.
        let start = piece
            .rmatch_indices("::")
            .nth(1)
            .map_or(0, |(at, _)| at + 2);
        short += &piece[start..];
    }
    short
}

/// A size in decimal units, such as `1.5 MB`.
pub(crate) fn bytes(bytes: usize) -> String {
    bytesize::ByteSize(bytes as u64).display().si().to_string()
}

/// Text from a user's file on one line, with everything escaped that a terminal would act on.
pub(crate) fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || changes_text_direction(character) {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}

/// Whether this is one of Unicode's bidirectional embeddings, overrides or isolates.
fn changes_text_direction(character: char) -> bool {
    matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The text as a cell that a spreadsheet will not take for a formula.
#[cfg(feature = "workbench")]
pub(crate) fn spreadsheet_text(text: &str) -> String {
    const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

    let starts_like_formula = text.trim_start_matches(' ').starts_with(FORMULA_STARTS);
    if starts_like_formula && text.parse::<f64>().is_err() {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// The name of the processor that takes longer over a frame, and so limits the frame rate.
#[cfg(feature = "workbench")]
pub(crate) fn limiting_processor(cpu_ms: f64, gpu_ms: f64) -> &'static str {
    if gpu_ms > cpu_ms { "GPU" } else { "CPU" }
}
