//! VIEWS.

use sinter_catalog::{CheckOption, View};

use super::declaration::*;
use super::{CATALOG, ListedTable, Listing};
use crate::report::yes_or_no;

system_table! {
    VIEWS for (view, is_shown) in views {
        TABLE_CATALOG: NAME => CATALOG;
        TABLE_SCHEMA: DATABASE => view.database.as_str();
        TABLE_NAME: TABLE => view.name.as_str();
        VIEW_DEFINITION: LONGTEXT.or_null() => if is_shown { view.query.as_str() } else { "" };
        CHECK_OPTION: one_of(&["NONE", "LOCAL", "CASCADED"]).or_null() =>
            view.check_option.map_or("NONE", CheckOption::name);
        IS_UPDATABLE: one_of(&["NO", "YES"]).or_null() => yes_or_no(view.is_updatable);
        DEFINER: exact(288).or_null() => format!("{}@{}", view.definer.user, view.definer.host);
        SECURITY_TYPE: exact(7).or_null() => view.security();
        CHARACTER_SET_CLIENT: WORD => view.client_charset.as_str();
        COLLATION_CONNECTION: WORD => view.collation.name();
    }
}

/// Each with whether the session may see its query.
fn views<'a>(listing: &'a Listing) -> impl Iterator<Item = (&'a View, bool)> {
    let views = listing.tables().into_iter().filter_map(ListedTable::view);
    views.map(|view| (&**view, listing.shows_definition(view)))
}
