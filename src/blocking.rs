//! System calls that can hang, such as a `stat` on a dead mount, kept off the runtime's one thread.

use std::io;

use tokio::sync::Semaphore;

/// A limit on the threads that one kind of call may take, however many gates make it.
pub struct Lanes(Semaphore);

impl Lanes {
    pub const fn new(count: usize) -> Self {
        Self(Semaphore::const_new(count))
    }

    /// Makes `call` on another thread, once a lane is free.
    ///
    /// Nothing can cancel such a call. It keeps its lane until it returns, even if the caller has
    /// given up, so that retries cannot pile up threads.
    pub async fn run<T: Send + 'static>(
        &'static self,
        call: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let lane = self.0.acquire().await.map_err(io::Error::other)?;
        let (outcome, _lane) = tokio::task::spawn_blocking(move || (call(), lane)).await?;
        outcome
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn an_abandoned_call_keeps_its_lane_until_it_returns() {
        static ONE: Lanes = Lanes::new(1);
        let (release, released) = mpsc::channel::<()>();

        assert!(ONE.run(move || Ok(released.recv())).now_or_never().is_none());
        assert_eq!(ONE.0.available_permits(), 0);

        drop(release);
        assert_eq!(ONE.run(|| Ok(7)).await.unwrap(), 7);
    }
}
