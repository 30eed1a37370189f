//! Replacing aliases and merge keys by copies of what they name.

use foldhash::{HashMap, HashMapExt};

use super::error::Fault;
use super::limits::{self, AliasBudget};
use super::{Builder, Node, NodeId, Tree, ValueKind};

/// The nodes of a freshly parsed tree that stand for others, in document order.
#[derive(Default)]
pub(super) struct References {
    /// Each alias and its anchor.
    pub aliases: Vec<(NodeId, NodeId)>,
    pub merge_keys: Vec<NodeId>,
}

impl References {
    pub fn is_empty(&self) -> bool {
        self.aliases.is_empty() && self.merge_keys.is_empty()
    }
}

/// A copy keeps the span of its original, since that is where a mistake in it is mended.
pub(super) fn expand(written: Tree, references: &References) -> Result<Tree, Fault> {
    let (mut tree, is_contested) = expand_with(&written, references, false)?;
    if is_contested {
        tree.with_own_keys_first = Some(expand_with(&written, references, true)?.0.into());
    }
    Ok(tree)
}

fn expand_with(written: &Tree, references: &References, puts_own_keys_first: bool) -> Result<(Tree, bool), Fault> {
    let (builder, budget) = (Builder::starting_at(written.origin()), AliasBudget::default());
    let mut expander = Expander { references, builder, budget, puts_own_keys_first, is_contested: false };
    expander.write(Reached { node: written.root(), alias: None })?;
    let mut builder = expander.builder;
    (builder.tree.source, builder.tree.rewritten) = (written.source.clone(), written.rewritten.clone());
    Ok((builder.finish(), expander.is_contested))
}

/// A node, and the offset of the outermost alias that led to it.
#[derive(Clone, Copy)]
struct Reached<'t> {
    node: Node<'t>,
    alias: Option<usize>,
}

impl<'t> Reached<'t> {
    fn child(self, node: Node<'t>) -> Self {
        Self { node, ..self }
    }

    fn offset(self) -> usize {
        self.alias.unwrap_or(self.node.span().start as usize)
    }
}

struct Entry<'t> {
    key: Reached<'t>,
    value: Node<'t>,
    /// Written in the mapping itself and not copied, so that a repeat of it is to be reported here.
    is_own: bool,
}

struct Expander<'r> {
    references: &'r References,
    builder: Builder,
    budget: AliasBudget,
    /// As YAML has it. For kubectl the last entry wins, even a merged one over the mapping's own.
    puts_own_keys_first: bool,
    /// A `<<` stands after another key, so that this may matter.
    is_contested: bool,
}

impl Expander<'_> {
    fn write(&mut self, reached: Reached<'_>) -> Result<(), Fault> {
        let reached = self.follow(reached)?;
        let node = reached.node;
        self.count(reached)?;
        self.write_head(reached)?;
        match node.kind() {
            ValueKind::Array => node.items().try_for_each(|item| self.write(reached.child(item)))?,
            ValueKind::Object => self.write_entries(reached)?,
            _ => return Ok(()),
        }
        self.builder.close();
        Ok(())
    }

    /// Writes a scalar, or opens a collection.
    fn write_head(&mut self, reached: Reached<'_>) -> Result<(), Fault> {
        let node = reached.node;
        if !node.is_collection() {
            let slot = node.slot();
            let text = slot.text_span();
            self.builder.push(slot.kind, slot.style, text, slot.is_rewritten, node.span());
        } else if self.builder.depth() < limits::DEPTH {
            self.builder.open(node.kind(), node.span());
        } else {
            return Err(limits::too_deep(reached.offset()));
        }
        if let Some(tag) = node.tag() {
            self.builder.tag(tag);
        }
        Ok(())
    }

    /// Of entries with one key the last wins.
    fn write_entries(&mut self, mapping: Reached<'_>) -> Result<(), Fault> {
        let mut entries = Vec::with_capacity(mapping.node.len());
        self.gather(mapping, 0, &mut entries)?;
        let mut winners = HashMap::new();
        if entries.iter().any(|entry| !entry.is_own) {
            winners.extend(entries.iter().enumerate().map(|(index, entry)| (entry.key.node.text(), index)));
        }
        for (index, entry) in entries.iter().enumerate() {
            let winner = winners.get(entry.key.node.text()).copied().unwrap_or(index);
            if winner == index || (entry.is_own && entries[winner].is_own) {
                self.write_head(entry.key)?;
                self.write(entry.key.child(entry.value))?;
            }
        }
        Ok(())
    }

    /// Lists the entries of `mapping` and of all that it merges, weakest first.
    fn gather<'t>(&mut self, mapping: Reached<'t>, depth: usize, entries: &mut Vec<Entry<'t>>) -> Result<(), Fault> {
        if depth > limits::DEPTH {
            return Err(limits::too_deep(mapping.offset()));
        }
        let merge_keys = &self.references.merge_keys;
        let is_own = |(key, _): &(Node<'_>, _)| merge_keys.binary_search(&key.id).is_err();
        let mut pairs: Vec<_> = mapping.node.written_pairs().collect();
        self.is_contested |= !pairs.is_sorted_by_key(is_own);
        if self.puts_own_keys_first {
            pairs.sort_by_key(is_own);
        }
        for (key, value) in pairs {
            self.count(mapping.child(key))?;
            if is_own(&(key, value)) {
                entries.push(Entry { key: mapping.child(key), value, is_own: depth == 0 && mapping.alias.is_none() });
                continue;
            }
            let sources = if value.kind() == ValueKind::Array { value.items().collect() } else { vec![value] };
            for source in sources.into_iter().rev() {
                let merged = self.follow(mapping.child(source))?;
                self.count(merged)?;
                if merged.node.kind() != ValueKind::Object {
                    return Err(Fault::new(source.span().start as usize, "`<<` can only merge mappings")
                        .help("write `<<: *name` or `<<: [*first, *second]`, where each anchor names a mapping"));
                }
                self.gather(merged, depth + 1, entries)?;
            }
        }
        Ok(())
    }

    /// What an alias names; any other node is itself.
    fn follow<'t>(&mut self, reached: Reached<'t>) -> Result<Reached<'t>, Fault> {
        let (node, aliases) = (reached.node, &self.references.aliases);
        let Ok(found) = aliases.binary_search_by_key(&node.id, |&(alias, _)| alias) else { return Ok(reached) };
        let target = node.tree.node(aliases[found].1);
        if node.id < target.slot().next {
            return Err(Fault::new(node.span().start as usize, "this alias stands inside the value that it names"));
        }
        self.count(reached)?;
        Ok(Reached { node: target, alias: Some(reached.offset()) })
    }

    fn count(&mut self, Reached { node, alias }: Reached<'_>) -> Result<(), Fault> {
        match alias {
            Some(offset) => {
                return self.budget.count_aliased(node.text().len() + node.tag().map_or(0, str::len), offset);
            }
            None => self.budget.count_written(),
        }
        Ok(())
    }
}
