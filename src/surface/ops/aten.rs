//! PyTorch's `native_functions.yaml`: entries with `func: name.overload(args) -> returns`.

use std::collections::BTreeMap;

use super::arguments::{Source, is_name_letter, type_and_name};
use super::{Declaration, Op, Output};
use crate::config::detect::OpFile;
use crate::error::Result;
use crate::surface::{Aside, lists};
use crate::yaml::Node;

pub(super) fn read(source: &Source<'_>, file: &OpFile, entry: &Node<'_>) -> Result<Op> {
    const FORM: &str = "write `func: name.overload(arguments) -> returns`";
    let mut keys: BTreeMap<&str, &Node<'_>> = entry.pairs().into_iter().collect();
    let sites = keys.iter().map(|(key, node)| ((*key).to_owned(), source.site(node.range.clone()))).collect();
    let node =
        keys.remove("func").ok_or_else(|| source.error(entry, "this entry has no `func`").help(FORM))?;
    let invalid = || source.error(node, "this schema is malformed").help(FORM);

    let schema = node.text().ok_or_else(invalid)?;
    let (name, rest) = schema.split_at(schema.find('(').ok_or_else(invalid)?);
    let (name, (args, rest)) = (name.trim(), lists::leading_group(rest).ok_or_else(invalid)?);
    let returns = rest.strip_prefix("->").ok_or_else(invalid)?.trim();
    if name.is_empty() || !name.chars().all(|letter| is_name_letter(letter) || matches!(letter, '.' | ':')) {
        return Err(invalid());
    }
    let output = |item: &str| {
        let (ty, name) = type_and_name(item).ok_or_else(invalid)?;
        let name = (!name.is_empty()).then(|| name.to_owned());
        Ok(Output { ty: source.canonical_type(ty), name, optional: false, intermediate: false })
    };
    let declaration = Declaration {
        name: name.to_owned(),
        signature: source.arguments(node, args)?,
        outputs: lists::bracketed(returns, '(')
            .unwrap_or_else(|| vec![returns])
            .into_iter()
            .map(output)
            .collect::<Result<_>>()?,
        site: Aside(source.site(node.range.start..node.range.start + name.len())),
    };

    let mut op = Op::new(declaration, file);
    let module = keys.remove("python_module").and_then(Node::text);
    let variants = keys.remove("variants").map_or_else(|| vec!["function"], Node::names);
    let describe = |variant: &str| match module {
        Some(module) if variant == "function" => format!("function in {module}"),
        _ => variant.to_owned(),
    };
    op.variants = variants.into_iter().map(describe).collect();
    op.implementation = keys.into_iter().map(|(key, node)| (key.to_owned(), node.canonical())).collect();
    op.keys = Aside(sites);
    Ok(op)
}
