//! A hosted game whose every request and event is turned to bytes and back, as over a socket.

use std::sync::Arc;

use glam::vec2;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::engine::{Key, PoolId};
use crate::governor::Restriction;
use crate::render::{Compositor, DebugView, Gpu, Picture};
use crate::session::Scenario;
use crate::spatial::Aabb;
use crate::target::event::Event;
use crate::target::testing::{ask, host, set_knob, settle};
use crate::target::traits::{EventSink, Target};
use crate::target::{
    Connection, HostedGame, InputChange, Listener, Needs, Overlays, Reply, Request, Rows,
    StartMode, View, Watch,
};
use crate::testing::scenario;

fn through_bytes<T: Serialize + DeserializeOwned>(value: &T) -> T {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    ciborium::from_reader(&bytes[..]).unwrap()
}

/// Passes on a copy of each message that has been through bytes. It offers no local game.
struct OverBytes<T>(T);

impl Target for OverBytes<HostedGame> {
    fn send(&self, request: Request) {
        self.0.send(through_bytes(&request));
    }
}

impl EventSink for OverBytes<Arc<dyn EventSink>> {
    fn emit(&self, event: Event) {
        self.0.emit(through_bytes(&event));
    }

    fn spare_picture(&self) -> Picture {
        Picture::default()
    }
}

fn host_over_bytes(scenario: Scenario) -> Connection {
    Connection::open(Listener::default(), |sink| {
        OverBytes(HostedGame::start(
            scenario,
            StartMode::Paused,
            Arc::new(OverBytes(sink)),
        ))
    })
}

fn latest_view(connection: &Connection) -> Box<View> {
    settle(connection);
    let mut view = None;
    connection.update_view(&mut view);
    view.unwrap()
}

fn watch_everything() -> Watch {
    Watch {
        overlays: Overlays {
            cells: true,
            bounds: true,
            pairs: true,
            heat: true,
        },
        query: Some(Aabb::EVERYTHING),
        needs: Needs {
            rows: Some(Rows {
                pool: PoolId::new(0),
                range: 0..5,
                query: Default::default(),
            }),
            open_nodes: Some(Vec::new()),
            index_size: true,
            state: true,
            paths: true,
            changes: true,
            log: Some(String::new()),
            optimiser: true,
            assets: true,
        },
        ..Watch::default()
    }
}

/// Plays, turns knobs, picks and edits a tank, rewinds and plays on. Returns the last view.
fn play_a_session(connection: &Connection) -> Box<View> {
    connection.send(Request::Input(InputChange::Key {
        key: Key::W,
        is_down: true,
    }));
    // On a busy machine, a request that waited behind the steps would cut them short.
    ask(connection, Request::Step { ticks: 20 });
    connection.send(set_knob("broad_phase", "quadtree"));
    connection.send(set_knob("broad_phase", "octree"));
    let restriction = Restriction {
        locked: true,
        floor: 1,
    };
    connection.send(Request::Restrict {
        knob: "particles".into(),
        restriction,
    });
    ask(
        connection,
        Request::Pick {
            point: vec2(300.0, 500.0),
            reach: 1e4,
        },
    );
    let [Reply::KnobRefused { .. }, Reply::Picked(Some(entity))] = connection.take_replies()[..]
    else {
        panic!("the replies are not a refusal and an entity");
    };

    connection.send(Request::Watch(Box::new(Watch {
        entity: Some(entity),
        ..watch_everything()
    })));
    let inspected = latest_view(connection).inspection.entity.clone().unwrap();
    assert!(inspected.state.unwrap().fields["health"].is_number());
    connection.send(Request::Edit {
        entity,
        pointer: "/health".into(),
        value: 9.into(),
    });

    ask(connection, Request::Step { ticks: 20 });
    connection.send(Request::Seek { tick: 30 });
    connection.send(Request::Burst);
    let progress = ask(connection, Request::Step { ticks: 15 });
    assert_eq!(progress.tick, 45);
    assert_eq!(progress.trouble, None);
    latest_view(connection)
}

#[test]
fn a_game_driven_through_bytes_ends_as_one_driven_directly() {
    let tanks = scenario("tanks", &["optimiser=off"]);
    tanks.kind.assets.load(|| ());
    let direct = host(tanks.clone());
    let remote = host_over_bytes(tanks);
    let direct_view = play_a_session(&direct);
    let remote_view = play_a_session(&remote);

    let direct_run = direct.checkpoint().run.unwrap();
    let remote_capture = remote.checkpoint();
    let remote_run = remote_capture.run.as_ref().unwrap();
    assert_eq!(remote_run.log, direct_run.log);
    assert_eq!(remote_run.hashes.last(), direct_run.hashes.last());
    assert_eq!(remote_run.abandoned, [(40, 30)]);
    assert_eq!(remote_capture.profile.frames.len(), 55);
    assert!(
        remote_capture
            .report()
            .scopes
            .iter()
            .any(|scope| scope.name == "ai")
    );

    let edited = remote_view.inspection.entity.as_ref().unwrap();
    assert_eq!(edited.state.as_ref().unwrap().fields["health"], 9);
    assert_eq!(
        remote_view.inspection.index.cells,
        direct_view.inspection.index.cells
    );
    assert_eq!(remote_view.assets.list.len(), remote_view.assets.declared);
    assert!(
        remote_view
            .optimiser
            .as_ref()
            .unwrap()
            .levers
            .iter()
            .any(|lever| lever.restriction.locked)
    );

    let pixels_of = |view: &View| {
        let mut compositor = Compositor::new(Gpu::headless().unwrap());
        compositor
            .photograph(&view.picture, DebugView::default())
            .unwrap()
    };
    assert!(
        pixels_of(&remote_view) == pixels_of(&direct_view),
        "the pictures differ"
    );
}
