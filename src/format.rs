//! Figures and text as the window and the terminal show them.

/// Milliseconds to about three significant digits.
pub(crate) fn ms(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0]
        .into_iter()
        .take_while(|&limit| value.abs() < limit)
        .count();
    format!(
        "{value:.*}",
        if value.abs() < 0.01 && value != 0.0 {
            4
        } else {
            decimals
        }
    )
}

/// A ratio, with two significant digits however small it is.
pub(crate) fn ratio(value: f64) -> String {
    format!(
        "{value:.*}",
        (1.0 - value.log10().floor()).clamp(3.0, 7.0) as usize
    )
}

/// A count, or a mean of counts.
pub(crate) fn count(value: f64) -> String {
    if value.fract() == 0.0 || value.abs() >= 1000.0 {
        format!("{value:.0}")
    } else if value.abs() < 0.01 {
        format!("{value:.4}")
    } else {
        format!("{value:.2}")
    }
}

pub(crate) fn bytes(bytes: usize) -> String {
    bytesize::ByteSize(bytes as u64).display().si().to_string()
}

/// Text from a user's file on one line, with nothing in it that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    let is_hidden = |character: char| {
        character.is_control()
            || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    text.chars()
        .map(|character| {
            if is_hidden(character) {
                character.escape_default().to_string()
            } else {
                character.to_string()
            }
        })
        .collect()
}

/// A cell that a spreadsheet will not take for a formula.
pub(crate) fn spreadsheet_text(text: &str) -> String {
    let is_formula = text
        .trim_start_matches(' ')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
        && text.parse::<f64>().is_err();
    format!("{}{text}", if is_formula { "'" } else { "" })
}

/// Which of the two takes longer over a frame, and so limits its rate.
pub(crate) fn limiting_processor(cpu_ms: f64, gpu_ms: f64) -> &'static str {
    if gpu_ms > cpu_ms { "GPU" } else { "CPU" }
}
