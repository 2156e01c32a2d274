//! The thread that makes every change, in the order in which they were asked for.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use sideroom_api::{Error, Result};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use crate::Writer;

/// How often erased text is tried again, while another program's read keeps it in the write-ahead log.
const SCRUB_INTERVAL: Duration = Duration::from_secs(1);
const GIVE_UP_CHECK_INTERVAL: Duration = Duration::from_millis(10);

struct Job {
    asked_at: Instant,
    /// A change may start tasks on the runtime that asked for it.
    runtime: Option<Handle>,
    change: Box<dyn FnOnce(&Writer) + Send>,
}

pub struct WriterThread(Option<(Sender<Job>, JoinHandle<()>)>);

impl WriterThread {
    pub fn start(writer: Arc<Writer>) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let thread = thread::Builder::new().name("store".into());
        let thread = thread
            .spawn(move || work(&writer, &queue))
            .map_err(|error| Error::Other(format!("cannot start a thread: {error}")))?;
        Ok(Self(Some((jobs, thread))))
    }

    pub fn run<T, F>(&self, change: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Writer) -> Result<T> + Send + 'static,
    {
        let (answer, answered) = oneshot::channel();
        // Nobody may be waiting any more.
        self.queue(move |writer| drop(answer.send(change(writer))));
        let panicked = |_| Err(Error::Other("a bug in Sideroom ended a write".into()));
        async move { answered.await.unwrap_or_else(panicked) }
    }

    /// Blocks until `change` has been made or `gives_up` holds.
    pub fn run_until(
        &self,
        change: impl FnOnce(&Writer) + Send + 'static,
        gives_up: impl Fn() -> bool,
    ) {
        let (running, ended) = mpsc::channel::<()>();
        self.queue(move |writer| {
            let _running = running;
            change(writer);
        });
        while !gives_up()
            && ended.recv_timeout(GIVE_UP_CHECK_INTERVAL) == Err(RecvTimeoutError::Timeout)
        {
        }
    }

    fn queue(&self, change: impl FnOnce(&Writer) + Send + 'static) {
        let (asked_at, runtime) = (Instant::now(), Handle::try_current().ok());
        if let Some((jobs, _)) = &self.0 {
            // The thread lives as long as this sender.
            let _ = jobs.send(Job { asked_at, runtime, change: Box::new(change) });
        }
    }
}

impl Drop for WriterThread {
    fn drop(&mut self) {
        let Some((jobs, thread)) = self.0.take() else { return };
        drop(jobs);
        // A change may have held the last reference to the store.
        if thread.thread().id() != thread::current().id() {
            let _ = thread.join();
        }
    }
}

fn work(writer: &Writer, queue: &Receiver<Job>) {
    let database = &writer.durable;
    database.connect_writer_early();
    loop {
        let next = match database.has_erased_text_in_log() {
            true => queue.recv_timeout(SCRUB_INTERVAL),
            false => queue.recv().map_err(|_| RecvTimeoutError::Disconnected),
        };
        match next {
            Ok(Job { asked_at, runtime, change }) => {
                let _entered = runtime.as_ref().map(Handle::enter);
                database.count_patience_from(asked_at);
                // The panic has been printed, and its caller gets an error.
                let _ = catch_unwind(AssertUnwindSafe(|| change(writer)));
            }
            Err(RecvTimeoutError::Timeout) => database.scrub_log(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
