//! Reading a program's boxes from a CSV file.

use crate::spatial::{Aabb, BoxSets};
use crate::store::read_boxes;

const CLEAN: &str = "\
    tick,id,min_x,min_y,max_x,max_y,group\n\
    0,1,0,0,1.5,1,a\n\
    0,2,1,0.5,2,2,b\n\
    0,3,1,0,3,3,b\n\
    1,1,9,9,10,10,a\n";

/// The boxes of each tick in a file with this text, or the message that refuses it.
fn read(text: &str) -> Result<Vec<BoxSets>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("boxes.csv");
    std::fs::write(&path, text).unwrap();
    read_boxes(&path).map_err(|error| error.to_string())
}

fn with_columns_reversed(text: &str) -> String {
    let mut reversed = String::new();
    for line in text.lines() {
        let cells: Vec<&str> = line.rsplit(',').collect();
        reversed += &cells.join(",");
        reversed.push('\n');
    }
    reversed
}

#[test]
fn a_csv_gives_the_boxes_of_each_tick_in_their_two_groups() {
    let ticks = read(CLEAN).unwrap();

    assert_eq!(ticks.len(), 2);
    assert_eq!(ticks[0].boxes, [Aabb::from([0.0, 0.0, 1.5, 1.0])]);
    assert_eq!(ticks[0].others.as_ref().unwrap().len(), 2);
}

#[test]
fn a_csv_as_a_spreadsheet_saves_it_reads_like_a_clean_one() {
    let clean = read(CLEAN).unwrap();
    let with_empty_rows = CLEAN.replace('\n', "\n,,,,,,\n\n");

    for variant in [
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.to_uppercase().replace("MIN_X", "Min X"),
        format!("Level 3, as of Monday,,\n\n{with_empty_rows}"),
        with_columns_reversed(CLEAN),
    ] {
        assert_eq!(read(&variant).as_ref(), Ok(&clean), "{variant}");
    }
}

#[test]
fn a_broken_csv_is_refused_with_its_line_and_the_cause() {
    for (text, cause) in [
        (
            CLEAN.replace("max_y", "top"),
            "line 1: the header has no column `max_y`",
        ),
        (
            CLEAN.replace("0.5", "half").replace('\n', "\r\n\r\n"),
            "line 5: `min_y` is `half`",
        ),
        (CLEAN.replace("1.5", "1,5"), "line 2: it has more cells"),
        (CLEAN.replace("9,9", "11,9"), "line 5: a minimum is above"),
        (CLEAN.replace("3,b", "3,c"), "line 4: `c` is a third group"),
        (CLEAN.replace("group", "tick"), "`tick` twice"),
        (String::new(), "columns tick, id"),
    ] {
        let refusal = read(&text).expect_err(cause);
        assert!(refusal.contains(cause), "`{cause}` is not in: {refusal}");
    }
}
