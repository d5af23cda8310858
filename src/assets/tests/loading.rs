//! Loading a mix of good and broken assets.

use std::cell::RefCell;
use std::sync::Arc;

use tempfile::TempDir;

use super::{asset_at, paint};
use crate::assets::{Asset, Assets, Content, Loaded};

const TONE_OGG: &[u8] = include_bytes!("../../../tests/sounds/tone.ogg");
const TONE_MP3: &[u8] = include_bytes!("../../../tests/sounds/tone.mp3");

/// Seven assets that have not been loaded, three of which cannot be, and the folder of the one
/// that is on disk. An asset keeps what it has loaded, so each test needs its own.
fn seven_assets() -> (Assets, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let picture_path = folder.path().join("red.PNG");
    paint(&picture_path, [255, 0, 0], 1000);

    let declared = [
        asset_at(&picture_path),
        Asset::file("no/such/hero.png"),
        Asset::embedded("broken.png", b"\x89PNG\r\n\x1A\nnonsense"),
        Asset::embedded("noise.ogg", b"OggS and no more"),
        Asset::embedded("data.json", b"\xEF\xBB\xBF{\"size\": 3}\r\n"),
        Asset::embedded("tone.ogg", TONE_OGG).priority(1),
        Asset::embedded("tone.mp3", TONE_MP3).priority(2),
    ];
    let mut assets = Assets::default();
    for asset in declared {
        assets.add(Box::leak(Box::new(asset)));
    }
    (assets, folder)
}

fn seven_loaded_assets() -> Assets {
    let (assets, _folder) = seven_assets();
    assets.load(|| ());
    assets
}

/// How loading went for the asset of this name.
fn outcome_of(assets: &Assets, name: &str) -> Arc<Loaded> {
    let (_, loaded) = assets.iter().find(|(other, _)| *other == name).unwrap();
    loaded.unwrap()
}

/// The mean square of the samples on one side, which is 0 for the left and 1 for the right.
fn mean_power(frames: &[[f32; 2]], side: usize) -> f32 {
    let sum: f32 = frames.iter().map(|frame| frame[side].powi(2)).sum();
    sum / frames.len() as f32
}

/// How often the left side rises through zero.
fn count_cycles(frames: &[[f32; 2]]) -> usize {
    let left: Vec<f32> = frames.iter().map(|&[left, _]| left).collect();
    left.windows(2)
        .filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0)
        .count()
}

#[test]
fn assets_load_by_priority_in_batches_of_five() {
    let (assets, _folder) = seven_assets();
    let done_after_each_batch = RefCell::new(Vec::new());
    assets.load(|| {
        let done = (assets.progress() * 7.0).round();
        done_after_each_batch.borrow_mut().push(done);
    });
    assert_eq!(done_after_each_batch.into_inner(), [5.0, 7.0]);

    let names: Vec<_> = assets.iter().map(|(name, _)| name).collect();
    assert_eq!(names[..2], ["tone.mp3", "tone.ogg"]);
    assert_eq!(names[6], "data.json");

    let batches: Vec<_> = assets
        .iter()
        .map(|(_, loaded)| loaded.unwrap().batch)
        .collect();
    assert_eq!(batches, [0, 0, 0, 0, 0, 1, 1]);
}

#[test]
fn each_failure_names_its_asset() {
    let expected_parts = [
        "hero.png: cannot read",
        "broken.png: it cannot be read as an image",
        "noise.ogg",
    ];
    let errors = seven_loaded_assets().errors();
    assert_eq!(errors.len(), 3, "{errors:?}");
    for (error, part) in errors.iter().zip(expected_parts) {
        assert!(error.contains(part), "`{part}` is not in: {error}");
    }
}

#[test]
fn json_may_begin_with_a_byte_order_mark() {
    let data = outcome_of(&seven_loaded_assets(), "data.json");
    let Ok(Content::Json(json)) = &data.content else {
        panic!("{:?}", data.content);
    };
    assert_eq!(json["size"], 3);
}

#[test]
fn mp3_and_ogg_decode_to_the_tone_that_they_hold() {
    let assets = seven_loaded_assets();
    for name in ["tone.mp3", "tone.ogg"] {
        let tone = outcome_of(&assets, name);
        let Ok(Content::Sound(sound)) = &tone.content else {
            panic!("{name}: {:?}", tone.content);
        };
        assert_eq!(sound.rate, 22_050, "{name}");

        // Each is a quarter of a second of 441 Hz at half of full scale, on the left.
        let middle = &sound.frames[2000..4000];
        let cycles = count_cycles(middle);
        let left_power = mean_power(middle, 0);
        let right_power = mean_power(middle, 1);
        assert!(cycles.abs_diff(40) <= 1, "{name}: {cycles}");
        assert!((0.1..0.14).contains(&left_power), "{name}: {left_power}");
        assert!(right_power < 1e-3, "{name}: {right_power}");
    }
}
