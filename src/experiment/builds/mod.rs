//! Compares two builds of one game, each in a process of its own.

mod difference;
mod paired;
mod process;
mod protocol;
mod remote;
mod survey;
mod whole_runs;
mod worker;

use std::ops::Range;
use std::path::{Path, PathBuf};

use protocol::Request;
pub(crate) use protocol::{COMMAND as SERVE_COMMAND, Played};
use remote::Remote;
pub(crate) use worker::serve_comparisons;

use super::extent::Extent;
use super::side::Side;
use super::timer::Timer;
use super::{Allowance, Comparison, Coverage, Pictures};
use crate::capture::{Capture, Run};
use crate::children::OwnedFolder;
use crate::engine::Halt;
use crate::knobs::KnobValues;
use crate::profile::FunctionChanges;
use crate::session::Fork;

/// Where the linker has put the code, and the system a process's memory, can favour one build in
/// every measurement. An interval is widened by this share for that.
pub(super) const LAYOUT_BIAS: f64 = 0.015;

/// A program, and what it is called in a verdict.
#[derive(Clone)]
pub(crate) struct Build {
    pub program: PathBuf,
    pub name: String,
}

#[derive(Clone)]
pub(crate) struct Builds {
    /// A, then B.
    pub sides: [Build; 2],
    /// What each is to play.
    pub played: Played,
    /// That game in this build, with the ticks to compare.
    pub fork: Fork,
    /// Whether each frame is also rendered.
    pub renders: bool,
}

impl Builds {
    /// Says what B costs against A, and where their games first differ.
    pub(crate) fn compare(
        &self,
        allowance: &Allowance,
        progress: &mut dyn FnMut(Comparison),
    ) -> Result<Comparison, Halt> {
        let timer = allowance.begin();
        progress(self.blank_result(&timer));
        if remote::can_serve(&self.sides[Side::A].program, &timer)? {
            self.compare_paired(&timer, progress)
        } else {
            self.compare_whole_runs(&timer, progress)
        }
    }

    fn blank_result(&self, timer: &Timer) -> Comparison {
        let mut result = Comparison {
            format: Comparison::FORMAT,
            seconds: timer.elapsed_s(),
            cpu_only: !self.renders,
            layout_allowance: Some(LAYOUT_BIAS),
            ..Comparison::default()
        };
        for side in Side::BOTH {
            let name = self.sides[side].name.as_str();
            result
                .figures_mut(side)
                .settings
                .insert("build".into(), name.into());
        }
        result
    }

    /// The ticks to speak for, in a game that has `ticks_in_all` if it has an end.
    fn extent(&self, ticks_in_all: Option<u64>) -> Extent {
        let ticks_left = ticks_in_all.map(|ticks| ticks.saturating_sub(self.fork.ticks.start));
        Extent::of(&self.fork, &[&KnobValues::new()], ticks_left)
    }

    /// Starts both builds, and has each write a file, one after the other. `read` takes it in.
    fn fetch_files<T>(
        &self,
        file_name: &str,
        allowance: &Allowance,
        request_for: impl Fn(PathBuf) -> Request,
        read: impl Fn(&Path) -> Result<T, String>,
    ) -> Result<[T; 2], Halt> {
        let timer = allowance.begin();
        if !remote::can_serve(&self.sides[Side::A].program, &timer)? {
            return Err(Halt::Refused(
                "A is on an older framelab, which cannot give them".into(),
            ));
        }
        let folder = OwnedFolder::inside(&std::env::temp_dir())
            .map_err(|error| Halt::Refused(error.to_string()))?;
        let path = folder.path().join(file_name);
        Side::make_both(Side::A, |side| {
            let (mut remote, _) = Remote::start(self, side, &timer)?;
            remote.ask::<()>(&request_for(path.clone()), &timer)?;
            read(&path).map_err(Halt::Refused)
        })
    }

    /// Each build's picture where the games first differ, or else at the end of what was compared.
    pub(crate) fn pictures(
        &self,
        comparison: &Comparison,
        allowance: &Allowance,
    ) -> Result<Pictures, Halt> {
        let tick = comparison
            .first_divergence
            .unwrap_or(ticks_of(&comparison.coverage).end);
        let request_for = |path| Request::Picture { tick, path };
        let read = |path: &Path| {
            Ok(image::open(path)
                .map_err(|error| error.to_string())?
                .into_rgba8())
        };
        let [a, b] = self.fetch_files("picture.png", allowance, request_for, read)?;
        Ok(Pictures::between(a, b))
    }

    /// Samples each build on what was compared, for about `seconds`.
    pub(crate) fn functions(
        &self,
        comparison: &Comparison,
        seconds: f64,
        allowance: &Allowance,
    ) -> Result<FunctionChanges, Halt> {
        let request_for = |path| Request::Profile {
            ticks: ticks_of(&comparison.coverage),
            seconds,
            path,
        };
        let read = |path: &Path| {
            Ok(Capture::open(path)
                .map_err(|error| error.to_string())?
                .profile)
        };
        let [a, b] = self.fetch_files("samples.framelab", allowance, request_for, read)?;
        let shared = 0..a.range().end.min(b.range().end);
        Ok(FunctionChanges::between(
            &a.slice(shared.clone()),
            &b.slice(shared),
        ))
    }
}

fn ticks_of(coverage: &Coverage) -> Range<u64> {
    coverage.from..coverage.from + coverage.ticks
}

/// Has `program` play all of `run`, and returns that with the hashes of its own states.
pub(crate) fn replay_in(
    program: &Path,
    name: &str,
    run: Run,
    allowance: &Allowance,
) -> Result<Run, Halt> {
    let timer = allowance.begin();
    let request = Request::HashAnew {
        name: name.into(),
        run: Box::new(run),
    };
    Remote::spawn(program, "the new build")?.ask(&request, &timer)
}
