//! S3. The library reads AWS's variables, but not its profiles, so those are handed to it here.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::sync::Arc;

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use ini::{Ini, ParseOption};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key, AwsCredential};
use object_store::{CredentialProvider, RetryConfig};
use tokio::sync::Mutex;

use crate::failure::{Failure, Result};
use crate::stores::{Store, configured_path, has_credentials, one_retry, retries, variable};
use crate::transport::Transport;

pub struct Region {
    pub name: String,
    pub is_configured: bool,
}

/// `known_region` is where S3 has said that the bucket is.
pub async fn open(
    bucket: &str,
    known_region: Option<&str>,
    transport: &Transport,
) -> Result<Store> {
    let profile = Profile::load()?;
    let region = variable("AWS_REGION").or_else(|| profile.setting("AWS_DEFAULT_REGION", "region"));
    let region = Region {
        is_configured: region.is_some(),
        name: region.as_deref().or(known_region).unwrap_or("us-east-1").into(),
    };
    let mut builder = AmazonS3Builder::new();
    for (name, value) in std::env::vars_os() {
        if let (Some(name), Some(value)) = (name.to_str(), value.to_str())
            && name.starts_with("AWS_")
            && !value.is_empty()
            && let Ok(key) = name.to_ascii_lowercase().parse()
        {
            builder = builder.with_config(key, value);
        }
    }
    builder = builder
        .with_bucket_name(bucket)
        .with_region(&region.name)
        .with_http_connector(transport.clone());
    let has = |builder: &AmazonS3Builder, key| builder.get_config_value(&key).is_some();
    if let Some(endpoint) = profile.endpoint().filter(|_| !has(&builder, Key::Endpoint)) {
        builder = builder.with_endpoint(endpoint);
    }
    if let Some(endpoint) =
        profile.setting("AWS_EC2_METADATA_SERVICE_ENDPOINT", "ec2_metadata_service_endpoint")
    {
        builder = builder.with_metadata_endpoint(endpoint.trim_end_matches('/'));
    }

    let mut is_configured =
        has(&builder, Key::AccessKeyId) || has(&builder, Key::WebIdentityTokenFile);
    if !is_configured {
        (builder, is_configured) = profile.add_credentials(builder);
    }
    is_configured |= has(&builder, Key::ContainerCredentialsRelativeUri)
        || (has(&builder, Key::ContainerCredentialsFullUri)
            && has(&builder, Key::ContainerAuthorizationTokenFile));

    let is_set = |name| variable(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let may_sign =
        !is_set("AWS_SKIP_SIGNATURE") && (is_configured || !is_set("AWS_EC2_METADATA_DISABLED"));
    let probe = builder.clone().with_retry(if is_configured { retries() } else { one_retry() });
    let credentials = probe.build()?.credentials().clone();
    let is_signed = may_sign && has_credentials(&*credentials, is_configured).await?;

    let attempts = profile.setting("AWS_MAX_ATTEMPTS", "max_attempts");
    let retry = match attempts.and_then(|attempts| attempts.parse::<usize>().ok()) {
        Some(attempts) => RetryConfig { max_retries: attempts.saturating_sub(1), ..retries() },
        None => retries(),
    };
    let builder = builder.with_retry(retry).with_credentials(credentials);
    let objects = builder.with_skip_signature(!is_signed).build()?;
    Ok(Store { region: Some(region), ..Store::new(objects, !is_signed) })
}

/// The chosen profile's settings, from `~/.aws/config` and `~/.aws/credentials`.
struct Profile {
    name: String,
    settings: HashMap<String, String>,
    config: Ini,
}

impl Profile {
    fn load() -> Result<Self> {
        let chosen = variable("AWS_PROFILE").or_else(|| variable("AWS_DEFAULT_PROFILE"));
        let name = chosen.clone().unwrap_or_else(|| "default".into());
        let config = read_ini("AWS_CONFIG_FILE", ".aws/config")?;
        let credentials = read_ini("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials")?;
        let sections = [
            config.section(Some("default")).filter(|_| name == "default"),
            config.section(Some(format!("profile {name}"))),
            credentials.section(Some(&name)),
        ];
        if chosen.is_some() && sections.iter().all(Option::is_none) {
            return Err(Failure::other(format!("there is no AWS profile `{name}`")));
        }
        let settings = sections.into_iter().flatten().flat_map(|section| section.iter());
        let settings = settings.map(|(key, value)| (key.to_lowercase(), value.into())).collect();
        Ok(Self { name, settings, config })
    }

    fn setting(&self, variable_name: &str, name: &str) -> Option<String> {
        variable(variable_name).or_else(|| self.settings.get(name).cloned())
    }

    /// The one for S3 in the profile's `services` section comes before the general one.
    fn endpoint(&self) -> Option<String> {
        let of_s3 = || {
            let section = format!("services {}", self.settings.get("services")?);
            let nested = Ini::load_from_str(self.config.get_from(Some(section), "s3")?).ok()?;
            nested.general_section().get("endpoint_url").map(String::from)
        };
        of_s3().or_else(|| self.settings.get("endpoint_url").cloned())
    }

    /// Also says whether the profile has any.
    fn add_credentials(&self, mut builder: AmazonS3Builder) -> (AmazonS3Builder, bool) {
        let has = |name| self.settings.contains_key(name);
        let needs_aws = ["role_arn", "sso_session", "sso_start_url", "login_session"];
        let command = if needs_aws.into_iter().any(has) {
            vec!["aws", "configure", "export-credentials", "--profile", &self.name]
        } else if has("aws_access_key_id") {
            for (name, key) in [
                ("aws_access_key_id", Key::AccessKeyId),
                ("aws_secret_access_key", Key::SecretAccessKey),
                ("aws_session_token", Key::Token),
            ] {
                if let Some(value) = self.settings.get(name) {
                    builder = builder.with_config(key, value);
                }
            }
            return (builder, true);
        } else if let Some(process) = self.settings.get("credential_process") {
            vec!["/bin/sh", "-c", process]
        } else {
            return (builder, false);
        };
        let provider = CredentialCommand {
            command: command.into_iter().map(String::from).collect(),
            profile: self.name.clone(),
            latest: Mutex::default(),
        };
        (builder.with_credentials(Arc::new(provider)), true)
    }
}

fn read_ini(variable_name: &str, default: &str) -> Result<Ini> {
    let path = configured_path(variable_name, default);
    let options = ParseOption {
        enabled_quote: false,
        enabled_escape: false,
        enabled_indented_mutiline_value: true,
        ..ParseOption::default()
    };
    match Ini::load_from_file_opt(&path, options) {
        Err(ini::Error::Parse(error)) => {
            Err(Failure::other(format!("{}:{}: this is no setting", path.display(), error.line)))
        }
        loaded => Ok(loaded.unwrap_or_default()),
    }
}

type Expiring = (Arc<AwsCredential>, DateTime<Utc>);

/// A command that prints credentials, in the form that AWS lays down for `credential_process`.
#[derive(Debug)]
struct CredentialCommand {
    command: Vec<String>,
    profile: String,
    latest: Mutex<Option<Expiring>>,
}

impl CredentialCommand {
    fn run(&self) -> Option<Expiring> {
        let mut command = Command::new(&self.command[0]);
        let output = command.args(&self.command[1..]).stderr(Stdio::inherit()).output().ok()?;
        let json: serde_json::Value = serde_json::from_slice(&output.stdout).ok()?;
        let text = |name| json[name].as_str().map(String::from);
        let credential = AwsCredential {
            key_id: text("AccessKeyId")?,
            secret_key: text("SecretAccessKey")?,
            token: text("SessionToken"),
        };
        let expiry = text("Expiration").map_or(Ok(DateTime::<Utc>::MAX_UTC), |it| it.parse());
        output.status.success().then_some((Arc::new(credential), expiry.ok()?))
    }
}

#[async_trait]
impl CredentialProvider for CredentialCommand {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut latest = self.latest.lock().await;
        let soon = Utc::now() + TimeDelta::minutes(3);
        if latest.as_ref().is_none_or(|(_, expiry)| *expiry < soon) {
            *latest = tokio::task::block_in_place(|| self.run());
        }
        latest.as_ref().map(|(credential, _)| credential.clone()).ok_or_else(|| {
            let command = match self.command[0].as_str() {
                "aws" => "`aws configure export-credentials`",
                _ => "credential_process",
            };
            let message = format!("{command} gave none for the profile `{}`", self.profile);
            object_store::Error::Generic { store: "S3", source: message.into() }
        })
    }
}
