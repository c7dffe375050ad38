//! Runs reqsign's credential providers for AWS and Google on our HTTP client, processes and crypto.

use std::collections::HashMap;
use std::env;
use std::time::Duration;

use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{
    CommandExecute, CommandOutput, Context, Error, FileRead, ProvideCredential, Result, StaticEnv,
};
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use ring::{digest, hmac, rand};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;

use super::USE_CLI;
use super::transport::Transport;
use crate::process;
use crate::verdict::{Shut, Verdict};

/// Off the cloud, the metadata address does not refuse a connection but stays silent.
const METADATA_TIMEOUT: Duration = Duration::from_secs(3);

pub struct SignIn {
    pub context: Context,
    transport: Transport,
}

impl SignIn {
    /// `overrides` stand in for environment variables, which is how reqsign takes most settings.
    pub fn new(
        transport: &Transport,
        overrides: impl IntoIterator<Item = (&'static str, String)>,
    ) -> Self {
        let inherited = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let mut envs: HashMap<_, _> = inherited.filter(|(_, value)| !value.is_empty()).collect();
        envs.extend(overrides.into_iter().map(|(name, value)| (name.to_owned(), value)));
        let context = Context::new()
            .with_env(StaticEnv { home_dir: env::home_dir(), envs })
            .with_http_send(transport.clone())
            .with_file_read(Host)
            .with_command_execute(Host)
            .with_crypto(Host);
        Self { context, transport: transport.clone() }
    }

    /// Asks one provider. Unlike reqsign's chains, this does not go on to another identity when
    /// the configured one fails.
    pub async fn ask<P: ProvideCredential>(
        &self,
        source: &str,
        provider: P,
    ) -> Verdict<Option<P::Credential>> {
        self.transport.take_last();
        provider.provide_credential(&self.context).await.map_err(|_| {
            let unusable = || {
                Shut::hopeless(format!(
                    "they are incomplete, expired or in a form that is not supported; {USE_CLI}"
                ))
            };
            self.transport
                .explain()
                .unwrap_or_else(unusable)
                .during(&format!("getting credentials from {source}"))
        })
    }

    /// Asks a provider that has been configured, and so must have an answer.
    pub async fn get<P: ProvideCredential>(
        &self,
        source: &str,
        provider: P,
    ) -> Verdict<P::Credential> {
        self.ask(source, provider)
            .await?
            .ok_or_else(|| Shut::hopeless(format!("{source} gave no credentials; {USE_CLI}")))
    }

    /// Asks a metadata service, which may well not be there.
    pub async fn try_metadata<P: ProvideCredential>(&self, provider: P) -> Option<P::Credential> {
        tokio::time::timeout(METADATA_TIMEOUT, provider.provide_credential(&self.context))
            .await
            .ok()?
            .ok()?
    }
}

#[derive(Debug)]
struct Host;

impl FileRead for Host {
    async fn file_read(&self, path: &str) -> Result<Vec<u8>> {
        let bytes =
            std::fs::read(path).map_err(|error| Error::config_invalid(error.to_string()))?;
        Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
    }
}

impl CommandExecute for Host {
    async fn command_execute(&self, program: &str, arguments: &[&str]) -> Result<CommandOutput> {
        let mut command = process::command(program);
        command.args(arguments);
        let output = process::output(command, process::OUTPUT_LIMIT).await;
        let output = output.map_err(|error| Error::command_unavailable(error.to_string()))?;
        Ok(CommandOutput {
            status: output.status.code().unwrap_or(-1),
            stdout: output.stdout,
            stderr: output.stderr,
        })
    }
}

impl CryptoProvider for Host {
    fn sha1(&self, input: &[u8]) -> Result<[u8; 20]> {
        sized(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, input))
    }

    fn sha256(&self, input: &[u8]) -> Result<[u8; 32]> {
        sized(digest::digest(&digest::SHA256, input))
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> Result<[u8; 20]> {
        sized(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key), input))
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> Result<[u8; 32]> {
        sized(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), input))
    }

    fn rsa_pkcs1v15_sha256_sign(&self, pem: &[u8], message: &[u8]) -> Result<Vec<u8>> {
        let unusable = || Error::credential_invalid("not an RSA key");
        let key = match PrivateKeyDer::from_pem_slice(pem) {
            Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
            Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
            _ => None,
        };
        let key = key.ok_or_else(unusable)?;
        let mut signature = vec![0; key.public().modulus_len()];
        key.sign(&RSA_PKCS1_SHA256, &rand::SystemRandom::new(), message, &mut signature)
            .map_err(|_| unusable())?;
        Ok(signature)
    }
}

fn sized<const N: usize>(digest: impl AsRef<[u8]>) -> Result<[u8; N]> {
    digest.as_ref().try_into().map_err(|_| Error::unexpected("wrong digest length"))
}
