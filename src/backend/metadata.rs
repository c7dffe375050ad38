//! Asking a cloud's metadata service, which may well not be there.

use std::time::Duration;

use reqwest::RequestBuilder;

use super::{passing, service};
use crate::net;
use crate::verdict::{Outlook, Verdict};

/// A token takes seconds where the service has to trade for it first, as on GKE.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);

/// The answer to a request of a client for `Purpose::Metadata`, or `None` if nothing is there or it
/// says no. Once it has taken the connection, a fault is a passing one.
pub async fn ask(request: RequestBuilder) -> Verdict<Option<String>> {
    let response = match request.timeout(ANSWER_TIMEOUT).send().await {
        Err(error) if error.is_connect() || error.is_builder() => return Ok(None),
        Err(error) => return Err(passing(net::failure(&error).reason)),
        Ok(response) => response,
    };
    match service::body(response, net::BODY_LIMIT).await {
        Ok(body) => Ok(String::from_utf8(body).ok()),
        Err(shut) if matches!(shut.outlook, Outlook::Busy(_)) => Err(shut),
        Err(_) => Ok(None),
    }
}
