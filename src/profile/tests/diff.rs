//! Two profiles side by side.

use crate::profile::Diff;
use crate::testing::{capture, scenario};

#[test]
fn a_diff_matches_scopes_by_name_and_gives_means_a_frame() {
    let old = capture(&scenario("tanks", &["ai.enabled=false"]), 12);
    let new = capture(&scenario("tanks", &["time_slicing=true"]), 24);
    let diff = Diff::between(&old.profile, &new.profile);

    let row = |name: &str| diff.scopes.iter().find(|scope| scope.name == name).unwrap();
    assert_eq!(row("ai").old_ms, None);
    assert_eq!(row("ai").new_calls, 0.5);
    assert_eq!(row("audio").old_calls, 1.0);
    assert_eq!(row("audio").new_calls, 0.25);
}
