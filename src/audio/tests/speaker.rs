//! Opening a speaker on a machine that has sound libraries and no server behind them.

use crate::audio::{Mixer, Speaker};
use crate::testing::alone;

fn has_sound_card() -> bool {
    let Ok(devices) = std::fs::read_dir("/dev/snd") else {
        return false;
    };
    devices
        .flatten()
        .any(|device| device.file_name().to_string_lossy().starts_with("pcm"))
}

#[test]
#[ignore = "the next test runs it, to read its stderr"]
fn open_a_speaker() {
    let has_device = Speaker::open(Mixer::default()).is_some();
    println!("has a device: {has_device}");
}

#[test]
fn sound_libraries_without_a_server_leave_the_games_silent() {
    let folder = tempfile::tempdir().unwrap();
    let ran = alone("audio::tests::speaker::open_a_speaker")
        .env("PULSE_SERVER", folder.path().join("no-server"))
        .output()
        .unwrap();
    assert!(ran.status.success(), "{ran:?}");
    assert!(ran.stderr.is_empty(), "{ran:?}");

    let stdout = String::from_utf8_lossy(&ran.stdout);
    assert!(stdout.contains("has a device: "), "{ran:?}");
    // A card may well play without a server.
    if !has_sound_card() {
        assert!(stdout.contains("has a device: false"), "{ran:?}");
    }
}
