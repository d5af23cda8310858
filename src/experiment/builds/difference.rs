//! Narrows a difference between two builds down to its tick, system, entity and field.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::protocol::{Moment, Request, SystemHashes};
use super::remote::Remote;
use super::survey::{Survey, side_by_side};
use crate::engine::{FieldDifferences, FieldHashes, Halt};
use crate::experiment::Difference;
use crate::experiment::side::Side;
use crate::experiment::timer::Timer;

const ROWS_A_PAGE: usize = 2000;

/// What the surveys' hashes show.
#[derive(Default)]
pub(super) struct States {
    /// The ticks up to which they agree.
    pub agreed_until: u64,
    pub difference: Option<Difference>,
    pub fields: FieldDifferences,
}

impl States {
    pub(super) fn of([a, b]: &[Survey; 2]) -> Self {
        let start = (0..0, a.started.fields.compare_with(&b.started.fields));
        let chunks = a.chunks.iter().zip(&b.chunks);
        let chunks = chunks.map(|((ticks, a), (_, b))| (ticks.clone(), a.compare_with(b)));

        let mut states = Self::default();
        for (ticks, fields) in std::iter::once(start).chain(chunks) {
            states.fields.merge(fields);
            if !states.fields.differing.is_empty() {
                states.difference = Some(Difference {
                    last_agreement: Some(ticks.start).filter(|&start| start + 1 < ticks.end),
                    ..Difference::at_tick(ticks.end)
                });
                break;
            }
            states.agreed_until = ticks.end;
        }
        states
    }
}

/// Fills `difference` in as far as there is time.
pub(super) fn narrow_down(
    difference: &mut Difference,
    remotes: &mut [Remote; 2],
    timer: &Timer,
) -> Result<(), Halt> {
    let mut pair = Pair { remotes, timer };
    if let Some(agreed) = difference.last_agreement {
        let Some(tick) = pair.first_differing_tick(agreed..difference.tick)? else {
            // A game that does not play the same twice cannot be narrowed down.
            return Ok(());
        };
        *difference = Difference::at_tick(tick);
    }

    let tick = difference.tick;
    let mut systems = [usize::MAX; 2];
    if tick > 0 {
        let [a, b]: [Vec<SystemHashes>; 2] = pair.ask(|_| Request::HashSystems { tick })?;
        if let Some((name, counts)) = system_to_blame(&a, &b) {
            difference.system = Some(name.into());
            systems = counts;
        }
    }

    let [a, b]: [Moment; 2] = pair.ask(|side| Request::Hold {
        tick,
        systems: systems[side],
    })?;
    for (name, a_live) in &a.pools {
        if let Some((_, b_live)) = b.pools.iter().find(|(other, _)| other == name)
            && pair.find_in_pool(name, [*a_live, *b_live], difference)?
        {
            return Ok(());
        }
    }
    difference.find_shared_field(&a.rest, &b.rest);
    Ok(())
}

/// The first system that makes the states differ, with how many systems of each build are then done.
fn system_to_blame<'a>(
    a: &'a [SystemHashes],
    b: &'a [SystemHashes],
) -> Option<(&'a str, [usize; 2])> {
    let in_step = a
        .iter()
        .zip(b)
        .take_while(|(a, b)| a.name == b.name)
        .count();
    if let Some((a, b)) = a
        .iter()
        .zip(b)
        .take(in_step)
        .find(|(a, b)| differ(&a.fields, &b.fields))
    {
        return Some((&b.name, [a.index + 1, b.index + 1]));
    }

    // From here on their states may differ only for the moment, so it takes a system that just one
    // of them runs.
    let is_alone = |system: &&SystemHashes| {
        !a.iter().any(|other| other.name == system.name)
            || !b.iter().any(|other| other.name == system.name)
    };
    let mut alone = a.iter().chain(b).filter(is_alone);
    match (alone.next(), alone.next()) {
        (Some(only), None) => Some((&only.name, [usize::MAX; 2])),
        _ => None,
    }
}

fn differ(a: &FieldHashes, b: &FieldHashes) -> bool {
    !a.compare_with(b).differing.is_empty()
}

struct Pair<'a> {
    remotes: &'a mut [Remote; 2],
    timer: &'a Timer,
}

impl Pair<'_> {
    fn ask<T: DeserializeOwned + Send>(
        &mut self,
        request_for: impl Fn(Side) -> Request + Sync,
    ) -> Result<[T; 2], Halt> {
        let [a, b] = self.remotes.each_mut();
        let timer = self.timer;
        side_by_side([(Side::A, a), (Side::B, b)], |(side, remote)| {
            remote.ask(&request_for(side), timer)
        })
    }

    fn first_differing_tick(&mut self, ticks: Range<u64>) -> Result<Option<u64>, Halt> {
        let [a, b]: [Vec<FieldHashes>; 2] = self.ask(|_| Request::HashTicks(ticks.clone()))?;
        let position = a.iter().zip(&b).position(|(a, b)| differ(a, b));
        Ok(position.map(|position| ticks.start + position as u64 + 1))
    }

    /// Notes the pool's first entity that differs, or else its size if that does, and says whether
    /// there was either.
    fn find_in_pool(
        &mut self,
        name: &str,
        live: [usize; 2],
        difference: &mut Difference,
    ) -> Result<bool, Halt> {
        let shared = live[Side::A].min(live[Side::B]);
        for start in (0..shared).step_by(ROWS_A_PAGE) {
            let [a, b]: [Vec<(String, Value)>; 2] = self.ask(|_| Request::Rows {
                pool: name.into(),
                rows: start..shared.min(start + ROWS_A_PAGE),
            })?;
            for ((handle, a), (_, b)) in a.iter().zip(&b) {
                if difference.find_shared_field(a, b) {
                    difference.pool = Some(name.into());
                    difference.entity = Some(handle.clone());
                    return Ok(true);
                }
            }
        }
        if live[Side::A] != live[Side::B] {
            difference.pool = Some(name.into());
            difference.note_sizes(live);
        }
        Ok(difference.pool.is_some())
    }
}
