//! Targets for tests: a hosted game to step through, and a fake with no game behind it.

use std::sync::Arc;

use super::connection::{Connection, Listener};
use super::description::Description;
use super::event::Event;
use super::request::Request;
use super::status::{Progress, Status};
use super::traits::{EventSink, Target};
use super::{Source, StartMode};
use crate::knobs::Value;
use crate::session::Scenario;
use crate::testing::wait_until;

/// A hosted game, paused before its first tick.
pub(crate) fn host(scenario: Scenario) -> Connection {
    Source::Game(scenario).connect(StartMode::Paused, Listener::default())
}

/// Waits until the target has handled all that it was sent, and returns its status.
pub(crate) fn settle(connection: &Connection) -> Status {
    wait_until(|| connection.status().is_settled);
    connection.status()
}

/// Sends a request, and returns where the game stands once that has been handled.
pub(crate) fn ask(connection: &Connection, request: Request) -> Progress {
    connection.send(request);
    settle(connection).progress
}

pub(crate) fn set_knob(name: &str, value: impl Into<Value>) -> Request {
    Request::SetKnob {
        name: name.into(),
        value: value.into(),
    }
}

/// A target that is only what it is described as, and passes over every request.
pub(crate) struct FakeTarget {
    sink: Arc<dyn EventSink>,
}

impl FakeTarget {
    /// Connects to a new fake, whose knobs are at their defaults.
    pub(crate) fn connect(description: Description) -> Connection {
        Connection::open(Listener::default(), |sink| {
            let settings = crate::knobs::Knobs::from(description.knobs.clone()).defaults();
            sink.emit(Event::Described(description));
            sink.emit(Event::Progress(Progress {
                settings,
                ..Progress::default()
            }));
            sink.emit(Event::Handled { requests: 1 });
            Self { sink }
        })
    }
}

impl Target for FakeTarget {
    fn send(&self, request: Request) {
        if request.awaits_answer() {
            self.sink.emit(Event::Handled { requests: 1 });
        }
    }
}
