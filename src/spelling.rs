//! Matching names as people type them.

/// Only this much of what was typed is compared, which bounds the time that a suggestion takes.
const MAX_COMPARED_CHARS: usize = 64;
/// A suggestion lists the valid names if there are no more than this many.
const MAX_LISTED_NAMES: usize = 12;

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
    let typed: String = normalised(typed).chars().take(MAX_COMPARED_CHARS).collect();

    let likeness = |name: &str| strsim::jaro_winkler(&typed, &normalised(name));
    let nearest = valid
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let Some(nearest) = nearest else {
        return "there are none".into();
    };

    if valid.len() <= MAX_LISTED_NAMES {
        format!("did you mean `{nearest}`? (one of {})", valid.join(", "))
    } else {
        format!("did you mean `{nearest}`?")
    }
}
