//! A game with nested state and three bugs: a NaN, a tunnelling bullet and a wrong despawn.

use framelab::prelude::*;
use serde::{Deserialize, Serialize};

const ARENA: Aabb = Aabb::new(Vec2::ZERO, vec2(800.0, 600.0));
/// No bullet is meant to get past it.
const WALL: Aabb = Aabb::new(vec2(700.0, 0.0), vec2(712.0, 600.0));
const MAGNET: Vec2 = vec2(400.0, 300.0);
const ROCKS: u32 = 40;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Body {
    position: Vec2,
    velocity: Vec2,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Stone,
    Iron,
    /// It is meant to last for ever.
    Relic {
        worth: u32,
    },
}

#[derive(Clone, Serialize, Deserialize)]
struct Rock {
    body: Body,
    kind: Kind,
    health: u8,
    name: Option<String>,
}

impl Entity for Rock {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.body.position, Vec2::splat(9.0))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Bullet {
    body: Body,
}

impl Entity for Bullet {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.body.position, Vec2::splat(2.0))
    }
}

#[derive(Clone, Serialize)]
struct Gun {
    position: Vec2,
    shots: u32,
}

#[derive(Clone, Serialize)]
pub struct Belt {
    gun: Gun,
    rocks: Pool<Rock>,
    bullets: Vec<Bullet>,
}

#[derive(Clone, Default)]
pub struct Settings {
    /// The tick in which `cleanup` panics, unless it is 0.
    panic_tick: u32,
}

impl Belt {
    fn shoot(&mut self, tick: &mut Tick<'_, Self>) {
        if !tick.number.is_multiple_of(20) {
            return;
        }
        self.gun.shots += 1;
        let speed = if self.gun.shots == 31 { 45.0 } else { 5.0 };
        log::info!("shot {} leaves the gun", self.gun.shots);
        let body = Body {
            position: self.gun.position,
            velocity: vec2(speed, 0.0),
        };
        self.bullets.push(Bullet { body });
    }

    fn attract(&mut self, tick: &mut Tick<'_, Self>) {
        for rock in self.rocks.iter_mut().filter(|rock| rock.kind == Kind::Iron) {
            rock.body.velocity = (MAGNET - rock.body.position).normalize() * 0.5;
            if let Some(channel) = tick.channel("pull") {
                channel.arrow(
                    rock.body.position,
                    rock.body.position + rock.body.velocity * 80.0,
                );
            }
        }
    }

    fn fly(&mut self, _: &mut Tick<'_, Self>) {
        for rock in self.rocks.iter_mut() {
            rock.body.velocity = bounce_within(ARENA, rock.bounds(), rock.body.velocity);
            rock.body.position += rock.body.velocity;
        }
        for bullet in &mut self.bullets {
            bullet.body.position += bullet.body.velocity;
        }
    }

    fn repair(&mut self, tick: &mut Tick<'_, Self>) {
        for rock in self.rocks.iter_mut() {
            if matches!(rock.kind, Kind::Relic { .. }) && tick.number % 5 == 4 {
                rock.health = rock.health.wrapping_add(1);
            }
        }
    }

    fn clean_up(&mut self, tick: &mut Tick<'_, Self>) {
        assert!(
            tick.number + 1 != u64::from(tick.settings.panic_tick),
            "the broom broke"
        );
        self.rocks.retain(|rock| rock.health > 0);
        self.bullets.retain(|bullet| {
            let position = bullet.body.position;
            ARENA.contains(position) && !WALL.contains(position)
        });
    }
}

impl Game for Belt {
    const NAME: &'static str = "belt";
    type Settings = Settings;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("panic_tick", 0..=100_000, |settings| {
            &mut settings.panic_tick
        });
        d.pool("rocks", |game| &mut game.rocks);
        d.pool("bullets", |game| &mut game.bullets);
        d.pool_invariant("rocks", "a rock has health", |game| {
            game.rocks.iter().position(|rock| rock.health == 0)
        });
        d.channel("pull");
        d.system("shoot", Self::shoot);
        d.system("magnets", Self::attract);
        d.system("physics", Self::fly);
        d.system("repair", Self::repair);
        d.system("cleanup", Self::clean_up);
    }

    fn new(seed: u64, _: &Settings) -> Self {
        let mut rng = SimRng::seed_from_u64(seed);
        let mut rocks = Pool::growing(ROCKS as usize);
        for number in 0..ROCKS {
            let mut rock = Rock {
                body: Body {
                    position: random_point(&mut rng, ARENA.grown(-20.0)),
                    velocity: random_point(&mut rng, Aabb::around(Vec2::ZERO, Vec2::ONE)),
                },
                kind: Kind::Stone,
                health: 100,
                name: None,
            };
            if number == 17 {
                rock.kind = Kind::Iron;
                rock.body.position = MAGNET - vec2(200.0, 0.0);
            } else if number == 23 {
                rock.kind = Kind::Relic { worth: 500 };
                rock.name = Some("the crown".into());
            }
            rocks.spawn(rock);
        }
        let gun = Gun {
            position: vec2(20.0, 560.0),
            shots: 0,
        };
        Self {
            gun,
            rocks,
            bullets: Vec::new(),
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(ARENA)
    }

    fn draw(&self, _: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.extend([
            Quad::fill(ARENA, Color::hex(0x10_1828)),
            Quad::fill(WALL, Color::hex(0x80_4040)),
        ]);
        out.extend(self.rocks.iter().map(|rock| {
            let color = match rock.kind {
                Kind::Stone => 0x70_7070,
                Kind::Iron => 0x50_90D0,
                Kind::Relic { .. } => 0xF0_C030,
            };
            Quad::circle(rock.body.position, 9.0, Color::hex(color))
        }));
        out.extend(
            self.bullets
                .iter()
                .map(|bullet| Quad::fill(bullet.bounds(), Color::WHITE)),
        );
    }
}

pub fn belt() -> framelab::session::Scenario {
    let catalog = framelab::session::Catalog::default().game::<Belt>();
    catalog.load("belt").expect("a game")
}
