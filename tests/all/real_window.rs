//! The real binary on a virtual display, for what only a window system can do to it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use framelab::capture::Capture;

use crate::common::wait_until;

const PROGRAM: &str = env!("CARGO_BIN_EXE_framelab");

/// A process that ends with the test, however that ends.
struct Running {
    child: Child,
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// An X server of the test's own.
struct Display {
    _server: Running,
    /// The value for `DISPLAY`.
    name: String,
}

impl Display {
    /// Starts the server, or returns `None` where there is no Xvfb or xdotool. scripts/test installs both.
    fn start() -> Option<Self> {
        Command::new("xdotool").arg("version").output().ok()?;
        let child = Command::new("Xvfb")
            .args(["-displayfd", "1"])
            .args(["-nolisten", "tcp"])
            .arg("-noreset")
            .args(["-screen", "0", "1400x900x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let mut server = Running { child };

        // The server picks a free display, and prints its number.
        let mut number = String::new();
        let printed = server.child.stdout.as_mut().unwrap();
        BufReader::new(printed).read_line(&mut number).unwrap();
        Some(Self {
            _server: server,
            name: format!(":{}", number.trim()),
        })
    }

    /// Runs xdotool on this display, and returns what it prints. `arguments` are split at spaces.
    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.name)
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Opens the workbench, and returns it with its window's id once it has drawn a frame.
    fn open(&self, program: &Path, folder: &Path, preset: &str) -> (Running, String) {
        let child = Command::new(program)
            .arg(preset)
            .env("CARGO", folder.join("cargo"))
            .current_dir(folder)
            .env("DISPLAY", &self.name)
            .env_remove("WAYLAND_DISPLAY")
            .env("XDG_DATA_HOME", folder)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let workbench = Running { child };

        let mut window = String::new();
        wait_until(|| {
            window = self.xdotool("search --onlyvisible --name framelab");
            !window.is_empty()
        });
        (workbench, window)
    }

    /// Gives the game the focus and presses keys in it, so that there is something to save.
    fn play_in(&self, window: &str) {
        self.xdotool(&format!(
            "mousemove --window {window} 600 250 click 1 windowfocus {window}"
        ));
        for _ in 0..20 {
            self.xdotool("click 1 key --delay 100 w");
        }
    }
}

#[test]
fn an_oversized_window_shrinks_and_a_signal_saves_what_is_unsaved() {
    let Some(display) = Display::start() else {
        assert!(
            std::env::var_os("CI").is_none(),
            "Xvfb and xdotool are needed"
        );
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let (mut workbench, window) = display.open(PROGRAM.as_ref(), folder.path(), "tanks");
    display.play_in(&window);

    display.xdotool(&format!("windowsize {window} 32700 120"));
    wait_until(|| {
        assert!(
            workbench.child.try_wait().unwrap().is_none(),
            "it has ended"
        );
        let geometry = display.xdotool(&format!("getwindowgeometry {window}"));
        !geometry.contains("32700")
    });

    // SAFETY: it only sends a signal, to a child that has not been waited for.
    unsafe { libc::kill(workbench.child.id() as i32, libc::SIGTERM) };
    assert!(workbench.child.wait().unwrap().success());

    let saved = Capture::open(&folder.path().join("tanks-unsaved-1.framelab")).unwrap();
    assert_eq!(saved.notices, Vec::<String>::new());
    assert!(!saved.run.unwrap().log.is_empty());
}

/// Lays out a project with this program in it. Its `cargo` fails while the source says so, and
/// otherwise makes the program a byte longer.
fn write_project(root: &Path) -> std::path::PathBuf {
    let program = root.join("target/debug/framelab");
    fs::create_dir_all(root.join("target/debug")).unwrap();
    fs::copy(PROGRAM, &program).unwrap();
    for name in ["Cargo.toml", "main.rs", "target/.rustc_info.json"] {
        fs::write(root.join(name), "").unwrap();
    }
    let rule = format!("{}: {}", program.display(), root.join("main.rs").display());
    fs::write(program.with_extension("d"), rule).unwrap();

    let script = r#"
        if grep -q broken main.rs; then touch failed; exit 101; fi
        cp target/debug/framelab new; echo >> new; mv new target/debug/framelab
        echo "{\"executable\": \"$PWD/target/debug/framelab\"}"; exit"#;
    crate::builds::write_build(&root.join("cargo"), script);
    program
}

#[test]
fn a_saved_source_brings_the_session_back_in_the_new_build_and_a_failed_build_loses_nothing() {
    let Some(display) = Display::start() else {
        assert!(
            std::env::var_os("CI").is_none(),
            "Xvfb and xdotool are needed"
        );
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let (mut workbench, window) = display.open(&write_project(&root), &root, "tanks");
    display.play_in(&window);

    fs::write(root.join("main.rs"), "broken").unwrap();
    wait_until(|| root.join("failed").exists());
    fs::write(root.join("main.rs"), "mended").unwrap();
    let arguments = format!("/proc/{}/cmdline", workbench.child.id());
    wait_until(|| fs::read_to_string(&arguments).unwrap().contains("--resume"));
    wait_until(|| {
        !display
            .xdotool("search --onlyvisible --name framelab")
            .is_empty()
    });

    // SAFETY: it only sends a signal, to a child that has not been waited for.
    unsafe { libc::kill(workbench.child.id() as i32, libc::SIGTERM) };
    assert!(workbench.child.wait().unwrap().success());

    let saved = root.join("tanks-unsaved-1.framelab");
    let run = Capture::open(&saved).unwrap().run.unwrap();
    assert!(
        run.log
            .iter()
            .any(|entry| entry.by == framelab::capture::Author::User)
    );
    let agreement = framelab::session::Catalog::built_in()
        .replay(&saved)
        .unwrap();
    assert!(agreement.first_divergence.is_none() && agreement.ticks_checked > 0);
    wait_until(|| fs::read_dir(root.join("target/framelab")).unwrap().count() == 0);
}
