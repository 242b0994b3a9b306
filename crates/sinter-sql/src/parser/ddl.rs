//! CREATE, ALTER, DROP and RENAME: the choice of object, and databases and views.

use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::Parser;
use crate::ast::{
    AlterAction, CheckOption, CreateView, Ddl, Encoding, FeedAction, Statement, ViewAlgorithm,
    ViewMode,
};
use crate::errors;

impl From<Ddl> for Statement {
    fn from(ddl: Ddl) -> Self {
        Self::Ddl(Box::new(ddl))
    }
}

impl Parser<'_> {
    pub(super) fn if_exists(&mut self) -> Result<bool> {
        self.eat_phrase("IF EXISTS")
    }

    pub(super) fn if_not_exists(&mut self) -> Result<bool> {
        self.eat_phrase("IF NOT EXISTS")
    }

    /// Fails at the kinds of object that Sinter lacks.
    pub(super) fn refuse_missing_objects(&self) -> Result<()> {
        self.refuse(&["PROCEDURE", "FUNCTION", "AGGREGATE"], "stored programs")?;
        self.refuse(&["TRIGGER"], "triggers")?;
        self.refuse(&["EVENT"], "events")?;
        self.refuse(&["ROLE"], "roles")?;
        self.refuse(&["SPATIAL"], "spatial types")?;
        self.refuse(&["TABLESPACE", "UNDO", "LOGFILE"], "tablespaces")?;
        self.refuse(&["RESOURCE"], "resource groups")?;
        self.refuse(&["SERVER"], "foreign servers")?;
        self.refuse(&["INSTANCE"], "ALTER INSTANCE")
    }

    /// What follows CREATE.
    pub(super) fn create(&mut self) -> Result<Statement> {
        let ddl = match self.token.spelling {
            "USER" => {
                self.advance();
                return self.create_user();
            }
            "FEED" => {
                self.advance();
                return self.create_feed();
            }
            "DATABASE" | "SCHEMA" => {
                self.advance();
                let (if_not_exists, name) = (self.if_not_exists()?, self.database_name()?);
                Ddl::CreateDatabase { name, if_not_exists, encoding: self.database_options()? }
            }
            "TABLE" | "TEMPORARY" => Ddl::CreateTable(self.create_table()?),
            "SEQUENCE" => {
                self.advance();
                Ddl::CreateTable(self.create_sequence()?)
            }
            "INDEX" | "UNIQUE" | "FULLTEXT" | "SEARCH" => Ddl::AlterTable(self.create_index()?),
            _ => {
                let replace = self.eat_phrase("OR REPLACE")?;
                self.view(if replace { ViewMode::CreateOrReplace } else { ViewMode::Create })?
            }
        };
        Ok(ddl.into())
    }

    /// What follows ALTER.
    pub(super) fn alter(&mut self) -> Result<Statement> {
        if self.eat("USER") {
            return self.alter_user();
        }
        let ddl = if self.eat("TABLE") {
            Ddl::AlterTable(self.alter_table()?)
        } else if self.eat("SEQUENCE") {
            Ddl::AlterSequence(self.alter_sequence()?)
        } else if self.eat_any(&["DATABASE", "SCHEMA"]) {
            let name = self.at_name().then(|| self.database_name()).transpose()?;
            if self.at_statement_end() {
                return Err(self.unexpected());
            }
            Ddl::AlterDatabase { name, encoding: self.database_options()? }
        } else {
            self.view(ViewMode::Alter)?
        };
        Ok(ddl.into())
    }

    /// What follows DROP.
    pub(super) fn drop(&mut self) -> Result<Statement> {
        self.refuse_missing_objects()?;
        if self.eat("USER") {
            return self.drop_user();
        }
        if self.eat("FEED") {
            let if_exists = self.if_exists()?;
            return self.feed(FeedAction::Drop { if_exists });
        }
        if self.at("PREPARE") {
            return self.deallocate();
        }
        let ddl = if self.eat_any(&["DATABASE", "SCHEMA"]) {
            Ddl::DropDatabase { if_exists: self.if_exists()?, name: self.database_name()? }
        } else if self.eat("INDEX") {
            let action = AlterAction::DropIndex(self.name()?);
            self.expect("ON")?;
            let table = self.table_name()?;
            Ddl::AlterTable(self.index_alteration(table, action)?)
        } else if self.eat("SEQUENCE") {
            Ddl::DropSequences {
                if_exists: self.if_exists()?,
                sequences: self.list(Self::table_name)?,
            }
        } else if self.eat("VIEW") {
            let (if_exists, views) = (self.if_exists()?, self.list(Self::table_name)?);
            self.skip_drop_behaviour();
            Ddl::DropViews { views, if_exists }
        } else {
            let temporary = self.eat("TEMPORARY");
            self.expect_tables()?;
            let (if_exists, tables) = (self.if_exists()?, self.list(Self::table_name)?);
            self.skip_drop_behaviour();
            Ddl::DropTables { tables, if_exists, temporary }
        };
        Ok(ddl.into())
    }

    /// MySQL gives neither word a meaning.
    pub(super) fn skip_drop_behaviour(&mut self) {
        self.eat_any(&["RESTRICT", "CASCADE"]);
    }

    /// What follows RENAME.
    pub(super) fn rename(&mut self) -> Result<Statement> {
        if self.eat("USER") {
            return self.rename_user();
        }
        self.expect_tables()?;
        Ok(Ddl::RenameTables(self.renamings(Self::table_name)?).into())
    }

    pub(super) fn renamings<T>(&mut self, name: fn(&mut Self) -> Result<T>) -> Result<Vec<(T, T)>> {
        self.list(|parser| parser.renaming(name))
    }

    /// `old TO new`
    pub(super) fn renaming<T>(&mut self, name: fn(&mut Self) -> Result<T>) -> Result<(T, T)> {
        let old = name(self)?;
        self.expect("TO")?;
        Ok((old, name(self)?))
    }

    /// What follows TRUNCATE.
    pub(super) fn truncate(&mut self) -> Result<Statement> {
        self.eat("TABLE");
        Ok(Ddl::Truncate(self.table_name()?).into())
    }

    fn database_options(&mut self) -> Result<Encoding> {
        let mut encoding = Encoding::default();
        while self.eat_encoding_option(&mut encoding)? {}
        self.refuse(&["READ"], "read-only databases")?;
        Ok(encoding)
    }

    /// One of the options that databases and tables share.
    pub(super) fn eat_encoding_option(&mut self, encoding: &mut Encoding) -> Result<bool> {
        let after_default = self.eat("DEFAULT");
        if self.eat_charset_keyword() {
            self.eat("=");
            let charset = self.charset()?;
            if let Some(other) = encoding.charset.replace(charset).filter(|&it| it != charset) {
                let clause = |charset| format!("CHARACTER SET {charset}");
                return Err(errors::conflicting_declarations(clause(other), clause(charset)));
            }
        } else if self.eat("COLLATE") {
            self.eat("=");
            encoding.collation = Some(self.collation()?);
        } else if self.eat("ENCRYPTION") {
            self.eat("=");
            if !self.string()?.eq_ignore_ascii_case("N") {
                return Err(unsupported("ENCRYPTION"));
            }
        } else {
            return if after_default { Err(self.unexpected()) } else { Ok(false) };
        }
        Ok(true)
    }

    /// What follows `CREATE [OR REPLACE]` or ALTER, when nothing else fits.
    fn view(&mut self, mode: ViewMode) -> Result<Ddl> {
        use ViewAlgorithm::{Merge, TempTable, Undefined};
        let algorithm = self.after("ALGORITHM =", |parser| {
            parser.choice(&[("UNDEFINED", Undefined), ("MERGE", Merge), ("TEMPTABLE", TempTable)])
        })?;
        let definer = self.after("DEFINER =", Self::account)?;
        let invoker_rights = self.eat_phrase("SQL SECURITY")?
            && self.choice(&[("DEFINER", false), ("INVOKER", true)])?;
        self.refuse_missing_objects()?;
        self.expect("VIEW")?;
        let (name, columns) = (self.table_name()?, self.optional_names()?);
        self.expect("AS")?;
        let query = *self.query()?;
        let check_option = self.after("WITH", |parser| {
            let local = !parser.eat("CASCADED") && parser.eat("LOCAL");
            parser.expect("CHECK OPTION")?;
            Ok(if local { CheckOption::Local } else { CheckOption::Cascaded })
        })?;
        Ok(Ddl::CreateView(CreateView {
            name,
            mode,
            algorithm: algorithm.unwrap_or(Undefined),
            definer,
            invoker_rights,
            columns,
            query,
            check_option,
        }))
    }
}
