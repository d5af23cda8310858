//! The real binary on a virtual display, for what only a window system can do to it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use framelab::capture::Capture;

use crate::common::wait_until;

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
    fn open(&self, folder: &Path, preset: &str) -> (Running, String) {
        let child = Command::new(env!("CARGO_BIN_EXE_framelab"))
            .arg(preset)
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
    let (mut workbench, window) = display.open(folder.path(), "tanks");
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
