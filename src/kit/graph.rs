use std::borrow::Cow;

use glam::{Affine2, Vec2};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::draw::{DrawList, Layer};
use crate::engine::{Entity, Handle, Inspect, Pool, PoolStats};
use crate::spatial::Aabb;

/// One object of a [`SceneGraph`], placed relative to its parent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node<T> {
    /// Its name in the hierarchy panel.
    pub name: Cow<'static, str>,
    /// Where it is in its parent's space.
    pub position: Vec2,
    /// Radians, clockwise on screen.
    pub rotation: f32,
    /// Its stretch along its own axes.
    pub scale: Vec2,
    /// How far it reaches from its origin, before scaling.
    pub radius: f32,
    /// Hiding it hides its descendants too.
    pub visible: bool,
    /// Its position in the layers given to [`SceneGraph::draw`].
    pub layer: usize,
    /// The game's own data.
    pub data: T,
    parent: Option<Handle>,
}

impl<T> Node<T> {
    /// A visible node at its parent's origin, on the first layer.
    pub fn new(name: &'static str, radius: f32, data: T) -> Self {
        Self {
            name: name.into(),
            position: Vec2::ZERO,
            rotation: 0.0,
            scale: Vec2::ONE,
            radius,
            visible: true,
            layer: 0,
            data,
            parent: None,
        }
    }

    /// The same node at `position`, on a layer.
    #[must_use]
    pub fn at(self, position: Vec2, layer: usize) -> Self {
        Self {
            position,
            layer,
            ..self
        }
    }

    /// The same node, this many times as large.
    #[must_use]
    pub fn scaled(self, scale: f32) -> Self {
        Self {
            scale: Vec2::splat(scale),
            ..self
        }
    }

    /// Its parent, unless it is a root.
    pub fn parent(&self) -> Option<Handle> {
        self.parent
    }

    fn placed_in(&self, (world_from_parent, is_parent_shown): Placement) -> Placement {
        (
            world_from_parent
                * Affine2::from_scale_angle_translation(self.scale, self.rotation, self.position),
            is_parent_shown && self.visible,
        )
    }
}

impl<T: Serialize + DeserializeOwned> Entity for Node<T> {
    fn bounds(&self) -> Aabb {
        Aabb::around(Vec2::ZERO, Vec2::splat(self.radius))
    }
}

/// A node's transform to the world, and whether it and all its ancestors are visible.
type Placement = (Affine2, bool);
const ROOT: Placement = (Affine2::IDENTITY, true);

/// A node's newest child, and its neighbours among its own parent's children.
#[derive(Clone, Copy, Debug, Default)]
struct Family {
    child: Option<Handle>,
    older: Option<Handle>,
    newer: Option<Handle>,
}

/// Nodes with parents and children. It shows in the pool and hierarchy panels.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct SceneGraph<T> {
    nodes: Pool<Node<T>>,
    /// By row, from the last [`place`](Self::place); empty after a change.
    #[serde(skip)]
    placements: Vec<Option<Placement>>,
    /// By slot.
    #[serde(skip)]
    families: Vec<Family>,
}

impl<T: Serialize + DeserializeOwned> SceneGraph<T> {
    /// An empty graph with room for this many nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            nodes: Pool::growing(nodes),
            placements: Vec::with_capacity(nodes),
            families: vec![Family::default(); nodes],
        }
    }

    /// Adds a node under `parent`, or as a root if there is none or it is gone.
    pub fn add(&mut self, parent: Option<Handle>, node: Node<T>) -> Handle {
        self.placements.clear();
        let parent = parent.filter(|&parent| self.nodes.get(parent).is_some());
        let handle = self
            .nodes
            .spawn(Node { parent, ..node })
            .expect("the pool grows");
        self.families.resize(
            self.families.len().max(handle.slot as usize + 1),
            Family::default(),
        );
        let older = parent.and_then(|parent| self.family(parent).child.replace(handle));
        older
            .into_iter()
            .for_each(|older| self.family(older).newer = Some(handle));
        *self.family(handle) = Family {
            older,
            ..Family::default()
        };
        handle
    }

    /// Removes a node and all its descendants.
    pub fn remove(&mut self, handle: Handle) {
        self.placements.clear();
        let mut at = handle;
        while self.nodes.get(handle).is_some() {
            at = self
                .family(at)
                .child
                .or_else(|| self.remove_leaf(at))
                .unwrap_or(handle);
        }
    }

    /// Returns its parent.
    fn remove_leaf(&mut self, leaf: Handle) -> Option<Handle> {
        let (Family { older, newer, .. }, parent) =
            (*self.family(leaf), self.nodes.get(leaf)?.parent);
        self.nodes.despawn(leaf);
        older
            .into_iter()
            .for_each(|older| self.family(older).newer = newer);
        match newer {
            Some(newer) => self.family(newer).older = older,
            None => self.family(parent?).child = older,
        }
        parent
    }

    fn family(&mut self, handle: Handle) -> &mut Family {
        &mut self.families[handle.slot as usize]
    }

    /// The nodes.
    pub fn nodes(&self) -> &Pool<Node<T>> {
        &self.nodes
    }

    /// The nodes, to change them.
    pub fn nodes_mut(&mut self) -> &mut [Node<T>] {
        self.placements.clear();
        &mut self.nodes
    }

    /// One node, to change it, unless it is gone.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut Node<T>> {
        self.placements.clear();
        self.nodes.get_mut(handle)
    }

    /// Works out every node's world transform, each from its parent's. Without this, or after a
    /// change, each question about a node walks up through all its ancestors.
    pub fn place(&mut self) {
        self.placements.clear();
        self.placements.resize(self.nodes.len(), None);
        (0..self.nodes.len()).for_each(|row| self.placements[row] = Some(self.placement(row)));
    }

    fn placement(&self, row: usize) -> Placement {
        let node = &self.nodes[row];
        let from_parent = || {
            node.placed_in(
                node.parent
                    .and_then(|parent| self.nodes.row_of(parent))
                    .map_or(ROOT, |parent| self.placement(parent)),
            )
        };
        self.placements
            .get(row)
            .copied()
            .flatten()
            .unwrap_or_else(from_parent)
    }

    /// The transform from the space of the node in `row` to the world.
    pub fn world_from_node(&self, row: usize) -> Affine2 {
        self.placement(row).0
    }

    /// Calls `draw` for each visible node that `is_seen`, on its layer and in its own space.
    pub fn draw(
        &self,
        layers: &[Layer],
        out: &mut DrawList,
        mut is_seen: impl FnMut(Aabb) -> bool,
        draw: impl Fn(&Node<T>, &mut DrawList),
    ) {
        for (index, &layer) in layers.iter().enumerate() {
            out.layer(layer);
            for (row, node) in self
                .nodes
                .iter()
                .enumerate()
                .filter(|(_, node)| node.layer == index)
            {
                let (world_from_node, is_shown) = self.placement(row);
                if is_shown && is_seen(world_bounds(world_from_node, node.radius)) {
                    out.transformed(world_from_node, |out| draw(node, out));
                }
            }
        }
    }
}

fn world_bounds(world_from_node: Affine2, radius: f32) -> Aabb {
    let rows = world_from_node.matrix2.transpose();
    Aabb::around(
        world_from_node.translation,
        Vec2::new(rows.x_axis.length(), rows.y_axis.length()) * radius,
    )
}

impl<T: Serialize + DeserializeOwned> Inspect for SceneGraph<T> {
    fn stats(&self) -> PoolStats {
        self.nodes.stats()
    }

    fn handle(&self, row: usize) -> Handle {
        self.nodes.handle(row)
    }

    fn row_of(&self, handle: Handle) -> Option<usize> {
        self.nodes.row_of(handle)
    }

    fn bounds(&self, row: usize) -> Aabb {
        world_bounds(self.world_from_node(row), self.nodes[row].radius)
    }

    fn fields(&self, row: usize) -> Value {
        self.nodes.fields(row)
    }

    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String> {
        // A new parent could make a cycle.
        if fields["parent"] != self.fields(row)["parent"] {
            return Err("a node's parent cannot be edited".into());
        }
        self.placements.clear();
        self.nodes.set_fields(row, fields)
    }

    fn node(&self, row: usize) -> Option<(&str, Option<Handle>)> {
        Some((&self.nodes[row].name, self.nodes[row].parent))
    }

    fn is_taken(&self, slot: usize) -> bool {
        self.nodes.is_taken(slot)
    }

    fn shrink(&mut self) {
        self.nodes.shrink();
    }
}
