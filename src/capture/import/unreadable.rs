//! Other profilers' own formats, which their tools can convert to one that we read.

/// Tracy's files begin with one of these, by their age and compression.
const TRACY_MAGICS: [&[u8]; 3] = [b"tlZ\x04", b"tZst", b"tr\xFDP"];
const FIREFOX_BINARY_MAGIC: &[u8] = b"\xDC\xDFJSLB";
const PERF_MAGIC: &[u8] = b"PERFILE2";
/// A Perfetto trace is a list of packets, each of which begins with this byte and its length.
const PACKET_TAG: u8 = 0x0A;

/// Names the format that a file begins as, and the command that converts it.
pub(super) fn how_to_convert(start: &[u8]) -> Option<&'static str> {
    if TRACY_MAGICS.iter().any(|magic| start.starts_with(magic)) {
        Some("it is a Tracy capture; convert it with `tracy-csvexport -u FILE > zones.csv`")
    } else if start.starts_with(PERF_MAGIC) {
        Some(
            "it is perf's own format; convert it with \
             `perf script -i FILE | inferno-collapse-perf > stacks.folded`",
        )
    } else if start.starts_with(FIREFOX_BINARY_MAGIC) {
        Some(
            "it is the Firefox Profiler's binary format; record with `samply record -o profile.json.gz`",
        )
    } else if is_perfetto(start) {
        Some("it is a Perfetto protobuf trace; convert it with `traceconv json FILE trace.json`")
    } else {
        None
    }
}

fn is_perfetto(start: &[u8]) -> bool {
    let Some(after_tag) = start.strip_prefix(&[PACKET_TAG]) else {
        return false;
    };
    let Ok((length, content)) = postcard::take_from_bytes::<usize>(after_tag) else {
        return false;
    };
    // The tag is also a line feed, with which a text may begin.
    let packet = &content[..length.min(content.len())];
    let is_binary = packet
        .iter()
        .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    is_binary && content.get(length).is_none_or(|&next| next == PACKET_TAG)
}
