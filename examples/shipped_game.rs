//! A game as its players get it: a plain window, the optimiser on, and no inspectors. Put your
//! own `Game` in place of the tanks.
//!
//!     cargo run --release --example shipped_game

use framelab::Workbench;
use framelab::games::tanks::Tanks;

const SETTINGS: &str = r#"
game = "tanks"

[settings]
target_fps = "auto"
"#;

fn main() -> std::process::ExitCode {
    Workbench::new()
        .game::<Tanks>()
        .preset("tanks", SETTINGS)
        .play()
}
