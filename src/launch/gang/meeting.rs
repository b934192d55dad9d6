//! How ranks learn that all of them are ready, and that rank 0 has ended.
//!
//! A rank that is ready, and can look every name up, connects to rank 0 and sends its number. When all have, rank 0
//! sends each a byte. The connections close when rank 0's launcher ends, however it ends.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::mpsc::{SendError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use itertools::Itertools;

use crate::launch::events::Event;

const PORT: u16 = 2223;
const PAUSE: Duration = Duration::from_millis(100);
/// How long connecting, and then sending a rank's number, may take.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Meeting {
    pub hosts: Vec<String>,
    pub rank: usize,
    pub timeout: Duration,
    /// This rank is not ready until the file exists.
    pub ready_file: Option<PathBuf>,
}

impl Meeting {
    /// Blocks for as long as the connections should stay open.
    pub fn attend(&self, events: &Sender<Event>) -> Result<(), SendError<Event>> {
        if self.hosts.len() == 1 {
            return events.send(Event::Met);
        }
        let clock = Clock { started: Instant::now(), timeout: self.timeout };
        let connections = self.addresses(&clock).and_then(|addresses| match addresses.as_slice() {
            [leader, ..] if self.rank > 0 => clock.retry(|| self.join(leader, &clock)).map(|leader| vec![leader]),
            _ => self.lead(&addresses, &clock),
        });
        match connections {
            Err(reason) => events.send(Event::Missed(reason)),
            Ok(mut connections) => {
                events.send(Event::Met)?;
                // Nothing more is sent, so each read lasts until the other side has gone.
                for connection in &mut connections {
                    let _ = connection.set_read_timeout(None).and_then(|()| io::copy(connection, &mut io::sink()));
                }
                if self.rank > 0 { events.send(Event::LeaderLeft) } else { Ok(()) }
            }
        }
    }

    /// Each rank's addresses. A name appears only once its pod has started.
    fn addresses(&self, clock: &Clock) -> anyhow::Result<Vec<Vec<SocketAddr>>> {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        use_built_in_resolvers();
        let look_up = |name: &str| (name, PORT).to_socket_addrs().with_context(|| format!("{name} has no address"));
        self.hosts.iter().map(|name| clock.retry(|| Ok(look_up(name)?.collect()))).collect()
    }

    fn join(&self, leader: &[SocketAddr], clock: &Clock) -> anyhow::Result<TcpStream> {
        ensure!(self.ready_file.as_ref().is_none_or(|file| file.exists()), "sshd did not start");
        let mut connection = leader
            .iter()
            .find_map(|address| TcpStream::connect_timeout(address, PATIENCE).ok())
            .context("rank 0 does not answer")?;
        connection.write_all(&(self.rank as u64).to_be_bytes())?;
        connection.set_read_timeout(Some(clock.left().max(PAUSE)))?;
        connection.read_exact(&mut [0]).ok().context("rank 0 did not give the word to start")?;
        Ok(connection)
    }

    fn lead(&self, addresses: &[Vec<SocketAddr>], clock: &Clock) -> anyhow::Result<Vec<TcpStream>> {
        let own = addresses.first().map(Vec::as_slice).unwrap_or_default();
        let listener = clock.retry(|| TcpListener::bind(own).with_context(|| format!("cannot listen on {own:?}")))?;
        listener.set_nonblocking(true)?;
        let mut arrived = BTreeMap::new();
        clock.retry(|| {
            while !clock.left().is_zero()
                && let Ok((connection, peer)) = listener.accept()
            {
                arrived.extend(identify(&connection, peer, addresses).map(|rank| (rank, connection)));
            }
            let absent = self.hosts.iter().enumerate().skip(1).filter(|(rank, _)| !arrived.contains_key(rank));
            let absent = absent.map(|(_, name)| name).join(", ");
            ensure!(absent.is_empty(), "{absent} did not come");
            Ok(())
        })?;
        for (rank, connection) in &mut arrived {
            connection.write_all(&[1]).with_context(|| format!("rank {rank} left"))?;
        }
        Ok(arrived.into_values().collect())
    }
}

/// The rank that a connection claims, if it comes from that rank's address.
fn identify(mut connection: &TcpStream, peer: SocketAddr, addresses: &[Vec<SocketAddr>]) -> Option<usize> {
    let is_peer = |addresses: &Vec<SocketAddr>| addresses.iter().any(|address| address.ip() == peer.ip());
    // A stranger is not waited for.
    addresses.iter().any(is_peer).then_some(())?;
    let mut number = [0; 8];
    connection.set_read_timeout(Some(PATIENCE)).and_then(|()| connection.read_exact(&mut number)).ok()?;
    let rank = usize::try_from(u64::from_be_bytes(number)).ok()?;
    (rank > 0 && is_peer(addresses.get(rank)?)).then_some(rank)
}

struct Clock {
    started: Instant,
    timeout: Duration,
}

impl Clock {
    fn left(&self) -> Duration {
        self.timeout.saturating_sub(self.started.elapsed())
    }

    /// Tries until it works or the time is up.
    fn retry<T>(&self, mut attempt: impl FnMut() -> anyhow::Result<T>) -> anyhow::Result<T> {
        loop {
            match attempt() {
                Err(_) if !self.left().is_zero() => thread::sleep(PAUSE),
                outcome => return outcome,
            }
        }
    }
}

/// A static glibc would load whatever resolvers the image's nsswitch.conf names, and crash in those of another
/// version. This keeps it to the two that it has built in.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "std has no way to choose resolvers")]
fn use_built_in_resolvers() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // SAFETY: both arguments are static C strings, and no other thread looks names up.
    unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
}
