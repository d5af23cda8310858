//! Spikes in a profile that a user has built from frames of their own.

use std::sync::Arc;

use framelab::profile::{Frame, Profile};

#[test]
fn a_frame_with_more_ticks_than_its_neighbours_is_no_spike() {
    const TICK_NS: i64 = 4_000_000;

    let mut profile = Profile::default();
    for index in 0..90 {
        let tick_count = if index % 3 == 2 { 2 } else { 1 };
        profile.frames.push_back(Arc::new(Frame {
            index,
            work_ns: tick_count as i64 * TICK_NS,
            ticks: Some(0..tick_count),
            ..Frame::default()
        }));
    }

    assert_eq!(profile.spikes(), []);
}
