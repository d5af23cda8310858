//! Stands in for the speaker on MinGW, for which the sound library does not compile.

use super::Mixer;

/// It has no values, as there is never a device.
pub(crate) enum Speaker {}

impl Speaker {
    pub(crate) fn open(_mixer: Mixer) -> Option<Self> {
        None
    }
}
