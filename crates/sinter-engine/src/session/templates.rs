//! The parses and plans of text statements that differ only in their values.

use std::rc::Rc;

use foldhash::HashMap;
use sinter_sql::ast::Statement;
use sinter_sql::{Dialect, Parser, Template};
use sinter_types::{Charset, DataType, Result, ResultSink, Value, heap};

use super::Session;
use super::plan_cache::PlanCache;
use super::prepared::PARAMETER_LENGTH;
use super::request::Request;
use crate::program::Parameters;

/// Of one session. When there are as many, all are forgotten.
const MAX_TEMPLATES: usize = 128;

#[derive(Default)]
pub struct Templates {
    /// By text. `None` if it does not parse, as where a value is no expression.
    known: HashMap<Vec<u8>, Option<Rc<Known>>>,
    /// What they were read in.
    setting: (Dialect, Option<String>),
    /// Kept for their capacity.
    last: (Template, Vec<DataType>),
}

struct Known {
    statement: Statement,
    shape: Vec<u8>,
    cache: PlanCache,
}

impl Templates {
    fn find(&mut self, template: &Template) -> Option<Rc<Known>> {
        if let Some(known) = self.known.get(&template.text) {
            return known.clone();
        }
        if self.known.len() >= MAX_TEMPLATES || !heap::is_plentiful() {
            self.known.clear();
        }
        let known = Known::parse(&template.text, self.setting.0).map(Rc::new);
        self.known.insert(template.text.clone(), known.clone());
        known
    }
}

impl Known {
    fn parse(text: &[u8], dialect: Dialect) -> Option<Self> {
        let mut parser = Parser::new(text, dialect);
        let (parsed, mut shape) = (parser.next_statement().ok()?, Vec::new());
        sinter_sql::write_shape(&text[parsed.span], dialect.sql_mode, &mut shape);
        Some(Self { statement: parsed.statement, shape, cache: PlanCache::default() })
    }
}

impl Session<'_> {
    /// `None` if the statement has no template, and has not been run.
    pub(super) fn query_by_template(
        &mut self,
        sql: &[u8],
        sink: &mut dyn ResultSink,
    ) -> Option<Result<()>> {
        let (dialect, collation) =
            (self.state.dialect(true), self.state.settings().connection_collation);
        if collation.charset() != Charset::Utf8mb4 {
            return None;
        }
        let templates = &mut self.templates;
        if (dialect, &self.state.database) != (templates.setting.0, &templates.setting.1) {
            templates.setting = (dialect, self.state.database.clone());
            templates.known.clear();
        }
        templates.last.0.read(sql, dialect)?;
        let (template, mut types) = std::mem::take(&mut templates.last);
        let outcome = templates.find(&template).map(|known| {
            // A plan serves the same types. Whether text is ASCII is all else that binding goes by.
            types.clear();
            types.extend(template.values.iter().map(|value| match value {
                Value::Text(text) => {
                    DataType::varchar(PARAMETER_LENGTH - u32::from(text.is_ascii()), collation)
                }
                Value::Decimal(number) => DataType::decimal(65, number.scale()),
                _ => DataType::BIGINT,
            }));
            let request = Request {
                parameters: Parameters {
                    values: &template.values,
                    types: &types,
                    are_stand_ins: true,
                },
                cache: Some(&known.cache),
                shape: Some(&known.shape),
                ..Request::new(&known.statement, sql.trim_ascii())
            };
            self.answer(request, sink, false)
        });
        self.templates.last = (template, types);
        outcome
    }
}
