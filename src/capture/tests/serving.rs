//! Serving frames over puffin_http, to our own viewer and to puffin's.

use std::net::TcpListener;

use crate::capture::Server;
use crate::profile::Profile;
use crate::target::{Address, Connection, Listener, Source, StartMode};
use crate::testing::{capture, scenario, wait_until};

/// How many frames of each game are served.
const FRAME_COUNT: u64 = 50;

/// A port that is free now. Other tests run beside this one, so it can be in use a moment later.
fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

/// Starts a server, and returns it with its port.
fn server_on_a_free_port() -> (Server, u16) {
    let mut last_error = String::new();
    for _ in 0..10 {
        let port = free_port();
        match Server::start(port) {
            Ok(server) => return (server, port),
            Err(error) => last_error = error,
        }
    }
    panic!("{last_error}");
}

/// Starts a server on a port that the last one may not have let go of yet.
fn server_on(port: u16) -> Server {
    let mut server = None;
    wait_until(|| {
        server = Server::start(port).ok();
        server.is_some()
    });
    server.unwrap()
}

/// Sends a profile a frame at a time, over and over, until the viewer has seen enough.
fn serve_until(server: &mut Server, profile: &Profile, mut has_seen_enough: impl FnMut() -> bool) {
    let mut frames_sent = 0;
    wait_until(|| {
        frames_sent = frames_sent % FRAME_COUNT + 1;
        server.send(&profile.slice(0..frames_sent));
        has_seen_enough()
    });
}

/// Our own viewer, which keeps every frame that it is sent.
fn attach(address: &str) -> Connection {
    let listener = Listener {
        frame_budget_bytes: usize::MAX,
        ..Listener::default()
    };
    Source::PuffinHttp(Address::resolve(address).unwrap()).connect(StartMode::Paused, listener)
}

/// How many calls of the scope of this name a viewer has seen.
fn calls_seen(viewer: &Connection, name: &str) -> usize {
    let scopes = viewer.capture().report().scopes;
    match scopes.iter().find(|scope| scope.name == name) {
        Some(scope) => scope.count,
        None => 0,
    }
}

/// The time that the scope of this name takes in each frame.
fn times_ms(profile: &Profile, name: &str) -> Vec<f64> {
    let name = profile.names.find(name).unwrap();
    let frames = &profile.frames;
    frames.iter().map(|frame| frame.scope_ms(name)).collect()
}

#[test]
fn attaching_follows_a_server_through_a_restart() {
    let port = free_port();
    let address = format!("127.0.0.1:{port}");
    let viewer = attach(&address);
    let condition = viewer.status().condition.sentence(&address).unwrap();
    assert!(condition.starts_with("waiting"), "{condition}");

    // The two games give one scope id to different names.
    for (game, scope) in [("particles", "emit"), ("tanks", "ai")] {
        let served = capture(&scenario(game, &[]), FRAME_COUNT).profile;
        let mut server = server_on(port);
        serve_until(&mut server, &served, || calls_seen(&viewer, scope) >= 3);

        let seen_ms = times_ms(&viewer.capture().profile, scope);
        let latest_ms = seen_ms.last().unwrap();
        assert!(times_ms(&served, scope).contains(latest_ms), "{game}");
    }

    let frames = viewer.capture().profile.frames.clone();
    assert!(frames.iter().is_sorted_by(|a, b| a.index < b.index));
}

/// The names that puffin's client gives to the scopes within the tick of its latest frame.
fn latest_system_names(client: &puffin_http::Client) -> Vec<String> {
    let view = client.frame_view();
    let Some(packed) = view.latest_frame() else {
        return Vec::new();
    };
    let Ok(frame) = packed.unpacked() else {
        return Vec::new();
    };

    let mut names = Vec::new();
    for thread in frame.thread_streams.values() {
        let stream = &thread.stream;
        let tick = puffin::Reader::from_start(stream).next().unwrap().unwrap();
        for system in puffin::Reader::with_offset(stream, tick.child_begin_position).unwrap() {
            if let Some(details) = view.scope_collection().fetch_by_id(&system.unwrap().id) {
                names.push(details.name().to_string());
            }
        }
    }
    names
}

#[test]
fn a_server_keeps_its_names_right_when_the_game_changes() {
    let (mut server, port) = server_on_a_free_port();
    // This is puffin's own client, which keeps the first name that it is given for an id.
    let client = puffin_http::Client::new(format!("127.0.0.1:{port}"));

    for game in ["particles", "swarm"] {
        let played = scenario(game, &[]);
        let served = capture(&played, FRAME_COUNT).profile;
        serve_until(&mut server, &served, || {
            latest_system_names(&client) == played.kind.systems
        });
    }
}
