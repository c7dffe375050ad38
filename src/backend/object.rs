//! What S3, Google Cloud Storage and Azure Blob Storage have in common.

use std::sync::Arc;

use async_trait::async_trait;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{ETAG, HeaderMap, HeaderValue, IF_NONE_MATCH};
use reqwest::{Response, StatusCode, Url};

use super::service::{self, Refusal};
use super::state::StateReader;
use super::{Reading, Request, Snapshot, Source};
use crate::verdict::{Shut, Verdict};

/// What all three stores want escaped in a path.
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The settings of one state in one object store.
pub trait Cloud: Send + Sync + 'static {
    type Session: Session;

    /// Signs in.
    fn connect(&self) -> impl Future<Output = Verdict<Self::Session>> + Send;
}

/// Access to that state, until the credentials expire.
pub trait Session: Send + Sync {
    /// Asks for the state, and gives the answer whatever its status.
    fn get_state(&self, headers: HeaderMap) -> impl Future<Output = Verdict<Response>> + Send;

    fn is_locked(&self) -> impl Future<Output = Verdict<bool>> + Send;

    /// Words a refusal, with a cure if this store has one for it.
    fn explain(&self, refusal: Refusal) -> Shut {
        refusal.into()
    }
}

/// A state in an object store.
pub struct ObjectState<C: Cloud> {
    cloud: C,
    location: String,
    ignore_lock: bool,
    session: Option<C::Session>,
    reader: StateReader,
    last: Option<(HeaderValue, Arc<Snapshot>)>,
}

impl<C: Cloud> ObjectState<C> {
    pub fn open(request: &Request<'_>, location: String, cloud: C) -> Box<dyn Source> {
        Box::new(Self {
            cloud,
            location,
            ignore_lock: request.ignore_lock,
            session: None,
            reader: StateReader::default(),
            last: None,
        })
    }

    async fn read_from(&mut self, session: &C::Session) -> Verdict<Reading> {
        if !self.ignore_lock && session.is_locked().await? {
            return Ok(Reading::Locked);
        }
        let unless = self.last.as_ref().map(|(etag, _)| (IF_NONE_MATCH, etag.clone()));
        let response = session.get_state(HeaderMap::from_iter(unless)).await?;
        match (response.status(), &self.last) {
            (StatusCode::OK, _) => {}
            (StatusCode::NOT_MODIFIED, Some((_, snapshot))) => {
                return Ok(Reading::Found(Arc::clone(snapshot)));
            }
            (StatusCode::NOT_FOUND, _) => return not_found(Refusal::read(response).await),
            _ => return Err(session.explain(Refusal::read(response).await)),
        }
        let etag = response.headers().get(ETAG).filter(|etag| !etag.is_empty()).cloned();
        let reading = self.reader.read(service::chunks(response)).await?;
        self.last = etag.zip(reading.snapshot());
        // An apply that began meanwhile may have saved this state halfway through.
        Ok(if !self.ignore_lock && session.is_locked().await? { Reading::Locked } else { reading })
    }
}

#[async_trait]
impl<C: Cloud> Source for ObjectState<C> {
    fn location(&self) -> String {
        self.location.clone()
    }

    async fn read(&mut self) -> Verdict<Reading> {
        loop {
            let (session, is_fresh) = match self.session.take() {
                Some(session) => (session, false),
                None => (self.cloud.connect().await?, true),
            };
            let verdict = self.read_from(&session).await;
            // Credentials expire during a long wait. Only a refusal of fresh ones is final.
            if is_fresh || !verdict.as_ref().is_err_and(Shut::is_hopeless) {
                self.session = Some(session);
                return verdict;
            }
        }
    }
}

/// Whether the answer to a request for a lock file says that it exists. One that may not be read
/// counts as absent: many readers are granted the state alone.
pub async fn shows_lock_file(session: &impl Session, response: Response) -> Verdict<bool> {
    if response.status().is_success() {
        return Ok(true);
    }
    let refusal = Refusal::read(response).await;
    match refusal.status {
        StatusCode::NOT_FOUND | StatusCode::FORBIDDEN if !refusal.is_passing() => Ok(false),
        _ => Err(session.explain(refusal)),
    }
}

/// Only the store's own word for a missing object counts: any web server can answer 404.
fn not_found(refusal: Refusal) -> Verdict<Reading> {
    let (thing, key) = match refusal.code.as_deref() {
        Some("NoSuchKey" | "BlobNotFound") => return Ok(Reading::Missing),
        Some("NoSuchBucket") => ("bucket", "bucket"),
        Some("ContainerNotFound") => ("container", "container_name"),
        _ => {
            return Err(Shut::from(refusal).with_cure(
                "The answer does not say that only the state is missing. Check the bucket, and \
                 the endpoint if one is set.",
            ));
        }
    };
    Err(Shut::not_yet(format!("the {thing} does not exist"))
        .with_cure(format!("Check \"{key}\" for a typo.")))
}

/// `key` as it goes into a URL's path.
pub fn escape(key: &str) -> String {
    utf8_percent_encode(key, RESERVED).to_string()
}

/// The address of the object `key` under `base`.
pub fn address(base: &Url, key: &str) -> Url {
    let mut escaped = escape(key);
    // A URL would lose these parts. The stores take an escaped slash for a plain one.
    if key.split('/').any(is_dots) {
        escaped = escaped.replace('/', "%2F");
    }
    let mut url = base.clone();
    url.set_path(&format!("{}/{escaped}", base.path().trim_end_matches('/')));
    url
}

pub fn is_dots(part: &str) -> bool {
    matches!(part, "." | "..")
}

/// Joins the parts of a key as Go's `path.Join` does for the CLI, which tidies them.
pub fn join_tidily(parts: &[&str]) -> String {
    let mut kept = Vec::new();
    for part in parts.iter().flat_map(|part| part.split('/')) {
        match part {
            "" | "." => {}
            ".." if kept.pop_if(|last| *last != "..").is_some() => {}
            _ => kept.push(part),
        }
    }
    kept.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_stays_text_in_a_url() {
        let base = Url::parse("https://host/bucket/").unwrap();
        for (key, path) in [
            ("env:/a b/c?d#e%2e", "/bucket/env%3A/a%20b/c%3Fd%23e%252e"),
            ("../other/./k", "/bucket/..%2Fother%2F.%2Fk"),
            ("a\\b", "/bucket/a%5Cb"),
        ] {
            assert_eq!(address(&base, key).path(), path);
        }
    }

    #[test]
    fn parts_are_joined_as_in_go() {
        assert_eq!(join_tidily(&["./a//b/../", "c"]), "a/c");
        assert_eq!(join_tidily(&["", "../..", "c"]), "../../c");
    }
}
