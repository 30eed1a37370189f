//! Any YAML document, through libyaml.

use super::libyaml::{Event, Parser};
use crate::document::compose::{Composer, Text};
use crate::document::error::Fault;
use crate::document::{Position, Tree};

pub(super) fn parse(source: &str, origin: Position) -> Result<Tree, Fault> {
    let mut parser = Parser::new(source.as_bytes());
    let mut composer = Composer::new(source, origin);
    loop {
        let (event, span) = parser.next().map_err(|problem| Fault::new(problem.offset, problem.text))?;
        if let Event::Scalar { properties, .. } | Event::Open { properties, .. } = &event
            && let Some(anchor) = properties.anchor
        {
            composer.anchor(anchor);
        }
        match event {
            Event::Start => {}
            Event::End => return composer.finish(),
            Event::Alias(name) => composer.alias(name, span)?,
            Event::Scalar { properties, style, text } => match properties.tag {
                Some(tag) => composer.tagged_scalar(tag, style, Text::Rewritten(text), span)?,
                None => composer.scalar(style, Text::Rewritten(text), span),
            },
            Event::Open { .. } if composer.expects_key() => {
                return Err(Fault::new(span.start as usize, "a key must be text, not a list or a mapping"));
            }
            Event::Open { properties, kind, .. } => {
                composer.open(kind, span.start as usize)?;
                composer.tag(properties.tag.unwrap_or_default());
            }
            Event::Close if span.start == span.end => composer.close(),
            Event::Close => composer.close_at(span.end as usize),
        }
    }
}
