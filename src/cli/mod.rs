//! The command line: one file a command, and no logic that the window would need too.

mod against;
mod arguments;
mod attach;
mod check;
mod compare;
mod diff;
mod export;
mod find;
mod inputs;
mod linked;
mod list;
mod profile;
mod replay;
mod report;
mod rule;
mod run;
mod saving;
mod screenshot;
mod spool;
mod sweep;
mod terminal;
mod tune;
mod window;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::engine::Halt;
use crate::experiment::{SERVE_COMMAND, serve_comparisons};
use crate::format::printable;
use crate::session::{Catalog, ReplayError};
use crate::spelling::suggestion;

const EXAMPLES: &str = "Examples:
  PROGRAM GAME                              play it in the window
  PROGRAM -- cargo run --release            link a game that keeps its own loop
  PROGRAM list GAME                         its knobs
  PROGRAM run GAME --out run.framelab       measure without a window, and save a capture
  PROGRAM compare GAME --b renderer=mesh    was it worth it?
  PROGRAM sweep GAME --over entities=10,100,1000 --by renderer
  PROGRAM tune GAME --out fast.toml         the cheapest settings that play the same
  PROGRAM profile GAME --range 600..601     one tick, by function and line
  PROGRAM find GAME --nan                   the tick, system and entity of the first NaN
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
    /// Sample some ticks over and over, and print the functions and lines that take the time
    Profile(profile::Arguments),
    /// Find the first moment at which a condition holds, with its system and entity
    Find(find::Arguments),
    /// Print the figures and spikes of any capture
    Report(report::Arguments),
    /// Show two captures side by side, scope by scope
    Diff(diff::Arguments),
    /// Convert a capture
    Export(export::Arguments),
    /// Run recordings again and check their hashes
    Replay(replay::Arguments),
    /// Test a game for determinism, exact rewind and honest knobs
    Check(check::Arguments),
    /// Watch, or record without a window, a program that serves puffin_http
    Attach(attach::Arguments),
    /// Answer the requests of a build that compares itself with this one
    #[command(hide = true, name = SERVE_COMMAND)]
    Serve {
        #[arg(long)]
        tag: String,
    },
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    /// A gate failed, a replay diverged or the game panicked.
    Failed = 1,
    BadInput = 2,
    /// A gate could neither confirm nor rule out the slowdown.
    Undecided = 3,
}

impl Exit {
    fn after(error: &anyhow::Error) -> Self {
        let halt = match error.downcast_ref() {
            Some(ReplayError::Halt(halt)) => Some(halt),
            _ => error.downcast_ref(),
        };
        match halt {
            Some(Halt::Panicked(_) | Halt::Cancelled) => Self::Failed,
            _ => Self::BadInput,
        }
    }
}

/// Does what the program's arguments ask, with the games of `catalog`.
pub(crate) fn run(catalog: &Catalog) -> ExitCode {
    let cli = parse(catalog);
    let result = match cli.command {
        None => window::run(catalog, &cli.window),
        Some(Command::List(arguments)) => list::run(catalog, &arguments),
        Some(Command::Run(arguments)) => run::run(catalog, &arguments),
        Some(Command::Screenshot(arguments)) => screenshot::run(catalog, &arguments),
        Some(Command::Compare(arguments)) => compare::run(catalog, &arguments),
        Some(Command::Sweep(arguments)) => sweep::run(catalog, &arguments),
        Some(Command::Tune(arguments)) => tune::run(catalog, &arguments),
        Some(Command::Profile(arguments)) => profile::run(catalog, &arguments),
        Some(Command::Find(arguments)) => find::run(catalog, &arguments),
        Some(Command::Report(arguments)) => report::run(&arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::Replay(arguments)) => replay::run(catalog, &arguments),
        Some(Command::Check(arguments)) => check::run(catalog, &arguments),
        Some(Command::Attach(arguments)) => attach::run(catalog, &arguments),
        Some(Command::Serve { tag }) => serve_comparisons(catalog, &tag)
            .map(|()| Exit::Done)
            .map_err(Into::into),
        Some(Command::Completions { shell }) => print_completions(shell),
    };
    let exit = result.unwrap_or_else(|error| report_error(&error));
    ExitCode::from(exit as u8)
}

/// Reads the program's arguments, or ends the program with a message.
fn parse(catalog: &Catalog) -> Cli {
    // The examples name this program and its first game, which need not be ours.
    let game = catalog.games().first().map_or("GAME", |game| game.name);
    let examples = EXAMPLES
        .replace("PROGRAM", &program_name())
        .replace("GAME", game);
    let mut command = Cli::command().after_help(examples);

    let matches = command.try_get_matches_from_mut(std::env::args_os());
    match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => unknown_command(&mut command, catalog)
            .unwrap_or(error)
            .exit(),
        Err(help_or_version) => help_or_version.exit(),
    }
}

/// clap takes a mistyped command for the window's preset, and blames the next word. If that is
/// what has happened, this is the error to show instead.
fn unknown_command(command: &mut clap::Command, catalog: &Catalog) -> Option<clap::Error> {
    let first_word = std::env::args_os().nth(1)?.to_string_lossy().into_owned();
    let is_known = first_word.starts_with('-')
        || command.find_subcommand(&first_word).is_some()
        || std::path::Path::new(&first_word).is_file()
        || catalog.load(&first_word).is_ok();
    if is_known {
        return None;
    }
    let hint = suggestion(
        &first_word,
        command
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
            .map(clap::Command::get_name),
    );
    let message = printable(&format!("unknown command `{first_word}`; {hint}"));
    Some(command.error(clap::error::ErrorKind::InvalidSubcommand, message))
}

fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Exit> {
    // clap_complete panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), program_name(), &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}

/// Says what went wrong, and returns the exit status for it.
fn report_error(error: &anyhow::Error) -> Exit {
    // Whoever reads the output, such as `head`, has had enough.
    if let Some(io_error) = error.downcast_ref::<std::io::Error>()
        && io_error.kind() == ErrorKind::BrokenPipe
    {
        return Exit::Done;
    }
    terminal::notice(&format!("error: {}", printable(&format!("{error:#}"))));
    Exit::after(error)
}
