//! Who may ask. Loopback checks `Host`, since a web page can point its own name at 127.0.0.1; any other address
//! needs a token.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::{env, fs};

use axum::http::uri::Authority;
use axum::http::{HeaderValue, Request, StatusCode, header};
use clap::Args;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::Problem;
use crate::failure::Failure;
use crate::report::Message;

#[derive(Args, Clone, Debug)]
#[group(id = "access-options")]
pub struct Options {
    /// A file with the bearer token that requests must have [default: $REMOLD_TOKEN]
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    token_file: Option<PathBuf>,
    /// Listen beyond loopback without a token
    #[arg(long, conflicts_with = "token_file", help_heading = "Access")]
    no_auth: bool,
    /// On loopback, also answer this Host, as a proxy sends it; repeatable
    #[arg(long, value_name = "NAME", help_heading = "Access")]
    allow_host: Vec<String>,
}

impl Options {
    /// Whether only this machine's own users can reach `address`.
    pub fn is_local(&self, address: SocketAddr) -> bool {
        is_loopback(address.ip()) && self.allow_host.is_empty()
    }
}

pub struct Access {
    /// Comparing digests hides the token's length too.
    token_digest: Option<[u8; 32]>,
    /// Besides loopback's own names. None admits any.
    hosts: Option<Vec<String>>,
}

impl Access {
    pub fn new(options: &Options, address: SocketAddr) -> Result<Self, Failure> {
        let token = match &options.token_file {
            Some(file) => Some(fs::read(file).map_err(|error| Failure::unreadable(file.display(), &error))?),
            None => env::var_os("REMOLD_TOKEN").map(|token| token.into_encoded_bytes()),
        };
        match token.as_deref().map(<[u8]>::trim_ascii) {
            Some([]) => Err(Failure::usage(Message::error("the bearer token is empty"))),
            None if !is_loopback(address.ip()) && !options.no_auth => Err(Failure::usage(
                Message::error(format!("listening on {address} needs a bearer token"))
                    .help("set REMOLD_TOKEN or `--token-file`; `--no-auth` lets in anyone who can connect"),
            )),
            token => Ok(Self {
                token_digest: token.map(|token| Sha256::digest(token).into()),
                hosts: is_loopback(address.ip()).then(|| options.allow_host.clone()),
            }),
        }
    }

    pub fn check<B>(&self, request: &Request<B>) -> Result<(), Problem> {
        let headers = request.headers();
        if let Some(hosts) = &self.hosts
            && !headers.get(header::HOST).is_some_and(|host| is_known(host, hosts))
        {
            let detail = "the Host header does not name this machine; `--allow-host` admits another name";
            return Err(Problem::new(StatusCode::FORBIDDEN, detail));
        }
        let Some(expected) = self.token_digest.filter(|_| request.uri().path() != "/healthz") else {
            return Ok(());
        };
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked(7));
        let is_right = given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case(b"bearer ")
                && Sha256::digest(token.trim_ascii()).ct_eq(&expected).into()
        });
        let detail = "the request needs `Authorization: Bearer` with the right token";
        if is_right { Ok(()) } else { Err(Problem::new(StatusCode::UNAUTHORIZED, detail)) }
    }
}

pub fn is_loopback(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback()
}

fn is_known(host: &HeaderValue, hosts: &[String]) -> bool {
    let Ok(authority) = Authority::try_from(host.as_bytes()) else { return false };
    let name = authority.host();
    name.eq_ignore_ascii_case("localhost")
        || name.trim_matches(['[', ']']).parse().is_ok_and(is_loopback)
        || hosts.iter().any(|allowed| name.eq_ignore_ascii_case(allowed))
}
