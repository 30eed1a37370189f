//! A safe face on libyaml's event parser.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use libyaml_rs as sys;

use crate::document::{Span, Style, ValueKind};

pub(super) enum Event<'e> {
    Scalar {
        properties: Properties<'e>,
        style: Style,
        text: &'e str,
    },
    Open {
        properties: Properties<'e>,
        kind: ValueKind,
        is_flow: bool,
    },
    Close,
    Alias(&'e str),
    /// The start of the stream or of a document.
    Start,
    /// The end of the stream or of a document.
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Properties<'e> {
    pub anchor: Option<&'e str>,
    pub tag: Option<&'e str>,
}

/// A syntax error in libyaml's words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Problem {
    pub text: &'static str,
    pub offset: usize,
    /// What was being read, and where that starts.
    pub context: &'static str,
    pub context_offset: usize,
}

pub(super) struct Parser<'s> {
    /// Points into itself, so it lives on the heap behind a raw pointer and never moves.
    raw: *mut sys::yaml_parser_t,
    /// The latest event, which owns the strings that `next` lends.
    event: Option<sys::yaml_event_t>,
    source: PhantomData<&'s [u8]>,
}

impl<'s> Parser<'s> {
    pub fn new(source: &'s [u8]) -> Self {
        let raw = Box::into_raw(Box::<sys::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: `raw` has room for a parser. Initialising fills it and cannot fail, since libyaml-rs aborts when
        // memory runs out. `source` outlives the parser.
        unsafe {
            let _ = sys::yaml_parser_initialize(raw);
            sys::yaml_parser_set_encoding(raw, sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(raw, source.as_ptr(), source.len() as u64);
        }
        Self { raw, event: None, source: PhantomData }
    }

    pub fn next(&mut self) -> Result<(Event<'_>, Span), Problem> {
        self.release_event();
        let mut event = MaybeUninit::uninit();
        // SAFETY: the parser is initialised, and it fills the event when it succeeds.
        let event = unsafe {
            if sys::yaml_parser_parse(self.raw, event.as_mut_ptr()).fail {
                return Err(self.problem());
            }
            self.event.insert(event.assume_init())
        };
        let span = Span::new(event.start_mark.index as usize, event.end_mark.index as usize);
        // SAFETY: each arm reads the member of the union that the type names. Its strings live until the event is
        // released, which needs `self` back.
        let event = unsafe {
            let properties =
                |anchor: *mut u8, tag: *mut u8| Properties { anchor: text(anchor.cast()), tag: text(tag.cast()) };
            match event.type_ {
                sys::YAML_SCALAR_EVENT => {
                    let scalar = event.data.scalar;
                    let style = match scalar.style {
                        sys::YAML_SINGLE_QUOTED_SCALAR_STYLE | sys::YAML_DOUBLE_QUOTED_SCALAR_STYLE => Style::Quoted,
                        sys::YAML_LITERAL_SCALAR_STYLE | sys::YAML_FOLDED_SCALAR_STYLE => Style::Block,
                        _ => Style::Plain,
                    };
                    let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                    let text = std::str::from_utf8(bytes).unwrap_or_default();
                    Event::Scalar { properties: properties(scalar.anchor, scalar.tag), style, text }
                }
                sys::YAML_SEQUENCE_START_EVENT => {
                    let start = event.data.sequence_start;
                    let is_flow = start.style == sys::YAML_FLOW_SEQUENCE_STYLE;
                    Event::Open { properties: properties(start.anchor, start.tag), kind: ValueKind::Array, is_flow }
                }
                sys::YAML_MAPPING_START_EVENT => {
                    let start = event.data.mapping_start;
                    let is_flow = start.style == sys::YAML_FLOW_MAPPING_STYLE;
                    Event::Open { properties: properties(start.anchor, start.tag), kind: ValueKind::Object, is_flow }
                }
                sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT => Event::Close,
                sys::YAML_ALIAS_EVENT => Event::Alias(text(event.data.alias.anchor.cast()).unwrap_or_default()),
                sys::YAML_STREAM_START_EVENT | sys::YAML_DOCUMENT_START_EVENT => Event::Start,
                _ => Event::End,
            }
        };
        Ok((event, span))
    }

    fn problem(&self) -> Problem {
        // SAFETY: the parser is initialised, and its messages are null or static.
        unsafe {
            let parser = &*self.raw;
            let is_unreadable = parser.error == sys::YAML_READER_ERROR;
            Problem {
                text: text(parser.problem.cast()).unwrap_or_default(),
                offset: if is_unreadable { parser.problem_offset } else { parser.problem_mark.index } as usize,
                context: text(parser.context.cast()).unwrap_or_default(),
                context_offset: parser.context_mark.index as usize,
            }
        }
    }

    fn release_event(&mut self) {
        if let Some(mut event) = self.event.take() {
            // SAFETY: the parser made this event, and taking it means that it is released once.
            unsafe { sys::yaml_event_delete(&raw mut event) }
        }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        self.release_event();
        // SAFETY: `new` boxed and initialised the parser, and nothing uses it after this.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<sys::yaml_parser_t>>()));
        }
    }
}

/// # Safety
/// `pointer` is null, or a C string that lives for `'a`.
unsafe fn text<'a>(pointer: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str().unwrap_or_default())
}
