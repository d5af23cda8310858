//! A gun against circles that close in: removing the dead at once, or sweeping them up later.

mod draw;
mod rules;

use serde::{Deserialize, Serialize, Serializer};

use super::sounds::{EXPLOSION, HIT, POINT, SHOT};
use crate::prelude::*;

/// Half the size of the usual field. The gun stands in its middle, at the origin.
const HALF_FIELD: Vec2 = vec2(400.0, 300.0);
/// The `entities` that the usual field is for. With more, the field's area grows in proportion.
const USUAL_ENTITIES: u32 = 12;
const GUN: Circle = Circle {
    center: Vec2::ZERO,
    radius: 24.0,
};
/// How long the banner at the start of a level shows.
const INTRO_TICKS: u32 = 70;
const LAST_LEVEL: u32 = 5;
/// In the usual field, a level takes this many kills, and `KILLS_PER_LEVEL` times its number more.
const BASE_KILLS: u32 = 6;
const KILLS_PER_LEVEL: u32 = 4;
const FULL_HEALTH: u32 = 5;
/// The autopilot aims only at enemies that are this far inside the field.
const AUTOPILOT_EDGE_MARGIN: f32 = 50.0;
/// How long the autopilot leaves the end of a game on show.
const AUTOPILOT_RESTART_TICKS: u32 = 90;
const AGAIN: Button = Button {
    label: "again",
    center: vec2(0.0, 90.0),
};

/// The `circle-war` game: a gun in the middle of a field, against circles that close in.
#[derive(Clone, Serialize)]
pub struct CircleWar {
    rng: SimRng,
    stage: Stage<Act>,
    #[serde(serialize_with = "serialize_living")]
    enemies: Pool<Body>,
    #[serde(serialize_with = "serialize_living")]
    bullets: Pool<Body>,
    /// The enemies that died in this tick.
    fallen: Pool<Body>,
    /// How many times the usual size the field is, each way.
    scale: f32,
    /// The id of the newest body; the next takes one more.
    next_id: u64,
    /// The unit vector along which the gun points.
    aim: Vec2,
    cooldown_ticks: u32,
    /// The fraction of an enemy that is carried over to the next tick.
    enemies_owed: f32,
    level: u32,
    kills_to_go: u32,
    health: u32,
    score: u32,
}

/// The scenes of [`CircleWar`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Act {
    #[default]
    Fighting,
    Paused,
    Won,
    Lost,
}

/// An enemy or a bullet.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Body {
    /// Ids rise in order of birth. Rows depend on when the dead are removed, so rules go by ids.
    id: u64,
    position: Vec2,
    velocity: Vec2,
    radius: f32,
    /// The hits that the body can still take: 0 if it is dead and not yet swept up.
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

/// Serialises the living bodies, by id. The dead and the order of rows are thus no part of the
/// state, which is why both settings of `removal` give the same state.
fn serialize_living<S: Serializer>(pool: &Pool<Body>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut bodies: Vec<&Body> = pool.iter().filter(|body| body.is_alive()).collect();
    bodies.sort_unstable_by_key(|body| body.id);
    bodies.serialize(serializer)
}

/// When the dead are taken out of their pools.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Removal {
    Immediate,
    Deferred,
}

/// The knobs of [`CircleWar`].
#[derive(Clone)]
pub struct Settings {
    entities: u32,
    removal: Removal,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: USUAL_ENTITIES,
            removal: Removal::Immediate,
        }
    }
}

impl Settings {
    /// How many times the usual size the field is, each way.
    fn field_scale(&self) -> f32 {
        let area_scale = self.entities as f32 / USUAL_ENTITIES as f32;
        area_scale.sqrt().max(1.0)
    }
}

impl Staged for CircleWar {
    type Scene = Act;

    fn stage(&mut self) -> &mut Stage<Act> {
        &mut self.stage
    }

    fn leave(&mut self, act: Act) {
        if matches!(act, Act::Won | Act::Lost) {
            self.health = FULL_HEALTH;
            self.score = 0;
            self.enemies.truncate(0);
            self.bullets.truncate(0);
            self.begin_level(1);
        }
    }
}

impl CircleWar {
    fn field(&self) -> Aabb {
        Aabb::around(Vec2::ZERO, HALF_FIELD * self.scale)
    }

    fn begin_level(&mut self, level: u32) {
        let usual_kills = BASE_KILLS + KILLS_PER_LEVEL * level;
        self.level = level;
        self.kills_to_go = (usual_kills as f32 * (self.scale * self.scale)) as u32;
        self.stage.ticks = 0;
    }

    /// The enemy that the autopilot aims at: the nearest that is well inside the field, and of
    /// two equally near, the older.
    fn autopilot_target(&self) -> Option<&Body> {
        let area = self.field().grown(-AUTOPILOT_EDGE_MARGIN);
        self.enemies
            .iter()
            .filter(|enemy| enemy.is_alive() && area.contains(enemy.position))
            .min_by(|a, b| {
                let a_distance = a.position.length_squared();
                let b_distance = b.position.length_squared();
                a_distance.total_cmp(&b_distance).then(a.id.cmp(&b.id))
            })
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
    type Scratch = Vec<rules::Hit>;

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=100_000, |s| &mut s.entities)
            .burst(100.0)
            .help(
                "About how many enemies would be alive if none were shot; \
                 the field and the gun grow with them",
            );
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
        d.cosmetic_system("effects", Self::update_effects);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        const SPARE_ROWS: usize = 16;
        let entities = settings.entities as usize;
        let mut game = Self {
            rng: SimRng::seed_from_u64(seed),
            stage: Stage::default(),
            // The dead that wait to be swept up need rows too.
            enemies: Pool::growing(3 * entities + SPARE_ROWS),
            bullets: Pool::growing(3 * entities + SPARE_ROWS),
            fallen: Pool::growing(entities + SPARE_ROWS),
            scale: settings.field_scale(),
            next_id: 0,
            aim: Vec2::X,
            cooldown_ticks: 0,
            enemies_owed: 0.0,
            level: 0,
            kills_to_go: 0,
            health: FULL_HEALTH,
            score: 0,
        };
        game.begin_level(1);
        game
    }

    fn settings_changed(&mut self, _: &Settings, new: &Settings) {
        let scale = new.field_scale();
        if scale != self.scale {
            self.scale = scale;
            // Enemies sent against another gun, in another field, would be no fair fight.
            self.enemies.truncate(0);
            self.begin_level(self.level);
        }
    }

    fn autopilot(&self) -> Input {
        let idle = Input::default();
        match self.stage.scene() {
            Act::Fighting => match self.autopilot_target() {
                Some(enemy) => idle.pointing_at(enemy.position).with(Key::MouseLeft),
                None => idle,
            },
            Act::Paused => idle.with(Key::P),
            Act::Won | Act::Lost if self.stage.ticks > AUTOPILOT_RESTART_TICKS => {
                idle.with(Key::Enter)
            }
            Act::Won | Act::Lost => idle,
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(self.field())
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        self.draw_all(scene, out);
    }
}
