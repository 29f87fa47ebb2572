//! Google Cloud Storage.

use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey as Key};

use crate::failure::Result;
use crate::stores::{Store, configured_path, has_credentials, one_retry, retries, variable};
use crate::transport::Transport;

pub async fn open(bucket: &str, transport: &Transport) -> Result<Store> {
    // To a client that does not accept gzip, the service unpacks an object that was stored with
    // that Content-Encoding, and ignores the range that was asked for.
    let mut builder = GoogleCloudStorageBuilder::from_env()
        .with_bucket_name(bucket)
        .with_http_connector(transport.accepting_gzip());
    let emulator = variable("STORAGE_EMULATOR_HOST");
    if let Some(host) = &emulator {
        let scheme = if host.contains("://") { "" } else { "http://" };
        builder =
            builder.with_config(Key::BaseUrl, format!("{scheme}{}", host.trim_end_matches('/')));
    }
    if let Some(token) = variable("CLOUDSDK_AUTH_ACCESS_TOKEN") {
        builder = builder.with_config(Key::BearerToken, token);
    }
    let of_gcloud = configured_path("CLOUDSDK_CONFIG", ".config/gcloud")
        .join("application_default_credentials.json");
    if builder.get_config_value(&Key::ApplicationCredentials).is_none() && of_gcloud.exists() {
        builder = builder.with_application_credentials(of_gcloud.to_string_lossy());
    }

    let is_configured = [
        Key::ApplicationCredentials,
        Key::ServiceAccount,
        Key::ServiceAccountKey,
        Key::BearerToken,
    ]
    .iter()
    .any(|key| builder.get_config_value(key).is_some());
    let may_sign =
        emulator.is_none() && variable("GOOGLE_SKIP_SIGNATURE").as_deref() != Some("true");
    let probe = builder.clone().with_retry(if is_configured { retries() } else { one_retry() });
    let credentials = probe.build()?.credentials().clone();
    let is_signed = may_sign && has_credentials(&*credentials, is_configured).await?;
    let builder = builder.with_retry(retries()).with_credentials(credentials);
    Ok(Store::new(builder.with_skip_signature(!is_signed).build()?, !is_signed))
}
