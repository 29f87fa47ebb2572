//! Azure Blob Storage. The library has its own names for some of the settings of `az`.

use std::collections::HashMap;

use object_store::azure::{AzureConfigKey as Key, MicrosoftAzureBuilder};

use crate::failure::{Failure, Result};
use crate::stores::{Store, configured_path, has_credentials, one_retry, retries, variable};
use crate::transport::Transport;

/// `bucket` is a container, or `container@account`.
pub async fn open(bucket: &str, transport: &Transport) -> Result<Store> {
    let mut builder = MicrosoftAzureBuilder::from_env().with_http_connector(transport.clone());
    for (name, key) in [
        ("AZURE_STORAGE_ACCOUNT", Key::AccountName),
        ("AZURE_STORAGE_KEY", Key::AccessKey),
        ("AZURE_STORAGE_SERVICE_ENDPOINT", Key::Endpoint),
    ] {
        if let Some(value) = variable(name) {
            builder = builder.with_config(key, value);
        }
    }
    if let Some(text) = variable("AZURE_STORAGE_CONNECTION_STRING") {
        builder = with_connection_string(builder, &text);
    }
    builder = match bucket.split_once('@') {
        Some((container, host)) => builder
            .with_container_name(container)
            .with_account(host.split('.').next().unwrap_or(host)),
        None => builder.with_container_name(bucket),
    };

    let has = |key| builder.get_config_value(&key).is_some();
    let is_true = |key| builder.get_config_value(&key).as_deref() == Some("true");
    if !has(Key::AccountName) && !is_true(Key::UseEmulator) {
        return Err(Failure::other(
            "no storage account is named; set AZURE_STORAGE_ACCOUNT, or write az://CONTAINER@ACCOUNT",
        ));
    }
    let may_sign = !is_true(Key::SkipSignature);
    let secrets =
        [Key::AccessKey, Key::SasKey, Key::Token, Key::ClientSecret, Key::FederatedTokenFile];
    let is_configured = secrets.into_iter().any(has) || is_true(Key::UseAzureCli);
    let probe = builder.clone().with_retry(if is_configured { retries() } else { one_retry() });
    let mut credentials = probe.clone().build()?.credentials().clone();

    let has_used_az =
        configured_path("AZURE_CONFIG_DIR", ".azure").join("azureProfile.json").exists();
    let mut is_signed = false;
    if may_sign && !is_configured && has_used_az {
        let of_az = probe.with_use_azure_cli(true).build()?.credentials().clone();
        is_signed = of_az.get_credential().await.is_ok();
        if is_signed {
            credentials = of_az;
        }
    }
    is_signed = is_signed || (may_sign && has_credentials(&*credentials, is_configured).await?);
    let builder = builder.with_retry(retries()).with_credentials(credentials);
    Ok(Store::new(builder.with_skip_signature(!is_signed).build()?, !is_signed))
}

fn with_connection_string(mut builder: MicrosoftAzureBuilder, text: &str) -> MicrosoftAzureBuilder {
    let parts = text.split(';').filter_map(|part| part.trim().split_once('='));
    let parts: HashMap<_, _> = parts.map(|(name, value)| (name.to_lowercase(), value)).collect();
    if let (Some(account), Some(suffix)) = (parts.get("accountname"), parts.get("endpointsuffix")) {
        let scheme = parts.get("defaultendpointsprotocol").unwrap_or(&"https");
        builder = builder.with_endpoint(format!("{scheme}://{account}.blob.{suffix}"));
    }
    // A string that has a signature may name the account only in its endpoint.
    let host = parts.get("blobendpoint").and_then(|endpoint| endpoint.split_once("://"));
    if let Some((account, _)) = host.and_then(|(_, host)| host.split_once(".blob.")) {
        builder = builder.with_account(account);
    }
    for (name, key) in [
        ("accountname", Key::AccountName),
        ("accountkey", Key::AccessKey),
        ("sharedaccesssignature", Key::SasKey),
        ("blobendpoint", Key::Endpoint),
        ("usedevelopmentstorage", Key::UseEmulator),
    ] {
        if let Some(value) = parts.get(name) {
            builder = builder.with_config(key, *value);
        }
    }
    builder
}
