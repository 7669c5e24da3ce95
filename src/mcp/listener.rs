//! Accepts HTTP connections, and closes those that never finish a request's headers.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::combinators::BoxBody;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(super) type Request = hyper::Request<Incoming>;
pub(super) type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// Serves until `stop` is cancelled and the requests under way have been answered.
///
/// A connection has `patience` to send the headers of its next request, so an idle one is closed after it too.
pub(super) async fn serve<Answer>(
    listener: TcpListener,
    patience: Duration,
    stop: CancellationToken,
    route: impl Fn(SocketAddr, Request) -> Answer + Clone + Send + 'static,
) where
    Answer: Future<Output = Response> + Send + 'static,
{
    let connections = TaskTracker::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let Ok((stream, peer)) = accepted else {
            // Out of file descriptors, most likely: some will be freed.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let route = route.clone();
        connections.spawn(converse(stream, patience, stop.clone(), move |request| {
            route(peer, request)
        }));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse<Answer>(
    stream: TcpStream,
    patience: Duration,
    stop: CancellationToken,
    route: impl Fn(Request) -> Answer,
) where
    Answer: Future<Output = Response>,
{
    // A reply is several small writes, which Nagle's algorithm would hold back for 40 ms.
    let _ = stream.set_nodelay(true);
    let service = service_fn(move |request| {
        let answer = route(request);
        async move { Ok::<_, Infallible>(answer.await) }
    });
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(patience);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    if stop
        .run_until_cancelled(connection.as_mut())
        .await
        .is_none()
    {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn half_sent_headers_are_hung_up_on_but_a_slow_answer_is_not() {
        let patience = Duration::from_millis(300);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let slow = move |_, _| async move {
            tokio::time::sleep(patience * 2).await;
            Response::new(BoxBody::new(String::from("late")))
        };
        tokio::spawn(serve(listener, patience, CancellationToken::new(), slow));
        for (sent, is_answered) in [
            ("", false),
            ("GET / HTTP/1.1\r\nHo", false),
            ("GET / HTTP/1.1\r\n\r\n", true),
        ] {
            let mut stream = TcpStream::connect(address).await.unwrap();
            stream.write_all(sent.as_bytes()).await.unwrap();
            let mut heard = String::new();
            let closed =
                tokio::time::timeout(Duration::from_secs(20), stream.read_to_string(&mut heard))
                    .await;
            assert!(closed.is_ok(), "{sent:?} was left open");
            assert_eq!(heard.ends_with("late"), is_answered, "{sent:?}: {heard}");
        }
    }
}
