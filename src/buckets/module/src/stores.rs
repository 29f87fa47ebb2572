//! From a URL to the store that keeps it, and its key there.

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use object_store::http::HttpBuilder;
use object_store::path::Path;
use object_store::{BackoffConfig, CredentialProvider, ObjectStore, RetryConfig};
use tokio::sync::{Mutex, Semaphore};

use crate::failure::{Failure, Kind, Result, explained};
use crate::transport::Transport;
use crate::{aws, azure, google};

/// Each takes a connection, and so a file descriptor.
const MOST_REQUESTS_IN_FLIGHT: usize = 384;

/// How long to wait for a metadata server that is most likely not there.
const METADATA_PATIENCE: Duration = Duration::from_secs(2);

pub struct Store {
    pub objects: Box<dyn ObjectStore>,
    pub is_web: bool,
    /// No credentials were found, so requests are not signed.
    pub is_anonymous: bool,
    pub region: Option<aws::Region>,
}

impl Store {
    pub fn new(objects: impl ObjectStore, is_anonymous: bool) -> Self {
        Self { objects: Box::new(objects), is_web: false, is_anonymous, region: None }
    }
}

pub struct Stores {
    transport: OnceLock<Result<Transport>>,
    buckets: Mutex<HashMap<String, Result<Arc<Store>>>>,
    in_flight: Semaphore,
}

impl Default for Stores {
    fn default() -> Self {
        let in_flight = Semaphore::new(MOST_REQUESTS_IN_FLIGHT);
        Self { transport: OnceLock::new(), buckets: Mutex::default(), in_flight }
    }
}

impl Stores {
    pub async fn with_store<T, F: Future<Output = Result<T>>>(
        &self,
        url: &str,
        perform: impl Fn(Arc<Store>, Path) -> F,
    ) -> Result<T> {
        let _permit = self.in_flight.acquire().await;
        let transport = self.transport.get_or_init(Transport::new).clone()?;
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        if scheme.starts_with("http") {
            let web = HttpBuilder::new().with_url(url).with_retry(retries());
            let web = Store::new(web.with_http_connector(transport).build()?, false);
            return explained(perform(Arc::new(Store { is_web: true, ..web }), Path::ROOT)).await;
        }
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        let key = Path::parse(key).map_err(object_store::Error::from)?;
        let mut moved_to = None;
        loop {
            let store = self.find(scheme, bucket, moved_to.as_deref(), &transport).await?;
            let mut failure = match explained(perform(store.clone(), key.clone())).await {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            if let (Some(used), Some(actual)) = (&store.region, failure.region.take())
                && used.name != actual
            {
                if !used.is_configured && moved_to.is_none() {
                    moved_to = Some(actual);
                    continue;
                }
                return Err(Failure::other(format!(
                    "the bucket is in the region {actual}, not {}; set AWS_REGION={actual}",
                    used.name
                )));
            }
            if failure.kind == Kind::Denied && store.is_anonymous {
                failure.message += ", and no credentials were found";
            }
            return Err(failure);
        }
    }

    async fn find(
        &self,
        scheme: &str,
        bucket: &str,
        region: Option<&str>,
        transport: &Transport,
    ) -> Result<Arc<Store>> {
        let name = format!("{scheme}://{bucket}");
        let mut buckets = self.buckets.lock().await;
        let suits = |store: &Store| {
            region.is_none() || store.region.as_ref().map(|it| it.name.as_str()) == region
        };
        if let Some(known) = buckets.get(&name).filter(|it| it.as_deref().map_or(true, suits)) {
            return known.clone();
        }
        let opened = explained(async {
            match scheme {
                "s3" => aws::open(bucket, region, transport).await,
                "gs" => google::open(bucket, transport).await,
                _ => azure::open(bucket, transport).await,
            }
        });
        let opened = opened.await.map(Arc::new);
        buckets.insert(name, opened.clone());
        opened
    }
}

pub fn retries() -> RetryConfig {
    let backoff = BackoffConfig {
        init_backoff: Duration::from_millis(50),
        max_backoff: Duration::from_secs(4),
        base: 3.0,
    };
    RetryConfig { backoff, ..RetryConfig::default() }
}

pub fn one_retry() -> RetryConfig {
    RetryConfig { max_retries: 1, ..retries() }
}

/// Whether there are credentials. Those that the user has configured must work. Otherwise the
/// provider asks the cloud's metadata server, which only that cloud's own machines have.
pub async fn has_credentials<C>(
    provider: &dyn CredentialProvider<Credential = C>,
    is_configured: bool,
) -> Result<bool> {
    let credential = explained(async { Ok(provider.get_credential().await?) });
    if !is_configured {
        return Ok(matches!(tokio::time::timeout(METADATA_PATIENCE, credential).await, Ok(Ok(_))));
    }
    match credential.await {
        Ok(_) => Ok(true),
        Err(failure) => Err(Failure::other(format!("cannot get credentials: {}", failure.message))),
    }
}

/// A variable of the environment. One that is empty counts as not set.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The path in a variable, or else its default below the home folder.
pub fn configured_path(name: &str, default: &str) -> PathBuf {
    let home = PathBuf::from(variable("HOME").unwrap_or_default());
    match variable(name) {
        Some(path) => path.strip_prefix("~/").map_or(PathBuf::from(&path), |it| home.join(it)),
        None => home.join(default),
    }
}
