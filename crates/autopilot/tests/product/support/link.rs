//! A connection to a hub that a test can cut, stall or leave half open.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Fault {
    #[default]
    None,
    /// Bytes wait, and arrive late.
    Stalled,
    /// Bytes vanish, and nothing closes.
    Mute,
    /// The next answer that a post was stored never arrives.
    LosesAcknowledgement,
}

type Connection = (TcpStream, Arc<Mutex<Fault>>);

#[derive(Clone)]
pub(crate) struct Link {
    pub url: String,
    connections: Arc<Mutex<Vec<Connection>>>,
    is_down: Arc<AtomicBool>,
    /// What the next new connection suffers.
    pub next: Arc<Mutex<Fault>>,
}

impl Link {
    pub(crate) fn to(hub_url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = hub_url.trim_start_matches("http://").to_owned();
        let link = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            connections: Arc::default(),
            is_down: Arc::default(),
            next: Arc::default(),
        };
        let own = link.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().flatten().filter(|_| !own.is_down.load(Ordering::SeqCst)) {
                let Ok(far) = TcpStream::connect(&hub) else { continue };
                let fault = Arc::new(Mutex::new(std::mem::take(&mut *own.next.lock().unwrap())));
                own.connections.lock().unwrap().push((near.try_clone().unwrap(), Arc::clone(&fault)));
                for (from, to) in [(&near, &far), (&far, &near)] {
                    let from = from.try_clone().unwrap();
                    let to = to.try_clone().unwrap();
                    let fault = Arc::clone(&fault);
                    std::thread::spawn(move || carry(from, to, &fault));
                }
            }
        });
        link
    }

    /// Sets what the connections that are open suffer.
    pub(crate) fn inflict(&self, fault: Fault) {
        for (_, own) in self.connections.lock().unwrap().iter() {
            *own.lock().unwrap() = fault;
        }
    }

    /// While it is down, every connection is cut as it is made.
    pub(crate) fn set_down(&self, is_down: bool) {
        self.is_down.store(is_down, Ordering::SeqCst);
        self.cut();
    }

    pub(crate) fn cut(&self) {
        for (near, _) in self.connections.lock().unwrap().drain(..) {
            let _ = near.shutdown(Shutdown::Both);
        }
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, fault: &Mutex<Fault>) {
    let mut bytes = [0; 16 * 1024];
    let fault = || *fault.lock().unwrap();
    while let Ok(count @ 1..) = from.read(&mut bytes) {
        while fault() == Fault::Stalled {
            std::thread::sleep(Duration::from_millis(20));
        }
        let is_lost = fault() == Fault::LosesAcknowledgement && bytes.starts_with(b"HTTP/1.1 201");
        if is_lost || (fault() != Fault::Mute && to.write_all(&bytes[..count]).is_err()) {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}
