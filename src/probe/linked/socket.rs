//! Connecting to the workbench, and the thread that reads its requests.

use std::io::BufReader;
use std::net::TcpStream;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use crate::link::{self, Assignment, LinkAddress, LinkError, ToGame};
use crate::probe::writer::warn;

/// The longest that a program waits for the workbench as it starts.
const GREETING_TIMEOUT: Duration = Duration::from_secs(3);
/// More requests than this stay in the socket until the game has ended a frame.
const MAX_WAITING_REQUESTS: usize = 1024;

pub(in crate::probe) struct Socket {
    pub stream: TcpStream,
    /// It is disconnected once the link has ended.
    pub requests: Receiver<ToGame>,
    pub initial_settings: Vec<Assignment>,
}

/// Connects to the address that the workbench has written as `variable`.
pub(in crate::probe) fn connect(variable: &str) -> Result<Socket, Box<dyn std::error::Error>> {
    let address: LinkAddress = variable.parse()?;
    let mut stream = TcpStream::connect_timeout(&address.socket(), GREETING_TIMEOUT)
        .map_err(|error| format!("no framelab waits at port {}: {error}", address.port))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(GREETING_TIMEOUT))?;
    let initial_settings = link::greet(&mut stream, &address)?;
    stream.set_read_timeout(None)?;

    let (sender, requests) = sync_channel(MAX_WAITING_REQUESTS);
    let mut input = BufReader::new(stream.try_clone()?);
    std::thread::spawn(move || {
        loop {
            match link::receive(&mut input) {
                Ok(request) => {
                    if sender.send(request).is_err() {
                        return;
                    }
                }
                Err(LinkError::Closed) => return,
                Err(error) => {
                    warn(&format!("the link has ended: {error}"));
                    // The workbench is to hear of it too.
                    let _ = input.get_ref().shutdown(std::net::Shutdown::Both);
                    return;
                }
            }
        }
    });
    Ok(Socket {
        stream,
        requests,
        initial_settings,
    })
}
