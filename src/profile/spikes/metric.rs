//! The times of a frame that can stand out.

use std::sync::Arc;

use super::times;
use crate::profile::{Frame, Profile};

/// Work stands out at this many times its usual level.
pub(super) const WORK_FACTOR: f64 = 1.6;
/// The time between frames stands out at this many times its usual level.
const INTERVAL_FACTOR: f64 = 1.8;

/// A time of a frame that can stand out. Each is followed through the frames on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Metric {
    /// The work, as if the frame had run one tick: a frame that catches up is no spike.
    Work,
    /// The work of frames that ran no tick, as most do on a fast screen.
    WorkWithoutTicks,
    /// All that the main thread did, which in a trace may be more than the frame's own scope.
    Thread,
    /// The time since the last frame.
    Interval,
}

/// A frame, and the value of one [`Metric`] in it.
#[derive(Clone, Debug)]
pub(super) struct Measurement {
    pub frame: Arc<Frame>,
    pub ns: i64,
}

impl Metric {
    pub(super) const ALL: [Self; 4] = [
        Self::Work,
        Self::WorkWithoutTicks,
        Self::Thread,
        Self::Interval,
    ];

    /// How many times its usual value the metric must be to stand out.
    pub(super) fn factor(self) -> f64 {
        match self {
            Self::Work | Self::WorkWithoutTicks | Self::Thread => WORK_FACTOR,
            Self::Interval => INTERVAL_FACTOR,
        }
    }

    /// The metric's value in `frame`, or `None` if it does not apply to that frame.
    pub(super) fn measure(self, profile: &Profile, frame: &Arc<Frame>) -> Option<Measurement> {
        let ticks = times::tick_count(frame);
        let ns = match self {
            Self::Work if ticks == 1 => frame.work_ns,
            Self::Work if ticks > 1 => {
                let picture_ns = times::picture_ns(profile, frame);
                picture_ns + (frame.work_ns - picture_ns) / ticks
            }
            Self::WorkWithoutTicks if ticks == 0 => frame.work_ns,
            Self::Thread if has_thread_time(profile, frame) => times::thread_ns(profile, frame),
            Self::Interval => frame.interval_ns?,
            _ => return None,
        };
        Some(Measurement {
            frame: Arc::clone(frame),
            ns,
        })
    }
}

/// Whether [`Metric::Thread`] applies to a frame. It does not to a trace's last frame, which holds
/// all that came after it, such as a frame that was cut off.
fn has_thread_time(profile: &Profile, frame: &Frame) -> bool {
    profile.main_thread.is_some() && frame.index + 1 < profile.range().end
}
