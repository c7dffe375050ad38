//! The HTTP client that cloud libraries are given.
//!
//! Their errors quote URLs and bodies, which may hold secrets. This remembers how the last exchange
//! went, so that a failure can be explained without them.

use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use bytes::Bytes;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService,
};
use reqwest::header::{ETAG, HeaderMap, HeaderValue, LAST_MODIFIED};
use reqwest::{Client, StatusCode};

use crate::net::{self, TlsOptions};
use crate::verdict::{Shut, Verdict};

type Exchange = Verdict<(StatusCode, HeaderMap)>;

#[derive(Clone, Debug)]
pub struct Transport {
    pub client: Client,
    last: Arc<Mutex<Option<Exchange>>>,
}

impl Transport {
    pub fn new(tls: &TlsOptions) -> Verdict<Self> {
        Ok(Self { client: net::client(tls)?, last: Arc::default() })
    }

    /// The last exchange since this was last asked.
    pub fn take_last(&self) -> Option<Exchange> {
        self.remember(None)
    }

    /// Why a library call failed, if the cause lay in its last exchange.
    pub fn explain(&self) -> Option<Shut> {
        match self.take_last()? {
            Ok((status, _)) if status.is_success() => None,
            Ok((status, headers)) => Some(net::refusal(status, &headers)),
            Err(unanswered) => Some(unanswered),
        }
    }

    fn remember(&self, exchange: Option<Exchange>) -> Option<Exchange> {
        std::mem::replace(&mut self.last.lock().unwrap_or_else(PoisonError::into_inner), exchange)
    }

    async fn exchange(&self, request: http::Request<Bytes>) -> Verdict<http::Response<Bytes>> {
        let request =
            request.try_into().map_err(|_| Shut::hopeless("the service's address is not a URL"))?;
        let response = self.client.execute(request).await.map_err(|error| net::failure(&error))?;
        let mut reply = http::Response::new(Bytes::new());
        *reply.status_mut() = response.status();
        *reply.headers_mut() = response.headers().clone();
        *reply.body_mut() = net::body(response, net::BODY_LIMIT).await?.into();
        Ok(reply)
    }
}

impl HttpConnector for Transport {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let mut outcome = self.client.call(request).await;
        let exchange = outcome.as_ref().map(|reply| (reply.status(), reply.headers().clone()));
        self.remember(Some(exchange.map_err(|error| net::failure(error))));
        match &mut outcome {
            // The library insists on these two, and emulators leave them out.
            Ok(reply) if reply.status().is_success() => {
                let headers = reply.headers_mut();
                headers.entry(ETAG).or_insert(HeaderValue::from_static(""));
                headers
                    .entry(LAST_MODIFIED)
                    .or_insert(HeaderValue::from_static("Thu, 01 Jan 1970 00:00:00 GMT"));
            }
            // It would read the whole of an error's body, however long, only to quote it.
            Ok(reply) => *reply.body_mut() = Bytes::new().into(),
            Err(_) => {}
        }
        outcome
    }
}

impl reqsign_core::HttpSend for Transport {
    async fn http_send(
        &self,
        request: http::Request<Bytes>,
    ) -> reqsign_core::Result<http::Response<Bytes>> {
        let outcome = self.exchange(request).await;
        let exchange = outcome.as_ref().map(|reply| (reply.status(), reply.headers().clone()));
        self.remember(Some(exchange.map_err(Shut::clone)));
        outcome.map_err(|shut| reqsign_core::Error::unexpected(shut.reason))
    }
}
