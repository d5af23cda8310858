use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const PERIOD: Duration = Duration::from_millis(500);

/// Reads the whole process's memory and processor use now and then.
#[derive(Default)]
pub(super) struct ProcessGauge {
    system: Option<System>,
    last_read: Option<Instant>,
}

impl ProcessGauge {
    /// The counters, if they are due.
    pub fn read(&mut self) -> Option<[(&'static str, f64); 2]> {
        let id = sysinfo::get_current_pid()
            .ok()
            .filter(|_| self.last_read.is_none_or(|read| read.elapsed() > PERIOD))?;
        self.last_read = Some(Instant::now());
        let wanted = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_memory()
            .with_cpu();
        self.system = self.system.take().or_else(|| System::new().ok());
        let system = self.system.as_mut()?;
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
        let process = system.process(id)?;
        Some([
            ("process_bytes", process.memory() as f64),
            ("process_cpu_percent", process.cpu_usage().into()),
        ])
    }
}
