//! What a frame of an experiment costs, and sums of that.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::engine::Halt;
use crate::profile::{Frame, Name, Names, counters};
use crate::render::Compositor;
use crate::session::{Budgets, Runner, end_frame};

/// One scope's time and calls.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct ScopeCost {
    pub ms: f64,
    pub calls: f64,
}

/// The cost of one frame, or the sum over several. Time in which the machine ran something else is left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Cost {
    pub frames: f64,
    /// The CPU's time or the GPU's, whichever is longer in each frame.
    pub limit_ms: f64,
    pub cpu_ms: f64,
    pub gpu_ms: f64,
    pub scopes: IndexMap<String, ScopeCost>,
    pub allocations: Option<f64>,
    /// The most memory held in any of the frames, and not the sum.
    pub memory_bytes: f64,
}

impl Cost {
    /// Runs a frame of one tick and returns its cost. With a compositor, the frame is rendered too.
    pub(super) fn of_next_frame(
        runner: &mut Runner,
        compositor: Option<&mut Compositor>,
        budgets: Option<&mut Budgets>,
    ) -> Result<Self, Halt> {
        let mut frame = runner.frame(1, 0.0)?;
        end_frame(runner, &mut frame, compositor.into(), budgets)?;
        Ok(Self::of(&frame, runner.recorder.names()))
    }

    pub(super) fn of(frame: &Frame, names: &Names) -> Self {
        let gpu_ms = frame.counter_named(names, counters::GPU_MS).unwrap_or(0.0);
        let cpu_ms = frame.own_work_ns(names) as f64 / 1e6;
        // The time that the machine took is removed from every scope in proportion.
        let own_share = if frame.work_ns > 0 {
            cpu_ms / frame.work_ms()
        } else {
            1.0
        };

        let mut calls_by_name = IndexMap::<Name, f64>::new();
        for span in &frame.spans {
            *calls_by_name.entry(span.name).or_default() += 1.0;
        }
        let mut scopes = IndexMap::new();
        for (name, calls) in calls_by_name {
            let ms = frame.scope_ms(name) * own_share;
            scopes.insert(names[name].to_owned(), ScopeCost { ms, calls });
        }

        Self {
            frames: 1.0,
            limit_ms: cpu_ms.max(gpu_ms),
            cpu_ms,
            gpu_ms,
            scopes,
            allocations: frame.counter_named(names, "allocations"),
            memory_bytes: frame.counter_named(names, "memory_bytes").unwrap_or(0.0),
        }
    }

    /// Adds `other`, counted `weight` times.
    pub(super) fn add(&mut self, other: &Self, weight: f64) {
        self.frames += other.frames * weight;
        self.limit_ms += other.limit_ms * weight;
        self.cpu_ms += other.cpu_ms * weight;
        self.gpu_ms += other.gpu_ms * weight;
        self.memory_bytes = self.memory_bytes.max(other.memory_bytes);
        if let Some(allocations) = other.allocations {
            *self.allocations.get_or_insert(0.0) += allocations * weight;
        }
        for (name, scope) in &other.scopes {
            if !self.scopes.contains_key(name) {
                self.scopes.insert(name.clone(), ScopeCost::default());
            }
            self.scopes[name].ms += scope.ms * weight;
            self.scopes[name].calls += scope.calls * weight;
        }
    }

    /// Takes in another run of the same frame. Noise only ever adds time, so the least is the best estimate.
    pub(super) fn keep_least(&mut self, again: &Self) {
        self.cpu_ms = self.cpu_ms.min(again.cpu_ms);
        self.gpu_ms = self.gpu_ms.min(again.gpu_ms);
        self.limit_ms = self.cpu_ms.max(self.gpu_ms);
        for (name, scope) in &mut self.scopes {
            if let Some(other) = again.scopes.get(name) {
                scope.ms = scope.ms.min(other.ms);
            }
        }
    }
}
