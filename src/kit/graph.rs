//! A scene graph: nodes that are placed relative to their parents.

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
    /// The node's name in the hierarchy panel.
    pub name: Cow<'static, str>,
    /// Where the node is in its parent's space.
    pub position: Vec2,
    /// The node's rotation in radians, clockwise on screen.
    pub rotation: f32,
    /// The node's stretch along its own axes.
    pub scale: Vec2,
    /// How far the node reaches from its origin, before scaling.
    pub radius: f32,
    /// Whether the node is drawn. Hiding it hides its descendants too.
    pub visible: bool,
    /// The node's index into the layers given to [`SceneGraph::draw`].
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

    /// Returns this node moved to `position` and put on `layer`.
    #[must_use]
    pub fn at(self, position: Vec2, layer: usize) -> Self {
        Self {
            position,
            layer,
            ..self
        }
    }

    /// Returns this node with `scale` as its scale on both axes.
    #[must_use]
    pub fn scaled(self, scale: f32) -> Self {
        Self {
            scale: Vec2::splat(scale),
            ..self
        }
    }

    /// The node's parent, unless the node is a root.
    pub fn parent(&self) -> Option<Handle> {
        self.parent
    }

    /// The node's placement, given that of its parent.
    fn placed_in(&self, parent: Placement) -> Placement {
        let x_axis = super::portable::from_angle(self.rotation);
        let parent_from_node = Affine2::from_cols(
            x_axis * self.scale.x,
            x_axis.perp() * self.scale.y,
            self.position,
        );
        Placement {
            world_from_node: parent.world_from_node * parent_from_node,
            is_shown: parent.is_shown && self.visible,
        }
    }
}

impl<T: Serialize + DeserializeOwned> Entity for Node<T> {
    fn bounds(&self) -> Aabb {
        Aabb::around(Vec2::ZERO, Vec2::splat(self.radius))
    }
}

/// What follows for a node from itself and all its ancestors.
#[derive(Clone, Copy, Debug)]
struct Placement {
    world_from_node: Affine2,
    /// Whether the node and all its ancestors are visible.
    is_shown: bool,
}

impl Placement {
    /// The placement of the world itself, in which the roots are placed.
    const WORLD: Self = Self {
        world_from_node: Affine2::IDENTITY,
        is_shown: true,
    };
}

/// A node's links to its children and siblings. Siblings form a doubly linked list.
#[derive(Clone, Copy, Debug, Default)]
struct Links {
    /// The node has this too, but a game may overwrite a whole node.
    parent: Option<Handle>,
    newest_child: Option<Handle>,
    older_sibling: Option<Handle>,
    newer_sibling: Option<Handle>,
}

/// Nodes with parents and children. It shows in the pool and hierarchy panels.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct SceneGraph<T> {
    nodes: Pool<Node<T>>,
    /// Each row's placement, from the last [`place`](Self::place); empty after a change.
    #[serde(skip)]
    placements: Vec<Option<Placement>>,
    /// Each node's links, indexed by the slot of its handle.
    #[serde(skip)]
    links: Vec<Links>,
}

impl<T: Serialize + DeserializeOwned> SceneGraph<T> {
    /// An empty graph with room for this many nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            nodes: Pool::growing(nodes),
            placements: Vec::with_capacity(nodes),
            links: vec![Links::default(); nodes],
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

        let slots_needed = handle.slot as usize + 1;
        if self.links.len() < slots_needed {
            self.links.resize(slots_needed, Links::default());
        }

        let mut older_sibling = None;
        if let Some(parent) = parent {
            older_sibling = self.links_mut(parent).newest_child.replace(handle);
        }
        if let Some(older) = older_sibling {
            self.links_mut(older).newer_sibling = Some(handle);
        }
        *self.links_mut(handle) = Links {
            parent,
            older_sibling,
            ..Links::default()
        };
        handle
    }

    /// Removes a node and all its descendants.
    pub fn remove(&mut self, handle: Handle) {
        self.placements.clear();

        // Walk down to a leaf, remove it and go on from its parent, until `handle` itself is gone.
        let mut current = handle;
        while self.nodes.get(handle).is_some() {
            current = match self.links_mut(current).newest_child {
                Some(child) => child,
                None => self.remove_leaf(current).unwrap_or(handle),
            };
        }
    }

    /// Removes a node that has no children, and returns its parent.
    fn remove_leaf(&mut self, leaf: Handle) -> Option<Handle> {
        let links = *self.links_mut(leaf);
        let parent = links.parent;
        self.nodes.despawn(leaf);

        if let Some(older) = links.older_sibling {
            self.links_mut(older).newer_sibling = links.newer_sibling;
        }
        if let Some(newer) = links.newer_sibling {
            self.links_mut(newer).older_sibling = links.older_sibling;
        } else if let Some(parent) = parent {
            self.links_mut(parent).newest_child = links.older_sibling;
        }
        parent
    }

    fn links_mut(&mut self, handle: Handle) -> &mut Links {
        &mut self.links[handle.slot as usize]
    }

    /// All the nodes of the graph.
    pub fn nodes(&self) -> &Pool<Node<T>> {
        &self.nodes
    }

    /// All the nodes of the graph, for changing. This discards what [`place`](Self::place) cached.
    pub fn nodes_mut(&mut self) -> &mut [Node<T>] {
        self.placements.clear();
        &mut self.nodes
    }

    /// The node behind `handle`, for changing, unless it is gone.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut Node<T>> {
        self.placements.clear();
        self.nodes.get_mut(handle)
    }

    /// Works out every node's world transform, each from its parent's. Without this, or after a
    /// change, each question about a node walks up through all its ancestors.
    pub fn place(&mut self) {
        self.placements.clear();
        self.placements.resize(self.nodes.len(), None);
        for row in 0..self.nodes.len() {
            self.placements[row] = Some(self.placement(row));
        }
    }

    /// The placement of the node in `row`: the cached one, or else one made from its parent's.
    fn placement(&self, row: usize) -> Placement {
        let node = &self.nodes[row];
        if let Some(Some(cached)) = self.placements.get(row) {
            return *cached;
        }

        let parent_row = node.parent.and_then(|parent| self.nodes.row_of(parent));
        let parent_placement = match parent_row {
            Some(parent_row) => self.placement(parent_row),
            None => Placement::WORLD,
        };
        node.placed_in(parent_placement)
    }

    /// The transform from the space of the node in `row` to the world.
    pub fn world_from_node(&self, row: usize) -> Affine2 {
        self.placement(row).world_from_node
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
            for (row, node) in self.nodes.iter().enumerate() {
                if node.layer != index {
                    continue;
                }
                let Placement {
                    world_from_node,
                    is_shown,
                } = self.placement(row);
                if is_shown && is_seen(world_bounds(world_from_node, node.radius)) {
                    out.transformed(world_from_node, |out| draw(node, out));
                }
            }
        }
    }
}

/// The box, in the world, around a circle of `radius` about a node's origin.
fn world_bounds(world_from_node: Affine2, radius: f32) -> Aabb {
    // The length of each row of the matrix is how far a unit circle reaches along that world axis.
    let rows = world_from_node.matrix2.transpose();
    let half_size = Vec2::new(rows.x_axis.length(), rows.y_axis.length()) * radius;
    Aabb::around(world_from_node.translation, half_size)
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

    fn read_rows(&self, rows: std::ops::Range<usize>, reader: &mut crate::engine::StateReader<'_>) {
        self.nodes.read_rows(rows, reader);
    }

    fn enum_choices(&self, row: usize) -> Vec<(String, Vec<String>)> {
        self.nodes.enum_choices(row)
    }

    fn node(&self, row: usize) -> Option<(&str, Option<Handle>)> {
        let node = &self.nodes[row];
        Some((&node.name, node.parent))
    }

    fn is_taken(&self, slot: usize) -> bool {
        self.nodes.is_taken(slot)
    }

    fn shrink(&mut self) {
        self.nodes.shrink();
    }
}
