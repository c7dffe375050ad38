//! What S3, Google Cloud Storage and Azure Blob Storage have in common.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::TryStreamExt;
use object_store::path::Path;
use object_store::{GetOptions, ObjectStore, RetryConfig};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;

use super::state::StateReader;
use super::transport::Transport;
use super::{Reading, Request, Snapshot, Source, USE_CLI};
use crate::net::{self, TlsOptions};
use crate::verdict::{Shut, Verdict};

/// What differs from one object store to the next.
pub trait Cloud: Send + Sync + 'static {
    type Store: ObjectStore;

    /// Gets credentials, and a store that uses them.
    fn connect(&self, transport: &Transport) -> impl Future<Output = Verdict<Self::Store>> + Send;

    fn is_locked(&self, bucket: &Bucket<Self::Store>)
    -> impl Future<Output = Verdict<bool>> + Send;
}

/// A store that has credentials, and the state's place in it.
pub struct Bucket<S> {
    pub store: S,
    pub transport: Transport,
    pub state: Path,
}

impl<S: ObjectStore> Bucket<S> {
    /// The headers that the store sends for the state, most of which the library does not pass on.
    pub async fn state_headers(&self) -> Verdict<HeaderMap> {
        match self.store.get_opts(&self.state, GetOptions::new().with_head(true)).await {
            Ok(_) => self.transport.take_last().ok_or_else(unusable)?.map(|(_, headers)| headers),
            Err(object_store::Error::NotFound { .. }) => Ok(HeaderMap::new()),
            Err(_) => Err(self.explain()),
        }
    }

    /// Whether a lock file exists. One that may not be read counts as absent: many readers are
    /// granted the state alone.
    pub async fn has_lock_file(&self, path: &Path) -> Verdict<bool> {
        if self.store.get_opts(path, GetOptions::new()).await.is_ok() {
            return Ok(true);
        }
        match self.transport.take_last().ok_or_else(unusable)?? {
            (StatusCode::NOT_FOUND | StatusCode::FORBIDDEN, _) => Ok(false),
            (status, _) if status.is_success() => Ok(true),
            (status, headers) => Err(net::refusal(status, &headers)),
        }
    }

    fn explain(&self) -> Shut {
        self.transport.explain().unwrap_or_else(unusable)
    }
}

/// A state in an object store.
pub struct ObjectState<C: Cloud> {
    cloud: C,
    tls: TlsOptions,
    location: String,
    ignore_lock: bool,
    state: Path,
    bucket: Option<Bucket<C::Store>>,
    reader: StateReader,
    last: Option<(String, Arc<Snapshot>)>,
}

impl<C: Cloud> ObjectState<C> {
    /// `container` is the URL that the user knows the bucket by.
    pub fn open(
        request: &Request<'_>,
        cloud: C,
        tls: TlsOptions,
        container: &str,
        key: &str,
    ) -> Result<Box<dyn Source>, String> {
        Ok(Box::new(Self {
            cloud,
            tls,
            ignore_lock: request.ignore_lock,
            location: format!("{container}/{key}"),
            state: object_path(key)?,
            bucket: None,
            reader: StateReader::default(),
            last: None,
        }))
    }

    async fn read_from(&mut self, bucket: &Bucket<C::Store>) -> Verdict<Reading> {
        if !self.ignore_lock && self.cloud.is_locked(bucket).await? {
            return Ok(Reading::Locked);
        }
        let options =
            GetOptions::new().with_if_none_match(self.last.as_ref().map(|(etag, _)| etag));
        let object = match (bucket.store.get_opts(&bucket.state, options).await, &self.last) {
            (Ok(object), _) => object,
            (Err(object_store::Error::NotModified { .. }), Some((_, snapshot))) => {
                return Ok(Reading::Found(Arc::clone(snapshot)));
            }
            (Err(object_store::Error::NotFound { .. }), _) => return Ok(Reading::Missing),
            (Err(_), _) => return Err(bucket.explain()),
        };
        let etag = object.meta.e_tag.clone().filter(|etag| !etag.is_empty());
        let chunks = object.into_stream().map_err(|_| Shut::not_yet("the download broke off"));
        let Reading::Found(snapshot) = self.reader.read(chunks).await? else {
            return Ok(Reading::Missing);
        };
        self.last = etag.map(|etag| (etag, Arc::clone(&snapshot)));
        // An apply that began meanwhile may have saved this state halfway through.
        if !self.ignore_lock && self.cloud.is_locked(bucket).await? {
            Ok(Reading::Locked)
        } else {
            Ok(Reading::Found(snapshot))
        }
    }
}

#[async_trait]
impl<C: Cloud> Source for ObjectState<C> {
    fn location(&self) -> String {
        self.location.clone()
    }

    async fn read(&mut self) -> Verdict<Reading> {
        loop {
            let (bucket, is_fresh) = match self.bucket.take() {
                Some(bucket) => (bucket, false),
                None => {
                    let transport = Transport::new(&self.tls)?;
                    let store = self.cloud.connect(&transport).await?;
                    transport.take_last();
                    (Bucket { store, transport, state: self.state.clone() }, true)
                }
            };
            let verdict = self.read_from(&bucket).await;
            // Credentials expire during a long wait. Only a refusal of fresh ones is final.
            if is_fresh || !verdict.as_ref().is_err_and(Shut::is_hopeless) {
                self.bucket = Some(bucket);
                return verdict;
            }
        }
    }
}

pub fn object_path(key: &str) -> Result<Path, String> {
    Path::parse(key).ok().filter(|path| path.as_ref() == key && key.len() <= 1024).ok_or_else(|| {
        format!("The state's key is too long, or has an empty, \".\" or \"..\" part. If that is meant, {USE_CLI}.")
    })
}

/// Waiting is the caller's job.
pub fn no_retries() -> RetryConfig {
    RetryConfig { max_retries: 0, ..RetryConfig::default() }
}

pub fn unusable() -> Shut {
    Shut::hopeless(format!("the store cannot be used with these settings; {USE_CLI}"))
}
