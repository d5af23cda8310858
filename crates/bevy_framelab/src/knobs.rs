//! Knobs from the fields of a resource.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use bevy_app::{App, Main, Plugin};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_reflect::structs::Struct;
use bevy_reflect::{NamedField, PartialReflect, Reflect};
use framelab::probe::{Amount, Probe};

use crate::{Step, reflected};

/// A number without a range of its own goes up to this many times its first value.
const RANGE_FACTOR: f64 = 100.0;

/// Marks a field as a quality knob, as `#[reflect(@Quality)]`, which lets the optimiser move it.
///
/// An enum's variants go from the best to the cheapest, and those before its first value are not
/// offered. A `bool` is cheaper when it is switched from its first value.
#[derive(Reflect)]
pub struct Quality;

/// Makes a knob of each field of the resource `R` that is a `bool`, a number or a plain enum.
///
/// A number is a workload, whose range is given as `#[reflect(@1..=500_u32)]`, in the field's own
/// type. The others are techniques. A field's value when the resource first exists is its default.
/// The field is written only when its knob moves, so change detection works as usual, and the knob
/// follows when the game writes the field.
pub struct KnobsPlugin<R>(PhantomData<fn(R)>);

impl<R> Default for KnobsPlugin<R> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<R: Resource<Mutability = Mutable> + Struct> Plugin for KnobsPlugin<R> {
    fn build(&self, app: &mut App) {
        app.add_systems(Main, follow_knobs::<R>.in_set(Step::Knobs));
    }
}

/// Asks the probe for one field's value, and returns it as JSON if it has moved since the last call.
type Ask = Box<dyn FnMut(&mut Probe) -> Option<String> + Send>;

fn follow_knobs<R: Resource<Mutability = Mutable> + Struct>(
    probe: Option<NonSendMut<Probe>>,
    resource: Option<ResMut<R>>,
    mut knobs: Local<Option<Vec<FieldKnob>>>,
) {
    let Some(mut probe) = probe else { return };
    let Some(mut resource) = resource else { return };
    let has_game_changed_it = resource.is_changed();
    for knob in knobs.get_or_insert_with(|| knobs_of(&*resource)) {
        if has_game_changed_it
            && let Some(json) = resource.field(knob.name).map(json_of)
            && json != knob.json
        {
            probe.set(knob.name, json.trim_matches('"'));
            knob.json = json;
        }
        if let Some(json) = (knob.ask)(&mut probe)
            && json != knob.json
            && let Some(field) = resource.field_mut(knob.name)
        {
            match reflected::set(field, &[], &json) {
                Ok(()) => knob.json = json,
                Err(why) => probe.warn(format_args!("{} was not changed: {why}", knob.name)),
            }
        }
    }
}

struct FieldKnob {
    name: &'static str,
    ask: Ask,
    /// The field as it was last seen or written.
    json: String,
}

fn json_of(field: &dyn PartialReflect) -> String {
    serde_json::to_string(&reflected::Reflected::new(field)).unwrap_or_default()
}

fn knobs_of(resource: &dyn Struct) -> Vec<FieldKnob> {
    let mut knobs = Vec::new();
    let fields = resource
        .get_represented_struct_info()
        .into_iter()
        .flat_map(|info| info.iter());
    for info in fields {
        if let Some(value) = resource.field(info.name())
            && let Some(ask) = knob_of(info, value)
        {
            knobs.push(FieldKnob {
                name: info.name(),
                ask,
                json: json_of(value),
            });
        }
    }
    knobs
}

fn knob_of(info: &NamedField, value: &dyn PartialReflect) -> Option<Ask> {
    if let Some(&flag) = value.try_downcast_ref::<bool>() {
        return Some(choice(info, vec![flag, !flag]));
    }
    macro_rules! workload_if {
        ($($number:ty),+) => {$(
            if let Some(&number) = value.try_downcast_ref::<$number>() {
                return Some(workload(info, number));
            }
        )+};
    }
    workload_if!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

    let present = value.reflect_ref().as_enum().ok()?.variant_name();
    let mut variants = reflected::unit_variants(value);
    let position = variants.iter().position(|&variant| variant == present)?;
    if info.has_attribute::<Quality>() {
        variants.drain(..position);
    } else {
        variants.rotate_left(position);
    }
    Some(choice(info, variants))
}

fn choice<T>(info: &NamedField, choices: Vec<T>) -> Ask
where
    T: Copy + PartialEq + Send + std::fmt::Display + serde::Serialize + 'static,
{
    let name = info.name();
    let is_quality = info.has_attribute::<Quality>();
    when_moved(choices[0], move |probe| {
        if is_quality {
            probe.quality(name, &choices)
        } else {
            probe.technique(name, &choices)
        }
    })
}

fn workload<T>(info: &NamedField, default: T) -> Ask
where
    T: Amount + PartialEq + Send + serde::Serialize,
    RangeInclusive<T>: Reflect,
{
    let name = info.name();
    let limits = match info.get_attribute::<RangeInclusive<T>>() {
        Some(limits) => limits.clone(),
        None => {
            let reach = default.to_f64().abs().max(1.0) * RANGE_FACTOR;
            let low = if default.to_f64() < 0.0 { -reach } else { 0.0 };
            T::from_f64(low)..=T::from_f64(reach)
        }
    };
    when_moved(default, move |probe| {
        probe.workload(name, limits.clone(), default)
    })
}

fn when_moved<T>(mut last: T, read: impl Fn(&mut Probe) -> T + Send + 'static) -> Ask
where
    T: Copy + PartialEq + Send + serde::Serialize + 'static,
{
    Box::new(move |probe| {
        let value = read(probe);
        if value == last {
            return None;
        }
        last = value;
        serde_json::to_string(&value).ok()
    })
}
