//! The target that shows a capture with no game behind it.

mod stored_scenes;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::description::{Capability, Description};
use super::event::{CaptureChange, Event};
use super::request::Request;
use super::scene_painter::ScenePainter;
use super::traits::{EventSink, Target};
use super::watch::Watch;
use crate::capture::Capture;
use stored_scenes::StoredScenes;

/// A capture from a file. If it holds collision boxes or small pictures, they are its picture.
pub(crate) struct CaptureFile {
    requests: Sender<Request>,
}

impl CaptureFile {
    pub(crate) fn open(
        name: String,
        capture: Capture,
        why_no_game: String,
        sink: Arc<dyn EventSink>,
    ) -> Self {
        let boxes = capture.boxes.clone();
        let thumbnails = capture.thumbnails.clone();
        let mut description = Description {
            name,
            why_no_game: Some(why_no_game),
            ..Description::default()
        };
        if StoredScenes::exist_in(&capture) {
            description.capabilities = vec![Capability::Picture, Capability::StoredScenes];
        }
        if !boxes.is_empty() {
            description.capabilities.push(Capability::PlainBoxes);
        }
        sink.emit(Event::Described(description));
        sink.emit(Event::Capture(CaptureChange::Opened(Box::new(capture))));

        // Indexing and drawing many boxes would hold up the window.
        let (requests, received) = channel();
        std::thread::spawn(move || {
            crate::instrument::mute_this_thread();
            serve(
                &StoredScenes::new(boxes, thumbnails),
                &received,
                sink.as_ref(),
            );
        });
        Self { requests }
    }
}

impl Target for CaptureFile {
    fn send(&self, request: Request) {
        if request.awaits_answer() {
            // The thread runs for as long as the sender lives.
            let _ = self.requests.send(request);
        }
    }
}

/// Answers requests until the target is dropped.
fn serve(scenes: &StoredScenes, requests: &Receiver<Request>, sink: &dyn EventSink) {
    let mut painter = ScenePainter::default();
    let mut watch = Watch::default();
    let mut frame_index = 0;
    let mut handled = 1;
    loop {
        if let Some(scene) = scenes.at(frame_index) {
            let view = painter.view(&scene, &watch, sink.spare_picture());
            sink.emit(Event::View(Box::new(view)));
        }
        sink.emit(Event::Handled { requests: handled });

        let Ok(first) = requests.recv() else { return };
        handled = 0;
        for request in std::iter::once(first).chain(requests.try_iter()) {
            match request {
                Request::Watch(new) => watch = *new,
                Request::ShowFrame { index } => frame_index = index,
                Request::Checkpoint => sink.emit(Event::Checkpointed),
                _ => {}
            }
            handled += 1;
        }
    }
}
