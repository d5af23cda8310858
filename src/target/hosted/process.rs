//! The memory and processor use of the whole process.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const PERIOD: Duration = Duration::from_millis(500);

pub(super) struct ProcessUse {
    pub(super) memory_bytes: f64,
    /// As a share of one core.
    pub(super) cpu_percent: f64,
}

/// Reads what the process uses, twice a second. That can take milliseconds, so it has a thread of
/// its own, which rests while nobody takes its readings and ends with the gauge.
#[derive(Default)]
pub(super) struct ProcessGauge {
    readings: Option<Receiver<ProcessUse>>,
}

impl ProcessGauge {
    /// A new reading, if there is one. It never waits.
    pub(super) fn take_reading(&mut self) -> Option<ProcessUse> {
        let readings = self.readings.get_or_insert_with(|| {
            let (sender, receiver) = sync_channel(0);
            std::thread::spawn(move || keep_reading(&sender));
            receiver
        });
        readings.try_recv().ok()
    }
}

fn keep_reading(readings: &SyncSender<ProcessUse>) {
    let Ok(mut system) = System::new() else {
        return;
    };
    while let Some(reading) = read(&mut system)
        && readings.send(reading).is_ok()
    {
        std::thread::sleep(PERIOD);
    }
}

fn read(system: &mut System) -> Option<ProcessUse> {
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
