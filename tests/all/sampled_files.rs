//! Other tools' profiles and logs, and our exports of samples.

use framelab::capture::{Capture, Destination, Report};

use crate::other_tools::*;

fn report_of(text: &str) -> Report {
    Capture::from_bytes(text.as_bytes()).unwrap().report()
}

/// Each function's name, self share and total share, in per cent.
fn shares_of(capture: &Capture) -> Vec<(String, f64, f64)> {
    let functions = capture.profile.hotspots().unwrap().functions.into_iter();
    let percent = |share: f64| (share * 100.0).round();
    functions
        .map(|found| {
            (
                found.name,
                percent(found.self_share),
                percent(found.total_share),
            )
        })
        .collect()
}

#[test]
fn every_sampled_format_gives_the_same_shares_and_so_does_every_export_of_it() {
    let expected = [
        ("think".to_owned(), 75.0, 75.0),
        ("main".to_owned(), 25.0, 100.0),
    ];
    let folder = tempfile::tempdir().unwrap();
    for text in SAMPLED {
        let capture = Capture::from_bytes(text.as_bytes()).unwrap();
        assert_eq!(shares_of(&capture), expected, "{text}");
        assert_eq!(capture.profile.hotspots().unwrap().samples, 4, "{text}");

        for name in ["out.framelab", "out.folded", "out.speedscope.json"] {
            let path = folder.path().join(name);
            Destination::new(&path).unwrap().save(&capture).unwrap();
            assert_eq!(
                shares_of(&Capture::open(&path).unwrap()),
                expected,
                "{name} of {text}"
            );
        }
    }
}

#[test]
fn lines_are_read_and_home_folders_are_not() {
    for text in [CPU_PROFILE, FIREFOX] {
        let line = &report_of(text).hotspots.unwrap().lines[0];
        assert_eq!(
            (line.file.as_deref(), line.line, line.self_share),
            (Some("~/ai.js"), 9, 0.5)
        );
    }
}

#[test]
fn logs_of_frame_times_give_their_intervals_however_they_were_saved() {
    let in_microseconds = MANGOHUD.replace(",5,", ",5000,").replace(",25,", ",25000,");
    for text in [MANGOHUD, &in_microseconds, PRESENTMON] {
        let from_excel = format!("\u{FEFF}{}", text.replace(',', ";").replace('\n', "\r\n"));
        let cut_off = format!("{text}7,");
        for text in [text, &from_excel, &cut_off] {
            let report = report_of(text);
            let interval = report.interval.unwrap();
            assert_eq!(
                (report.frames, interval.mean_ms, interval.max_ms),
                (Some(2), 15.0, 25.0)
            );
        }
    }
}

#[test]
fn presentmons_log_is_of_the_game_and_says_so() {
    let report = report_of(PRESENTMON);
    assert!(report.notices[0].starts_with("the frames are those of game.exe, process 2"));
    assert!(report.notices[0].contains("1 of chat.exe, 3 of dwm.exe"));
    assert_eq!(report.frame.unwrap().mean_ms, 5.0);
    assert_eq!(report.counters["gpu_ms"].mean, 2.0);
}

#[test]
fn tracys_zones_nest_and_keep_their_text_and_line() {
    let capture = Capture::from_bytes(TRACY.as_bytes()).unwrap();
    let scopes = capture.report().scopes;
    assert_eq!(
        (scopes[0].name.as_str(), scopes[0].self_ms),
        ("update", 4.0)
    );
    let names = &capture.profile.names;
    assert_eq!(
        names.source(names.find("find<int, int>").unwrap()),
        Some("~/a.cpp:7")
    );
    assert_eq!(capture.profile.frames[0].span_data[0].text, "\"level 3");
}

#[test]
fn what_cannot_be_read_is_named_with_the_way_out() {
    let cases: [(&[u8], &str); 6] = [
        (b"tr\xFDP\x01\x01", "tracy-csvexport -u"),
        (b"PERFILE2h\0\0\0", "perf script"),
        (b"\n\x02\x10\x01\n\x02\x10\x02", "traceconv json"),
        (
            b"name,src_file,src_line,total_ns\nstep,a.cpp,1,5\n",
            "Tracy's summary",
        ),
        (b"main;think 2\nmain;think\n", "line 2"),
        (
            b"fps,frametime\n60,16\n60,soon\n",
            "line 3: `frametime` is `soon`",
        ),
    ];
    for (bytes, advice) in cases {
        let error = Capture::from_bytes(bytes).unwrap_err();
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn a_preset_that_begins_with_a_number_is_not_taken_for_folded_stacks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("preset");
    std::fs::write(&path, "#try 2\nseed = 7\ngame = \"swarm\"\n").unwrap();
    let catalog = framelab::session::Catalog::built_in();
    assert_eq!(catalog.load(&path.to_string_lossy()).unwrap().seed, 7);
}

#[test]
fn folded_stacks_read_alike_under_every_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = ["main;update 3", "main;draw 4", ""].join(ending);
        let capture = framelab::capture::Capture::from_bytes(text.as_bytes()).unwrap();
        let report = serde_json::to_value(capture.report()).unwrap();
        assert_eq!(report["samples"], 7, "{ending:?}");
    }
}
