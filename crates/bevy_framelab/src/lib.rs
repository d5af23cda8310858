//! Links a Bevy game to the framelab workbench.
//!
//! Add [`FramelabPlugin`] before Bevy's own plugins, and turn on Bevy's features `trace` and
//! `debug`. Then `framelab -- cargo run --release` shows the game's systems, entities, resources and
//! picture. Started in any other way, the game runs as it did.
//!
//! ```
//! use bevy_app::App;
//! use bevy_ecs::prelude::*;
//! use bevy_framelab::{FramelabPlugin, KnobsPlugin};
//! use bevy_reflect::Reflect;
//!
//! #[derive(Resource, Reflect)]
//! struct Settings {
//!     culling: bool,
//!     #[reflect(@1..=100_000_u32)]
//!     enemies: u32,
//! }
//!
//! App::new()
//!     .add_plugins((FramelabPlugin, KnobsPlugin::<Settings>::default()))
//!     .insert_resource(Settings { culling: true, enemies: 500 })
//!     .update();
//! ```

#![warn(missing_docs, unreachable_pub)]

mod events;
mod knobs;
mod reflected;
#[cfg(feature = "render")]
mod scene;
mod spans;
mod tables;

use bevy_app::{App, Main, Plugin};
use bevy_ecs::prelude::*;
use bevy_log::{DEFAULT_FILTER, LogPlugin, tracing};
pub use framelab::probe::Probe;
pub use knobs::{KnobsPlugin, Quality};
pub use spans::layer;
use tables::{Entities, Kind};

/// By this frame some system has run, so its span should have been seen.
const FRAMES_TO_FIRST_SPAN: u32 = 3;

/// Links the app to the workbench that started it. Systems reach the probe as `NonSendMut<Probe>`.
///
/// While it is linked it sets up logging, as `LogPlugin` does by default, since a process has only
/// one subscriber. To keep a `LogPlugin` of your own, give that [`layer`] as its `custom_layer`, and
/// add this plugin after it.
#[derive(Default)]
pub struct FramelabPlugin;

/// The plugin's own systems, which run in this order before each frame.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    EndFrame,
    Knobs,
}

impl Plugin for FramelabPlugin {
    fn build(&self, app: &mut App) {
        let probe = Probe::link();
        if let Some(logger) = probe.logger() {
            events::send_to(logger);
            set_up_logging(app);
            #[cfg(feature = "render")]
            app.add_systems(Main, scene::show.before(Step::EndFrame));
        }
        app.insert_non_send(probe)
            .configure_sets(
                Main,
                (Step::EndFrame, Step::Knobs).chain().before(Main::run_main),
            )
            .add_systems(Main, end_frame.in_set(Step::EndFrame));
    }
}

fn set_up_logging(app: &mut App) {
    if tracing::dispatcher::has_been_set() {
        return;
    }
    let logging = LogPlugin {
        // Bevy's own `LogPlugin` comes later, and would complain that logging is set up.
        filter: format!("{DEFAULT_FILTER}bevy_log=off"),
        custom_layer: layer,
        ..LogPlugin::default()
    };
    logging.build(app);
}

/// Lends out the probe beside the world that holds it.
fn with_probe(world: &mut World, work: impl FnOnce(&mut Probe, &mut World)) {
    let mut probe = std::mem::take(&mut *world.non_send_mut::<Probe>());
    work(&mut probe, world);
    *world.non_send_mut::<Probe>() = probe;
}

fn end_frame(world: &mut World, mut frames: Local<u32>) {
    with_probe(world, |probe, world| {
        if probe.is_linked() {
            for kind in [Kind::Entities, Kind::Resources] {
                probe.show_table(kind.name(), &mut Entities { world, kind });
            }
            *frames = frames.saturating_add(1);
            if *frames == FRAMES_TO_FIRST_SPAN
                && let Some(why) = spans::why_incomplete()
            {
                probe.warn(why);
            }
        }
        probe.frame();
    });
}
