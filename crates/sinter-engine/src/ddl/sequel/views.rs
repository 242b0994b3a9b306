//! Views on a follower. One that MySQL could not create is left out, because that would stop a replica.

use std::sync::Arc;

use sinter_catalog::{CatalogEdit, View};
use sinter_sql::quote_identifier;

use super::{Script, outcome_of, portable};
use crate::bind::{Binder, Findings};
use crate::ddl::show_create;

/// As a view's query has them.
const OWN_FUNCTIONS: [&str; 4] = ["lastval(", "nextval(", "setval(", "uuid_v7("];

impl Script<'_> {
    pub(super) fn drop_views(&mut self, edit: &CatalogEdit) {
        for old in edit.views().keys().filter_map(|&id| self.before.view_by_id(id)) {
            let (database, name) = (quote_identifier(&old.database), quote_identifier(&old.name));
            self.run_on_view(old, format!("DROP VIEW IF EXISTS {database}.{name}"));
        }
    }

    pub(super) fn create_views(&mut self, edit: &CatalogEdit) {
        // Accounts are not in the log, and a view whose definer is missing can be of no use.
        let views = edit.views().values().flatten();
        let mut views: Vec<_> = views.filter_map(|it| Some((self.views_within(it)?, it))).collect();
        views.sort_by_key(|(count, _)| *count);
        for (_, own) in views {
            let view = View { invoker_rights: true, local_query: None, ..View::clone(own) };
            self.run_on_view(own, show_create::view(&view, self.state));
        }
    }

    fn run_on_view(&mut self, view: &View, sql: String) {
        self.is_delicate = true;
        self.run(sql, &view.database, Vec::new(), false);
        if let Some(sinter_store::Sequel::Run(statement)) = self.sequels.last_mut() {
            statement.connection_collation = view.collation;
        }
    }

    /// How many it uses, which is more than any of those does. `None` if MySQL could not bind it.
    fn views_within(&self, view: &Arc<View>) -> Option<usize> {
        let bind = |catalog| {
            let as_session = Arc::new(View { invoker_rights: true, ..View::clone(view) });
            [&as_session, view].into_iter().find_map(|view| {
                let mut binder = Binder::new(self.state, catalog, &[]);
                binder.view_columns(view).ok().map(|_| binder.findings)
            })
        };
        let (Findings { tables, .. }, mut edit) = (bind(self.after)?, self.after.edit());
        for table in tables.iter().filter_map(|it| self.after.table_by_id(it.id)) {
            edit.put_table(portable::table(table).0);
        }
        let without_properties = outcome_of(edit).ok()?;
        let Findings { views, .. } = bind(&without_properties)?;
        let is_plain = |view: &Arc<View>| {
            let query = view.query.to_ascii_lowercase();
            !OWN_FUNCTIONS.iter().any(|name| query.contains(name))
        };
        views.iter().all(is_plain).then_some(views.len())
    }
}
