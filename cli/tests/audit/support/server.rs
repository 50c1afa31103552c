//! A loopback HTTP server that can also misbehave, down to cutting a connection.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and the query, as they were sent.
    pub target: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.target.split_once('?')?.1.as_bytes());
        pairs
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// Whether its target has these words, or it is the GraphQL operation of that name.
    pub fn is(&self, words: &str) -> bool {
        self.target.contains(words) || self.json()["operationName"] == words
    }
}

#[derive(Clone)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    is_cut: bool,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: body.to_string().into_bytes(),
            is_cut: false,
        }
    }

    pub fn ok(body: impl Into<Value>) -> Self {
        Self::new(200, body.into()).with("content-type", "application/json")
    }

    /// Promises more than it sends.
    pub fn cut() -> Self {
        Self {
            is_cut: true,
            ..Self::new(200, "[{\"id\":")
        }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    /// Lets git itself answer for the repository at `git_dir`. `route` is what follows the
    /// repository's name.
    pub fn from_git(request: &Request, git_dir: &Path, route: &str) -> Self {
        let variables = [
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("PATH_INFO", route),
            ("REQUEST_METHOD", &request.method),
            (
                "QUERY_STRING",
                request.target.split_once('?').unwrap_or_default().1,
            ),
            ("CONTENT_TYPE", request.header("content-type")),
            ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
            ("GIT_PROTOCOL", request.header("git-protocol")),
        ];
        let mut git = testkit::isolated("git", git_dir);
        git.arg("http-backend")
            .envs(variables)
            .env("GIT_PROJECT_ROOT", git_dir);
        let mut child = git
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let body = request.body.clone();
        std::thread::spawn(move || stdin.write_all(&body));
        let printed = child.wait_with_output().unwrap().stdout;
        let mut rest = &printed[..];
        let headers = read_headers(&mut rest).into_iter().collect();
        Self {
            status: 200,
            headers,
            body: rest.to_vec(),
            is_cut: false,
        }
    }
}

type Interceptor = Arc<dyn Fn(&Request) -> Option<Response> + Send + Sync>;

#[derive(Default)]
struct Shared {
    interceptors: Mutex<Vec<Interceptor>>,
    log: Mutex<Vec<(Request, Response)>>,
    connections: AtomicUsize,
    is_stopped: AtomicBool,
}

pub struct Server {
    pub url: String,
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::start_with(None, answer)
    }

    pub fn start_with(
        tls: Option<Arc<ServerConfig>>,
        answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let address = listener.local_addr().unwrap();
        let server = Self {
            url: format!("{scheme}://{address}"),
            address,
            shared: Arc::default(),
        };
        let shared = server.shared.clone();
        let answer = Arc::new(answer);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if shared.is_stopped.load(SeqCst) {
                    break;
                }
                shared.connections.fetch_add(1, SeqCst);
                let shared = shared.clone();
                let answer = answer.clone();
                let session = tls
                    .clone()
                    .map(|config| ServerConnection::new(config).unwrap());
                std::thread::spawn(move || match session {
                    Some(session) => serve(StreamOwned::new(session, stream), &shared, &*answer),
                    None => serve(stream, &shared, &*answer),
                });
            }
        });
        server
    }

    /// How many connections were made, also those that never came to a request.
    pub fn connections(&self) -> usize {
        self.shared.connections.load(SeqCst)
    }

    /// Lets `interceptor` answer in the server's place whenever it wants to.
    pub fn intercept(
        &self,
        interceptor: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static,
    ) {
        self.shared
            .interceptors
            .lock()
            .unwrap()
            .push(Arc::new(interceptor));
    }

    /// Gives `responses`, in order, to the next requests that [`Request::is`] finds by `words`.
    pub fn next(&self, words: &'static str, responses: impl Into<Vec<Response>>) {
        let responses = responses.into();
        let given = AtomicUsize::new(0);
        self.intercept(move |request| {
            request
                .is(words)
                .then(|| responses.get(given.fetch_add(1, SeqCst)).cloned())?
        });
    }

    pub fn always(&self, words: &'static str, response: Response) {
        self.intercept(move |request| request.is(words).then(|| response.clone()));
    }

    pub fn behave(&self) {
        self.shared.interceptors.lock().unwrap().clear();
    }

    /// What was asked and answered since the last call.
    pub fn take_log(&self) -> Vec<(Request, Response)> {
        std::mem::take(&mut self.shared.log.lock().unwrap())
    }

    /// The requests since the last call that [`Request::is`] finds by `words`.
    pub fn take_requests(&self, words: &str) -> Vec<Request> {
        self.take_log()
            .into_iter()
            .map(|(request, _)| request)
            .filter(|request| request.is(words))
            .collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, SeqCst);
        // Wakes the thread that waits for a connection.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(
    mut stream: impl Read + Write,
    shared: &Shared,
    answer: &dyn Fn(&Request) -> Response,
) -> Option<()> {
    let mut reader = BufReader::new(&mut stream);
    let mut line = String::new();
    reader.read_line(&mut line).ok()?;
    let [method, target, _] = line.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let headers = read_headers(&mut reader);
    let mut body = vec![
        0;
        headers
            .get("content-length")
            .map_or(0, |length| length.parse().unwrap())
    ];
    reader.read_exact(&mut body).ok()?;
    let request = Request {
        method: method.to_owned(),
        target: target.to_owned(),
        headers,
        body,
    };

    let interceptors = shared.interceptors.lock().unwrap().clone();
    let response = interceptors
        .iter()
        .find_map(|intercept| intercept(&request))
        .unwrap_or_else(|| answer(&request));
    let length = response.body.len() + usize::from(response.is_cut);
    let mut head = format!(
        "HTTP/1.1 {} -\r\nconnection: close\r\ncontent-length: {length}\r\n",
        response.status
    );
    head.extend(
        response
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n")),
    );
    let bytes = [head.as_bytes(), b"\r\n", &response.body].concat();
    shared.log.lock().unwrap().push((request, response));
    stream.write_all(&bytes).ok()?;
    stream.flush().ok()
}

fn read_headers(reader: &mut impl BufRead) -> BTreeMap<String, String> {
    let header = |line: String| {
        line.split_once(':')
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
    };
    reader
        .lines()
        .map_while(|line| header(line.ok()?))
        .collect()
}
