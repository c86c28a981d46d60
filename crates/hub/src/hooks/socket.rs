//! Both ends of the hooks' socket. It lies in the data folder, which only its user can enter.
//! A port would not do: whoever took a dead hub's could answer "allow".

use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use autopilot_agents::hooks::{self, PERMISSION_REQUEST};
use autopilot_protocol::Timestamp;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, interval, timeout};

use super::intake::{Arrival, Arrivals};
use super::{Envelope, PAYLOAD_LIMIT, Response};
use crate::data_dir::DataDir;
use crate::store::terminals::Audience;
use crate::store::{Change, Store};

const NAME: &str = "hooks.sock";
/// With starting up and spooling, a hook is then done within 300 ms.
const FIRST_WORD: Duration = Duration::from_millis(200);
const BEAT: Duration = Duration::from_millis(500);
const SILENCE_LIMIT: Duration = Duration::from_secs(4);
/// A little less than the time-out that the hook is installed with.
const LONGEST_WAIT: Duration = Duration::from_secs(570);
/// Where no dialog shows until the hook returns: in a subagent, or with no terminal.
const LONGEST_BLOCKING_WAIT: Duration = Duration::from_secs(60);
/// A page that reloads is gone this long at most.
const RELOAD: Duration = Duration::from_secs(3);

/// A socket's address holds only about a hundred bytes. Linux can name a longer one through its open folder.
fn with_address<T>(home: &DataDir, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = home.path().join(NAME);
    if path.as_os_str().len() < 100 || !cfg!(target_os = "linux") {
        return act(&path);
    }
    let folder = File::open(home.path())?;
    act(&PathBuf::from(format!("/proc/self/fd/{}/{NAME}", folder.as_raw_fd())))
}

/// The hook's end. An error means that the hub may not have the line.
pub(super) fn deliver(home: &DataDir, line: String) -> io::Result<Option<Value>> {
    let ((sender, responses), home) = (mpsc::channel(), home.clone());
    // Even connecting can block, so all of it is on a thread that is simply left behind.
    std::thread::Builder::new().spawn(move || {
        let mut stream = with_address(&home, |path| std::os::unix::net::UnixStream::connect(path)).ok()?;
        stream.write_all((line + "\n").as_bytes()).ok()?;
        io::BufReader::new(stream)
            .lines()
            .try_for_each(|line| sender.send(serde_json::from_str(&line.ok()?).ok()?).ok())
    })?;
    let mut response = responses.recv_timeout(FIRST_WORD).map_err(io::Error::other)?;
    loop {
        response = match response {
            Response::Done => return Ok(None),
            Response::Answer(decision) => return Ok(Some(decision)),
            Response::Wait => responses.recv_timeout(SILENCE_LIMIT).unwrap_or(Response::Done),
        };
    }
}

pub(super) fn listen(home: &DataDir) -> io::Result<UnixListener> {
    // This hub holds the folder's lock, so any socket there is a dead one's.
    let _ = fs::remove_file(home.path().join(NAME));
    let listener = with_address(home, |path| UnixListener::bind(path))?;
    fs::set_permissions(home.path().join(NAME), fs::Permissions::from_mode(0o600))?;
    Ok(listener)
}

/// The hub's end, for one hook. `screens` counts those on which a person could answer.
pub(super) async fn serve(
    stream: UnixStream,
    arrivals: Arrivals,
    store: Store,
    screens: watch::Receiver<usize>,
) -> Option<()> {
    let (reading, mut writing) = stream.into_split();
    let (mut reading, mut line) = (BufReader::new(reading.take(2 * PAYLOAD_LIMIT)), Vec::new());
    timeout(SILENCE_LIMIT, reading.read_until(b'\n', &mut line)).await.ok()?.ok()?;
    let mut respond =
        async |response: Response| writing.write_all(format!("{}\n", json!(response)).as_bytes()).await.ok();
    let Ok(envelope) = serde_json::from_slice::<Envelope>(&line) else {
        return respond(Response::Done).await;
    };

    let is_request = hooks::identify(&envelope.payload).is_some_and(|(_, event)| event == PERMISSION_REQUEST);
    let request = is_request.then(|| (envelope.id.clone(), envelope.payload.clone()));
    let audience = if *screens.borrow() > 0 { Audience::People } else { Audience::Rules };
    // A rule's answer must reach the hook, however long storing it takes.
    if is_request {
        let _ = respond(Response::Wait).await;
    }
    let shows_dialog = envelope.is_interactive && envelope.payload["agent_id"].is_null();
    let (mut changes, (stored, outcome)) = (store.subscribe(), oneshot::channel());
    arrivals.send(Arrival { envelope, audience, stored }).await.ok()?;
    let Some((seat, (id, payload))) = outcome.await.ok()?.zip(request) else {
        return respond(Response::Done).await;
    };

    let deadline = Instant::now() + if shows_dialog { LONGEST_WAIT } else { LONGEST_BLOCKING_WAIT };
    let (mut beats, mut watched_at) = (interval(BEAT), Instant::now());
    let reason = loop {
        tokio::select! {
            change = changes.recv() => match change {
                Ok(Change::Settled { approval, verdict }) if approval == id => {
                    return respond(verdict.and_then(|verdict| hooks::answer(&payload, &verdict)).map_or(Response::Done, Response::Answer)).await;
                }
                Ok(_) | Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            },
            // A No in the terminal ends the hook.
            _ = reading.read_u8() => break "It is no longer asked here. See the terminal.",
            now = beats.tick() => {
                watched_at = if *screens.borrow() > 0 { now } else { watched_at };
                if now > deadline || now > watched_at + RELOAD {
                    break "Nobody answered here, so the terminal decides.";
                }
                // A hook that has gone is noticed by the read above.
                let _ = respond(Response::Wait).await;
            }
        }
    };
    let own = id.clone();
    store.write(move |write| Ok(write.withdraw(&seat, Some(&own), reason, Timestamp::now())?)).await.ok()?;
    // An answer may have been stored just before, and then it stands.
    let settled = std::iter::from_fn(|| changes.try_recv().ok()).find_map(|change| match change {
        Change::Settled { approval, verdict } if approval == id => verdict,
        _ => None,
    });
    respond(
        settled
            .and_then(|verdict| hooks::answer(&payload, &verdict))
            .map_or(Response::Done, Response::Answer),
    )
    .await
}
