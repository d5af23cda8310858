//! Matching names as people type them.

/// Whether two names differ only in letter case, surrounding space, or `-` for `_`.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    normalised(a) == normalised(b)
}

fn normalised(name: &str) -> String {
    name.trim().to_lowercase().replace('-', "_")
}

/// "did you mean `x`?" with the nearest of `valid`, followed by all of them if they are few.
pub(crate) fn suggestion(typed: &str, valid: impl IntoIterator<Item = impl ToString>) -> String {
    let valid: Vec<String> = valid.into_iter().map(|name| name.to_string()).collect();
    let typed: String = normalised(typed).chars().take(64).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&typed, &normalised(name));
    let Some(nearest) = valid
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    else {
        return "there are none".into();
    };
    match valid.len() {
        ..=12 => format!("did you mean `{nearest}`? (one of {})", valid.join(", ")),
        _ => format!("did you mean `{nearest}`?"),
    }
}
