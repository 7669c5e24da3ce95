//! Sentences of the binary API: length-prefixed words, ended by an empty one.

use std::io;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

/// Far past any real sentence, so that another protocol's bytes cannot claim all memory.
const MAX_SENTENCE: usize = 64 << 20;

#[derive(Default)]
pub struct Codec {
    words: Vec<Bytes>,
    size: usize,
}

fn invalid(why: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}

/// The size of the next length prefix and the length that it gives, once all of it has come.
fn prefix(bytes: &[u8]) -> io::Result<Option<(usize, usize)>> {
    let Some((first, rest)) = bytes.split_first() else {
        return Ok(None);
    };
    if *first > 0xF0 {
        return Err(invalid("a word starts with a reserved byte"));
    }
    let extra = first.leading_ones() as usize;
    let high = usize::from(first & (0x7F >> extra));
    Ok(rest.get(..extra).map(|low| {
        (
            extra + 1,
            low.iter()
                .fold(high, |length, byte| length << 8 | usize::from(*byte)),
        )
    }))
}

impl Decoder for Codec {
    type Item = Vec<Bytes>;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Vec<Bytes>>> {
        while let Some((skip, length)) = prefix(buffer)? {
            if self.size.saturating_add(length) > MAX_SENTENCE {
                return Err(invalid("a sentence is longer than 64 MiB"));
            }
            if buffer.len() < skip + length {
                break;
            }
            buffer.advance(skip);
            if length > 0 {
                self.size += length + size_of::<Bytes>();
                self.words.push(buffer.split_to(length).freeze());
            } else if !self.words.is_empty() {
                self.size = 0;
                let next = Vec::with_capacity(self.words.len());
                return Ok(Some(std::mem::replace(&mut self.words, next)));
            }
        }
        Ok(None)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Vec<Bytes>>> {
        match self.decode(buffer)? {
            None if !buffer.is_empty() || !self.words.is_empty() => {
                Err(io::ErrorKind::UnexpectedEof.into())
            }
            sentence => Ok(sentence),
        }
    }
}

impl Encoder<Vec<Bytes>> for Codec {
    type Error = io::Error;

    fn encode(&mut self, sentence: Vec<Bytes>, buffer: &mut BytesMut) -> io::Result<()> {
        // An empty word would end the sentence early, and turn the rest into a second command.
        if sentence
            .iter()
            .any(|word| word.is_empty() || word.len() > MAX_SENTENCE)
        {
            return Err(invalid("a word is empty or longer than 64 MiB"));
        }
        for word in sentence {
            let length = word.len() as u64;
            match length {
                ..0x80 => buffer.put_uint(length, 1),
                0x80..0x4000 => buffer.put_uint(length | 0x8000, 2),
                0x4000..0x20_0000 => buffer.put_uint(length | 0xC0_0000, 3),
                _ => buffer.put_uint(length | 0xE000_0000, 4),
            }
            buffer.put(word);
        }
        buffer.put_u8(0);
        Ok(())
    }
}
