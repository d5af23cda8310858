//! What becomes of an output that cannot be put in its place.

use std::fs;

use crate::store::Output;

#[test]
fn data_that_cannot_take_its_files_place_is_kept_under_another_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    let output = Output::new(&path).unwrap();
    // A folder takes the name after the output has been checked.
    fs::create_dir(&path).unwrap();

    let result = output.write(|out| out.write_all(b"an hour of frames"));
    let error = result.unwrap_err().to_string();
    assert!(error.contains("run-kept-1.json"), "{error}");

    let kept = fs::read(folder.path().join("run-kept-1.json")).unwrap();
    assert_eq!(kept, b"an hour of frames");
}
