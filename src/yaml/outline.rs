//! Where each thing in a YAML file starts and ends, so that `patch` can edit it in place.
//!
//! The `tree` says what a file means: its aliases are expanded and `<<` is merged in. An outline says how the file is
//! written. A *part* is a scalar, an alias, a list or a mapping. A *member* is one item of a list, or one key of a mapping
//! with its value. *Flow* style is the one with brackets, and *block* style the one with indentation.
//!
//! The parser says what comes next and where a scalar ends. The signs and comments between are read from the text.

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, Span, StrInput, StructureStyle};

use crate::base::text::Name;

pub struct Outline {
    pub text: String,
    pub documents: Vec<Part>,
    /// From each `#` to the end of its line, in order.
    pub comments: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Scalar,
    Alias,
    List,
    Map,
}

pub struct Part {
    pub form: Form,
    /// Just behind the `:` or the `-` that leads to it.
    pub lead: usize,
    /// From its anchor or tag, if it has one, to its last sign.
    pub start: usize,
    pub end: usize,
    /// It has an anchor, so other places may repeat it.
    pub is_anchored: bool,
    pub is_flow: bool,
    /// What holds it is in flow style.
    pub is_in_flow: bool,
    /// Where the member that holds it starts.
    pub holder: usize,
    /// Of a scalar.
    pub value: Name,
    pub members: Vec<Member>,
}

pub struct Member {
    /// Of its key or its `-`, or else of the item itself.
    pub start: usize,
    /// Empty in a list.
    pub key: Name,
    pub value: Part,
    /// The `,` behind it.
    pub comma: Option<usize>,
}

impl Part {
    pub fn get(&self, key: &str) -> Option<&Part> {
        Some(&self.members[self.position_of(key)?].value)
    }

    pub fn position_of(&self, key: &str) -> Option<usize> {
        if self.form != Form::Map {
            return None;
        }
        self.members.iter().position(|member| member.key == key)
    }

    /// The position of the member that has this offset in it.
    pub fn position_at(&self, offset: usize) -> Option<usize> {
        let after = self.members.partition_point(|it| it.start <= offset);
        after
            .checked_sub(1)
            .filter(|position| offset <= self.members[*position].value.end)
    }

    /// Whether it has an anchor, or something inside it has.
    pub fn defines_anchors(&self) -> bool {
        self.is_anchored || self.members.iter().any(|it| it.value.defines_anchors())
    }
}

impl Outline {
    /// `None` if the parser refuses the text.
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = Reader {
            text,
            events: Parser::new_from_str(text),
            cursor: 0,
            comments: Vec::new(),
        };
        let mut documents = Vec::new();
        loop {
            match reader.next()? {
                (Event::StreamEnd { .. }, _) => break,
                (Event::DocumentStart { .. }, _) => {
                    reader.skip_document_markers();
                    let first = reader.next()?;
                    documents.push(reader.part(first, reader.cursor, false)?);
                }
                _ => {}
            }
        }
        reader.skip_document_markers();
        Some(Self {
            text: text.to_owned(),
            documents,
            comments: reader.comments,
        })
    }

    /// The document that has this offset in it.
    pub fn document_at(&self, offset: usize) -> Option<&Part> {
        self.documents.iter().find(|document| {
            document.form != Form::Scalar && (document.start..=document.end).contains(&offset)
        })
    }

    /// A part as it is written.
    pub fn source_of(&self, part: &Part) -> &str {
        self.text.get(part.start..part.end).unwrap_or_default()
    }
}

struct Reader<'t> {
    text: &'t str,
    events: Parser<'t, StrInput<'t>>,
    /// Everything before it has been read.
    cursor: usize,
    comments: Vec<Range<usize>>,
}

/// How far it is to the end of the line.
fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

impl<'t> Reader<'t> {
    fn next(&mut self) -> Option<(Event<'t>, Span)> {
        self.events.next()?.ok()
    }

    fn rest(&self) -> &'t str {
        self.text.get(self.cursor..).unwrap_or_default()
    }

    /// Goes past blanks and comments.
    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest().trim_start_matches([' ', '\t', '\n', '\r']);
            self.cursor = self.text.len() - rest.len();
            if !rest.starts_with('#') {
                return;
            }
            let end = self.cursor + line_length(rest);
            self.comments.push(self.cursor..end);
            self.cursor = end;
        }
    }

    /// Goes past `sign` if it comes next, and returns where it was.
    fn take(&mut self, sign: char) -> Option<usize> {
        self.skip_blanks();
        let at = self.cursor;
        self.rest().strip_prefix(sign)?;
        self.cursor += 1;
        Some(at)
    }

    fn skip_document_markers(&mut self) {
        loop {
            self.skip_blanks();
            let rest = self.rest();
            if rest.starts_with("---") || rest.starts_with("...") {
                self.cursor += 3;
            } else if rest.starts_with('%') {
                self.cursor += line_length(rest);
            } else {
                return;
            }
        }
    }

    /// Goes past `count` anchors and tags.
    fn skip_properties(&mut self, count: usize) {
        for _ in 0..count {
            self.skip_blanks();
            let rest = self.rest();
            let is_end = |c: char| c.is_whitespace() || ",[]{}".contains(c);
            self.cursor += rest.find(is_end).unwrap_or(rest.len());
        }
    }

    /// The part that starts with `first`. The cursor is just behind what leads to it.
    fn part(&mut self, first: (Event<'t>, Span), holder: usize, is_in_flow: bool) -> Option<Part> {
        let lead = self.cursor;
        self.skip_blanks();
        let mut part = Part {
            form: Form::Alias,
            lead,
            start: self.cursor,
            end: lead,
            is_anchored: false,
            is_flow: false,
            is_in_flow,
            holder,
            value: Name::default(),
            members: Vec::new(),
        };
        let (event, span) = first;
        let (form, anchor_id, has_tag) = match &event {
            Event::Scalar { anchor_id, tag, .. } => (Form::Scalar, *anchor_id, tag.is_some()),
            Event::SequenceStart { anchor_id, tag, .. } => (Form::List, *anchor_id, tag.is_some()),
            Event::MappingStart { anchor_id, tag, .. } => (Form::Map, *anchor_id, tag.is_some()),
            _ => (Form::Alias, 0, false),
        };
        (part.form, part.is_anchored) = (form, anchor_id != 0);
        let properties = usize::from(part.is_anchored) + usize::from(has_tag);
        self.skip_properties(properties);
        if properties > 0 {
            part.end = self.cursor;
        }
        match event {
            Event::Scalar { value, style, .. } => {
                part.end = self.scalar_end(style, span)?.unwrap_or(part.end);
                part.start = part.start.min(part.end);
                part.value = Name::from(&*value);
            }
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                part.is_flow = style == StructureStyle::Flow;
                self.members(&mut part)?;
            }
            _ => part.end = span.byte_range()?.end,
        }
        self.cursor = self.cursor.max(part.end);
        Some(part)
    }

    /// The inner `None` is for a scalar that is not written at all, as in `key:` or `key: !LAN`.
    fn scalar_end(&mut self, style: ScalarStyle, span: Span) -> Option<Option<usize>> {
        let range = span.byte_range()?;
        if !matches!(
            style,
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }
        ) {
            let is_unwritten = matches!(style, ScalarStyle::Plain { implicit: true, .. });
            return Some((!is_unwritten).then_some(range.end));
        }
        self.skip_blanks();
        let header = &self.rest()[..line_length(self.rest())];
        let header_end = self.cursor + header.len();
        if let Some(hash) = header.find('#') {
            self.comments.push(self.cursor + hash..header_end);
        }
        let body = self.text.get(header_end..range.end.max(header_end))?;
        // With `|+` the blank lines at the end are a part of the value.
        let keeps_blank_lines = header.split('#').next()?.contains('+');
        let length = match body.rfind('\n') {
            Some(last) if keeps_blank_lines && body[last..].trim().is_empty() => {
                last - usize::from(body[..last].ends_with('\r'))
            }
            _ => {
                let filled = body.trim_end().len();
                filled + line_length(&body[filled..])
            }
        };
        Some(Some(header_end + length))
    }

    fn members(&mut self, part: &mut Part) -> Option<()> {
        let [opening, closing] = match part.form {
            Form::List => ['[', ']'],
            _ => ['{', '}'],
        };
        // `[a: b]` holds a mapping with no braces.
        let has_brackets = part.is_flow && self.take(opening).is_some();
        loop {
            let next = self.next()?;
            if matches!(next.0, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                break;
            }
            self.skip_blanks();
            let start = self.cursor;
            let (key, value) = if part.form == Form::Map {
                if self.rest().starts_with("? ") {
                    self.cursor += 1;
                }
                let key = self.part(next, start, part.is_flow)?.value;
                self.take(':');
                let first = self.next()?;
                (key, self.part(first, start, part.is_flow)?)
            } else {
                if !part.is_flow {
                    self.take('-')?;
                }
                (Name::default(), self.part(next, start, part.is_flow)?)
            };
            part.end = value.end;
            part.members.push(Member {
                start,
                key,
                value,
                comma: if has_brackets { self.take(',') } else { None },
            });
        }
        if has_brackets {
            part.end = self.take(closing)? + 1;
        }
        Some(())
    }
}
