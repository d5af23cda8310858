//! The walker against serde_json, and what it adds to it.

use std::collections::BTreeMap;

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mood {
    Calm,
    Chasing(u32),
    Between(u8, u8),
    Fleeing { from: Vec2 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Metres(f32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Monster {
    position: Vec2,
    height: Metres,
    moods: Vec<Mood>,
    target: Option<(i8, char)>,
    loot: BTreeMap<u32, String>,
    seed: u128,
}

impl Source for Monster {
    fn show(&self, reader: &mut StateReader<'_>) {
        reader.read(self);
    }
}

fn monster() -> Monster {
    let from = vec2(3.0, 4.0);
    Monster {
        position: vec2(0.1, -2.5),
        height: Metres(1.8),
        moods: vec![
            Mood::Calm,
            Mood::Chasing(7),
            Mood::Between(1, 2),
            Mood::Fleeing { from },
        ],
        target: None,
        loot: [(3, "key".into())].into(),
        seed: 9,
    }
}

#[test]
fn an_ordinary_value_gives_the_json_of_serde_json() {
    let text = serde_json::to_string(&monster()).unwrap();
    assert_eq!(to_json(&monster()).to_string(), text);
}

#[test]
fn nan_infinities_and_wide_integers_survive_the_way_there_and_back() {
    let mut odd = monster();
    odd.position = vec2(f32::INFINITY, f32::NEG_INFINITY);
    odd.height = Metres(f32::NAN);
    odd.target = Some((-1, 'é'));
    odd.seed = u128::MAX;

    let back: Monster = from_json(&to_json(&odd)).unwrap();
    assert_eq!(format!("{back:?}"), format!("{odd:?}"));
    assert_eq!(show_value(&to_json(&odd.position)), "[inf, -inf]");
    assert_eq!(odd.first_nan(), Some(0));
    odd.height = Metres(0.0);
    assert_eq!(odd.first_nan(), None);
}

#[test]
fn every_leaf_is_read_by_its_path_as_the_json_has_it() {
    let whole = to_json(&monster());
    let leaves = leaves_of(&whole, usize::MAX, |_| true);
    assert_eq!(leaves.len(), 12);
    assert_eq!(leaves[8].to_string(), "moods[3].Fleeing.from.y");
    for path in leaves {
        let read = monster().json(&path, &[], usize::MAX);
        assert_eq!(read.as_ref(), path.find_in(&whole), "{path}");
    }
}

#[test]
fn a_wrong_path_is_told_from_one_that_leads_nowhere_for_now() {
    for (path, expected) in [
        ("position.y", Scalar::Single(-2.5)),
        ("moods.1", Scalar::Text("Chasing".into())),
        ("position", Scalar::Compound),
        ("target", Scalar::Nothing),
        ("target.0", Scalar::Absent),
        ("moods.0.Chasing", Scalar::Absent),
        ("moods.1.Fleeing.from", Scalar::Absent),
        ("moods.9", Scalar::Absent),
        ("loot.4", Scalar::Absent),
        ("position.z", Scalar::NoSuchField),
        ("height.x", Scalar::NoSuchField),
        ("hieght", Scalar::NoSuchField),
    ] {
        let mut answers = Vec::new();
        monster().scalars(&Path::of(path.split('.')), &mut answers);
        assert_eq!(answers, [expected], "{path}");
    }
}

#[test]
fn long_lists_are_cut_short_and_later_fields_kept() {
    let cut = monster().json(&Path::default(), &["height"], 1).unwrap();
    assert_eq!(items_left_out(&cut["moods"][1]), Some(3));
    assert_eq!(cut["seed"], json!(9));
    assert_eq!(cut.get("height"), None);
}

#[test]
fn each_enum_lists_its_variants() {
    let choices = choices_of::<Monster>(&to_json(&monster()));
    assert_eq!(choices.len(), 4);
    assert_eq!(choices[3].0, "/moods/3");
    assert_eq!(choices[3].1, ["Calm", "Chasing", "Between", "Fleeing"]);
}
