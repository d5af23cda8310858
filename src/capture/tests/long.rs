//! Captures whose spans stay in their file. The oracle is the same file, read whole.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use strum::VariantArray;
use tempfile::{TempDir, tempdir};

use crate::capture::{Capture, Destination, Format};
use crate::profile::{Distribution, Frame, Names, Profile, Span};
use crate::store::chunks;

const FRAMES: u64 = 400;
const SYSTEMS: i64 = 100;

/// Frames of a hundred systems in one `update`, in which `system 7` is slow every 50 frames.
fn dense_capture() -> Capture {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut names = Names::default();
    let thread = names.intern("main");
    let mut profile = Profile {
        main_thread: Some(thread),
        ..Profile::default()
    };
    for index in 0..FRAMES {
        let start_ns = index as i64 * 16_000_000;
        let mut span_at = |name: &str, depth, start_ns, duration_ns| Span {
            name: names.intern(name),
            thread,
            depth,
            start_ns,
            duration_ns,
            off_cpu_us: 0,
        };
        let mut spans = Vec::new();
        let mut work_ns = 0;
        for system in 0..SYSTEMS {
            let is_slow = system == 7 && index % 50 == 25;
            let duration_ns = rng.random_range(9_000..11_000) + i64::from(is_slow) * 8_000_000;
            // A third of them share a name, which has enough calls to be counted in batches.
            let name = format!("system {}", if system % 3 == 0 { 0 } else { system });
            spans.push(span_at(&name, 1, start_ns + work_ns, duration_ns));
            work_ns += duration_ns;
        }
        spans.insert(0, span_at("update", 0, start_ns, work_ns));
        profile.frames.push_back(Arc::new(Frame {
            index,
            start_ns,
            work_ns,
            spans: spans.into(),
            ..Frame::default()
        }));
    }
    profile.names = Arc::new(names);
    Capture {
        profile,
        ..Capture::default()
    }
}

fn save(capture: &Capture, path: &Path) -> Vec<u8> {
    Destination::new(path).unwrap().save(capture).unwrap();
    fs::read(path).unwrap()
}

fn dense_file() -> (TempDir, PathBuf, Vec<u8>) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("dense.framelab");
    let bytes = save(&dense_capture(), &path);
    (folder, path, bytes)
}

fn held_bytes(capture: &Capture) -> usize {
    let frames = &capture.profile.frames;
    frames.iter().map(|frame| frame.bytes()).sum()
}

/// The file as a writer that knows no outlines would have written it.
fn without_outlines(bytes: &[u8]) -> Vec<u8> {
    let (start, mut rest) = bytes.split_at(12);
    let mut kept = start.to_vec();
    while !rest.is_empty() {
        let packed_bytes = u32::from_le_bytes(rest[4..8].try_into().unwrap());
        let (chunk, later) = rest.split_at(20 + packed_bytes as usize);
        if !chunk.starts_with(&chunks::OUTLINES) {
            kept.extend(chunk);
        }
        rest = later;
    }
    kept
}

#[test]
fn a_long_capture_gives_the_same_report_and_files_and_keeps_no_spans() {
    let (folder, path, bytes) = dense_file();
    let whole = Capture::from_bytes(&bytes).unwrap();
    let older = without_outlines(&bytes);
    assert!(older.len() < bytes.len());

    for file in [bytes, older] {
        fs::write(&path, file).unwrap();
        let long = Capture::open_long(&path).unwrap();
        let report = long.report();
        assert_eq!(report.spikes[0].scope.as_deref(), Some("system 7"));
        assert_eq!(
            serde_json::to_value(report).unwrap(),
            serde_json::to_value(whole.report()).unwrap()
        );
        for format in Format::VARIANTS
            .iter()
            .filter(|&&format| format != Format::Folded)
        {
            let out = folder.path().join(format!("out.{}", format.extension()));
            assert!(save(&long, &out) == save(&whole, &out), "{format:?}");
        }
        assert_eq!(held_bytes(&long), FRAMES as usize * size_of::<Frame>());
        assert_eq!(long.profile.frames, whole.profile.frames);
    }
}

#[test]
fn percentiles_of_many_calls_are_exact() {
    let profile = dense_capture().profile;
    let name = profile.names.find("system 0").unwrap();
    let spans = profile.frames.iter().flat_map(|frame| &frame.spans);
    let mut times_ns: Vec<i64> = spans
        .filter(|span| span.name == name)
        .map(|span| span.duration_ns)
        .collect();
    times_ns.sort_unstable();

    let stats = profile.scope_stats();
    let stats = stats.iter().find(|scope| scope.name == "system 0").unwrap();
    assert_eq!(stats.count, 13_600);
    assert_eq!(stats.call.p50_ms, times_ns[6_799] as f64 / 1e6);
    assert_eq!(stats.call.p99_ms, times_ns[13_463] as f64 / 1e6);
    assert_eq!(Some(stats.call), Distribution::of(times_ns));
}

#[test]
#[cfg_attr(windows, ignore = "Windows does not replace a file that is open")]
fn a_long_capture_can_be_saved_over_its_own_file() {
    let (_folder, path, bytes) = dense_file();
    let long = Capture::open_long(&path).unwrap();
    save(&long.clone().slice(10..20), &path);
    assert_eq!(save(&long, &path), bytes);
}

#[test]
fn damage_in_a_long_capture_stops_a_save_of_the_frames_that_it_is_in() {
    let (folder, path, mut bytes) = dense_file();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&path, bytes).unwrap();
    let long = Capture::open_long(&path).unwrap();

    let out = folder.path().join("out.json");
    let error = Destination::new(&out).unwrap().save(&long).unwrap_err();
    assert!(error.to_string().contains("dense.framelab: it is damaged"));
    assert!(!out.exists());
    assert!(long.report().notices[0].contains("is damaged"));
    save(&long.slice(0..50), &out);
}

#[test]
fn a_long_capture_that_is_cut_off_has_the_frames_that_are_whole() {
    let (_folder, path, bytes) = dense_file();
    for tenths in 3..10 {
        for zeros in [0, 200_000] {
            let mut cut = bytes[..bytes.len() * tenths / 10].to_vec();
            cut.resize(cut.len() + zeros, 0);
            fs::write(&path, &cut).unwrap();

            let long = Capture::open_long(&path).unwrap();
            let whole = Capture::from_bytes(&cut).unwrap();
            assert_eq!(long.profile.frames, whole.profile.frames);
            assert!(long.notices[0].contains("cut off"));
        }
    }
}
