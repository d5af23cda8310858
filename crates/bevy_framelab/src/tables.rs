//! A world's entities and resources, as tables.

use std::ops::Range;

use bevy_ecs::archetype::Archetype;
use bevy_ecs::component::ComponentInfo;
use bevy_ecs::entity::{EntityGeneration, EntityIndex};
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_ecs::system::SystemIdMarker;
use bevy_reflect::TypeRegistry;
use framelab::probe::{Row, Table};
use serde::{Serialize, Serializer};

use crate::reflected::{self, Reflected};

/// An entity without a `Name` is called after this many of its components.
const COMPONENTS_IN_NAME: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Entities,
    /// Bevy keeps each resource as the one component of an entity.
    Resources,
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Entities => "entities",
            Self::Resources => "resources",
        }
    }
}

/// The key that the workbench shows as Bevy does, such as `12v1`.
pub(crate) fn key_of(entity: Entity) -> usize {
    (u64::from(entity.generation().to_bits()) << u32::BITS | u64::from(entity.index_u32())) as usize
}

fn entity_of(key: usize) -> Option<Entity> {
    let index = EntityIndex::from_raw_u32(key as u32)?;
    let generation = EntityGeneration::from_bits((key as u64 >> u32::BITS) as u32);
    Some(Entity::from_index_and_generation(index, generation))
}

pub(crate) struct Entities<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) kind: Kind,
}

impl Entities<'_> {
    fn archetypes(&self) -> impl Iterator<Item = &Archetype> {
        let components = self.world.components();
        let resource = components.component_id::<IsResource>();
        // Observers and registered systems are entities too, and are of no use in a table.
        let machinery = [
            components.component_id::<Observer>(),
            components.component_id::<SystemIdMarker>(),
        ];
        self.world.archetypes().iter().filter(move |archetype| {
            let has = |id: Option<_>| id.is_some_and(|id| archetype.contains(id));
            has(resource) == (self.kind == Kind::Resources) && !machinery.into_iter().any(has)
        })
    }

    fn row(&self, entity: Entity, registry: &TypeRegistry) -> Option<Row> {
        let entity_ref = self.world.get_entity(entity).ok()?;
        let resource_marker = self.world.components().component_id::<IsResource>();
        let mut infos: Vec<&ComponentInfo> = Vec::new();
        for (id, info) in self.world.inspect_entity(entity).ok()? {
            if Some(id) != resource_marker {
                infos.push(info);
            }
        }
        // The game's own components say most about an entity.
        infos.sort_by_key(|info| info.name().to_string().starts_with("bevy_"));

        let mut components = Vec::new();
        for info in infos {
            let value =
                reflector_of(info, registry).and_then(|reflector| reflector.reflect(entity_ref));
            let value = value.map(|value| Reflected::new(value.as_partial_reflect()));
            components.push((name_of(info, registry), value));
        }
        let name = match entity_ref.get::<Name>() {
            Some(name) => name.to_string(),
            None => {
                let first = components.iter().take(COMPONENTS_IN_NAME);
                first
                    .map(|(name, _)| name.as_str())
                    .collect::<Vec<_>>()
                    .join(", ")
            }
        };
        Some(Row::new(key_of(entity), &Fields { name, components }))
    }
}

#[derive(Serialize)]
struct Fields<'a> {
    name: String,
    /// A component that is not registered for reflection has no value.
    #[serde(serialize_with = "as_map")]
    components: Vec<(String, Option<Reflected<'a>>)>,
}

fn as_map<S: Serializer>(
    pairs: &[(String, Option<Reflected<'_>>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

fn reflector_of<'a>(
    info: &ComponentInfo,
    registry: &'a TypeRegistry,
) -> Option<&'a ReflectComponent> {
    registry.get_type_data(info.type_id()?)
}

fn name_of(info: &ComponentInfo, registry: &TypeRegistry) -> String {
    match info.type_id().and_then(|id| registry.get_type_info(id)) {
        Some(reflected) => reflected.type_path_table().short_path().into(),
        None => info.name().shortname().to_string(),
    }
}

impl Table for Entities<'_> {
    fn row_count(&self) -> usize {
        self.archetypes()
            .map(|archetype| archetype.len() as usize)
            .sum()
    }

    fn rows(&self, positions: Range<usize>) -> Vec<Row> {
        let registry = self.world.resource::<AppTypeRegistry>().read();
        self.archetypes()
            .flat_map(Archetype::entities)
            .skip(positions.start)
            .take(positions.len())
            .filter_map(|entity| self.row(entity.id(), &registry))
            .collect()
    }

    fn find(&self, key: usize) -> Option<Row> {
        self.row(
            entity_of(key)?,
            &self.world.resource::<AppTypeRegistry>().read(),
        )
    }

    fn is_editable(&self) -> bool {
        true
    }

    fn edit(&mut self, key: usize, pointer: &str, json: &str) -> Result<(), String> {
        let unescape = |part: &str| part.replace("~1", "/").replace("~0", "~");
        let path: Vec<String> = pointer.split('/').skip(1).map(unescape).collect();
        let [_, component, field @ ..] = &path[..] else {
            return Err("only the fields of components can be edited".into());
        };

        let entity = entity_of(key).ok_or("it is gone")?;
        let registry = self.world.resource::<AppTypeRegistry>().clone();
        let registry = registry.read();
        let (_, info) = self
            .world
            .inspect_entity(entity)
            .map_err(|_| "it is gone")?
            .find(|(_, info)| name_of(info, &registry) == *component)
            .ok_or_else(|| format!("it no longer has {component}"))?;
        if !info.mutable() {
            return Err(format!("{component} is immutable"));
        }
        let not_reflected = || format!("{component} is not reflected");
        let reflector = reflector_of(info, &registry).ok_or_else(not_reflected)?;

        let mut entity = self.world.entity_mut(entity);
        let mut value = reflector
            .reflect_mut(&mut entity)
            .ok_or_else(not_reflected)?;
        reflected::set(value.as_partial_reflect_mut(), field, json)
    }
}

#[cfg(test)]
mod tests;
