use crate::engine::KnobValues;

/// For an experiment on another game's recorded boxes: the lines that use the broad phase of
/// `start`, changed by `winner`, in that game.
pub fn snippet(start: &KnobValues, winner: &KnobValues) -> Option<String> {
    let value = |name: &str| winner.get(name).or(start.get(name));
    value("boxes").filter(|boxes| **boxes != "none".into())?;
    let (kind, make) = match value("broad_phase")?.to_string().as_str() {
        "brute" => ("Brute", "default()".into()),
        "quadtree" => (
            "Quadtree",
            format!(
                "new({}, {})",
                value("quadtree_capacity")?,
                value("quadtree_depth")?
            ),
        ),
        "linear-quadtree" => ("LinearQuadtree", "default()".into()),
        "grid" => (
            "Grid",
            value("cell_size")?
                .as_number()
                .map_or("default()".into(), |size| {
                    format!("with_cell_size({size:?})")
                }),
        ),
        "sweep" => ("Sweep", "default()".into()),
        _ => return None,
    };
    let workers = value("threads")
        .filter(|threads| **threads != 1.into())
        .map_or("default()".into(), |threads| format!("new({threads})?"));
    Some(format!(
        "use framelab::spatial::{{BroadPhase, Pairs, {kind}, Workers}};
let (mut index, mut pairs, workers) = ({kind}::{make}, Pairs::default(), Workers::{workers});
// Each tick, with `boxes: &[Aabb]`:
index.build(boxes, &workers);
index.pairs(&mut pairs, &workers)?; // Between two sets: index.pairs_with(others, &mut pairs, &workers)?
for (a, b) in pairs.iter() {{ /* the two overlap */ }}"
    ))
}
