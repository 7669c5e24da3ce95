//! The two wire formats carry any bytes, and survive any.

use bytes::{Bytes, BytesMut};
use fastrand::Rng;
use tokio_util::codec::{Decoder, Encoder};

use crate::router::transport::api::Codec;
use crate::router::transport::json::{self, Json};

/// `FUZZ_CASES` makes a longer run.
fn seeds() -> impl Iterator<Item = Rng> {
    (0..std::env::var("FUZZ_CASES").map_or(1000, |cases| cases.parse().unwrap()))
        .map(Rng::with_seed)
}

fn bytes(rng: &mut Rng, length: std::ops::Range<usize>) -> Vec<u8> {
    let syntax = b"\"\\{}[],:u0d8\0";
    (0..rng.usize(length))
        .map(|_| {
            if rng.bool() {
                rng.u8(..)
            } else {
                syntax[rng.usize(..syntax.len())]
            }
        })
        .collect()
}

fn damage(rng: &mut Rng, wire: &mut Vec<u8>) {
    let start = rng.usize(..wire.len());
    let end = (start + rng.usize(..4)).min(wire.len());
    wire.splice(start..end, bytes(rng, 0..6));
}

#[test]
fn sentences_survive_any_split_and_damage_never_panics() {
    for mut rng in seeds() {
        let sentence = |rng: &mut Rng| {
            (0..rng.usize(1..4))
                .map(|_| bytes(rng, 1..200).into())
                .collect()
        };
        let sent: Vec<Vec<Bytes>> = (0..3).map(|_| sentence(&mut rng)).collect();
        let (mut codec, mut wire, mut buffer) =
            (Codec::default(), BytesMut::new(), BytesMut::new());
        for sentence in &sent {
            codec.encode(sentence.clone(), &mut wire).unwrap();
        }
        let mut received = Vec::new();
        for piece in wire.chunks(rng.usize(1..40)) {
            buffer.extend_from_slice(piece);
            received.extend(std::iter::from_fn(|| codec.decode(&mut buffer).unwrap()));
        }
        assert_eq!(received, sent);

        let mut wire = wire.to_vec();
        damage(&mut rng, &mut wire);
        let mut buffer = BytesMut::from(&wire[..]);
        while let Ok(Some(sentence)) = codec.decode_eof(&mut buffer) {
            assert!(!sentence.is_empty());
        }
    }
}

#[test]
fn lengths_change_form_where_the_protocol_says() {
    for (length, prefix) in [
        (0x7F, &[0x7F][..]),
        (0x80, &[0x80, 0x80]),
        (0x3FFF, &[0xBF, 0xFF]),
        (0x4000, &[0xC0, 0x40, 0]),
        (0x1F_FFFF, &[0xDF, 0xFF, 0xFF]),
        (0x20_0000, &[0xE0, 0x20, 0, 0]),
    ] {
        let (sentence, mut wire) = (vec![Bytes::from(vec![b'x'; length])], BytesMut::new());
        Codec::default()
            .encode(sentence.clone(), &mut wire)
            .unwrap();
        assert_eq!(&wire[..prefix.len()], prefix);
        assert!(Codec::default().decode(&mut wire).unwrap() == Some(sentence));
    }
    let decode = |wire: &[u8]| Codec::default().decode(&mut wire.into());
    assert_eq!(decode(b"\0\xF0\0\0\0\x01x\0").unwrap().unwrap(), ["x"]);
    assert!(decode(b"\xF8").is_err() && decode(b"\xF0\xFF\xFF\xFF\xFF").is_err());
}

#[test]
fn json_carries_any_bytes_and_damage_never_panics() {
    let written = |document: &Json| {
        let mut wire = Vec::new();
        json::write(&mut wire, document);
        wire
    };
    for mut rng in seeds() {
        let row = |rng: &mut Rng| {
            Json::Object(vec![(
                "comment".into(),
                Json::Text(bytes(rng, 0..30).into()),
            )])
        };
        let document = Json::List((0..rng.usize(..4)).map(|_| row(&mut rng)).collect());
        let mut wire = written(&document);
        assert_eq!(json::parse(&wire), Ok(document));
        damage(&mut rng, &mut wire);
        if let Ok(damaged) = json::parse(&wire) {
            assert_eq!(json::parse(&written(&damaged)), Ok(damaged));
        }
    }
}

#[test]
fn json_escapes_and_limits() {
    let text = json::parse(br#" "\u00c4\u0159\ud83d\ude00\/\b" "#)
        .unwrap()
        .into_text()
        .unwrap();
    assert_eq!(text.as_bytes(), [b"\xC4", "ř😀/\x08".as_bytes()].concat());
    for bad in [
        r#""\ud83d""#,
        r#""\u12"#,
        "[1,]",
        "[,1]",
        "[1 2]",
        "{} x",
        &"[".repeat(100_000),
    ] {
        assert!(json::parse(bad.as_bytes()).is_err(), "{bad:.20}");
    }
}
