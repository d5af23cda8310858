//! The scene graph and the tweens that the games share.

use std::cell::RefCell;

use crate::prelude::*;

/// A graph of "parent", "child" and "grandchild", and of "other" beside them, in that order.
struct Family {
    graph: SceneGraph<()>,
    parent: Handle,
    child: Handle,
}

impl Family {
    /// The parent is turned by a quarter and scaled unevenly.
    fn new() -> Self {
        let node_at = |name, position| Node::new(name, 1.0, ()).at(position, 0);
        let mut graph = SceneGraph::with_capacity(4);
        let parent = graph.add(None, node_at("parent", vec2(100.0, 50.0)));
        let child = graph.add(Some(parent), node_at("child", vec2(10.0, 1.0)));
        graph.add(Some(child), node_at("grandchild", vec2(5.0, 0.0)));
        graph.add(None, Node::new("other", 1.0, ()));

        let parent_node = graph.get_mut(parent).unwrap();
        parent_node.rotation = std::f32::consts::FRAC_PI_2;
        parent_node.scale = vec2(2.0, 3.0);
        Self {
            graph,
            parent,
            child,
        }
    }
}

#[track_caller]
fn assert_node_is_at(graph: &SceneGraph<()>, row: usize, expected: Vec2) {
    let position = graph.world_from_node(row).translation;
    assert!(position.abs_diff_eq(expected, 1e-4), "{position}");
}

#[test]
fn descendants_follow_a_rotated_scaled_parent_before_and_after_placing() {
    let mut graph = Family::new().graph;
    let expected_child = vec2(97.0, 70.0);
    let expected_grandchild = vec2(97.0, 80.0);
    assert_node_is_at(&graph, 1, expected_child);
    assert_node_is_at(&graph, 2, expected_grandchild);

    graph.place();
    assert_node_is_at(&graph, 1, expected_child);
    assert_node_is_at(&graph, 2, expected_grandchild);
}

#[test]
fn hiding_a_node_hides_its_descendants() {
    let Family {
        mut graph, child, ..
    } = Family::new();
    graph.place();
    graph.get_mut(child).unwrap().visible = false;

    let drawn = RefCell::new(Vec::new());
    graph.draw(
        &[Layer::default()],
        &mut DrawList::default(),
        |_| true,
        |node, _| drawn.borrow_mut().push(node.name.clone()),
    );
    assert_eq!(drawn.into_inner(), ["parent", "other"]);
}

#[test]
fn descendants_go_with_a_removed_parent() {
    let Family {
        mut graph, parent, ..
    } = Family::new();
    graph.place();
    graph.remove(parent);

    let names: Vec<_> = graph.nodes().iter().map(|node| &node.name).collect();
    assert_eq!(names, ["other"]);
}

#[test]
fn removing_any_node_takes_exactly_its_descendants() {
    let mut rng = SimRng::seed_from_u64(3);
    let mut graph = SceneGraph::with_capacity(4);
    // For each live node, its ancestors from the root down, and then the node itself.
    let mut lineages: Vec<Vec<Handle>> = Vec::new();

    for _ in 0..3000 {
        // One past the end chooses no node, so that a root is added.
        let chosen = rng.random_range(0..=lineages.len());
        let mut lineage = lineages.get(chosen).cloned().unwrap_or_default();
        let chosen_node = lineage.last().copied();
        if let Some(removed) = chosen_node
            && rng.random_bool(0.2)
        {
            graph.remove(removed);
            lineages.retain(|other| !other.contains(&removed));
        } else {
            let added = graph.add(chosen_node, Node::new("node", 1.0, ()));
            lineage.push(added);
            lineages.push(lineage);
        }

        assert_eq!(graph.nodes().len(), lineages.len());
        for lineage in &lineages {
            let node = *lineage.last().unwrap();
            assert!(graph.nodes().get(node).is_some());
        }
    }
}

#[test]
fn tweens_start_and_end_where_they_say() {
    let halfway_values = [
        (Ease::Linear, 15.0),
        (Ease::In, 12.5),
        (Ease::Out, 17.5),
        (Ease::InOut, 15.0),
        (Ease::Overshoot, 21.25),
    ];
    for (ease, halfway) in halfway_values {
        let tween = Tween {
            from: 10.0,
            to: 20.0,
            ticks: 8.0,
            ease,
        };
        assert_eq!(tween.at(-1.0), 10.0);
        assert_eq!(tween.at(0.0), 10.0);
        assert_eq!(tween.at(4.0), halfway);
        assert_eq!(tween.at(8.0), 20.0);
        assert_eq!(tween.at(99.0), 20.0);

        assert_eq!(tween.swinging_at(12.0), halfway);
        assert_eq!(tween.swinging_at(16.0), 10.0);
    }
}

#[test]
fn a_node_that_has_been_overwritten_is_still_removed_with_its_parent() {
    let Family {
        mut graph,
        parent,
        child,
    } = Family::new();
    *graph.get_mut(child).unwrap() = Node::new("another", 1.0, ());
    graph.remove(parent);
    assert_eq!(graph.nodes().len(), 1);
}
