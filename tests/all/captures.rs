//! Recordings: replaying, streaming, comparing, and live links to other programs.

use std::path::Path;

use framelab::capture::{Attachment, Capture, Destination, Event, Server};
use framelab::prelude::*;
use framelab::profile::Diff;
use framelab::session::live::{Command, Live};
use serde_json::json;
use tempfile::tempdir;

use crate::support::{capture, framelab, scenario, wait_until};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1.framelab");

#[test]
fn the_sample_of_format_1_opens_whole() {
    let sample = Capture::open(Path::new(SAMPLE)).unwrap();
    let (report, run) = (sample.report(), sample.run.as_ref().unwrap());
    assert_eq!(
        json!([
            report.game,
            report.seed,
            report.ticks,
            report.frames,
            report.note,
            report.notices
        ]),
        json!(["tanks", 7, 35, 45, "The sample of format 1", []])
    );
    let [
        Event::Input(Some(input)),
        Event::Set(knob, value),
        Event::Edit(pool, _, fields, _),
        Event::Input(None),
    ] = &run
        .log
        .iter()
        .map(|entry| entry.event.clone())
        .collect::<Vec<_>>()[..]
    else {
        panic!("{:?}", run.log)
    };
    assert_eq!(
        json!([
            input.held(Key::W),
            input.pointer,
            knob,
            value,
            pool,
            fields["health"]
        ]),
        json!([true, [3.0, 4.0], "broad_phase", "grid", "tanks", 2])
    );
    assert_eq!(
        (
            run.hashes.last().unwrap().0,
            sample
                .profile
                .frames
                .iter()
                .filter(|frame| frame.ticks.is_none())
                .count()
        ),
        (35, 10)
    );
    assert!(
        sample.profile.frames[20].markers[0]
            .text
            .starts_with("broad_phase")
            && report.counters["visible"].max > 0.0
    );
    assert_eq!(
        (
            report
                .scopes
                .iter()
                .find(|scope| scope.name == "ai")
                .unwrap()
                .count,
            sample.boxes[&3].boxes[0]
        ),
        (45, [1.0, 2.0, 3.0, 4.0].into())
    );
    assert_eq!(
        image::load_from_memory(sample.pictures.values().next().unwrap())
            .unwrap()
            .width(),
        640
    );
}

#[test]
fn keyboard_play_with_a_turn_in_the_past_replays_in_a_fresh_process() {
    let (folder, live) = (
        tempdir().unwrap(),
        Live::start(scenario("tanks", &["budget_ms=0.01"]), true, || ()),
    );
    let path = folder.path().join("play.framelab");
    let mut recording = Destination::new(&path).unwrap().recording().unwrap();
    for (key, command) in [
        (Key::W, Command::Pause(true)),
        (Key::Space, Command::Set("time_slicing".into(), true.into())),
        (Key::A, Command::Seek(70)),
        (Key::D, Command::Checkpoint),
    ] {
        *live.input() = Some(Input::default().with(key));
        [command, Command::Step(60), Command::Checkpoint]
            .into_iter()
            .for_each(|command| live.send(command));
        wait_until(|| live.poll().is_settled);
        recording.write(&live.capture()).unwrap();
    }
    let played = live.capture().clone();
    recording.finish(&played).unwrap();
    let saved = Capture::open(&path).unwrap();
    assert_eq!(
        (&saved.run, &saved.profile.frames),
        (&played.run, &played.profile.frames)
    );
    let replayed = framelab(&folder, "replay play.framelab --json").json();
    assert_eq!(
        json!([
            replayed["first_divergence"],
            replayed["last_agreement"],
            replayed["state_hash"]
        ]),
        json!([null, 190, played.report().state_hash])
    );
    assert_ne!(
        played.report().state_hash.unwrap(),
        crate::support::hash(&scenario("tanks", &[]), 190),
        "the keys mattered"
    );
}

#[test]
fn a_replay_names_where_it_diverges_and_experiments_run_on_a_recording() {
    let folder = tempdir().unwrap();
    assert_eq!(
        framelab(&folder, "run swarm --ticks 90 --out r.framelab").code,
        0
    );
    assert_eq!(
        framelab(
            &folder,
            "replay r.framelab --set broad_phase=grid --out again.html"
        )
        .code,
        0
    );
    for command in [
        "replay r.framelab",
        "export r.framelab --range 1..2",
        "run r.framelab",
    ] {
        framelab(&folder, &format!("{command} --out ./r.framelab"))
            .assert_refused(&["is an input"]);
    }
    let diverged = framelab(&folder, "replay r.framelab --set time_slicing=true");
    assert!(
        diverged.code == 1
            && diverged
                .stdout
                .contains("at tick 2; they last agreed at tick 1"),
        "{}",
        diverged.stdout
    );
    let compared = framelab(
        &folder,
        "compare r.framelab --range 30..90 --b broad_phase=quadtree --seconds 1 --json",
    )
    .json();
    assert!(
        compared["same_state"] == true && compared["ticks_checked"] == 60,
        "{compared}"
    );
    assert_eq!(
        framelab(
            &folder,
            "sweep r.framelab --over threads=1,2 --seconds 0.5 --json"
        )
        .json()["points"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        framelab(
            &folder,
            "tune r.framelab --range 0..40 --seconds 0.5 --json"
        )
        .json()["format"],
        1
    );
    let text = String::from_utf8_lossy(&std::fs::read(folder.path().join("again.html")).unwrap())
        .into_owned();
    assert!(text.contains("<svg") && !text.contains(folder.path().to_str().unwrap()));
}

#[test]
fn the_timings_of_an_unknown_game_still_open() {
    let (folder, mut foreign) = (tempdir().unwrap(), capture(&scenario("swarm", &[]), 5));
    foreign.run.as_mut().unwrap().game = "elsewhere".into();
    Destination::new(&folder.path().join("f.framelab"))
        .unwrap()
        .save(&foreign)
        .unwrap();
    assert_eq!(
        framelab(&folder, "report f.framelab --json").json()["frames"],
        5
    );
    assert_eq!(
        framelab(&folder, "screenshot f.framelab --out s.png").code,
        0
    );
    framelab(&folder, "replay f.framelab").assert_refused(&["unknown game `elsewhere`"]);
}

#[test]
fn what_a_killed_run_wrote_opens_and_replays() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("long.framelab");
    let mut child = std::process::Command::new(env!("CARGO_BIN_EXE_framelab"))
        .args(["run", "swarm", "--ticks", "2000000", "--out"])
        .arg(&path)
        .spawn()
        .unwrap();
    wait_until(|| Capture::open(&path).is_ok_and(|capture| capture.profile.frames.len() > 10));
    child.kill().and_then(|()| child.wait()).unwrap();
    let replayed = framelab(&folder, "replay long.framelab --json");
    assert!(
        replayed.stderr.contains("cut off")
            && replayed.json()["last_agreement"].as_u64() > Some(10)
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_and_a_closed_pipe_keep_what_was_recorded() {
    use std::process::{Command, Stdio};
    let folder = tempdir().unwrap();
    let start = |ticks: &str, name: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
        // SAFETY: `signal` may be called between fork and exec. The tests themselves may run under nohup.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            });
        }
        command
            .args(["run", "swarm", "--ticks", ticks, "--out", name])
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        drop(child.stdout.take());
        child
    };
    assert!(start("50", "piped.framelab").wait().unwrap().success());
    for signal in ["INT", "TERM", "HUP"] {
        let name = format!("{signal}.framelab");
        let mut stopped = start("2000000", &name);
        wait_until(|| folder.path().join(&name).exists());
        let kill = format!("kill -{signal} {}", stopped.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(stopped.wait().unwrap().code(), Some(1), "{signal}");
    }
    for name in [
        "piped.framelab",
        "INT.framelab",
        "TERM.framelab",
        "HUP.framelab",
    ] {
        let kept = Capture::open(&folder.path().join(name)).unwrap();
        assert!(
            kept.notices.is_empty() && !kept.profile.frames.is_empty(),
            "{name}"
        );
    }
}

#[test]
fn a_diff_matches_scopes_by_name_and_gives_means_a_frame() {
    let [old, new] = [("ai.enabled=false", 12), ("time_slicing=true", 24)]
        .map(|(setting, ticks)| capture(&scenario("tanks", &[setting]), ticks));
    let diff = Diff::between(&old.profile, &new.profile);
    let row = |name: &str| diff.scopes.iter().find(|scope| scope.name == name).unwrap();
    assert_eq!(
        (
            row("ai").old_ms,
            row("ai").new_calls,
            row("audio").old_calls,
            row("audio").new_calls
        ),
        (None, 0.5, 1.0, 0.25)
    );
    let folder = tempdir().unwrap();
    Destination::new(&folder.path().join("c.puffin"))
        .unwrap()
        .save(&new)
        .unwrap();
    let ranges = framelab(
        &folder,
        "diff c.puffin c.puffin --old-range 0..1 --new-range 1..2 --json",
    )
    .json();
    let ai = ranges["scopes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|scope| scope["name"] == "ai")
        .unwrap();
    assert_eq!(
        json!([ai["old_calls"], ai["new_ms"], ranges["verdict"]]),
        json!([1.0, null, null])
    );
    assert_eq!(
        framelab(&folder, "export c.puffin --range 3..9 --out part.json").code,
        0
    );
    assert_eq!(
        framelab(&folder, "report part.json --json").json()["frames"],
        6
    );
}

#[test]
fn attaching_follows_a_server_through_a_restart() {
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let attachment = Attachment::start(
        Attachment::resolve(&format!("127.0.0.1:{port}")).unwrap(),
        usize::MAX,
        || (),
    );
    assert!(attachment.describe().starts_with("waiting"));
    // The two games give one scope id to different names.
    for (game, scope) in [("particles", "emit"), ("tanks", "ai")] {
        let (profile, mut server, mut sent) = (capture(&scenario(game, &[]), 50).profile, None, 0);
        wait_until(|| {
            server = server.take().or_else(|| Server::start(port).ok());
            sent = sent % 50 + 1;
            server
                .iter_mut()
                .for_each(|server| server.send(&profile.slice(0..sent)));
            attachment
                .capture()
                .report()
                .scopes
                .iter()
                .any(|seen| seen.name == scope && seen.count >= 3)
        });
        let (seen, name) = (
            attachment.capture().profile.clone(),
            profile.names.find(scope).unwrap(),
        );
        let last_ms = seen
            .frames
            .back()
            .unwrap()
            .scope_ms(seen.names.find(scope).unwrap());
        assert!(
            profile
                .frames
                .iter()
                .any(|frame| frame.scope_ms(name) == last_ms)
        );
    }
    assert!(
        attachment
            .capture()
            .profile
            .frames
            .iter()
            .is_sorted_by(|a, b| a.index < b.index)
    );
}

/// A port that was free a moment ago can be in use by now, since other tests run beside this one.
fn server_on_a_free_port() -> (Server, u16) {
    let mut last_error = String::new();
    for _ in 0..10 {
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        match Server::start(port) {
            Ok(server) => return (server, port),
            Err(error) => last_error = error,
        }
    }
    panic!("{last_error}");
}

#[test]
fn a_server_keeps_its_names_right_when_the_game_changes() {
    let (mut server, port) = server_on_a_free_port();
    // puffin's own client, which keeps the first name that it is given for an id.
    let client = puffin_http::Client::new(format!("127.0.0.1:{port}"));
    let latest_names = || {
        let view = client.frame_view();
        let mut names = Vec::new();
        for frame in view
            .latest_frame()
            .iter()
            .filter_map(|frame| frame.unpacked().ok())
        {
            for stream in frame.thread_streams.values().map(|info| &info.stream) {
                let tick = puffin::Reader::from_start(stream).next().unwrap().unwrap();
                for scope in puffin::Reader::with_offset(stream, tick.child_begin_position).unwrap()
                {
                    names.extend(
                        view.scope_collection()
                            .fetch_by_id(&scope.unwrap().id)
                            .map(|scope| scope.name().to_string()),
                    );
                }
            }
        }
        names
    };
    for game in ["particles", "swarm"] {
        let played = scenario(game, &[]);
        let profile = capture(&played, 50).profile;
        let mut sent = 0;
        wait_until(|| {
            sent = sent % 50 + 1;
            server.send(&profile.slice(0..sent));
            latest_names() == played.kind.systems
        });
    }
}

#[test]
fn a_capture_saved_just_after_a_change_still_replays() {
    let live = Live::start(scenario("swarm", &[]), true, || ());
    [
        Command::Step(5),
        Command::Set("entities".into(), 9.into()),
        Command::Checkpoint,
        Command::Step(5),
        Command::Checkpoint,
    ]
    .into_iter()
    .for_each(|command| live.send(command));
    wait_until(|| live.poll().is_settled);
    let saved = live.capture().clone();
    let replay = framelab::session::Catalog::built_in()
        .recorded("saved", &saved)
        .unwrap();
    let agreement = framelab::session::Agreement::check(
        &replay,
        saved.run.as_ref().unwrap(),
        Default::default(),
    )
    .unwrap();
    assert_eq!(
        (agreement.first_divergence, agreement.ticks_checked),
        (None, 2)
    );
}
