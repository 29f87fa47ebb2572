//! The functions that `../client.cc` calls. Every request runs in the background as a `Task`, so
//! the caller decides how many are in flight. Nothing here knows Sawzall.

mod aws;
mod azure;
mod failure;
mod google;
mod requests;
mod stores;
mod transport;

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::BorrowedFd;
use std::sync::{Arc, Mutex, OnceLock};
use std::{panic, ptr, slice, thread};

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

use failure::{Failure, Kind, Result};
use requests::{Answer, Object};
use stores::Stores;

const MOST_THREADS: usize = 8;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    data: *const u8,
    size: usize,
}

impl Text {
    fn of(text: &str) -> Self {
        Self { data: text.as_ptr(), size: text.len() }
    }

    unsafe fn to_owned(self) -> Result<String> {
        if self.size == 0 {
            return Ok(String::new());
        }
        let bytes = unsafe { slice::from_raw_parts(self.data, self.size) };
        String::from_utf8(bytes.to_vec()).map_err(|_| Failure::other("the URL is not UTF-8"))
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Operation {
    Stat,
    ListFolder,
    ListTree,
    Fetch,
    Download,
    Upload,
}

#[repr(C)]
pub struct Request {
    operation: Operation,
    url: Text,
    version: Text,
    size: u64,
    begin: u64,
    end: u64,
    descriptor: c_int,
}

#[repr(C)]
pub struct Entry {
    key: Text,
    version: Text,
    size: u64,
    modified: i64,
    is_folder: bool,
}

#[repr(C)]
pub struct Outcome {
    failure: Kind,
    message: Text,
    entries: usize,
}

pub struct Session {
    runtime: Runtime,
    stores: Arc<Stores>,
}

pub struct Task {
    running: Mutex<JoinHandle<Result<Answer>>>,
    result: OnceLock<Result<Answer>>,
}

impl Task {
    fn answer(&self) -> Option<&Answer> {
        self.result.get()?.as_ref().ok()
    }
}

/// Returns null if no thread can be started.
#[unsafe(no_mangle)]
extern "C" fn szl_buckets_connect() -> *mut Session {
    // The text of a panic may hold a URL.
    panic::set_hook(Box::new(|_| {}));
    // This fails only if an earlier session has done it.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, which no store demands")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.div_ceil(2).min(MOST_THREADS);
    let build = || Builder::new_multi_thread().worker_threads(threads).enable_all().build();
    match panic::catch_unwind(build) {
        Ok(Ok(runtime)) => Box::into_raw(Box::new(Session { runtime, stores: Arc::default() })),
        _ => ptr::null_mut(),
    }
}

#[unsafe(no_mangle)]
extern "C" fn szl_buckets_disconnect(session: Box<Session>) {
    session.runtime.shutdown_background();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn szl_buckets_start(session: &Session, request: &Request) -> Box<Task> {
    let Request { operation, size, begin, end, descriptor, .. } = *request;
    let (url, version) = unsafe { (request.url.to_owned(), request.version.to_owned()) };
    let file = (descriptor >= 0)
        .then(|| unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned());
    let stores = session.stores.clone();
    let running = session.runtime.spawn(async move {
        let object = Object { size, version: version?, ..Object::default() };
        let file = file.transpose()?.map(File::from);
        let file = || file.as_ref().ok_or_else(|| Failure::other("no file was given"));
        let perform = |store, key| {
            let (object, file) = (&object, &file);
            async move {
                match operation {
                    Operation::Stat => requests::stat(store, key).await,
                    Operation::ListFolder => requests::list(store, key, false).await,
                    Operation::ListTree => requests::list(store, key, true).await,
                    Operation::Fetch => requests::fetch(store, key, object, begin..end).await,
                    Operation::Download => requests::download(store, key, file()?).await,
                    Operation::Upload => requests::upload(store, key, file()?).await,
                }
            }
        };
        stores.with_store(&url?, perform).await
    });
    Box::new(Task { running: Mutex::new(running), result: OnceLock::new() })
}

/// Any threads may wait for one task.
#[unsafe(no_mangle)]
extern "C" fn szl_buckets_wait(session: &Session, task: &Task) -> Outcome {
    let result = task.result.get_or_init(|| {
        let finished =
            task.running.lock().ok().and_then(|mut it| session.runtime.block_on(&mut *it).ok());
        finished.unwrap_or_else(|| Err(Failure::other("the client could not form the request")))
    });
    let (failure, message, entries) = match result {
        Ok(answer) => (Kind::None, "", answer.objects.len()),
        Err(failure) => (failure.kind, failure.message.as_str(), 0),
    };
    Outcome { failure, message: Text::of(message), entries }
}

#[unsafe(no_mangle)]
extern "C" fn szl_buckets_entry(task: &Task, index: usize) -> Entry {
    let object = &task.answer().expect("the task has succeeded").objects[index];
    Entry {
        key: Text::of(&object.key),
        version: Text::of(&object.version),
        size: object.size,
        modified: object.modified,
        is_folder: object.is_folder,
    }
}

/// Copies some of the bytes that the task has fetched.
#[unsafe(no_mangle)]
unsafe extern "C" fn szl_buckets_copy(task: &Task, mut offset: usize, out: *mut u8, size: usize) {
    let mut out = unsafe { slice::from_raw_parts_mut(out, size) };
    for piece in &task.answer().expect("the task has succeeded").pieces {
        let rest = piece.get(offset..).unwrap_or_default();
        offset = offset.saturating_sub(piece.len());
        let (filled, unfilled) = out.split_at_mut(rest.len().min(out.len()));
        filled.copy_from_slice(&rest[..filled.len()]);
        out = unfilled;
    }
}

/// Cancels the task if it is still running.
#[unsafe(no_mangle)]
extern "C" fn szl_buckets_release(task: Box<Task>) {
    if let Ok(running) = task.running.lock() {
        running.abort();
    }
}
