//! The one pool of connections that all of a session's stores share.

use std::time::Duration;
use std::{fs, io};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{
    ACCEPT_ENCODING, AUTHORIZATION, CONTENT_LENGTH, ETAG, RANGE, TRANSFER_ENCODING,
};
use http::{HeaderValue, StatusCode, Uri};
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use object_store::{Certificate, ClientOptions};
use percent_encoding::percent_decode_str;

use crate::failure::{Failure, Result, note, root_cause};
use crate::stores::variable;

/// Marks a request whose reply may be too large to hold.
#[derive(Clone)]
pub struct Streamed;

#[derive(Clone, Debug)]
pub struct Transport {
    client: HttpClient,
    accepts_gzip: bool,
}

impl Transport {
    pub fn new() -> Result<Self> {
        let mut options = ClientOptions::new()
            .with_allow_http(true)
            .with_timeout_disabled()
            .with_read_timeout(Duration::from_secs(60));
        if let Some(path) = variable("AWS_CA_BUNDLE") {
            let bundle = fs::read(&path)
                .map_err(|error| Failure::other(format!("AWS_CA_BUNDLE: {path}: {error}")))?;
            for certificate in Certificate::from_pem_bundle(&bundle)? {
                options = options.with_root_certificate(certificate);
            }
        }
        // A system that has no certificates can still use plain HTTP.
        let connector = ReqwestConnector::default();
        let client = connector
            .connect(&options)
            .or_else(|_| connector.connect(&options.with_no_system_certificates(true)))?;
        Ok(Self { client, accepts_gzip: false })
    }

    pub fn accepting_gzip(&self) -> Self {
        Self { accepts_gzip: true, ..self.clone() }
    }

    async fn exchange(&self, mut request: HttpRequest) -> Result<HttpResponse, HttpError> {
        if self.accepts_gzip {
            request.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        }
        if let Some(password) = basic_authorization(request.uri()) {
            request.headers_mut().insert(AUTHORIZATION, password);
        }
        let is_streamed = request.headers().contains_key(RANGE)
            || request.extensions().get::<Streamed>().is_some();
        let (mut head, body) = self.client.execute(request).await?.into_parts();
        if is_streamed && head.status.is_success() {
            // The library insists on a length, but a chunked body shows its own end. Without a tag
            // it will not try to read on from the middle.
            if head.status == StatusCode::OK && head.headers.contains_key(TRANSFER_ENCODING) {
                head.headers.insert(CONTENT_LENGTH, HeaderValue::from(0));
                head.headers.remove(ETAG);
            }
            note(None);
            return Ok(HttpResponse::from_parts(head, body));
        }
        // The library retries a failed exchange, but not a listing that breaks off after its head.
        let body = body.bytes().await?;
        note((!head.status.is_success()).then(|| {
            let text = String::from_utf8_lossy(&body);
            let header = |name| head.headers.get(name)?.to_str().ok().filter(|it| is_word(it));
            let code = header("x-ms-error-code").or_else(|| element(&text, "Code"));
            let region = header("x-amz-bucket-region").or_else(|| element(&text, "Region"));
            Failure::of_reply(head.status, code, region)
        }));
        Ok(HttpResponse::from_parts(head, body.into()))
    }
}

/// The library ignores the `user:password@` of a URL.
fn basic_authorization(uri: &Uri) -> Option<HeaderValue> {
    let (login, _) = uri.authority()?.as_str().rsplit_once('@')?;
    let login = format!("{login}{}", if login.contains(':') { "" } else { ":" });
    let encoded = BASE64_STANDARD.encode(percent_decode_str(&login).collect::<Vec<_>>());
    format!("Basic {encoded}").try_into().ok()
}

fn is_word(text: &str) -> bool {
    (1..64).contains(&text.len()) && text.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-')
}

/// The content of an XML element, if that is one word.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let (content, _) = xml.split_once(&format!("<{name}>"))?.1.split_once('<')?;
    is_word(content).then_some(content)
}

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let host = request.uri().host().unwrap_or_default().to_owned();
        self.exchange(request).await.map_err(|error| {
            let cause = root_cause(&error);
            let failure = Failure::other(format!("the connection to {host} failed: {cause}"));
            note(Some(Failure { is_of_connection: true, ..failure }));
            let is_lasting = ["certificate", "redirect"].iter().any(|word| cause.contains(word));
            let kind = match error.kind() {
                _ if is_lasting => HttpErrorKind::InvalidRequest,
                HttpErrorKind::Unknown | HttpErrorKind::Decode => HttpErrorKind::Interrupted,
                kind => kind,
            };
            HttpError::new(kind, io::Error::other(cause))
        })
    }
}

impl HttpConnector for Transport {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}
