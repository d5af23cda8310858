//! The thread that stands between a linked program and the viewer. It outlives the program's runs.

use std::io::Write;
use std::net::{Shutdown, TcpStream};
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::door::{self, Arrival, Messages};
use super::frames::FrameJoiner;
use super::process::Process;
use super::scenes::Scenes;
use super::tables::{self, Tables};
use super::{Input, Launch, knobs};
use crate::capture::{Capture, CaptureInfo};
use crate::format::printable;
use crate::governor::OptimiserView;
use crate::instrument::Cancel;
use crate::knobs::{Knobs, Value};
use crate::link::{self, Assignment, BUDGET_KNOB, LinkAddress, LinkError, Refusal, ToViewer};
use crate::notes::{DebugShape, LogLine};
use crate::target::description::{Capability, Description};
use crate::target::event::{CaptureChange, Event, Reply};
use crate::target::log_book::LogBook;
use crate::target::scene_painter::ScenePainter;
use crate::target::status::{Condition, Progress};
use crate::target::traits::EventSink;
use crate::target::view::Inspection;
use crate::target::watch::Watch;

/// How often the program's output and its end are looked for.
const POLL_PERIOD: Duration = Duration::from_millis(50);
/// A program that takes no request for this long, though there are many, is given up.
const WRITE_TIMEOUT: Duration = Duration::from_secs(5);
/// A process that closes its link is mostly ending, and its exit status is waited for this long.
const WAIT_FOR_EXIT: Duration = Duration::from_secs(10);
/// A view is made after at most this many inputs, however fast they come.
const MAX_INPUTS_A_VIEW: usize = 64;

pub(super) struct Peer {
    pub stream: TcpStream,
    messages: Messages,
}

impl Drop for Peer {
    fn drop(&mut self) {
        // It fails only if the program has already closed the stream.
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

pub(super) struct Session {
    pub sink: Arc<dyn EventSink>,
    inputs: Sender<Input>,
    address: LinkAddress,
    close_door: Cancel,
    pub process: Option<Process>,
    pub peer: Option<Peer>,
    /// Whether the process that was last started has linked.
    pub has_linked: bool,
    /// The rate at which the viewer wants every run sampled.
    pub sample_rate_hz: Option<u32>,
    /// Why the link was refused or broken off, which says more than how the process then ends.
    pub link_fault: Option<String>,
    /// When the program closed the link, until that has been explained.
    pub closed_at: Option<Instant>,
    /// What the user has set, which a program that links is started with.
    pub settings: Vec<Assignment>,

    description: Description,
    pub knobs: Knobs,
    pub progress: Progress,
    pub frames: FrameJoiner,
    pub scenes: Scenes,
    pub tables: Tables,
    optimiser: Option<OptimiserView>,
    shapes: Vec<DebugShape>,
    log: LogBook,
    /// `None` for a viewer that wants no views.
    pub watch: Option<Watch>,
    pub is_view_due: bool,
    painter: ScenePainter,
}

impl Session {
    pub(super) fn new(launch: Launch, inputs: Sender<Input>, sink: Arc<dyn EventSink>) -> Self {
        let address = launch.door.address;
        let close_door = Cancel::default();
        launch.door.answer(inputs.clone(), close_door.clone());

        let description = describe(launch.process.as_ref(), address);
        let progress = Progress {
            is_paused: false,
            ..Progress::default()
        };
        let capture = Capture {
            details: CaptureInfo::here(),
            ..Capture::default()
        };
        sink.emit(Event::Described(description.clone()));
        sink.emit(Event::Capture(CaptureChange::Opened(Box::new(capture))));
        sink.emit(Event::Progress(progress.clone()));
        sink.emit(Event::Condition(Condition::AwaitingLink));
        sink.emit(Event::Handled { requests: 1 });
        Self {
            sink,
            inputs,
            address,
            close_door,
            process: launch.process,
            peer: None,
            has_linked: false,
            sample_rate_hz: None,
            link_fault: None,
            closed_at: None,
            settings: launch.settings,
            description,
            knobs: Knobs::default(),
            progress,
            frames: FrameJoiner::default(),
            scenes: Scenes::default(),
            tables: Tables::default(),
            optimiser: None,
            shapes: Vec::new(),
            log: LogBook::default(),
            watch: None,
            is_view_due: false,
            painter: ScenePainter::default(),
        }
    }

    /// Runs until it is told to quit, and then ends the program if it started it.
    pub(super) fn run(mut self, inputs: &Receiver<Input>) {
        crate::instrument::mute_this_thread();
        'running: loop {
            let first = match inputs.recv_timeout(POLL_PERIOD) {
                Ok(input) => Some(input),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            let mut requests = 0;
            let waiting = inputs.try_iter().take(MAX_INPUTS_A_VIEW);
            for input in first.into_iter().chain(waiting) {
                match input {
                    Input::Request(request) => {
                        self.handle(request);
                        requests += 1;
                    }
                    Input::Arrival(arrival) => self.take_in(arrival),
                    Input::Quit => break 'running,
                }
            }
            self.follow_process();
            self.explain_closed_link();
            self.publish_view();
            if requests > 0 {
                self.sink.emit(Event::Handled { requests });
            }
        }
        self.close_door.raise();
        // A paused game must be let go before it can end in good order.
        self.peer = None;
        self.process = None;
        self.unlink("framelab has closed the link".into(), false);
        self.sink.emit(Event::Ended);
    }

    fn take_in(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::Caller(mut stream) if self.peer.is_some() => {
                link::turn_away(&mut stream, Refusal::Taken);
            }
            Arrival::Caller(stream) => {
                if let Err(error) = self.welcome(stream) {
                    self.break_off(&error);
                }
            }
            // Anything on the machine can knock, so that does not disturb what is on show.
            Arrival::Refused(refusal @ Refusal::WrongSecret) => {
                self.say(format!("a caller was refused: {refusal}"));
            }
            Arrival::Refused(refusal) if self.peer.is_none() => self.fail(refusal.to_string()),
            Arrival::Refused(_) => {}
            Arrival::Message => {
                let Some(Ok(message)) = self.peer.as_ref().map(|peer| peer.messages.try_recv())
                else {
                    return;
                };
                if let Err(error) = message.and_then(|message| self.receive(message)) {
                    self.break_off(&error);
                }
            }
        }
    }

    fn welcome(&mut self, mut stream: TcpStream) -> Result<(), LinkError> {
        stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
        link::welcome(&mut stream, &self.address, self.settings.clone())?;
        let messages = door::read_messages(stream.try_clone()?, self.inputs.clone());
        self.peer = Some(Peer { stream, messages });
        self.has_linked = true;
        self.closed_at = None;
        self.link_fault = None;

        self.frames.begin_run();
        self.tables = Tables::default();
        self.optimiser = None;
        self.progress.is_paused = false;
        self.progress.slowdown = 1.0;
        self.receive_knobs(&[])?;
        self.sink.emit(Event::Condition(Condition::Linked));
        self.send_watch();
        self.send_sample_rate();
        Ok(())
    }

    fn receive(&mut self, message: ToViewer<'_>) -> Result<(), LinkError> {
        match message {
            ToViewer::Frames {
                new_names,
                frames,
                details,
            } => {
                let has_news = !new_names.is_empty() || !details.is_empty();
                let frames = self.frames.join(&new_names, frames, details)?;
                if has_news {
                    let names = Arc::clone(self.frames.names());
                    self.sink.emit(Event::Capture(CaptureChange::Names(names)));
                }
                self.sink
                    .emit(Event::Capture(CaptureChange::Frames(frames)));
            }
            ToViewer::Knobs(states) => self.receive_knobs(&states)?,
            ToViewer::Paused(is_paused) => {
                self.progress.is_paused = is_paused;
                self.sink.emit(Event::Progress(self.progress.clone()));
            }
            ToViewer::Inspection(inspection) => {
                self.tables = Tables(inspection);
                self.is_view_due = true;
            }
            ToViewer::Scene(scene) => {
                let last_frame = self.frames.next_index().saturating_sub(1);
                self.scenes.receive(scene, last_frame, self.sink.as_ref())?;
                self.is_view_due = true;
            }
            ToViewer::Shapes { channels, shapes } => self.receive_shapes(channels, shapes),
            ToViewer::Log(lines) => self.receive_log(lines),
            ToViewer::Optimiser(view) => self.receive_optimiser(view),
            ToViewer::Picked(row) => {
                let entity = row.map(tables::entity_of);
                self.sink.emit(Event::Reply(Reply::Picked(entity)));
            }
            ToViewer::Trouble(text) => {
                // A command has no status bar to show it in. With stderr closed there is nobody to tell.
                let _ = writeln!(std::io::stderr(), "note: {}", printable(&text));
                self.say(&text);
                self.sink.emit(Event::Reply(Reply::Trouble(text)));
            }
        }
        Ok(())
    }

    fn receive_knobs(&mut self, states: &[link::KnobState]) -> Result<(), LinkError> {
        let (knobs, settings) = knobs::read(states)?;
        for (name, value) in &settings {
            if let Some(old) = self.progress.settings.get(name)
                && old != value
            {
                self.frames.mark(format!("{name} = {value}"));
            }
        }
        let budget_ms = settings.get(BUDGET_KNOB).and_then(Value::as_number);
        self.progress.budget_ms = budget_ms.unwrap_or(Progress::default().budget_ms);
        self.progress.budget_ms /= self.progress.slowdown;
        self.progress.settings = settings;
        // Whoever finds a knob is to find its value too.
        self.sink.emit(Event::Progress(self.progress.clone()));

        // A run only ever adds knobs.
        if knobs.len() != self.knobs.len() {
            self.knobs = knobs.clone().into();
            self.description.knobs = knobs;
            self.sink.emit(Event::Described(self.description.clone()));
        }
        Ok(())
    }

    fn receive_shapes(&mut self, channels: Vec<String>, shapes: Vec<DebugShape>) {
        if channels != self.description.channels {
            self.description.channels = channels;
            self.sink.emit(Event::Described(self.description.clone()));
        }
        self.shapes = shapes;
        for shape in &mut self.shapes {
            shape.figure.mirror(self.scenes.mirror);
        }
        self.is_view_due = true;
    }

    fn receive_log(&mut self, mut lines: Vec<LogLine>) {
        for line in &mut lines {
            line.tick = line.tick.saturating_add(self.frames.run_start);
            line.system = None;
        }
        self.log.add(&lines);
        self.is_view_due = true;
    }

    fn receive_optimiser(&mut self, mut view: OptimiserView) {
        view.levers.retain(|lever| {
            let knob = self.knobs.find(&lever.knob);
            let levels = knob.map_or(0, |knob| knob.domain.choices().len());
            lever.expected_ms.len() == levels && lever.restriction.floor < levels
        });
        for decision in &mut view.decisions {
            decision.frame = decision.frame.saturating_add(self.frames.run_start);
        }
        self.optimiser = Some(view);
        self.is_view_due = true;
    }

    fn publish_view(&mut self) {
        let Some(watch) = &self.watch else { return };
        if !self.is_view_due {
            return;
        }
        self.is_view_due = false;
        let scene = self.scenes.on_show();
        let mut view = self.painter.view(scene, watch, self.sink.spare_picture());
        view.pools = self.tables.pools();
        view.optimiser = self.optimiser.clone();
        let mut frame_on_show = self.frames.next_index();
        if self.scenes.shows_past() {
            frame_on_show = scene.frame_index;
        } else {
            view.debugging.shapes.clone_from(&self.shapes);
        }
        if let Some(wanted) = &watch.needs.log {
            view.debugging.log = Some(self.log.around(frame_on_show, wanted));
        }
        view.inspection = Arc::new(Inspection {
            page: self.tables.page(),
            entity: self.tables.entity(&self.scenes),
            ..Arc::unwrap_or_clone(view.inspection)
        });
        self.sink.emit(Event::View(Box::new(view)));
    }
}

// How a link and a process end.
impl Session {
    /// Adds a line of our own to the program's output.
    pub(super) fn say(&self, text: impl std::fmt::Display) {
        self.sink.emit(Event::Output(format!("framelab: {text}")));
    }

    pub(super) fn break_off(&mut self, error: &LinkError) {
        match error {
            LinkError::Closed => {
                self.peer = None;
                self.closed_at = Some(Instant::now());
            }
            error => self.fail(format!("the link was broken off: {error}")),
        }
    }

    pub(super) fn fail(&mut self, why: String) {
        self.link_fault = Some(why.clone());
        self.unlink(why, true);
    }

    fn unlink(&mut self, how: String, is_failure: bool) {
        self.peer = None;
        self.closed_at = None;
        self.say(&how);
        self.progress.is_paused = true;
        self.sink.emit(Event::Progress(self.progress.clone()));
        self.sink
            .emit(Event::Condition(Condition::Unlinked { how, is_failure }));
    }

    /// Says that the program has closed the link, once no exit status is coming to say more.
    fn explain_closed_link(&mut self) {
        let Some(closed_at) = self.closed_at else {
            return;
        };
        let may_exit = self.process.as_ref().is_some_and(Process::is_running);
        if !may_exit || closed_at.elapsed() > WAIT_FOR_EXIT {
            self.unlink("the program has closed the link".into(), false);
        }
    }

    fn follow_process(&mut self) {
        let Some(process) = &mut self.process else {
            return;
        };
        // The link's last frames come first. A script may also end and leave its game running.
        let exit = if self.peer.is_none() {
            process.take_exit()
        } else {
            None
        };
        for line in process.read_lines() {
            self.sink.emit(Event::Output(line));
        }
        if let Some(status) = exit
            && self.link_fault.is_none()
        {
            let is_failure = !status.success() || !self.has_linked;
            self.unlink(explain_exit(status, self.has_linked), is_failure);
        }
    }
}

fn explain_exit(status: ExitStatus, has_linked: bool) -> String {
    match (has_linked, status.success()) {
        (true, true) => "the program has ended".into(),
        (true, false) => format!("the program has failed ({status})"),
        (false, true) => "the program ended without calling Probe::link()".into(),
        (false, false) => format!("the program, or its build, failed before it linked ({status})"),
    }
}

fn describe(process: Option<&Process>, address: LinkAddress) -> Description {
    let mut capabilities = vec![
        Capability::LiveFrames,
        Capability::Picture,
        Capability::Knobs,
        Capability::State,
        Capability::Pause,
        Capability::Experiments,
        Capability::Sampling,
        Capability::StoredScenes,
        Capability::PlainBoxes,
        Capability::Program,
    ];
    if process.is_some() {
        capabilities.push(Capability::Restart);
    }
    Description {
        name: process.map_or("a program".into(), Process::name),
        capabilities,
        link_variable: Some(format!("{}={address}", link::VARIABLE)),
        ..Description::default()
    }
}
