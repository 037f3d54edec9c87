//! An HTTP server on loopback that records what it is asked.

use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub body: Value,
    headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }
}

pub struct Response {
    status: u16,
    body: String,
    headers: Vec<(&'static str, String)>,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self {
            status,
            body: body.to_string(),
            headers: Vec::new(),
        }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

pub struct Server {
    pub url: String,
    listener: Arc<tiny_http::Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(mut answer: impl FnMut(&Request) -> Response + Send + 'static) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server = Self {
            url: format!("http://{}", listener.server_addr()),
            listener,
            requests: Arc::default(),
        };
        let (listener, requests) = (server.listener.clone(), server.requests.clone());
        std::thread::spawn(move || {
            for mut incoming in listener.incoming_requests() {
                let request = Request {
                    method: incoming.method().to_string(),
                    url: incoming.url().to_owned(),
                    headers: incoming
                        .headers()
                        .iter()
                        .map(|it| (it.field.to_string(), it.value.to_string()))
                        .collect(),
                    body: serde_json::from_reader(incoming.as_reader()).unwrap_or_default(),
                };
                let Response {
                    status,
                    body,
                    headers,
                } = answer(&request);
                requests.lock().unwrap().push(request);
                let mut response = tiny_http::Response::from_data(body).with_status_code(status);
                for (name, value) in headers {
                    response.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
                }
                // A client that has timed out is gone.
                _ = incoming.respond(response);
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}
