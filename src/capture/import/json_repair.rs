//! Repairs what hand-written tracers and Python put in a trace that JSON does not allow.

const NON_FINITE_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// Returns the text without NaN, infinities and commas that separate nothing, or `None` if it has
/// none of those. Nothing moves, so an error still names the right place.
pub(super) fn repair(text: &str) -> Option<String> {
    let mut bytes = text.as_bytes().to_vec();
    let mut is_in_string = false;
    let mut is_escaped = false;
    // The position of the last byte that is neither a space nor inside a string.
    let mut last = 0;

    for (position, byte) in text.bytes().enumerate() {
        if is_in_string {
            if is_escaped {
                is_escaped = false;
            } else if byte == b'\\' {
                is_escaped = true;
            } else if byte == b'"' {
                is_in_string = false;
            }
            continue;
        }
        if byte.is_ascii_whitespace() {
            continue;
        }

        match byte {
            // A comma that follows no value.
            b',' if matches!(bytes[last], b'[' | b'{' | b',') => {
                bytes[position] = b' ';
                continue;
            }
            // A comma that no value follows.
            b']' | b'}' if bytes[last] == b',' => bytes[last] = b' ',
            b'N' | b'I' | b'-' => blank_non_finite_number(&mut bytes[position..]),
            b'"' => is_in_string = true,
            _ => {}
        }
        last = position;
    }
    if bytes.get(last) == Some(&b',') {
        bytes[last] = b' ';
    }

    if bytes == text.as_bytes() {
        return None;
    }
    String::from_utf8(bytes).ok()
}

/// If `bytes` begin with NaN or an infinity, puts an empty string in its place, padded to its length.
fn blank_non_finite_number(bytes: &mut [u8]) {
    for word in NON_FINITE_NUMBERS {
        if bytes.starts_with(word.as_bytes()) {
            bytes[..word.len()].fill(b' ');
            bytes[..2].copy_from_slice(b"\"\"");
            return;
        }
    }
}
