//! What can be asked of a store.

use std::collections::HashSet;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::StatusCode;
use object_store::path::Path;
use object_store::{GetOptions, MultipartUpload, ObjectMeta, ObjectStoreExt};
use ring::digest;

use crate::failure::{Failure, Kind, Result, explained};
use crate::stores::Store;
use crate::transport::Streamed;

/// The library reads on in a body that breaks off, if the object has a tag. This is for the rest.
const ATTEMPTS_AT_BODY: usize = 6;

const MARKERS_CHECKED_AT_ONCE: usize = 32;

const LEAST_PART_SIZE: u64 = 8 << 20;
const MOST_PARTS: u64 = 10_000;
const PARTS_IN_FLIGHT: usize = 4;

#[derive(Default)]
pub struct Object {
    pub key: String,
    /// Changes whenever the content does. Empty if the server gives no such thing.
    pub version: String,
    pub size: u64,
    pub modified: i64,
    pub is_folder: bool,
}

impl From<&ObjectMeta> for Object {
    fn from(meta: &ObjectMeta) -> Self {
        let modified = meta.last_modified.timestamp_nanos_opt().unwrap_or_default();
        // Azure quotes a tag in a header, but not in a listing.
        let version = match &meta.e_tag {
            Some(tag) => tag.trim_start_matches("W/").trim_matches('"').into(),
            None if modified != 0 => modified.to_string(),
            None => String::new(),
        };
        Self {
            key: meta.location.to_string(),
            version,
            size: meta.size,
            modified,
            is_folder: false,
        }
    }
}

#[derive(Default)]
pub struct Answer {
    pub objects: Vec<Object>,
    /// Fetched bytes, as they arrived. To join them would be one more copy.
    pub pieces: Vec<Bytes>,
}

impl From<Object> for Answer {
    fn from(object: Object) -> Self {
        Self { objects: vec![object], ..Self::default() }
    }
}

fn ranged(range: Range<u64>) -> GetOptions {
    GetOptions { range: Some(range.into()), ..GetOptions::default() }
}

fn whole() -> GetOptions {
    let mut options = GetOptions::default();
    options.extensions.insert(Streamed);
    options
}

fn cut_short(received: u64, expected: u64) -> Failure {
    let message = format!("the reply was cut short: it has {received} of {expected} bytes");
    Failure::new(Kind::CutShort, message)
}

async fn until_whole<F: Future<Output = Result<Answer>>>(
    attempt: impl Fn() -> F,
) -> Result<Answer> {
    for _ in 1..ATTEMPTS_AT_BODY {
        match attempt().await {
            Err(failure) if failure.kind == Kind::CutShort => {}
            result => return result,
        }
    }
    attempt().await
}

pub async fn stat(store: Arc<Store>, key: Path) -> Result<Answer> {
    if !store.is_web {
        match store.objects.head(&key).await.map_err(Failure::from) {
            Ok(meta) => return Ok(Object::from(&meta).into()),
            Err(failure) if failure.status.is_some_and(|it| it.is_client_error()) => {}
            Err(failure) => return Err(failure),
        }
    }
    // A signed URL allows no HEAD, and the reply to one does not say why it failed.
    let reply = match store.objects.get_opts(&key, ranged(0..1)).await.map_err(Failure::from) {
        Err(failure) if failure.status == Some(StatusCode::RANGE_NOT_SATISFIABLE) => {
            store.objects.get_opts(&key, whole()).await?
        }
        reply => reply?,
    };
    let object = Object::from(&reply.meta);
    if object.version.is_empty() {
        return Err(Failure::new(Kind::NoRanges, "the server gives no version of the object"));
    }
    Ok(object.into())
}

/// Lists what is directly below `prefix`, or else every object below it.
pub async fn list(store: Arc<Store>, prefix: Path, is_recursive: bool) -> Result<Answer> {
    let (listed, folders): (Vec<_>, _) = if is_recursive {
        (store.objects.list(Some(&prefix)).try_collect().await?, Vec::new())
    } else {
        let level = store.objects.list_with_delimiter(Some(&prefix)).await?;
        (level.objects, level.common_prefixes)
    };
    let mut objects: Vec<Object> = listed.iter().map(Object::from).collect();

    // A console marks a folder with an empty object whose key ends in a slash. The library drops
    // that slash, so only the server can tell the marker of an empty folder from an empty file.
    let mut parents = HashSet::from([prefix.as_ref()]);
    for key in listed.iter().map(|meta| meta.location.as_ref()) {
        parents.extend(key.match_indices('/').map(|(at, _)| &key[..at]));
    }
    let mut doubtful = Vec::new();
    for (object, meta) in objects.iter_mut().zip(&listed).filter(|(_, meta)| meta.size == 0) {
        object.is_folder = parents.contains(object.key.as_str());
        if !object.is_folder {
            doubtful.push(check_for_marker(&store, &meta.location, object));
        }
    }
    stream::iter(doubtful).buffer_unordered(MARKERS_CHECKED_AT_ONCE).try_collect::<()>().await?;

    let folder = |key: Path| Object { key: key.into(), is_folder: true, ..Object::default() };
    objects.extend(folders.into_iter().map(folder));
    Ok(Answer { objects, ..Answer::default() })
}

async fn check_for_marker(store: &Store, key: &Path, object: &mut Object) -> Result<()> {
    match explained(async { Ok(store.objects.head(key).await?) }).await {
        Err(failure) if matches!(failure.kind, Kind::Missing | Kind::Denied) => {
            object.is_folder = true;
            Ok(())
        }
        result => result.map(drop),
    }
}

/// Fails unless the object still has the version and size of `expected`.
pub async fn fetch(
    store: Arc<Store>,
    key: Path,
    expected: &Object,
    range: Range<u64>,
) -> Result<Answer> {
    // Some servers answer a range that is all of the object as if none had been asked for.
    let options = || if range == (0..expected.size) { whole() } else { ranged(range.clone()) };
    let attempt = || async {
        let mut reply = store.objects.get_opts(&key, options()).await?;
        // A reply in chunks shows neither its size nor its version.
        if reply.meta.size == 0 {
            reply = store.objects.get_opts(&key, ranged(range.clone())).await?;
        }
        let found = Object::from(&reply.meta);
        if found.version != expected.version || found.size != expected.size {
            return Err(Failure::changed());
        }
        let pieces: Vec<Bytes> = reply.into_stream().try_collect().await?;
        let received = pieces.iter().map(|piece| piece.len() as u64).sum();
        if received != range.end - range.start {
            return Err(cut_short(received, range.end - range.start));
        }
        Ok(Answer { pieces, ..Answer::default() })
    };
    until_whole(attempt).await.map_err(|failure| match failure.status {
        Some(StatusCode::RANGE_NOT_SATISFIABLE) => Failure::changed(),
        _ => failure,
    })
}

/// Copies all of the object into `file`. The version that it gives is a hash of the content.
pub async fn download(store: Arc<Store>, key: Path, file: &File) -> Result<Answer> {
    let attempt = || async {
        file.set_len(0)?;
        let reply = store.objects.get_opts(&key, whole()).await?;
        let object = Object::from(&reply.meta);
        let mut pieces = reply.into_stream();
        let broken_off = |_| Failure::new(Kind::CutShort, "the reply was cut short");
        let mut hash = digest::Context::new(&digest::SHA256);
        let mut size = 0;
        while let Some(piece) = pieces.try_next().await.map_err(broken_off)? {
            file.write_all_at(&piece, size)?;
            hash.update(&piece);
            size += piece.len() as u64;
        }
        if size < object.size {
            return Err(cut_short(size, object.size));
        }
        let version = hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Object { version, size, ..object }.into())
    };
    until_whole(attempt).await
}

/// The object appears, or is replaced, only once all of `file` has been sent.
pub async fn upload(store: Arc<Store>, key: Path, file: &File) -> Result<Answer> {
    let size = file.metadata()?.len();
    if size <= LEAST_PART_SIZE {
        let bytes = read_part(file, 0..size)?;
        // The library does not repeat every PUT that breaks off, though to do so is harmless.
        let attempt = || async {
            match store.objects.put(&key, bytes.clone().into()).await.map_err(Failure::from) {
                Err(failure) if failure.is_of_connection => {
                    Err(Failure { kind: Kind::CutShort, ..failure })
                }
                result => result.map(|_| Answer::default()),
            }
        };
        return until_whole(attempt).await;
    }
    let mut upload = store.objects.put_multipart(&key).await?;
    let sent = send_parts(&mut *upload, file, size).await;
    if sent.is_err() {
        // The first failure is the one to report.
        let _ = upload.abort().await;
    }
    sent.map(|()| Answer::default())
}

async fn send_parts(upload: &mut dyn MultipartUpload, file: &File, size: u64) -> Result<()> {
    let part_size = LEAST_PART_SIZE.max(size.div_ceil(MOST_PARTS));
    let parts = (0..size.div_ceil(part_size)).map(|index| {
        let range = index * part_size..size.min((index + 1) * part_size);
        let part = read_part(file, range).map(|bytes| upload.put_part(bytes.into()));
        explained(async { Ok(part?.await?) })
    });
    stream::iter(parts).buffer_unordered(PARTS_IN_FLIGHT).try_collect::<()>().await?;
    upload.complete().await?;
    Ok(())
}

fn read_part(file: &File, range: Range<u64>) -> Result<Bytes> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    file.read_exact_at(&mut bytes, range.start)?;
    Ok(bytes.into())
}
