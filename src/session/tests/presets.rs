//! Saving a scenario as a preset.

use std::fs;

use crate::session::Catalog;
use crate::store::Output;

const HAND_WRITTEN: &str = "\
    # Level 3\r\n\
    game = 'swarm'\r\n\
    \r\n\
    [Settings]\r\n\
    Broad-Phase = 'brute' # for now\r\n\
    \r\n\
    # The rush\r\n\
    [[at]]\r\n\
    tick = 5\r\n\
    set = { broad_phase = 'quadtree', entities = 9 }\r\n";

#[test]
fn a_preset_saved_onto_itself_keeps_its_comments() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    fs::write(&path, HAND_WRITTEN).unwrap();

    let catalog = Catalog::built_in();
    let mut tuned = catalog.load(path.to_str().unwrap()).unwrap();
    tuned.pin("broad_phase", &"grid".into());
    tuned.pin("threads", &2.into());
    let output = Output::new(&path).unwrap();
    tuned.save_preset(&catalog, &output).unwrap();

    let expected = HAND_WRITTEN
        .replace("'brute' # for now", "\"grid\" # for now\r\nthreads = 2")
        .replace("'quadtree'", "\"grid\"");
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
}
