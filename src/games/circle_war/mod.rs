//! A gun against circles that close in: removing the dead at once, or sweeping them up later.

mod draw;
mod rules;

use serde::{Deserialize, Serialize, Serializer};

use super::sounds::{EXPLOSION, HIT, POINT, SHOT};
use crate::prelude::*;

/// The field at the usual size; the gun stands at the origin.
const HALF_FIELD: Vec2 = vec2(400.0, 300.0);
const USUAL_ENTITIES: f32 = 12.0;
const GUN: Circle = Circle {
    center: Vec2::ZERO,
    radius: 24.0,
};
const INTRO_TICKS: u32 = 70;
const LAST_LEVEL: u32 = 5;
const FULL_HEALTH: u32 = 5;
const AGAIN: Button = Button {
    label: "again",
    center: vec2(0.0, 90.0),
};

/// The game.
#[derive(Clone, Serialize)]
pub struct CircleWar {
    rng: SimRng,
    stage: Stage<Act>,
    #[serde(serialize_with = "living")]
    enemies: Pool<Body>,
    #[serde(serialize_with = "living")]
    bullets: Pool<Body>,
    /// The enemies that died in this tick.
    fallen: Pool<Body>,
    /// How many times the usual size the field is, each way.
    scale: f32,
    next_id: u64,
    aim: Vec2,
    cooldown_ticks: u32,
    enemies_owed: f32,
    level: u32,
    kills_to_go: u32,
    health: u32,
    score: u32,
}

/// Its scenes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Act {
    #[default]
    Fighting,
    Paused,
    Won,
    Lost,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Body {
    /// In order of birth. Rows depend on when the dead are removed, so rules go by this.
    id: u64,
    position: Vec2,
    velocity: Vec2,
    radius: f32,
    /// 0 for one that is dead and not yet swept up.
    health: u32,
}

impl Body {
    fn circle(&self) -> Circle {
        Circle {
            center: self.position,
            radius: self.radius,
        }
    }

    fn is_alive(&self) -> bool {
        self.health > 0
    }
}

impl Entity for Body {
    fn bounds(&self) -> Aabb {
        self.circle().bounds()
    }
}

/// The dead are no part of the state, which is what makes `removal` exact.
fn living<S: Serializer>(pool: &Pool<Body>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut bodies: Vec<&Body> = pool.iter().filter(|body| body.is_alive()).collect();
    bodies.sort_unstable_by_key(|body| body.id);
    bodies.serialize(serializer)
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Removal {
    Immediate,
    Deferred,
}

/// Its knobs.
#[derive(Clone)]
pub struct Settings {
    entities: u32,
    removal: Removal,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: USUAL_ENTITIES as u32,
            removal: Removal::Immediate,
        }
    }
}

impl Staged for CircleWar {
    type Scene = Act;

    fn stage(&mut self) -> &mut Stage<Act> {
        &mut self.stage
    }

    fn leave(&mut self, act: Act) {
        if matches!(act, Act::Won | Act::Lost) {
            (self.health, self.score) = (FULL_HEALTH, 0);
            [&mut self.enemies, &mut self.bullets]
                .into_iter()
                .for_each(|pool| pool.truncate(0));
            self.begin_level(1);
        }
    }
}

impl CircleWar {
    fn field(&self) -> Aabb {
        Aabb::around(Vec2::ZERO, HALF_FIELD * self.scale)
    }

    fn begin_level(&mut self, level: u32) {
        (self.level, self.kills_to_go, self.stage.ticks) = (
            level,
            ((6 + 4 * level) as f32 * self.scale.powi(2)) as u32,
            0,
        );
    }
}

impl Game for CircleWar {
    const NAME: &'static str = "circle-war";
    const ABOUT: &'static str =
        "Hold the centre against the circles: removing the dead at once, or sweeping them up later";
    const CONTROLS: &'static str = "The mouse aims, its button or Space fires, P pauses";
    const USES_POINTER: bool = true;
    type Settings = Settings;
    type Cosmetic = Sparks;
    /// The enemy and the bullet of each hit.
    type Scratch = Vec<(usize, usize)>;

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=100_000, |s| &mut s.entities)
            .burst(100.0)
            .help("About how many enemies would be alive if none were shot; the field and the gun grow with them");
        d.technique("removal", [Removal::Immediate, Removal::Deferred], |s| {
            &mut s.removal
        })
        .help("Remove the dead at once, or mark them and sweep every 60 ticks");
        d.broad_phase();
        d.reuse_buffers();
        d.quality("particles", [50, 100, 200], |sparks| &mut sparks.cap)
            .help("The most sparks alive");
        d.assets(&[&SHOT, &HIT, &POINT, &EXPLOSION]);
        d.pool("bullets", |game| &mut game.bullets);
        d.pool("enemies", |game| &mut game.enemies);
        d.cosmetic_pool("sparks", Sparks::pool);
        d.system("input", Self::take_input);
        d.system("spawn", Self::spawn);
        d.system("physics", Self::advance);
        d.system("collision", Self::collide);
        d.system("cleanup", Self::clean_up);
        d.cosmetic_system("effects", Self::react);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let (stage, scale, next_id, cooldown_ticks, enemies_owed, level, kills_to_go, score) =
            Default::default();
        let [enemies, bullets, fallen] =
            [3, 3, 1].map(|share| Pool::growing(share * settings.entities as usize + 16));
        let rng = SimRng::seed_from_u64(seed);
        let mut game = Self {
            rng,
            stage,
            enemies,
            bullets,
            fallen,
            scale,
            next_id,
            aim: Vec2::X,
            cooldown_ticks,
            enemies_owed,
            level,
            kills_to_go,
            health: FULL_HEALTH,
            score,
        };
        game.settings_changed(settings, settings);
        game.begin_level(1);
        game
    }

    fn settings_changed(&mut self, _: &Settings, new: &Settings) {
        let scale = (new.entities as f32 / USUAL_ENTITIES).sqrt().max(1.0);
        // Enemies sent against another gun, in another field, would be no fair fight.
        if std::mem::replace(&mut self.scale, scale) != scale {
            self.enemies.truncate(0);
            self.begin_level(self.level);
        }
    }

    fn autopilot(&self) -> Input {
        let living = self
            .enemies
            .iter()
            .filter(|enemy| enemy.is_alive() && self.field().grown(-50.0).contains(enemy.position));
        let nearest = living.min_by(|a, b| {
            a.position
                .length_squared()
                .total_cmp(&b.position.length_squared())
                .then(a.id.cmp(&b.id))
        });
        match self.stage.scene() {
            Act::Fighting => nearest.map_or(Input::default(), |enemy| {
                Input::default()
                    .pointing_at(enemy.position)
                    .with(Key::MouseLeft)
            }),
            Act::Paused => Input::default().with(Key::P),
            Act::Won | Act::Lost if self.stage.ticks > 90 => Input::default().with(Key::Enter),
            Act::Won | Act::Lost => Input::default(),
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(self.field())
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        self.draw_all(scene, out);
    }
}
