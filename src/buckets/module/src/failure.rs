//! Why a request failed, in words that are safe to show.
//!
//! The library's errors quote the URL and the server's whole reply, and either may hold a secret.
//! So the transport notes what went wrong with the latest exchange, and the message is made of that.

use std::cell::RefCell;
use std::error::Error;
use std::{io, iter};

use http::StatusCode;
use object_store::client::HttpError;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    None,
    Missing,
    Denied,
    /// The server cannot give parts of the object, or cannot show that they are of one version.
    NoRanges,
    /// The reply's body did not all arrive.
    CutShort,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
    pub status: Option<StatusCode>,
    /// No reply came.
    pub is_of_connection: bool,
    /// Where S3 says that the bucket is.
    pub region: Option<String>,
}

tokio::task_local! {
    static LATEST: RefCell<Option<Failure>>;
}

impl Failure {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), ..Self::default() }
    }

    pub fn other(message: impl Into<String>) -> Self {
        Self::new(Kind::Other, message)
    }

    pub fn changed() -> Self {
        Self::other("the object changed while it was being read")
    }

    /// `code` is the service's name for the error, such as `NoSuchKey`.
    pub fn of_reply(status: StatusCode, code: Option<&str>, region: Option<&str>) -> Self {
        let (kind, cause) = match (status.as_u16(), code.unwrap_or_default()) {
            (_, "NoSuchBucket" | "ContainerNotFound") => (Kind::Other, "there is no such bucket"),
            (_, "InvalidObjectState" | "BlobArchived") => {
                (Kind::Other, "the object is archived, and must be restored first")
            }
            (_, "ExpiredToken") => (Kind::Other, "the credentials have expired"),
            (_, "InvalidAccessKeyId" | "SignatureDoesNotMatch" | "AuthenticationFailed") => {
                (Kind::Other, "the credentials were rejected")
            }
            (_, "PermanentRedirect") => (Kind::Other, "the bucket is in another region"),
            (404 | 410, _) => (Kind::Missing, "there is no such object"),
            (401 | 403, _) => (Kind::Denied, "access is denied"),
            (429 | 503, _) => (Kind::Other, "the server is still busy after the last retry"),
            (500.., _) => (Kind::Other, "the server has failed"),
            _ => (Kind::Other, "the server refused the request"),
        };
        let name = code.or(status.canonical_reason()).unwrap_or_default();
        let message = format!("{cause} ({} {name})", status.as_u16());
        Self { status: Some(status), region: region.map(String::from), ..Self::new(kind, message) }
    }

    fn of_error(error: &object_store::Error) -> Self {
        use object_store::path::Error::{BadSegment, EmptySegment};
        match error {
            object_store::Error::NotSupported { .. } => {
                Self::new(Kind::NoRanges, "the server does not give ranges of the object")
            }
            object_store::Error::InvalidPath {
                source: EmptySegment { path } | BadSegment { path, .. },
            } => Self::other(format!(
                "the key {path:?} has `//`, `.`, `..` or a control character, and cannot be read"
            )),
            _ if causes(error).any(|cause| cause.is::<HttpError>()) => {
                Self::new(Kind::CutShort, format!("the reply was cut short: {}", root_cause(error)))
            }
            _ => Self::other(root_cause(error)),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::other(error.to_string())
    }
}

impl From<object_store::Error> for Failure {
    fn from(error: object_store::Error) -> Self {
        let latest = LATEST.try_with(RefCell::take).ok().flatten();
        latest.unwrap_or_else(|| Self::of_error(&error))
    }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| error.source())
}

/// The innermost cause, less any word that is a URL.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    let text = causes(error).last().map(ToString::to_string).unwrap_or_default();
    text.split_whitespace().filter(|word| !word.contains("://")).collect::<Vec<_>>().join(" ")
}

/// Notes how the latest exchange of the enclosing `explained` went.
pub fn note(failure: Option<Failure>) {
    let _ = LATEST.try_with(|latest| latest.replace(failure));
}

/// Runs requests, one at a time, so that an error of the library becomes what `note` was told.
pub async fn explained<T>(requests: impl Future<Output = Result<T>>) -> Result<T> {
    LATEST.scope(RefCell::default(), requests).await
}
