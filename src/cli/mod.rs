//! The command line: one file a command, and no logic that the window would need too.

mod arguments;
mod attach;
mod check;
mod compare;
mod diff;
mod export;
mod list;
mod replay;
mod report;
mod rule;
mod run;
mod saving;
mod screenshot;
mod sweep;
mod terminal;
mod tune;
mod window;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::engine::{Game, Halt};
use crate::format::printable;
use crate::session::Catalog;
use crate::spelling::suggestion;

const EXAMPLES: &str = "Examples:
  PROGRAM GAME                              play it in the window
  PROGRAM list GAME                         its knobs
  PROGRAM run GAME --out run.framelab       measure without a window, and save a capture
  PROGRAM compare GAME --b renderer=mesh    was it worth it?
  PROGRAM sweep GAME --over entities=10,100,1000 --by renderer
  PROGRAM tune GAME --out fast.toml         the cheapest settings that play the same
  PROGRAM report trace.json.gz              figures and spikes of any capture

Exit status: 0 done; 1 a gate failed, a replay diverged or the game panicked; 2 bad input;
3 a gate could neither confirm nor rule out the slowdown.";

/// A visual debugging and profiling workbench for 2D games
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// List the games and presets, or a preset's knobs
    List(list::Arguments),
    /// Run a preset without a window, on autopilot, and print its figures
    Run(run::Arguments),
    /// Save the game's picture, or the whole workbench, with no display
    Screenshot(screenshot::Arguments),
    /// Run the same ticks two ways, and say what B costs against A and whether the game changed
    Compare(compare::Arguments),
    /// Measure the cost as one knob grows, with a curve for each value of another
    Sweep(sweep::Arguments),
    /// Find what each technique is worth, and the cheapest combination that plays the same
    Tune(tune::Arguments),
    /// Print the figures and spikes of any capture
    Report(report::Arguments),
    /// Show two captures side by side, scope by scope
    Diff(diff::Arguments),
    /// Convert a capture
    Export(export::Arguments),
    /// Run a recording again and check its hashes
    Replay(replay::Arguments),
    /// Test a game for determinism, exact rewind and honest knobs
    Check(check::Arguments),
    /// Watch, or record without a window, a program that serves puffin_http
    Attach(attach::Arguments),
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// How a command ended, short of bad input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Undecided = 3,
}

/// The examples name this program and its first game, which need not be ours.
fn parse(catalog: &Catalog) -> Cli {
    let (program, game) = (
        program_name(),
        catalog.games().first().map_or("GAME", |game| game.name),
    );
    let mut command =
        Cli::command().after_help(EXAMPLES.replace("PROGRAM", &program).replace("GAME", game));
    let parsed = command
        .try_get_matches_from_mut(std::env::args_os())
        .and_then(|matches| Cli::from_arg_matches(&matches));
    parsed.unwrap_or_else(|error| {
        // clap takes a mistyped command for the window's preset, and blames the next word.
        let first = std::env::args_os()
            .nth(1)
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        if error.use_stderr()
            && !first.starts_with('-')
            && command.find_subcommand(&first).is_none()
            && catalog.load(&first).is_err()
        {
            let hint = suggestion(
                &first,
                command.get_subcommands().map(clap::Command::get_name),
            );
            command
                .error(
                    clap::error::ErrorKind::InvalidSubcommand,
                    printable(&format!("unknown command `{first}`; {hint}")),
                )
                .exit()
        }
        error.exit()
    })
}

fn program_name() -> String {
    std::path::Path::new(&std::env::args_os().next().unwrap_or_default())
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), program_name(), &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}

/// The window and every command, for a set of games.
#[derive(Default)]
#[must_use]
pub struct Workbench {
    catalog: Catalog,
}

impl Workbench {
    /// With no games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// With the built-in games and presets.
    pub fn built_in() -> Self {
        Self {
            catalog: Catalog::built_in(),
        }
    }

    /// With one more game. The first is what the window opens with.
    pub fn game<G: Game>(self) -> Self {
        Self {
            catalog: self.catalog.game::<G>(),
        }
    }

    /// With one more preset, given as TOML.
    pub fn preset(self, name: &str, toml: &'static str) -> Self {
        Self {
            catalog: self.catalog.preset(name, toml),
        }
    }

    /// Does what the program's arguments ask.
    pub fn run(self) -> ExitCode {
        let (cli, catalog) = (parse(&self.catalog), &self.catalog);
        let result = match cli.command {
            None => window::run(catalog, cli.window),
            Some(Command::List(arguments)) => list::run(catalog, &arguments),
            Some(Command::Run(arguments)) => run::run(catalog, &arguments),
            Some(Command::Screenshot(arguments)) => screenshot::run(catalog, &arguments),
            Some(Command::Compare(arguments)) => compare::run(catalog, &arguments),
            Some(Command::Sweep(arguments)) => sweep::run(catalog, &arguments),
            Some(Command::Tune(arguments)) => tune::run(catalog, &arguments),
            Some(Command::Report(arguments)) => report::run(&arguments),
            Some(Command::Diff(arguments)) => diff::run(&arguments),
            Some(Command::Export(arguments)) => export::run(&arguments),
            Some(Command::Replay(arguments)) => replay::run(catalog, &arguments),
            Some(Command::Check(arguments)) => check::run(catalog, &arguments),
            Some(Command::Attach(arguments)) => attach::run(catalog, &arguments),
            Some(Command::Completions { shell }) => print_completions(shell),
        };
        exit_code(result)
    }

    /// Ships the first game: it plays in a plain window, with its optimiser on and no inspectors.
    pub fn play(self) -> ExitCode {
        exit_code(window::play(&self.catalog))
    }
}

fn exit_code(result: anyhow::Result<Exit>) -> ExitCode {
    match result {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            terminal::notice(&format!("error: {}", printable(&format!("{error:#}"))));
            ExitCode::from(
                if matches!(
                    error.downcast_ref(),
                    Some(Halt::Panicked(_) | Halt::Cancelled)
                ) {
                    1
                } else {
                    2
                },
            )
        }
    }
}
