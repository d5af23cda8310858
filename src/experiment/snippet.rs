//! Source code that puts an experiment's winning broad phase to use in another game.

use crate::knobs::{KnobValues, Value};

/// For an experiment on another game's recorded boxes: the lines that use the broad phase of
/// `start`, changed by `winner`, in that game.
pub(crate) fn snippet(start: &KnobValues, winner: &KnobValues) -> Option<String> {
    let value = |name: &str| winner.get(name).or(start.get(name));
    if *value("boxes")? == Value::from("none") {
        return None;
    }

    let (kind, constructor) = match value("broad_phase")?.to_string().as_str() {
        "brute" => ("Brute", "default()".into()),
        "quadtree" => {
            let capacity = value("quadtree_capacity")?;
            let depth = value("quadtree_depth")?;
            ("Quadtree", format!("new({capacity}, {depth})"))
        }
        "linear-quadtree" => ("LinearQuadtree", "default()".into()),
        "grid" => match value("cell_size")?.as_number() {
            Some(size) => ("Grid", format!("with_cell_size({size:?})")),
            None => ("Grid", "default()".into()),
        },
        "sweep" => ("Sweep", "default()".into()),
        _ => return None,
    };
    let workers = match value("threads") {
        Some(threads) if *threads != Value::from(1) => format!("new({threads})?"),
        _ => "default()".into(),
    };

    Some(format!(
        "use framelab::spatial::{{BroadPhase, Pairs, {kind}, Workers}};
let (mut index, mut pairs, workers) = ({kind}::{constructor}, Pairs::default(), Workers::{workers});
// Each tick, with `boxes: &[Aabb]`:
index.build(boxes, &workers);
index.pairs(&mut pairs, &workers)?; // Between two sets: index.pairs_with(others, &mut pairs, &workers)?
for (a, b) in pairs.iter() {{ /* the two overlap */ }}"
    ))
}
