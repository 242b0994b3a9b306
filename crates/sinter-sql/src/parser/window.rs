//! Windows, and the functions that need one.

use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::Parser;
use crate::ast::{
    Expr, Frame, FrameBound, FrameUnits, Literal, Window, WindowCall, WindowFunction,
};
use crate::lexer::Kind;

impl Parser<'_> {
    /// What follows a window function's name.
    pub(super) fn window_call(&mut self, function: WindowFunction) -> Result<Expr> {
        let arguments = self.in_parentheses(|parser| parser.window_arguments(function))?;
        if function == WindowFunction::NthValue && self.eat("FROM") {
            self.refuse(&["LAST"], "FROM LAST")?;
            self.expect("FIRST")?;
        }
        if self.eat_phrase("IGNORE NULLS")? {
            return Err(unsupported("IGNORE NULLS"));
        }
        self.eat_phrase("RESPECT NULLS")?;
        self.expect("OVER")?;
        Ok(Expr::WindowCall(Box::new(WindowCall { function, arguments, window: self.window()? })))
    }

    fn window_arguments(&mut self, function: WindowFunction) -> Result<Vec<Expr>> {
        use WindowFunction::*;
        let mut arguments = Vec::new();
        match function {
            RowNumber | Rank | DenseRank | PercentRank | CumeDist => {}
            Ntile => arguments.push(self.stable_integer()?),
            FirstValue | LastValue => arguments.push(self.expr()?),
            NthValue => {
                arguments.push(self.expr()?);
                self.expect(",")?;
                arguments.push(self.expr()?);
            }
            Lag | Lead => {
                arguments.push(self.expr()?);
                if self.eat(",") {
                    arguments.push(self.stable_integer()?);
                    arguments.extend(self.after(",", Self::expr)?);
                }
            }
        }
        Ok(arguments)
    }

    /// A count that is the same for every row.
    fn stable_integer(&mut self) -> Result<Expr> {
        match self.token.kind {
            Kind::AtName => self.at_sign_name().map(Expr::UserVariable),
            _ if self.at("?") => self.parameter().map(Expr::Parameter),
            _ => Ok(Expr::Literal(Literal::Integer(self.unsigned()?))),
        }
    }

    /// What follows OVER.
    pub(super) fn window(&mut self) -> Result<Window> {
        match self.optional_name()? {
            None => self.window_definition(),
            base => Ok(Window { base, ..Window::default() }),
        }
    }

    pub(super) fn window_definition(&mut self) -> Result<Window> {
        self.in_parentheses(|parser| {
            let base = parser.optional_name()?;
            let partitions =
                parser.after("PARTITION BY", |parser| parser.list(Self::order_item))?;
            let partition_by = partitions.into_iter().flatten().map(|item| item.expr).collect();
            Ok(Window { base, partition_by, order_by: parser.order_by()?, frame: parser.frame()? })
        })
    }

    fn frame(&mut self) -> Result<Option<Frame>> {
        self.refuse(&["GROUPS"], "GROUPS")?;
        let units = self.eat_choice(&[("ROWS", FrameUnits::Rows), ("RANGE", FrameUnits::Range)]);
        let Some(units) = units else { return Ok(None) };
        let between = self.eat("BETWEEN");
        let start = self.frame_bound(between)?;
        let mut end = FrameBound::CurrentRow;
        if between {
            self.expect("AND")?;
            end = self.frame_bound(true)?;
        }
        self.refuse(&["EXCLUDE"], "EXCLUDE")?;
        Ok(Some(Frame { units, start, end }))
    }

    fn frame_bound(&mut self, may_follow: bool) -> Result<FrameBound> {
        if self.eat_phrase("CURRENT ROW")? {
            return Ok(FrameBound::CurrentRow);
        }
        let distance = if self.eat("UNBOUNDED") {
            None
        } else if self.eat("INTERVAL") {
            Some((self.expr()?, Some(self.interval_unit()?)))
        } else if self.at_number() {
            Some((self.signed_literal()?, None))
        } else {
            Some((Expr::Parameter(self.parameter()?), None))
        };
        if may_follow && self.eat("FOLLOWING") {
            let following = distance.map(|(amount, unit)| FrameBound::Following(amount, unit));
            return Ok(following.unwrap_or(FrameBound::UnboundedFollowing));
        }
        self.expect("PRECEDING")?;
        let preceding = distance.map(|(amount, unit)| FrameBound::Preceding(amount, unit));
        Ok(preceding.unwrap_or(FrameBound::UnboundedPreceding))
    }
}
