//! Loading assets, and loading them again when their files change.

mod loading;
mod reloading;

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use super::Asset;

/// Puts a square picture of one colour at `path`, dated `modified_s` seconds after the epoch.
fn paint(path: &Path, rgb: [u8; 3], modified_s: u64) {
    // It is finished under another name, so that a watcher never sees half of it.
    let draft = path.with_file_name("draft.png");
    let picture = image::RgbImage::from_pixel(256, 256, rgb.into());
    picture.save(&draft).unwrap();

    let file = File::options().write(true).open(&draft).unwrap();
    let modified = UNIX_EPOCH + Duration::from_secs(modified_s);
    file.set_modified(modified).unwrap();
    drop(file);
    fs::rename(draft, path).unwrap();
}

/// The asset for a file whose path is known only once the test runs.
fn asset_at(path: &Path) -> Asset {
    let name = path.to_str().unwrap().to_owned();
    Asset::file(name.leak())
}
