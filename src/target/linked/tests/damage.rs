//! Strangers, other versions, and damaged messages in both directions.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use glam::{UVec2, Vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::link::{self, Assignment, Block, Edit, LinkAddress, PictureWish, RowId, ToGame};
use crate::target::Request;

fn stderr_of_game(variable: &str) -> String {
    let output = game_with(variable).output().unwrap();
    assert!(output.status.success());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn a_wrong_secret_is_refused_by_either_end() {
    let (viewer, variable) = waiting();
    let address: LinkAddress = variable.parse().unwrap();
    let wrong_for_viewer = LinkAddress {
        game_secret: address.game_secret ^ 1,
        ..address
    };
    assert!(stderr_of_game(&wrong_for_viewer.to_string()).contains("the secret is wrong"));
    assert_eq!(viewer.status().condition, Condition::AwaitingLink);

    let wrong_for_game = LinkAddress {
        viewer_secret: address.viewer_secret ^ 1,
        ..address
    };
    assert!(stderr_of_game(&wrong_for_game.to_string()).contains("is not the framelab that"));
    assert!(stderr_of_game("example.org:80").contains("does not hold"));
    assert_eq!(frames(&viewer), 0);
}

#[test]
fn another_version_is_named() {
    let (viewer, variable) = waiting();
    let address: LinkAddress = variable.parse().unwrap();
    let greeting = postcard::to_stdvec(&(address.game_secret, 77_u32)).unwrap();
    let mut stream = TcpStream::connect(address.socket()).unwrap();
    stream
        .write_all(&(greeting.len() as u32).to_le_bytes())
        .unwrap();
    stream.write_all(&greeting).unwrap();
    assert!(how_it_ends(&viewer).contains("version 77 of the link"));
}

/// Starts the game, and returns it with the viewer's end of its link.
fn game_on_a_socket() -> (Child, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = LinkAddress {
        port: listener.local_addr().unwrap().port(),
        game_secret: 1,
        viewer_secret: 2,
    };
    let child = game_with(&address.to_string())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stream, _) = listener.accept().unwrap();
    link::admit(&mut stream, &address).unwrap();
    link::welcome(&mut stream, &address, Vec::new()).unwrap();
    (child, stream)
}

fn requests_of_every_kind() -> Vec<ToGame> {
    let row = RowId { table: 0, key: 3 };
    let size = Assignment {
        knob: "size".into(),
        value: "3.0".into(),
    };
    vec![
        ToGame::Watch(link::Watch {
            rows: Some((0, 2..6)),
            selected: Some(row),
            picture: Some(PictureWish {
                size_px: UVec2::splat(64),
                period_ms: 1,
            }),
            shows_optimiser: true,
            channels: vec!["paths".into()],
        }),
        ToGame::Edit(Edit {
            row,
            pointer: "/health".into(),
            json: "1".into(),
        }),
        ToGame::Pick {
            point: Vec2::ONE,
            reach: 50.0,
        },
        ToGame::Try(vec![Block {
            id: 1,
            frames: 2,
            longest: Duration::from_secs(1),
            settings: vec![size],
        }]),
        ToGame::SetSlowdown(2.0),
        ToGame::Step { frames: 2 },
        ToGame::EndTrial,
    ]
}

fn mutate(bytes: &mut [u8], rng: &mut Pcg64) {
    for _ in 0..rng.random_range(1..4) {
        let position = rng.random_range(0..bytes.len());
        bytes[position] = [0, 0x7F, 0xFF, rng.random()][rng.random_range(0..4)];
    }
}

fn stderr_after_exit(mut child: Child) -> String {
    wait_for_exit(&mut child);
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{stderr}");
    stderr
}

#[test]
fn damaged_requests_never_make_the_game_panic() {
    let (child, mut stream) = game_on_a_socket();
    let mut answers = stream.try_clone().unwrap();
    let reader = std::thread::spawn(move || std::io::copy(&mut answers, &mut std::io::sink()));

    // One that cannot be decoded ends the link, so only the others are sent, and one such at the end.
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..300 {
        for request in requests_of_every_kind() {
            let mut bytes = postcard::to_stdvec(&request).unwrap();
            mutate(&mut bytes, &mut rng);
            if let Ok(damaged) = postcard::from_bytes::<ToGame>(&bytes) {
                link::send(&mut stream, &damaged).unwrap();
            }
        }
        link::send(&mut stream, &ToGame::Play).unwrap();
        std::thread::sleep(Duration::from_millis(1));
    }
    stream.write_all(&[1, 0, 0, 0, 0xFF]).unwrap();
    assert!(stderr_after_exit(child).contains("a message is damaged"));
    let _ = reader.join().unwrap();
}

#[test]
fn an_oversized_message_is_refused_by_either_end() {
    let (child, mut stream) = game_on_a_socket();
    stream.write_all(&u32::MAX.to_le_bytes()).unwrap();
    assert!(stderr_after_exit(child).contains("is over the limit"));

    let (viewer, variable) = waiting();
    let mut stream = greeted(&variable);
    stream.write_all(&u32::MAX.to_le_bytes()).unwrap();
    assert!(how_it_ends(&viewer).contains("is over the limit"));
}

/// The game's end of a link, once the last one has been let go.
fn greeted(variable: &str) -> TcpStream {
    let address: LinkAddress = variable.parse().unwrap();
    let mut linked = None;
    wait_until(|| {
        let mut stream = TcpStream::connect(address.socket()).unwrap();
        if link::greet(&mut stream, &address).is_ok() {
            linked = Some(stream);
        }
        linked.is_some()
    });
    linked.unwrap()
}

/// What the real game says in answer to a watch, up to its first picture and rows.
fn real_messages() -> Vec<Vec<u8>> {
    let (child, mut stream) = game_on_a_socket();
    link::send(&mut stream, &requests_of_every_kind()[0]).unwrap();
    let mut messages = Vec::new();
    let mut has_rows = false;
    let mut has_scene = false;
    while !(has_rows && has_scene) {
        let mut message: link::ToViewer<'_> = link::receive(&mut stream).unwrap();
        match &mut message {
            link::ToViewer::Inspection(inspection) => has_rows |= inspection.page.is_some(),
            link::ToViewer::Scene(scene) => {
                scene.boxes.boxes.truncate(3);
                has_scene = true;
            }
            _ => {}
        }
        messages.push(postcard::to_stdvec(&message).unwrap());
    }
    stream.shutdown(Shutdown::Both).unwrap();
    stderr_after_exit(child);
    messages
}

#[test]
fn damaged_messages_never_make_the_viewer_panic() {
    let messages = real_messages();
    let (viewer, variable) = waiting();
    viewer.send(Request::Watch(Box::default()));
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..150 {
        // A session that had panicked would greet nobody, which fails the test.
        let mut stream = greeted(&variable);
        let damaged = rng.random_range(0..messages.len());
        let mut bytes = Vec::new();
        for (position, message) in messages.iter().enumerate() {
            let mut message = message.clone();
            if position == damaged {
                mutate(&mut message, &mut rng);
            }
            bytes.extend((message.len() as u32).to_le_bytes());
            bytes.extend(message);
        }
        // The viewer may hang up first.
        let _ = stream.write_all(&bytes);
        let _ = stream.shutdown(Shutdown::Write);
        let _ = stream.read_to_end(&mut Vec::new());
    }
    assert!(
        viewer
            .output()
            .iter()
            .any(|line| line.contains("a message is damaged"))
    );
    assert!(frames(&viewer) > 0);
    viewer.capture().report();
}
