//! Chooses which events the player hears.

use super::cosmetics::{Cosmetics, new_events};
use super::entities::{Event, EventKind};
use super::{Tanks, VIEW};
use crate::games::sounds::{EXPLOSION, HIT, POINT, SHOT};
use crate::prelude::*;

/// How many sounds can be heard at once.
pub(super) const VOICES: usize = 6;
/// How long a sound keeps its voice, unless a louder one takes it.
pub(super) const VOICE_TICKS: u64 = 30;
/// The distance from the player at which a sound has faded to nothing.
const HEARING_DISTANCE: f32 = VIEW.x * 1.5;

/// An event that is being heard, and how loud it is at the player's position.
#[derive(Clone, Copy)]
pub(super) struct Voice {
    pub event: Event,
    pub loudness: f32,
}

/// The `audio` system: gives the few voices to the loudest sounds at the player's position.
pub(super) fn update_audio(game: &Tanks, cosmetics: &mut Cosmetics, moment: &Moment<'_, Tanks>) {
    for slot in &mut cosmetics.voices {
        if slot.is_some_and(|voice| voice.event.tick + VOICE_TICKS <= moment.number) {
            *slot = None;
        }
    }

    for &event in new_events(game, moment) {
        let loudness = loudness_at(game.focus, &event);
        let slots = cosmetics.voices.iter_mut();
        let quietest = slots.min_by(|a, b| loudness_of(a).total_cmp(&loudness_of(b)));
        if let Some(slot) = quietest
            && loudness > loudness_of(slot)
        {
            *slot = Some(Voice { event, loudness });
            let pan = (event.position.x - game.focus.x) / VIEW.x;
            moment.play(sound_of(event.what), loudness, pan);
        }
    }
}

/// How loud an event is for a listener. It is negative beyond the hearing distance.
fn loudness_at(listener: Vec2, event: &Event) -> f32 {
    let at_source = match event.what {
        EventKind::Explosion => 1.0,
        _ => 0.35,
    };
    at_source * (1.0 - event.position.distance(listener) / HEARING_DISTANCE)
}

/// The loudness of the voice in a slot. A free slot is silent.
fn loudness_of(slot: &Option<Voice>) -> f32 {
    slot.map_or(0.0, |voice| voice.loudness)
}

fn sound_of(kind: EventKind) -> &'static Asset {
    match kind {
        EventKind::Shot => &SHOT,
        EventKind::Ricochet | EventKind::Rubble => &HIT,
        EventKind::Explosion => &EXPLOSION,
        EventKind::Collected => &POINT,
    }
}
