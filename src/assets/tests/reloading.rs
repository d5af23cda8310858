//! A game that draws a picture from a file, and another from a file that is missing.

use std::sync::{Arc, OnceLock};

use super::{asset_at, paint};
use crate::engine::GameKind;
use crate::instrument::Cancel;
use crate::prelude::*;
use crate::render::{Compositor, DebugView, Gpu};
use crate::session::{Scenario, picture_at};
use crate::target::testing::host;
use crate::testing::{bare_game, wait_until};

/// The test sets this once it has a folder for the file.
static CHANGING: OnceLock<Asset> = OnceLock::new();
static MISSING: Asset = Asset::file("no/such/hero.png");

fn changing() -> &'static Asset {
    CHANGING.get().unwrap()
}

#[derive(Clone, serde::Serialize)]
struct Gallery;

impl Game for Gallery {
    bare_game!("gallery");
    type Settings = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.assets(&[changing(), &MISSING]);
    }

    fn new(_: u64, (): &()) -> Self {
        Self
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.image(&scene.image(changing()), [0.0, 0.0, 32.0, 32.0].into());
        out.image(&scene.image(&MISSING), [32.0, 32.0, 64.0, 64.0].into());
    }
}

/// How many times smaller than its size the changing picture has been drawn.
fn oversize() -> Option<f32> {
    let loaded = changing().loaded.read().clone().unwrap();
    loaded.content.as_ref().unwrap().oversize()
}

#[test]
fn a_game_draws_its_file_or_a_placeholder_and_follows_a_change_to_the_file() {
    const RED: [u8; 4] = [255, 0, 0, 255];
    const BLUE: [u8; 4] = [0, 0, 255, 255];
    const PLACEHOLDER_MAGENTA: [u8; 4] = [255, 0, 255, 255];

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("changing.PNG");
    paint(&path, [255, 0, 0], 1000);
    CHANGING.set(asset_at(&path)).unwrap();
    let gallery = Scenario::of(Arc::new(GameKind::of::<Gallery>()));

    let mut compositor = Compositor::new(Gpu::headless().unwrap());
    let fork = gallery.clone().into();
    let size_px = UVec2::splat(64);
    let (image, _) = picture_at(fork, 0, size_px, &mut compositor, &Cancel::default()).unwrap();
    assert_eq!(image[(9, 9)].0, RED);
    assert_eq!(image[(33, 33)].0, PLACEHOLDER_MAGENTA);
    assert_eq!(oversize(), Some(8.0));

    let game = host(gallery);
    paint(&path, [0, 0, 255], 2000);
    let mut view = None;
    wait_until(|| {
        if !game.update_view(&mut view) {
            return false;
        }
        let picture = &view.as_ref().unwrap().picture;
        let image = compositor
            .photograph(picture, DebugView::default())
            .unwrap();
        image[(300, 100)].0 == BLUE
    });
}
