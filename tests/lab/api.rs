use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault};
use mikromcp::router::{Client, Query};

use super::*;

/// One API connection. Sentences are written with spaces between their words, which are all short.
struct Api(TcpStream);

impl Api {
    fn to(lab: &Lab) -> Self {
        let mut api = Self(dial(lab.port(Service::Api).unwrap()));
        assert_eq!(api.ask(&["/login =name=admin =password=lab"]), ["!done"]);
        api
    }

    fn word(&mut self) -> Option<String> {
        let mut length = [0];
        self.0.read_exact(&mut length).ok()?;
        let mut word = vec![0; length[0].into()];
        self.0.read_exact(&mut word).ok()?;
        String::from_utf8(word).ok()
    }

    /// Sends all at once, and listens until all are done or the connection ends.
    fn ask(&mut self, sentences: &[impl AsRef<str>]) -> Vec<String> {
        let words = sentences
            .iter()
            .flat_map(|sentence| sentence.as_ref().split(' ').chain([""]));
        let bytes: Vec<u8> = words
            .flat_map(|word| [word.len() as u8].into_iter().chain(word.bytes()))
            .collect();
        self.0.write_all(&bytes).unwrap();
        let mut replies: Vec<String> = Vec::new();
        while replies
            .iter()
            .filter(|reply| reply.starts_with("!done"))
            .count()
            < sentences.len()
        {
            let words: Vec<_> =
                std::iter::from_fn(|| self.word().filter(|word| !word.is_empty())).collect();
            if words.is_empty() {
                break;
            }
            replies.push(words.join(" "));
        }
        replies
    }
}

#[test]
fn a_conversation() {
    let _filters = filters();
    let lab = seeded("");
    let replies = Api::to(&lab).ask(&[
        "/ip/pool/print",
        "/ip/pool/add =name=a =ranges=192.0.2.1 =comment=x=y",
        "/ip/pool/add =name=a =ranges=192.0.2.2",
        "/ip/pool/print ?.id=*1 =.proplist=name,comment",
        "/ip/address/add =address=192.0.2.1/24 =interface=asdf",
        "/ip/pool/remove =.id=*7",
        "/ip/nothing/print",
        "/execute =script=:put(1) =as-string=",
        "/quit",
    ]);
    insta::assert_debug_snapshot!(replies);
}

#[test]
fn nothing_is_served_before_a_login() {
    let lab = seeded("");
    let replies = Api(dial(lab.port(Service::Api).unwrap()))
        .ask(&["/login =name=admin =password=no", "/user/print"]);
    assert_eq!(
        replies,
        [
            "!trap =message=invalid user name or password (6)",
            "!done",
            "!fatal not logged in"
        ]
    );
}

#[test]
fn older_releases_do_not_say_empty() {
    let lab = start(Options {
        version: "7.17".parse().unwrap(),
        ..Options::default()
    });
    assert_eq!(
        Api::to(&lab).ask(&["/ip/pool/print .tag=1"]),
        ["!done .tag=1"]
    );
}

#[test]
fn pipelined_writes_are_reordered_only_on_request() {
    let adds: Vec<_> = ('a'..='h')
        .map(|name| format!("/interface/list/add =name={name} .tag={name}"))
        .collect();
    let order = |reorder| {
        let lab = start(Options {
            reorder,
            ..Options::default()
        });
        assert_eq!(Api::to(&lab).ask(&adds).len(), 8);
        column(&lab, "/interface/list", "name")[4..].concat()
    };
    assert_eq!(order(None), "abcdefgh");
    assert_ne!(order(Some(1)), "abcdefgh");
    assert_eq!(order(Some(1)), order(Some(1)));
}

#[test]
fn tagged_replies_interleave() {
    // On one thread, both commands have run before either is answered.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .unwrap();
    let lab = runtime.block_on(Lab::start(Options::default())).unwrap();
    let replies = Api::to(&lab).ask(&[
        "/user/group/print =.proplist=name .tag=a",
        "/user/print =.proplist=name .tag=b",
    ]);
    assert_eq!(
        replies[..3],
        [
            "!re =name=read .tag=a",
            "!re =name=admin .tag=b",
            "!re =name=write .tag=a"
        ]
    );
}

#[test]
fn a_dropped_connection_keeps_earlier_replies_and_runs_nothing_later() {
    let lab = seeded("");
    lab.inject(Fault::new(Effect::DropAfter).nth(2));
    let adds = ["a", "b", "c"].map(|name| format!("/interface/bridge/add =name={name}"));
    assert_eq!(Api::to(&lab).ask(&adds), ["!done =ret=*7"]);
    assert_eq!(column(&lab, "/interface/bridge", "name"), ["a", "b"]);
}

#[test]
fn our_client_gets_in_over_every_service() {
    for service in Service::ALL {
        let lab = start(Options {
            listen: vec![(service, 0)],
            ..factory()
        });
        let config = lab.config(
            "lab",
            if service.is_rest() {
                Transport::Rest
            } else {
                Transport::Api
            },
        );
        assert_eq!(config.tls.is_some(), service.is_tls());
        let rows = RUNTIME.block_on(async {
            Client::new(&config, lab.login(), Duration::from_secs(20))?
                .read(&Query::all(FILTER))
                .await
        });
        assert_eq!(rows.unwrap().unwrap().len(), 12, "{service:?}");
    }
}
