//! What a capture says about its origin.

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// Where a capture came from. It holds no user name, host name or path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaptureInfo {
    /// What the capture's author wrote about it.
    pub note: String,
    /// The version of framelab, and whether it was optimised.
    pub build: String,
    /// The linker's id of the program that timed the frames from `first_own_frame` on, where it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_id: Option<String>,
    /// The frames before this index were timed by other builds.
    pub first_own_frame: u64,
    /// The system and the processor.
    pub machine: String,
    /// Whether the capture holds a trace that marks no frames.
    pub unframed: bool,
    /// The thread that runs the frames, in another program's capture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main_thread: Option<String>,
}

impl CaptureInfo {
    /// The id that the linker has given this program.
    pub(crate) fn this_build_id() -> Option<String> {
        cfg_select! {
            feature = "sampler" => {
                use findshlibs::{IterationControl, SharedLibrary, TargetSharedLibrary};
                let mut id = None;
                // The program itself is listed first.
                TargetSharedLibrary::each(|program| {
                    id = program.debug_id().map(|id| id.to_string());
                    IterationControl::Break
                });
                id
            }
            _ => { None }
        }
    }
    /// Describes this build on this machine.
    pub(crate) fn here() -> Self {
        use std::env::consts::{ARCH, OS};

        let only_cpus = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
        let system = System::new_with_specifics(only_cpus);
        let cpus = system.as_ref().map(System::cpus).unwrap_or_default();
        let processor = cpus.first().map_or("", |cpu| cpu.brand().trim());

        let version = env!("CARGO_PKG_VERSION");
        let build_kind = if cfg!(debug_assertions) {
            "debug"
        } else {
            "release"
        };
        Self {
            build: format!("framelab {version}, {build_kind}"),
            build_id: Self::this_build_id(),
            machine: format!("{OS} {ARCH}, {processor}, {} cores", cpus.len()),
            ..Self::default()
        }
    }
}
