//! CREATE, ALTER and DROP VIEW.

mod canonical;

use sinter_catalog::{AccountName, Catalog, CheckOption, View, ViewAlgorithm};
use sinter_sql::ast::{self, CreateView, QueryBody, SelectItem, TableName, ViewMode};
use sinter_types::Result;

use self::canonical::Rewriter;
use super::change::Change;
use super::column::check_column_name;
use super::errors;
use crate::bind::{Binder, is_mergeable};
use crate::errors::wrong_kind;
use crate::state::State;
use crate::table_name::FullName;

pub fn create(creation: &CreateView, change: &Change) -> Result<()> {
    let state = change.state;
    let name = FullName::permanent(&creation.name, state)?;
    let (_claim, catalog) = change.claim_tables([name])?;
    name.require_database(&catalog)?;
    Binder::new(state, &catalog, &[]).check_view_query(creation)?;
    let old = name.find_view(&catalog);
    match creation.mode {
        ViewMode::Create if name.is_taken(&catalog) => {
            return Err(errors::table_exists(name.table));
        }
        _ if name.find(&catalog).is_some() => return Err(wrong_kind(name, "VIEW")),
        ViewMode::Alter if old.is_none() => return Err(name.unknown()),
        _ => {}
    }
    creation.columns.iter().try_for_each(|column| check_column_name(column))?;
    let canonical = |home| canonical_query(creation, home, &catalog, state);
    let ((query, _), (local_query, is_local)) = (canonical(None)?, canonical(Some(name.database))?);
    let mut edit = catalog.edit();
    let mut view = View {
        id: old.map_or_else(|| edit.new_view_id(), |old| old.id),
        database: name.database.to_owned(),
        name: name.table.to_owned(),
        query,
        local_query: is_local.then_some(local_query),
        column_names: creation.columns.clone(),
        algorithm: algorithm(creation, state),
        definer: definer(creation, &catalog, state),
        invoker_rights: creation.invoker_rights,
        check_option: creation.check_option.map(|option| match option {
            ast::CheckOption::Cascaded => CheckOption::Cascaded,
            ast::CheckOption::Local => CheckOption::Local,
        }),
        is_updatable: false,
        client_charset: state.settings().client_charset.name().to_owned(),
        collation: state.settings().connection_collation,
    };
    view.is_updatable = Binder::new(state, &catalog, &[]).check_new_view(&view)?;
    if view.check_option.is_some() && !view.is_updatable {
        return Err(errors::check_on_fixed_view(name));
    }
    edit.put_view(view);
    change.publish(edit)
}

/// The query's text, and whether it names no database but `home`.
fn canonical_query(
    creation: &CreateView,
    home: Option<&str>,
    catalog: &Catalog,
    state: &State,
) -> Result<(String, bool)> {
    let (mut query, mut rewriter) = (creation.query.clone(), Rewriter::new(state, catalog, home));
    rewriter.query(&mut query)?;
    name_columns(&mut query.body);
    Ok((query.to_string(), !rewriter.names_a_database))
}

/// An expression's text names its column, unless no column may have that name.
fn name_columns(body: &mut QueryBody) {
    match body {
        QueryBody::Select(select) => {
            for (number, item) in (1..).zip(&mut select.items) {
                if let SelectItem::Expr { name, .. } = item
                    && check_column_name(name).is_err()
                {
                    *name = format!("Name_exp_{number}");
                }
            }
        }
        QueryBody::Nested(query) => name_columns(&mut query.body),
        QueryBody::SetOperation { first, .. } => name_columns(first),
        QueryBody::Values(_) => {}
    }
}

fn algorithm(creation: &CreateView, state: &State) -> ViewAlgorithm {
    match creation.algorithm {
        ast::ViewAlgorithm::Undefined => ViewAlgorithm::Undefined,
        ast::ViewAlgorithm::TempTable => ViewAlgorithm::TempTable,
        ast::ViewAlgorithm::Merge if is_mergeable(&creation.query) => ViewAlgorithm::Merge,
        ast::ViewAlgorithm::Merge => {
            state.context.warn(errors::view_not_merged());
            ViewAlgorithm::Undefined
        }
    }
}

fn definer(creation: &CreateView, catalog: &Catalog, state: &State) -> AccountName {
    let name = state
        .identity
        .rights(catalog)
        .name_of(creation.definer.as_ref().unwrap_or(&ast::Account::Current));
    if catalog.account(&name).is_none() {
        state.context.note(crate::errors::unknown_definer(&name.user, &name.host));
    }
    name
}

pub fn drop(names: &[TableName], if_exists: bool, change: &Change) -> Result<()> {
    let names = names.iter().map(|name| FullName::permanent(name, change.state));
    let names = names.collect::<Result<Vec<_>>>()?;
    let (_claim, catalog) = change.claim_tables(names.iter().copied())?;
    if let Some(name) = names.iter().find(|name| name.find(&catalog).is_some()) {
        return Err(wrong_kind(name, "VIEW"));
    }
    if !change.has_some_to_drop(&names, if_exists, |name| name.find_view(&catalog).is_some())? {
        return Ok(());
    }
    let mut edit = catalog.edit();
    names
        .iter()
        .filter_map(|name| name.find_view(&catalog))
        .for_each(|view| edit.drop_view(view.id));
    change.publish(edit)
}
