//! Files of every format, damaged at random.

use rand::{RngExt, SeedableRng};

use super::other_tools::{CPU_PROFILE, MANGOHUD, PRESENTMON, SAMPLED, TRACY};
use super::traces::{READABLE_EXTENSIONS, UNTIDY_TRACE, gzip, old_puffin_file, saved_as};
use crate::capture::Capture;
use crate::engine::SimRng;
use crate::store::chunks;
use crate::testing::{capture, scenario, with_peak_bytes};

const USUAL_ROUNDS: usize = 12_000;
/// A small file may unpack to 64 MiB.
const MAX_PEAK_BYTES: i64 = 65 << 20;

/// A `.framelab` file begins with its magic and its version.
const FILE_HEADER_BYTES: usize = 12;
/// A chunk begins with its tag, its packed size, its unpacked size, and two checksums.
const CHUNK_HEADER_BYTES: usize = 20;

/// A small file in each format and layout that is read.
fn sound_files() -> Vec<Vec<u8>> {
    let small = capture(&scenario("tanks", &[]), 3);
    let mut files = Vec::new();
    for extension in READABLE_EXTENSIONS {
        files.push(saved_as(&small, extension));
    }
    for version in 1..=3 {
        files.push(old_puffin_file(version));
    }
    for text in SAMPLED.into_iter().chain([MANGOHUD, PRESENTMON, TRACY]) {
        files.push(text.into());
    }
    for text in [CPU_PROFILE, TRACY] {
        files.push(saved_as(
            &Capture::from_bytes(text.as_bytes()).unwrap(),
            "framelab",
        ));
    }
    files.push(UNTIDY_TRACE.into());
    files.push(gzip(UNTIDY_TRACE.as_bytes()));
    files
}

/// A copy of a file that is cut short, or has a few bytes added or changed.
fn mutated(file: &[u8], rng: &mut SimRng) -> Vec<u8> {
    let offset = rng.random_range(0..file.len());
    let mutation = rng.random_range(0..5);

    // The checksums of our own format stop nearly any plain mutation before it is parsed.
    if file.starts_with(chunks::MAGIC) && rng.random_bool(0.8) {
        return with_mutated_chunks(file, rng);
    }

    let mut bytes = file.to_vec();
    match mutation {
        0 => bytes.truncate(offset),
        1 => {
            bytes.splice(offset..offset, *b"99999999");
        }
        2 => {
            let end = file.len().min(offset + 8);
            bytes[offset..end].fill(0xFF);
        }
        _ => bytes[offset] = rng.random(),
    }
    bytes
}

/// A copy of a `.framelab` file with a byte changed inside some chunks, and checksums to match.
fn with_mutated_chunks(file: &[u8], rng: &mut SimRng) -> Vec<u8> {
    let (file_header, mut unread) = file.split_at(FILE_HEADER_BYTES);
    let mut mutated = file_header.to_vec();
    while !unread.is_empty() {
        let (header, after_header) = unread.split_at(CHUNK_HEADER_BYTES);
        let (fields, _) = header.as_chunks::<4>();
        let tag = fields[0];
        let packed_bytes = u32::from_le_bytes(fields[1]) as usize;
        let unpacked_bytes = u32::from_le_bytes(fields[2]) as usize;
        let (packed, after_chunk) = after_header.split_at(packed_bytes);

        let mut content = lz4_flex::decompress(packed, unpacked_bytes).unwrap();
        if !content.is_empty() && rng.random_bool(0.4) {
            let offset = rng.random_range(0..content.len());
            content[offset] = rng.random();
        }
        chunks::write(&mut mutated, tag, &content).unwrap();
        unread = after_chunk;
    }
    mutated
}

/// Does to a capture what the commands and the window do, none of which may panic.
fn examine(mut capture: Capture) {
    capture.report().tables();
    for frame in &capture.profile.frames {
        capture.profile.parts_ms(frame);
    }
    if capture.frame_by("tick").is_ok() {
        capture.report();
    }
}

/// `FRAMELAB_MUTATIONS=1000000` turns this into a long fuzzing run.
#[test]
fn no_mutation_of_a_file_panics_or_takes_much_memory() {
    let rounds = match std::env::var("FRAMELAB_MUTATIONS") {
        Ok(rounds) => rounds.parse().unwrap(),
        Err(_) => USUAL_ROUNDS,
    };
    let files = sound_files();
    let mut rng = SimRng::seed_from_u64(5);

    let mut opened = 0;
    for round in 0..rounds {
        let file = mutated(&files[round % files.len()], &mut rng);
        let (outcome, peak_bytes) = with_peak_bytes(|| Capture::from_bytes(&file));
        assert!(
            peak_bytes < MAX_PEAK_BYTES,
            "round {round} took {peak_bytes} bytes"
        );
        if let Ok(capture) = outcome {
            opened += 1;
            examine(capture);
        }
    }

    // The mutations prove little unless many files open, and many do not.
    assert!(opened > rounds / 10, "{opened} of {rounds} opened");
    assert!(opened < rounds * 9 / 10, "{opened} of {rounds} opened");
}
