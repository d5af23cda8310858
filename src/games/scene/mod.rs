//! Spinning enemies that carry orbiting children: the scene graph.

mod draw;
mod parts;
mod rules;

use serde::Serialize;

use crate::prelude::*;
use parts::Part;

/// The enemies in a world of one view. With more, the world's area grows in proportion.
const USUAL_ENTITIES: u32 = 10;
const VIEW: Vec2 = vec2(960.0, 720.0);

/// The `scene` game: a ship gathers gems among spinning enemies and their moons.
#[derive(Clone, Serialize)]
pub struct Orbits {
    seed: u64,
    rng: SimRng,
    world: Aabb,
    #[serde(rename = "nodes")]
    graph: SceneGraph<Part>,
    player: Handle,
    gem: Handle,
    /// Ticks for which the player cannot be hit again.
    shield_ticks: u32,
    score: u32,
    hits: u32,
}

/// The knobs of [`Orbits`].
#[derive(Clone)]
pub struct Settings {
    entities: u32,
    depth: u32,
    cache_transforms: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: USUAL_ENTITIES,
            depth: 2,
            cache_transforms: true,
        }
    }
}

impl Orbits {
    /// Where a root node is in the world, or the origin if the node is gone.
    fn position_of(&self, handle: Handle) -> Vec2 {
        match self.graph.nodes().get(handle) {
            Some(node) => node.position,
            None => Vec2::ZERO,
        }
    }
}

impl Game for Orbits {
    const NAME: &'static str = "scene";
    const ABOUT: &'static str = "Gather gems among spinning enemies and their moons: \
        the scene graph, and cached transforms";
    const CONTROLS: &'static str = "WASD, arrows or a held touch move the ship";
    const USES_POINTER: bool = true;
    type Settings = Settings;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=50_000, |s| &mut s.entities)
            .help("Enemies; the world grows with them");
        d.workload("depth", 1..=16, |s| &mut s.depth)
            .help("Moons in each of an enemy's three chains");
        d.technique("cache_transforms", [false, true], |s| {
            &mut s.cache_transforms
        })
        .help(
            "Work out each world transform once a tick, \
                 instead of walking up the ancestors at every use",
        );
        d.broad_phase();
        d.culling();

        d.pool("nodes", |game| &mut game.graph);

        d.system("input", Self::take_input);
        d.system("animate", Self::animate);
        d.system("transforms", Self::cache_transforms);
        d.system("collision", Self::collide);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let mut rng = SimRng::seed_from_u64(seed);
        let area_scale = (settings.entities as f32 / USUAL_ENTITIES as f32).max(1.0);
        let world = Aabb::new(Vec2::ZERO, VIEW * area_scale.sqrt());

        let mut graph = SceneGraph::with_capacity(parts::node_count(settings));
        let player = parts::add_player(&mut graph, world.center());
        for _ in 0..settings.entities {
            parts::add_enemy(&mut graph, &mut rng, world, settings.depth);
        }
        let gem = parts::add_gem(&mut graph);

        let mut game = Self {
            seed,
            rng,
            world,
            graph,
            player,
            gem,
            shield_ticks: 0,
            score: 0,
            hits: 0,
        };
        game.move_gem();
        game
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old.entities != new.entities || old.depth != new.depth {
            *self = Self::new(self.seed, new);
        }
    }

    fn autopilot(&self) -> Input {
        Input::default()
            .pointing_at(self.position_of(self.gem))
            .with(Key::MouseLeft)
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::following(self.position_of(self.player), VIEW, self.world)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        self.draw_all(scene, out);
    }
}
