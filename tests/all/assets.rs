//! Loading, reloading and hearing.

use std::sync::{Arc, LazyLock};

use framelab::assets::{Content, Sound};
use framelab::audio::Mixer;
use framelab::engine::{Cue, GameKind};
use framelab::prelude::*;
use framelab::render::Picture;
use framelab::session::live::{Command, Live};
use framelab::session::{Scenario, still};

use crate::pictures::compositor;
use crate::support::{bare_game, scenario, wait_until};

const FOLDER: &str = env!("CARGO_TARGET_TMPDIR");
static CHANGING: Asset = Asset::file(concat!(env!("CARGO_TARGET_TMPDIR"), "/changing.PNG"));
static MISSING: Asset = Asset::file("no/such/hero.png");
static BROKEN: Asset = Asset::embedded("broken.png", b"\x89PNG\r\n\x1A\nnonsense");
static NOISE: Asset = Asset::embedded("noise.ogg", b"OggS and no more");
static DATA: Asset = Asset::embedded("data.json", b"\xEF\xBB\xBF{\"size\": 3}\r\n");
static MP3: Asset = Asset::embedded("tone.mp3", include_bytes!("../sounds/tone.mp3")).priority(2);
static OGG: Asset = Asset::embedded("tone.ogg", include_bytes!("../sounds/tone.ogg")).priority(1);

#[derive(Clone, serde::Serialize)]
struct Gallery;

impl Game for Gallery {
    bare_game!("gallery");
    type Settings = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.assets(&[&CHANGING, &MISSING, &BROKEN, &NOISE, &DATA, &OGG, &MP3]);
    }

    fn new(_: u64, (): &()) -> Self {
        Self
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.image(&scene.image(&CHANGING), [0.0, 0.0, 32.0, 32.0].into());
        out.image(&scene.image(&MISSING), [32.0, 32.0, 64.0, 64.0].into());
    }
}

fn paint(rgb: [u8; 3], modified_s: u64) {
    let (draft, path) = (
        format!("{FOLDER}/draft.png"),
        format!("{FOLDER}/changing.PNG"),
    );
    image::RgbImage::from_pixel(256, 256, rgb.into())
        .save(&draft)
        .unwrap();
    std::fs::File::options()
        .write(true)
        .open(&draft)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(modified_s))
        .unwrap();
    std::fs::rename(draft, path).unwrap();
}

#[test]
fn assets_load_by_priority_in_fives_fail_by_name_and_reload() {
    paint([255, 0, 0], 1000);
    let gallery = Scenario::of(Arc::new(GameKind::of::<Gallery>()));
    let (assets, progress) = (&gallery.kind.assets, std::cell::RefCell::new(Vec::new()));
    assets.load(|| {
        progress
            .borrow_mut()
            .push((assets.progress() * 7.0).round())
    });
    let loaded: Vec<_> = assets
        .iter()
        .map(|(name, loaded)| (name, loaded.unwrap()))
        .collect();
    assert_eq!(
        (
            progress.into_inner(),
            loaded[0].0,
            loaded[1].0,
            loaded[4].1.batch,
            loaded[5].1.batch
        ),
        (vec![5.0, 7.0], "tone.mp3", "tone.ogg", 0, 1)
    );
    let errors = assets.errors();
    assert!(
        errors.len() == 3
            && errors
                .iter()
                .zip([
                    "hero.png: cannot read",
                    "broken.png: it cannot be read as an image",
                    "noise.ogg"
                ])
                .all(|(error, part)| error.contains(part)),
        "{errors:?}"
    );
    assert!(matches!(&loaded[6].1.content, Ok(Content::Json(value)) if value["size"] == 3));
    for (name, tone) in &loaded[..2] {
        // A quarter of a second of 441 Hz at half of full scale, on the left.
        let Ok(Content::Sound(sound)) = &tone.content else {
            panic!("{name}: {:?}", tone.content)
        };
        let middle = &sound.frames[2000..4000];
        let power =
            |side: usize| middle.iter().map(|frame| frame[side].powi(2)).sum::<f32>() / 2000.0;
        let rises = middle
            .windows(2)
            .filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0)
            .count();
        assert!(
            sound.rate == 22_050
                && rises.abs_diff(40) <= 1
                && (0.1..0.14).contains(&power(0))
                && power(1) < 1e-3,
            "{name}"
        );
    }

    let mut compositor = compositor();
    let (image, _) = still(
        gallery.clone().into(),
        0,
        UVec2::splat(64),
        &mut compositor,
        &Default::default(),
    )
    .unwrap();
    assert_eq!(
        (image[(9, 9)].0, image[(33, 33)].0),
        ([255, 0, 0, 255], [255, 0, 255, 255])
    );
    assert_eq!(loaded[2].1.content.as_ref().unwrap().oversize(), Some(8.0));
    let (live, mut picture) = (Live::start(gallery, true, || ()), Picture::default());
    paint([0, 0, 255], 2000);
    wait_until(|| {
        live.take_view(&mut picture).is_some()
            && compositor.photograph(&picture, Default::default()).unwrap()[(300, 100)].0
                == [0, 0, 255, 255]
    });
}

static RAMP: LazyLock<Arc<Sound>> = LazyLock::new(|| {
    Arc::new(Sound {
        frames: vec![[0.2; 2], [0.4; 2], [0.8; 2]],
        rate: 100,
    })
});

fn mixed(volume: f32, cues: &[(f32, f32)], rate: u32) -> Vec<[f32; 2]> {
    let (mixer, mut out) = (Mixer::default(), vec![[9.0; 2]; 7]);
    mixer.set_volume(volume);
    cues.iter().for_each(|&(loudness, pan)| {
        mixer.play(Cue {
            sound: Arc::clone(&RAMP),
            loudness,
            pan,
        })
    });
    out.chunks_mut(2).for_each(|piece| mixer.mix(piece, rate));
    assert_eq!(mixer.voices(), 0);
    out.into_iter()
        .map(|frame| frame.map(|sample| (sample * 1e4).round() / 1e4))
        .collect()
}

#[test]
fn the_mixer_adds_pans_resamples_limits_and_mutes() {
    let left = |frames: Vec<[f32; 2]>| frames.into_iter().map(|frame| frame[0]).collect::<Vec<_>>();
    assert_eq!(
        mixed(0.5, &[(1.0, -1.0), (0.5, 0.0)], 100)[..4],
        [[0.15, 0.05], [0.3, 0.1], [0.6, 0.2], [0.0, 0.0]]
    );
    assert_eq!(
        left(mixed(1.0, &[(1.0, 0.0)], 200)),
        [0.2, 0.3, 0.4, 0.6, 0.8, 0.4, 0.0]
    );
    assert_eq!(
        left(mixed(1.0, &[(1.0, 0.0); 3], 100))[..3],
        [0.6, 1.0, 1.0]
    );
    assert_eq!(mixed(0.0, &[(1.0, 0.0)], 100), [[0.0; 2]; 7]);
}

#[test]
fn live_play_is_heard_and_a_replay_is_not() {
    let (flappy, mixer) = (scenario("flappy", &[]), Mixer::default());
    flappy.kind.assets.load(|| ());
    let live = Live::start(flappy, true, || ());
    mixer.set_volume(1.0);
    let loudest_after = |commands: Vec<Command>| {
        commands.into_iter().for_each(|command| live.send(command));
        wait_until(|| live.poll().is_settled);
        let mut out = vec![[0.0; 2]; 48_000];
        mixer.mix(&mut out, 48_000);
        out.into_iter().flatten().fold(0.0, f32::max)
    };
    assert!(loudest_after(vec![Command::Listen(mixer.clone()), Command::Step(200)]) > 0.2);
    assert_eq!(
        loudest_after(vec![Command::Seek(0), Command::Step(200)]),
        0.0
    );
}

#[test]
#[ignore = "the next test runs it, to read its stderr"]
fn speaker() {
    println!(
        "has a device: {}",
        framelab::audio::Speaker::open(Mixer::default()).is_some()
    );
}

#[test]
#[cfg(target_os = "linux")]
fn sound_libraries_without_a_server_leave_the_games_silent() {
    let folder = tempfile::tempdir().unwrap();
    let ran = crate::support::alone("assets::speaker")
        .env("PULSE_SERVER", folder.path().join("no-server"))
        .output()
        .unwrap();
    assert!(ran.status.success(), "{ran:?}");
    let stdout = String::from_utf8_lossy(&ran.stdout);
    assert!(
        stdout.contains("has a device: ") && ran.stderr.is_empty(),
        "{ran:?}"
    );
    // A card may well play without a server.
    let has_card = std::fs::read_dir("/dev/snd")
        .into_iter()
        .flatten()
        .flatten()
        .any(|device| device.file_name().to_string_lossy().starts_with("pcm"));
    assert!(
        has_card || stdout.contains("has a device: false"),
        "{ran:?}"
    );
}
