//! The real binary on a virtual display, for what only a window system can do to it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use framelab::capture::Capture;

use crate::support::wait_until;

/// A process that ends with the test, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Display {
    _server: Running,
    name: String,
}

impl Display {
    /// `None` where there is no Xvfb or xdotool. scripts/test installs both.
    fn start() -> Option<Self> {
        Command::new("xdotool").arg("version").output().ok()?;
        let mut command = Command::new("Xvfb");
        command.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            "1400x900x24",
        ]);
        let mut server = Running(
            command
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .ok()?,
        );
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap())
            .read_line(&mut number)
            .unwrap();
        Some(Self {
            _server: server,
            name: format!(":{}", number.trim()),
        })
    }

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
        let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
        command
            .arg(preset)
            .current_dir(folder)
            .env("DISPLAY", &self.name)
            .env_remove("WAYLAND_DISPLAY");
        let workbench = Running(
            command
                .env("XDG_DATA_HOME", folder)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        let mut window = String::new();
        wait_until(|| {
            window = self.xdotool("search --onlyvisible --name framelab");
            !window.is_empty()
        });
        (workbench, window)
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
    display.xdotool(&format!(
        "mousemove --window {window} 600 250 click 1 windowfocus {window}"
    ));
    for _ in 0..20 {
        display.xdotool("click 1 key --delay 100 w");
    }
    display.xdotool(&format!("windowsize {window} 32700 120"));
    wait_until(|| {
        assert!(workbench.0.try_wait().unwrap().is_none(), "it has ended");
        !display
            .xdotool(&format!("getwindowgeometry {window}"))
            .contains("32700")
    });
    // SAFETY: it only sends a signal, to a child that has not been waited for.
    unsafe { libc::kill(workbench.0.id() as i32, libc::SIGTERM) };
    assert!(workbench.0.wait().unwrap().success());
    let saved = Capture::open(&folder.path().join("tanks-unsaved-1.framelab")).unwrap();
    assert!(saved.notices.is_empty() && !saved.run.unwrap().log.is_empty());
}
