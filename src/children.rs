//! Child processes and temporary folders that do not outlive this program, even if it is killed.

use std::io;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

const FOLDER_PREFIX: &str = "framelab-";

/// A process that is ended with all that it has started, such as a compiler, when this is dropped.
pub(crate) struct OwnedChild {
    child: Child,
    _tether: system::Tether,
}

impl OwnedChild {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let child = command.spawn()?;
        Ok(Self {
            _tether: system::Tether::of_process(&child),
            child,
        })
    }

    /// Asks the process to end, and gives it a moment to save what it wants to.
    pub(crate) fn end_gently(mut self) {
        system::ask_to_end(&mut self.child);
    }
}

impl Deref for OwnedChild {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.child
    }
}

impl DerefMut for OwnedChild {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.child
    }
}

impl Drop for OwnedChild {
    fn drop(&mut self) {
        // The id of one that has been waited for may be another's by now.
        if matches!(self.child.try_wait(), Ok(None)) {
            system::kill_group(&self.child);
        }
        // These fail only if the process is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A new folder, which is removed when this is dropped.
pub(crate) struct OwnedFolder {
    /// `None` once it has been handed over.
    path: Option<PathBuf>,
    _tether: system::Tether,
}

impl OwnedFolder {
    pub(crate) fn inside(parent: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(parent)?;
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .tempdir_in(parent)?;
        Self::take_over(folder.keep())
    }

    /// Owns a folder that another process has [handed over](Self::hand_over).
    pub(crate) fn take_over(path: PathBuf) -> io::Result<Self> {
        if !path
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(FOLDER_PREFIX))
        {
            return Err(io::Error::other("it is no folder of framelab's"));
        }
        Ok(Self {
            _tether: system::Tether::of_folder(&path),
            path: Some(path),
        })
    }

    pub(crate) fn hand_over(mut self) -> PathBuf {
        self.path.take().unwrap_or_default()
    }

    pub(crate) fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(""))
    }
}

impl Drop for OwnedFolder {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            let _ = std::fs::remove_dir_all(path);
        }
    }
}

/// Has `command` take this program's place in its terminal. It returns only if that fails.
pub(crate) fn become_program(command: &mut Command) -> io::Error {
    cfg_select! {
        unix => { std::os::unix::process::CommandExt::exec(command) }
        _ => {
            match command.status() {
                Ok(status) => std::process::exit(status.code().unwrap_or(1)),
                Err(error) => error,
            }
        }
    }
}

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};
    use std::time::{Duration, Instant};

    const GRACE: Duration = Duration::from_secs(1);

    /// A shell that cleans up when its input ends, as that does however this program ends.
    pub(super) struct Tether(Option<Child>);

    impl Tether {
        pub(super) fn of_process(child: &Child) -> Self {
            Self::new(
                r#"read line; kill -s KILL -- "-$1""#,
                child.id().to_string().as_ref(),
            )
        }

        /// The pause lets what was writing there be ended first.
        pub(super) fn of_folder(folder: &Path) -> Self {
            Self::new(r#"read line; sleep 1; rm -rf -- "$1""#, folder.as_os_str())
        }

        fn new(script: &str, argument: &OsStr) -> Self {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", script, "framelab"]).arg(argument);
            shell
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            // In a group of its own, the terminal's signals do not reach it.
            Self(shell.process_group(0).spawn().ok())
        }
    }

    impl Drop for Tether {
        fn drop(&mut self) {
            if let Some(shell) = &mut self.0 {
                let _ = shell.kill();
                let _ = shell.wait();
            }
        }
    }

    fn signal_group(child: &Child, signal: libc::c_int) {
        // SAFETY: the call takes only numbers.
        unsafe { libc::killpg(child.id() as libc::pid_t, signal) };
    }

    pub(super) fn kill_group(child: &Child) {
        signal_group(child, libc::SIGKILL);
    }

    pub(super) fn ask_to_end(child: &mut Child) {
        signal_group(child, libc::SIGTERM);
        let start = Instant::now();
        while start.elapsed() < GRACE && matches!(child.try_wait(), Ok(None)) {
            std::thread::sleep(Duration::from_millis(5));
        }
        kill_group(child);
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
    use std::path::Path;
    use std::process::Child;

    use windows_sys::Win32::System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
        SetInformationJobObject,
    };

    /// A job, whose processes Windows ends once its handle is closed.
    pub(super) struct Tether {
        _job: Option<OwnedHandle>,
    }

    impl Tether {
        pub(super) fn of_process(child: &Child) -> Self {
            let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
            limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
            // SAFETY: the handle is new and ours, and the struct is passed with its size. The later
            // calls fail harmlessly on a null handle.
            let job = unsafe {
                let job = CreateJobObjectW(std::ptr::null(), std::ptr::null());
                let size = size_of_val(&limits) as u32;
                SetInformationJobObject(
                    job,
                    JobObjectExtendedLimitInformation,
                    (&raw const limits).cast(),
                    size,
                );
                AssignProcessToJobObject(job, child.as_raw_handle());
                HandleOrNull::from_raw_handle(job)
            };
            Self {
                _job: job.try_into().ok(),
            }
        }

        /// Windows has nothing that removes a folder for a process that is killed.
        pub(super) fn of_folder(_: &Path) -> Self {
            Self { _job: None }
        }
    }

    pub(super) fn kill_group(_: &Child) {}

    pub(super) fn ask_to_end(_: &mut Child) {}
}
