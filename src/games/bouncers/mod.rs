//! Enemies and balls that bounce off the walls and each other: a broad phase with a response.

use serde::{Deserialize, Serialize};

use crate::prelude::*;

const USUAL_ENTITIES: u32 = 14;
const USUAL_BALLS: u32 = 60;
const HALF_SIZE: Vec2 = vec2(20.0, 25.0);
const SPEED: f32 = 2.0;
const POINTER_RADIUS: f32 = 14.0;
const COLORS: [u32; 6] = [0xFF6B6B, 0xFFC857, 0x5BD6FF, 0x8CFF98, 0xD98CFF, 0xFF9F5A];

/// The game.
#[derive(Clone, Serialize)]
pub struct Bouncers {
    seed: u64,
    rng: SimRng,
    room: Aabb,
    enemies: Pool<Enemy>,
    balls: Pool<Ball>,
    /// Where the pointer is, and where it was a tick ago.
    pointer: [Vec2; 2],
    ticks: u32,
    score: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Breed {
    Imp,
    Goblin,
    Ogre,
}

impl Breed {
    /// Its full health, its damage and its colour.
    fn traits(self) -> (u32, u32, Color) {
        [
            (30, 2, Color::hex(0xE8618C)),
            (50, 3, Color::hex(0x6FBF5B)),
            (90, 6, Color::hex(0x7C83E8)),
        ][self as usize]
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Enemy {
    breed: Breed,
    position: Vec2,
    velocity: Vec2,
    health: u32,
    damage: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Ball {
    position: Vec2,
    velocity: Vec2,
    radius: f32,
    color: Color,
}

impl Entity for Enemy {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, HALF_SIZE)
    }
}

impl Entity for Ball {
    fn bounds(&self) -> Aabb {
        Circle {
            center: self.position,
            radius: self.radius,
        }
        .bounds()
    }
}

/// Turns `velocity` to go with `push` on its axis, and says whether it went against it.
fn rebound(velocity: &mut Vec2, push: Vec2) -> bool {
    let against = (*velocity * push).cmplt(Vec2::ZERO);
    *velocity = Vec2::select(against, -*velocity, *velocity);
    against.any()
}

/// Its knobs.
#[derive(Clone)]
pub struct Settings {
    entities: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: USUAL_ENTITIES,
        }
    }
}

fn heading(rng: &mut SimRng) -> Vec2 {
    Vec2::from_angle(rng.random_range(0.0..std::f32::consts::TAU))
}

fn new_enemy(rng: &mut SimRng, room: Aabb) -> Enemy {
    let breed = [Breed::Imp, Breed::Goblin, Breed::Ogre][rng.random_range(0..3)];
    let (health, damage, _) = breed.traits();
    Enemy {
        breed,
        position: random_point(rng, room.grown(-HALF_SIZE.y)),
        velocity: heading(rng) * SPEED,
        health,
        damage,
    }
}

impl Bouncers {
    fn take_input(&mut self, tick: &mut Tick<'_, Self>) {
        self.ticks = self.ticks.wrapping_add(tick.elapsed);
        self.pointer = [
            tick.input
                .drag()
                .or(tick.input.pointer)
                .unwrap_or(self.pointer[0]),
            self.pointer[0],
        ];
        let reach = tick.input.tap().map(|center| Circle {
            center,
            radius: POINTER_RADIUS,
        });
        for enemy in self
            .enemies
            .iter_mut()
            .filter(|enemy| reach.is_some_and(|reach| reach.touches_box(enemy.bounds())))
        {
            (enemy.health, self.score) = (0, self.score + 1);
        }
    }

    fn advance(&mut self, tick: &mut Tick<'_, Self>) {
        let ticks = tick.elapsed as f32;
        for enemy in self.enemies.iter_mut() {
            if enemy.health == 0 {
                *enemy = new_enemy(&mut self.rng, self.room);
            }
            enemy.position += enemy.velocity * ticks;
            enemy.velocity = bounce_within(self.room, enemy.bounds(), enemy.velocity);
        }
        for ball in self.balls.iter_mut() {
            ball.position += ball.velocity * ticks;
            ball.velocity = bounce_within(self.room, ball.bounds(), ball.velocity);
        }
    }

    fn collide(&mut self, tick: &mut Tick<'_, Self>) {
        for &(first, second) in tick
            .space
            .pairs(self.enemies.iter().map(Enemy::bounds))
            .sorted()
        {
            let [a, b] = [first, second].map(|row| self.enemies[row as usize]);
            let push = separation(a.bounds(), b.bounds());
            for (row, push, damage) in [(first, push, b.damage), (second, -push, a.damage)] {
                let enemy = &mut self.enemies[row as usize];
                if rebound(&mut enemy.velocity, push) {
                    enemy.health = enemy.health.saturating_sub(damage);
                }
            }
        }
        for &(enemy, ball) in tick
            .space
            .pairs_with(self.balls.iter().map(Ball::bounds))
            .sorted()
        {
            let (wall, ball) = (
                self.enemies[enemy as usize].bounds(),
                &mut self.balls[ball as usize],
            );
            if (Circle {
                center: ball.position,
                radius: ball.radius,
            })
            .touches_box(wall)
            {
                let push = separation(ball.bounds(), wall);
                rebound(&mut ball.velocity, push);
                ball.position += push.clamp_length_max(2.0 * SPEED);
            }
        }
    }

    fn trail(&self, sparks: &mut Sparks, moment: &Moment<'_, Self>) {
        sparks.advance(moment.elapsed);
        if self.pointer[0] != self.pointer[1] {
            sparks.burst(
                self.pointer[0],
                3,
                0.8,
                POINTER_RADIUS * 0.8,
                Color::hex(COLORS[self.ticks as usize / 4 % COLORS.len()]).faded(0.7),
            );
        }
        self.enemies
            .iter()
            .filter(|enemy| enemy.health == 0)
            .for_each(|enemy| sparks.burst(enemy.position, 20, 4.0, 8.0, enemy.breed.traits().2));
    }
}

fn draw_enemy(breed: Breed, out: &mut DrawList) {
    let (color, dark) = (breed.traits().2, Color::hex(0x161A28));
    out.extend([
        Quad::rect(Vec2::ZERO, HALF_SIZE, color.mixed(dark, 0.4)).rounded(9.0),
        Quad::rect(vec2(0.0, -2.0), HALF_SIZE - vec2(2.0, 4.0), color).rounded(8.0),
    ]);
    for side in [-1.0, 1.0] {
        let eye = vec2(side * 8.5, -7.0);
        out.extend([
            Quad::circle(eye, 6.0, Color::WHITE),
            Quad::circle(eye + vec2(-side, 1.0), 2.8, dark),
        ]);
        out.add(Quad::line(
            vec2(side * 14.0, -17.0),
            vec2(side * 3.0, -12.0),
            2.5,
            dark,
        ));
    }
    out.add(Quad::rect(vec2(0.0, 9.0), vec2(11.0, 4.5), dark).rounded(4.0));
    let teeth = breed as u32 + 2;
    out.extend((0..teeth).map(|tooth| {
        Quad::rect(
            vec2((tooth as f32 - (teeth - 1) as f32 / 2.0) * 5.0, 6.5),
            vec2(1.6, 2.0),
            Color::WHITE,
        )
    }));
}

impl Game for Bouncers {
    const NAME: &'static str = "bouncers";
    const ABOUT: &'static str =
        "Enemies and balls that bounce off each other: pairs within one set and between two";
    const CONTROLS: &'static str = "Click to pop an enemy and lead the trail";
    const USES_POINTER: bool = true;
    type Settings = Settings;
    type Cosmetic = Sparks;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=500_000, |s| &mut s.entities)
            .help("Enemies; the balls and the room grow with them");
        d.broad_phase();
        d.reuse_buffers();
        d.sprite_cache();
        d.quality("particles", [50, 100, 200], |sparks| &mut sparks.cap)
            .help("The most balls in the trail");
        d.pool("enemies", |game| &mut game.enemies);
        d.pool("balls", |game| &mut game.balls);
        d.cosmetic_pool("trail", Sparks::pool);
        d.system("input", Self::take_input);
        d.cosmetic_system("effects", Self::trail);
        d.system("physics", Self::advance);
        d.system("collision", Self::collide);
    }

    fn new(seed: u64, settings: &Settings) -> Self {
        let (mut rng, rooms) = (
            SimRng::seed_from_u64(seed),
            (settings.entities as f32 / USUAL_ENTITIES as f32).max(1.0),
        );
        let (room, ball_count) = (
            Aabb::new(Vec2::ZERO, vec2(800.0, 600.0) * rooms.sqrt()),
            (USUAL_BALLS as f32 * rooms) as usize,
        );
        let (mut enemies, mut balls) = (
            Pool::growing(settings.entities as usize),
            Pool::growing(ball_count),
        );
        (0..settings.entities).for_each(|_| _ = enemies.spawn(new_enemy(&mut rng, room)));
        for color in COLORS.into_iter().cycle().take(ball_count).map(Color::hex) {
            let velocity = heading(&mut rng) * rng.random_range(1.5..4.0);
            balls.spawn(Ball {
                position: random_point(&mut rng, room.grown(-10.0)),
                velocity,
                radius: rng.random_range(4.0..9.0),
                color,
            });
        }
        Self {
            seed,
            rng,
            room,
            enemies,
            balls,
            pointer: [room.center(); 2],
            ticks: 0,
            score: 0,
        }
    }

    fn settings_changed(&mut self, old: &Settings, new: &Settings) {
        if old.entities != new.entities {
            *self = Self::new(self.seed, new);
        }
    }

    fn autopilot(&self) -> Input {
        let prey = self.enemies[self.score as usize % self.enemies.len()].position;
        let input = Input::default()
            .pointing_at(self.pointer[0].move_towards(prey, self.room.size().x / 160.0));
        if self.pointer[0].distance(prey) < 10.0 {
            input.with(Key::MouseLeft)
        } else {
            input
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole(self.room)
    }

    fn draw(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.background = Color::hex(0x0E1116);
        out.add(Quad::fill(self.room, Color::hex(0x1B2133)).rounded(8.0));
        let lag = scene.lag;
        out.extend(self.balls.iter().map(|ball| {
            Quad::circle(ball.position - ball.velocity * lag, ball.radius, ball.color)
        }));
        out.layer(Layer::new("enemies", 1));
        self.enemies.iter().for_each(|enemy| {
            out.sprite(
                enemy.breed as u64,
                enemy.position - enemy.velocity * lag,
                0.0,
                HALF_SIZE.y,
                |out| draw_enemy(enemy.breed, out),
            )
        });
        out.layer(Layer::new("health", 2));
        for enemy in self.enemies.iter() {
            let (left, share) = (
                enemy.position - enemy.velocity * lag - vec2(18.0, 31.0),
                (enemy.health as f32 / enemy.breed.traits().0 as f32).min(1.0),
            );
            out.extend([(1.0, 0x3A4058), (share, 0x8CFF98)].map(|(share, rgb)| {
                Quad::fill(
                    Aabb::new(left, left + vec2(36.0 * share, 3.5)),
                    Color::hex(rgb),
                )
            }));
        }
        out.layer(Layer::new("trail", 3));
        scene.cosmetic.draw(lag, out);
        scene.visible += self.enemies.len() + self.balls.len();
    }

    fn hud(&self) -> Vec<(&'static str, String)> {
        vec![("popped", self.score.to_string())]
    }
}
