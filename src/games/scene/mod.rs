//! Spinning enemies that carry orbiting children: the scene graph.

use serde::{Deserialize, Serialize};

use crate::prelude::*;

const USUAL_ENTITIES: u32 = 10;
const VIEW: Vec2 = vec2(960.0, 720.0);
/// 200 units a second.
const PLAYER_SPEED: f32 = 200.0 / 60.0;
const LAYERS: [Layer; 4] = [
    Layer::new("pickups", 1),
    Layer::new("enemies", 2),
    Layer::new("satellites", 3),
    Layer::new("player", 4),
];
const PULSE: Tween<f32> = Tween {
    from: 0.8,
    to: 1.15,
    ticks: 90.0,
    ease: Ease::InOut,
};

/// The game.
#[derive(Clone, Serialize)]
pub struct Orbits {
    seed: u64,
    rng: SimRng,
    world: Aabb,
    graph: SceneGraph<Part>,
    player: Handle,
    gem: Handle,
    /// Ticks for which the player cannot be hit again.
    shield_ticks: u32,
    score: u32,
    hits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Look {
    Ship,
    Flame,
    Gem,
    Hub,
    Moon,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Part {
    look: Look,
    /// Radians a tick.
    spin: f32,
    velocity: Vec2,
}

/// Its knobs.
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

fn part(name: &'static str, radius: f32, look: Look, spin: f32) -> Node<Part> {
    Node::new(
        name,
        radius,
        Part {
            look,
            spin,
            velocity: Vec2::ZERO,
        },
    )
}

impl Orbits {
    fn position_of(&self, handle: Handle) -> Vec2 {
        self.graph
            .nodes()
            .get(handle)
            .map_or(Vec2::ZERO, |node| node.position)
    }

    fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        let Some(player) = self.graph.get_mut(self.player) else {
            return;
        };
        let step = PLAYER_SPEED * tick.elapsed as f32;
        let towards_finger = tick.input.drag().map_or(Vec2::ZERO, |target| {
            (target - player.position).clamp_length_max(step)
        });
        let moved = tick
            .input
            .direction()
            .try_normalize()
            .map_or(towards_finger, |direction| direction * step);
        player.position = (player.position + moved).clamp(self.world.min, self.world.max);
        player.rotation = if moved == Vec2::ZERO {
            player.rotation
        } else {
            moved.to_angle()
        };
        player.data.velocity = moved / tick.elapsed as f32;
    }

    fn animate(&mut self, tick: &mut Tick<'_, Self>) {
        let ticks = tick.elapsed as f32;
        for (row, node) in self.graph.nodes_mut().iter_mut().enumerate() {
            node.rotation = (node.rotation + node.data.spin * ticks) % std::f32::consts::TAU;
            if node.data.look == Look::Hub {
                node.scale =
                    Vec2::splat(PULSE.swinging_at(((tick.number + row as u64 * 7) % 180) as f32));
                node.position += node.data.velocity * ticks;
                node.data.velocity = bounce_within(
                    self.world,
                    Aabb::around(node.position, Vec2::splat(node.radius)),
                    node.data.velocity,
                );
            }
        }
    }

    fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        let (graph, player) = (
            &self.graph,
            Circle {
                center: self.position_of(self.player),
                radius: 12.0,
            },
        );
        tick.space
            .index((0..graph.nodes().len()).map(|row| graph.bounds(row)));
        let mut touched = [false; 2];
        for (row, _) in tick.space.pairs_with([player.bounds()]).iter() {
            let (bounds, look) = (
                graph.bounds(row as usize),
                graph.nodes()[row as usize].data.look,
            );
            if !matches!(look, Look::Ship | Look::Flame)
                && player.touches(Circle {
                    center: bounds.center(),
                    radius: bounds.size().x / 2.0,
                })
            {
                touched[usize::from(look == Look::Gem)] = true;
            }
        }
        self.shield_ticks = self.shield_ticks.saturating_sub(tick.elapsed);
        if touched[0] && self.shield_ticks == 0 {
            (self.hits, self.shield_ticks) = (self.hits + 1, 90);
        }
        if touched[1] {
            self.score += 1;
            self.drop_gem();
        }
    }

    fn drop_gem(&mut self) {
        let near = Aabb::around(self.position_of(self.player), VIEW * 0.42)
            .intersection(self.world.grown(-30.0));
        self.graph
            .get_mut(self.gem)
            .into_iter()
            .for_each(|gem| gem.position = random_point(&mut self.rng, near));
    }
}

fn draw_part(node: &Node<Part>, is_shielded: bool, out: &mut DrawList) {
    let radius = node.radius;
    let tether = |out: &mut DrawList| {
        let parent = Vec2::from_angle(-node.rotation).rotate(-node.position) / node.scale;
        out.add(Quad::line(
            parent * 0.6,
            Vec2::ZERO,
            1.5,
            Color::hex(0x8FA3D9).faded(0.35),
        ));
    };
    match node.data.look {
        Look::Ship => {
            let hull = Path::named("ship").polygon([
                vec2(18.0, 0.0),
                vec2(-13.0, 13.0),
                vec2(-6.0, 0.0),
                vec2(-13.0, -13.0),
            ]);
            out.fill(
                &hull,
                Color::hex(if is_shielded { 0xFF8080 } else { 0x7CF2D8 }),
            );
        }
        Look::Flame => out.add(Quad::glow(Vec2::ZERO, radius, Color([255, 170, 70, 60]))),
        Look::Gem => out.extend([
            Quad::glow(Vec2::ZERO, radius * 2.4, Color::hex(0xFFD75E).faded(0.5)),
            Quad::rect(Vec2::ZERO, Vec2::splat(radius * 0.7), Color::hex(0xFFE38A)).rounded(2.0),
        ]),
        Look::Hub => {
            out.extend([0.0, 0.785].map(|angle| {
                Quad::rect(Vec2::ZERO, Vec2::splat(radius * 0.75), Color::hex(0xE8506E))
                    .rounded(3.0)
                    .turned(angle)
            }));
            out.extend([
                Quad::circle(Vec2::ZERO, radius * 0.55, Color::hex(0x2A1424)),
                Quad::circle(vec2(radius * 0.2, 0.0), radius * 0.22, Color::WHITE),
            ]);
        }
        Look::Moon => {
            tether(out);
            out.extend([
                Quad::circle(Vec2::ZERO, radius, Color::hex(0xA98BFF)),
                Quad::circle(
                    vec2(radius * 0.35, 0.0),
                    radius * 0.35,
                    Color::hex(0x4B3A8C),
                ),
            ]);
        }
    }
}

impl Game for Orbits {
    const NAME: &'static str = "scene";
    const ABOUT: &'static str = "Gather gems among spinning enemies and their moons: the scene graph, and cached transforms";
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
        d.technique("cache_transforms", [false, true], |s| &mut s.cache_transforms)
            .help("Work out each world transform once a tick, instead of walking up the ancestors at every use");
        d.broad_phase();
        d.culling();
        d.pool("nodes", |game| &mut game.graph);
        d.system("input", Self::take_input);
        d.system("animate", Self::animate);
        d.system("transforms", |game, tick| {
            tick.counters.set(
                "transforms_cached",
                if tick.settings.cache_transforms {
                    game.graph.nodes().len() as f64
                } else {
                    0.0
                },
            );
            if tick.settings.cache_transforms {
                game.graph.place();
            }
        });
        d.system("collision", Self::collide);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let world = Aabb::new(
            Vec2::ZERO,
            VIEW * (settings.entities as f32 / USUAL_ENTITIES as f32)
                .max(1.0)
                .sqrt(),
        );
        let (mut rng, mut graph) = (
            SimRng::seed_from_u64(seed),
            SceneGraph::with_capacity((settings.entities * (1 + 3 * settings.depth) + 3) as usize),
        );
        let player = graph.add(
            None,
            part("player", 18.0, Look::Ship, 0.0).at(world.center(), 3),
        );
        graph.add(
            Some(player),
            part("flame", 14.0, Look::Flame, 0.0).at(vec2(-14.0, 0.0), 2),
        );
        for _ in 0..settings.entities {
            let mut hub = part(
                "enemy",
                24.0,
                Look::Hub,
                rng.random_range(0.01..0.03) * if rng.random() { 1.0 } else { -1.0 },
            )
            .at(random_point(&mut rng, world), 1);
            hub.data.velocity = random_point(&mut rng, [-0.5, -0.5, 0.5, 0.5].into());
            let hub = graph.add(None, hub);
            for arm in 0..3 {
                (0..settings.depth).fold(hub, |parent, _| {
                    let moon = part("moon", 15.0, Look::Moon, rng.random_range(0.02..0.06))
                        .at(Vec2::from_angle(arm as f32 * 2.094) * 52.0, 2);
                    graph.add(Some(parent), moon.scaled(0.6))
                });
            }
        }
        let gem = graph.add(None, part("gem", 13.0, Look::Gem, 0.05));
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
        game.drop_gem();
        game
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if (old.entities, old.depth) != (new.entities, new.depth) {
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
        out.background = Color::hex(0x090C16);
        out.layer(Layer::new("stars", 0));
        out.add(Quad::fill(self.world, Color::hex(0x10162A)));
        let shown = scene.camera.view().intersection(self.world);
        if shown.size().max_element() < 4.0 * VIEW.x {
            let (first, last) = (
                (shown.min / 60.0).as_ivec2(),
                (shown.max / 60.0).ceil().as_ivec2(),
            );
            for cell in
                (first.y..last.y).flat_map(|y| (first.x..last.x).map(move |x| IVec2::new(x, y)))
            {
                let [x, y, brightness, _] = noise(cell, 1)
                    .to_le_bytes()
                    .map(|byte| f32::from(byte) / 256.0);
                out.add(Quad::circle(
                    (cell.as_vec2() + vec2(x, y)) * 60.0,
                    1.3,
                    Color::WHITE.faded(brightness * 0.5),
                ));
            }
        }
        // A moon's tether reaches past its own bounds.
        self.graph.draw(
            &LAYERS,
            out,
            |bounds| scene.sees(bounds.grown(20.0)),
            |node, out| draw_part(node, self.shield_ticks % 20 >= 10, out),
        );
        out.layer(Layer::new("hud", 5));
        let (view, status) = (
            scene.camera.view(),
            format!("gems {}   hits {}", self.score, self.hits),
        );
        let unit = (view.size() / VIEW).min_element();
        out.arcade_text(
            &status,
            vec2(view.center().x, view.min.y + 22.0 * unit),
            Vec2::splat(0.5),
            17.5 * unit,
            Color::hex(0xE8E4D8),
        );
    }
}
