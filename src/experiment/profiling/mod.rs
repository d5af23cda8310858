//! Profiles by function and line: the same ticks are run over and over under the sampler.

mod allocations;
mod repeater;
mod result;

use super::Allowance;
use crate::engine::Halt;
use crate::knobs::KnobValues;
use crate::profile::{FunctionChanges, Profile};
use crate::session::Fork;
pub use allocations::Allocations;
use repeater::Repeater;
pub use result::Profiled;

/// The share of the time that is kept for finding who allocates.
const ALLOCATIONS_SHARE: f64 = 0.1;

/// Samples the fork's ticks, over and over, until the shares are steady or the time is up, and
/// then finds their allocations. `recorded` holds the frames in which those ticks first ran, if
/// there are any. `progress` gets the profile so far, a few times a second.
///
/// ```
/// use framelab::experiment::{Allowance, profile};
/// use framelab::session::{Catalog, Fork};
///
/// let mut fork = Fork::from(Catalog::built_in().load("swarm")?);
/// fork.ticks = 20..21;
/// let profiled = profile(&fork, None, &Allowance::usually(0.3), &mut |_| ())?;
/// let hotspots = profiled.capture.profile.hotspots().unwrap();
/// println!("{} takes the most", hotspots.functions[0].name);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn profile(
    fork: &Fork,
    recorded: Option<&Profile>,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Profiled),
) -> Result<Profiled, Halt> {
    let unchanged = KnobValues::new();
    let mut repeater = Repeater::new(fork, &[&unchanged], allowance)?;
    let for_sampling = Allowance {
        seconds: allowance.seconds * (1.0 - ALLOCATIONS_SHARE),
        most_seconds: allowance.most_seconds * (1.0 - ALLOCATIONS_SHARE),
        ..allowance.clone()
    };
    repeater.run(&for_sampling, &mut |so_far| {
        progress(Profiled::of(so_far, recorded));
    })?;
    let mut profiled = Profiled::of(&repeater, recorded);
    progress(profiled.clone());

    let seconds = allowance.seconds * ALLOCATIONS_SHARE;
    profiled.allocations = Allocations::find(&repeater, seconds, &allowance.cancel)?;
    Ok(profiled)
}

/// Samples the fork's ticks under the settings `a` and `b` in turn, and finds the functions that
/// are cheaper or dearer in B.
pub fn compare_functions(
    fork: &Fork,
    a: &KnobValues,
    b: &KnobValues,
    allowance: &Allowance,
) -> Result<FunctionChanges, Halt> {
    let mut repeater = Repeater::new(fork, &[a, b], allowance)?;
    repeater.run(allowance, &mut |_| ())?;
    Ok(FunctionChanges::between(
        &repeater.profile(0),
        &repeater.profile(1),
    ))
}
