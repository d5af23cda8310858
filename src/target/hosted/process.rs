//! The memory and processor use of the whole process.

use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const PERIOD: Duration = Duration::from_millis(500);

pub(super) struct ProcessUse {
    pub(super) memory_bytes: f64,
    /// As a share of one core.
    pub(super) cpu_percent: f64,
}

/// Reads what the process uses, twice a second.
#[derive(Default)]
pub(super) struct ProcessGauge {
    system: Option<System>,
    last_read: Option<Instant>,
}

impl ProcessGauge {
    /// A new reading, if one is due and the system gives it.
    pub(super) fn read_if_due(&mut self) -> Option<ProcessUse> {
        if self.last_read.is_some_and(|read| read.elapsed() <= PERIOD) {
            return None;
        }
        self.last_read = Some(Instant::now());
        if self.system.is_none() {
            self.system = System::new().ok();
        }
        let system = self.system.as_mut()?;

        let id = sysinfo::get_current_pid().ok()?;
        let wanted = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_memory()
            .with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
        let process = system.process(id)?;
        Some(ProcessUse {
            memory_bytes: process.memory() as f64,
            cpu_percent: process.cpu_usage().into(),
        })
    }
}
