use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// Where a capture came from. It holds no user name, host name or path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaptureInfo {
    /// What its author wrote about it.
    pub note: String,
    /// The version of framelab, and whether it was optimised.
    pub build: String,
    /// The system and the processor.
    pub machine: String,
    /// Whether it holds a trace that marks no frames.
    pub unframed: bool,
    /// The thread that runs the frames, in another program's capture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main_thread: Option<String>,
}

impl CaptureInfo {
    /// This build on this machine.
    pub fn here() -> Self {
        use std::env::consts::{ARCH, OS};
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let cpus = system.as_ref().map_or(&[][..], System::cpus);
        let processor = cpus.first().map_or("", |cpu| cpu.brand().trim());
        Self {
            build: format!(
                "framelab {}, {}",
                env!("CARGO_PKG_VERSION"),
                if cfg!(debug_assertions) {
                    "debug"
                } else {
                    "release"
                }
            ),
            machine: format!("{OS} {ARCH}, {processor}, {} cores", cpus.len()),
            ..Self::default()
        }
    }
}
