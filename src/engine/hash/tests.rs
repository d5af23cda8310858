use std::collections::{BTreeMap, HashMap, HashSet};

use postcard::ser_flavors::Flavor;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Serialize;

use super::{Digest, FieldHasher, FieldHashes, Hasher, MapOrder, Sink, digest_of, digest_under};

/// Recordings of format 1 hashed what postcard itself wrote.
impl Flavor for Hasher {
    type Output = Digest;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, data: &[u8]) -> postcard::Result<()> {
        self.add(data);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Digest> {
        Ok(self.finish())
    }
}

#[derive(Serialize)]
enum Shape {
    Unit,
    One(i16),
    Two(u8, i8),
    Named { letter: char },
}

struct Shown(u64);

impl Serialize for Shown {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{} and {}", self.0, self.0 / 2))
    }
}

fn fields_of(state: &impl Serialize) -> FieldHashes {
    let mut hasher = FieldHasher::default();
    hasher.add_state(state);
    hasher.finish()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_hash_is_that_of_what_postcard_writes(
        unsigned: (u8, u16, u32, u64, u128), signed: (i8, i16, i32, i64, i128), shift in 0..64_u32,
        others: (bool, f32, f64, char, String, Option<u32>, Vec<i32>, BTreeMap<u8, String>), table: HashMap<u16, bool>,
    ) {
        let shapes = [Shape::Unit, Shape::One(signed.1), Shape::Two(unsigned.0, signed.0), Shape::Named { letter: others.3 }];
        let ordered = (unsigned, signed, (unsigned.3 >> shift, signed.3 >> shift), others, shapes, Shown(unsigned.3));
        prop_assert_eq!(digest_of(&ordered), postcard::serialize_with_flavor(&ordered, Hasher::NEW).unwrap());
        prop_assert_eq!(digest_under(MapOrder::Counts, &table), postcard::serialize_with_flavor(&table, Hasher::NEW).unwrap());
    }

    #[test]
    fn a_hash_table_hashes_the_same_in_any_order_and_differently_with_values_swapped(keys in prop::collection::hash_set(any::<u16>(), 2..40)) {
        let keys = Vec::from_iter(keys);
        let state = |values: &[u16]| {
            let table: HashMap<u16, u16> = keys.iter().copied().zip(values.iter().copied()).collect();
            (Some(table), vec![HashSet::<u16>::from_iter(keys.iter().copied())])
        };
        prop_assert_eq!(digest_of(&state(&keys)), digest_of(&state(&keys)));
        prop_assert_eq!(fields_of(&state(&keys)), fields_of(&state(&keys)));

        let mut swapped = keys.clone();
        swapped.swap(0, 1);
        prop_assert_ne!(digest_of(&state(&keys)), digest_of(&state(&swapped)));
    }
}

#[test]
fn a_list_of_hash_tables_keeps_its_order() {
    let [one, two] = [1, 2].map(|key| HashSet::from([key]));
    assert_ne!(digest_of(&vec![&one, &two]), digest_of(&vec![&two, &one]));
}

#[derive(Serialize)]
struct State<T> {
    score: u32,
    rocks: Vec<T>,
}

#[derive(Serialize)]
struct Old {
    health: u8,
    age: u8,
}

#[derive(Serialize)]
struct New {
    mass: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<u8>,
    health: u8,
}

#[test]
fn fields_are_compared_by_name_at_any_depth() {
    let old = fields_of(&State {
        score: 1,
        rocks: vec![Old { health: 5, age: 9 }],
    });
    let new = |health, owner| {
        fields_of(&State {
            score: 1,
            rocks: vec![New {
                mass: 2.0,
                owner,
                health,
            }],
        })
    };

    let differences = old.compare_with(&new(5, None));
    assert!(differences.differing.is_empty());
    assert_eq!(differences.added, ["rocks.mass", "rocks.owner"]);
    assert_eq!(differences.dropped, ["rocks.age"]);

    assert_eq!(old.compare_with(&new(6, None)).differing, ["rocks.health"]);
    assert_eq!(
        new(5, Some(1)).compare_with(&new(5, None)).differing,
        ["rocks.owner"]
    );
    let no_rocks = fields_of(&State::<Old> {
        score: 1,
        rocks: Vec::new(),
    });
    assert_eq!(old.compare_with(&no_rocks).differing, ["rocks"]);
}
