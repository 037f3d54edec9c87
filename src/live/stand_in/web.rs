//! HTTP/1.1 and HTTP/2, with and without TLS.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use http::{Request, Response, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, UdpSocket};
use tokio_rustls::TlsAcceptor;

use super::certificates::Authority;
use super::log::Log;
use super::{dns, refusals};
use crate::traffic::{ApiRequest, Route};

const MAX_KEPT_BYTES: usize = 64 << 10;

/// Returns once it listens.
pub async fn serve(authority: Authority, log: &Log, own_port: Option<u16>) -> io::Result<()> {
    let acceptor = TlsAcceptor::from(Arc::new(authority.into_config().map_err(io::Error::other)?));
    for (port, tls) in [(80, None), (443, Some(acceptor))] {
        let listener = TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).await?;
        tokio::spawn(accept_all(listener, tls, log.clone()));
    }
    tokio::spawn(dns::answer_all(
        UdpSocket::bind((Ipv4Addr::LOCALHOST, 53)).await?,
    ));
    tokio::spawn(refusals::note_all(
        refusals::listen()?,
        log.clone(),
        own_port,
    ));
    Ok(())
}

async fn accept_all(listener: TcpListener, tls: Option<TlsAcceptor>, log: Log) {
    while let Ok((stream, _)) = listener.accept().await {
        _ = stream.set_nodelay(true);
        let (tls, log) = (tls.clone(), log.clone());
        tokio::spawn(async move {
            let Some(tls) = tls else {
                return converse(stream, log).await;
            };
            if let Ok(stream) = tls.accept(stream).await {
                converse(stream, log).await;
            }
        });
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, log: Log) {
    let service = service_fn(|request| answer(request, log.clone()));
    // A client that hangs up has nothing more to say.
    _ = Builder::new(TokioExecutor::new())
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

async fn answer(request: Request<Incoming>, log: Log) -> http::Result<Response<String>> {
    let (status, body) = log.hear(read(request).await);
    Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, "application/json")
        .body(body.to_string())
}

async fn read(request: Request<Incoming>) -> ApiRequest {
    let (head, mut incoming) = request.into_parts();
    let mut body = Vec::new();
    while let Some(Ok(frame)) = incoming.frame().await {
        if let Some(data) = frame.data_ref() {
            body.extend(data.iter().take(MAX_KEPT_BYTES - body.len()));
        }
    }
    let mut request = ApiRequest {
        route: Route {
            method: head.method.to_string(),
            host: head.uri.host().unwrap_or_default().to_owned(),
            path: percent_decode_str(head.uri.path())
                .decode_utf8_lossy()
                .into_owned(),
        },
        query: head.uri.query().unwrap_or_default().to_owned(),
        body: String::from_utf8_lossy(&body).into_owned(),
        ..ApiRequest::default()
    };
    for (name, value) in &head.headers {
        let value = String::from_utf8_lossy(value.as_bytes());
        if name == header::HOST {
            request.route.host = value.split(':').next().unwrap_or_default().to_lowercase();
        } else {
            request.headers.insert(name.to_string(), value.into_owned());
        }
    }
    request
}
