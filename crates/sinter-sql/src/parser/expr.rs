//! Infix operators, by precedence climbing.

use sinter_types::{Result, SqlMode};

use super::Parser;
use crate::ast::{BinaryOperator, Comparison, Expr, IntervalUnit};

/// How tightly an operator binds, loosest first. These are the layers of MySQL's grammar, which
/// differ from the table in its manual: BETWEEN and LIKE bind tighter than `=`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Or,
    Xor,
    And,
    Not,
    Truth,
    Comparison,
    Predicate,
    BitOr,
    BitAnd,
    Shift,
    Sum,
    Product,
    BitXor,
    Concat,
    Collate,
}

#[derive(Clone, Copy)]
enum Infix {
    Or,
    Xor,
    And,
    Is,
    Compare(Comparison),
    Predicate,
    /// With the level of its right operand.
    Binary(BinaryOperator, Level),
    Concat,
    Collate,
}

/// What the word INTERVAL starts.
enum Interval {
    Amount(Box<Expr>, IntervalUnit),
    Function(Expr),
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.expr_from(Level::Or)
    }

    pub(super) fn boxed_expr(&mut self) -> Result<Box<Expr>> {
        self.expr().map(Box::new)
    }

    pub(super) fn expr_or_default(&mut self) -> Result<Expr> {
        if self.at("DEFAULT") && self.peek().spelling != "(" {
            self.advance();
            return Ok(Expr::Default);
        }
        self.expr()
    }

    /// An expression whose operators bind at least as tightly as `floor`.
    pub(super) fn expr_from(&mut self, floor: Level) -> Result<Expr> {
        self.nested(|parser| {
            if parser.at("NOT") && !parser.has_mode(SqlMode::HIGH_NOT_PRECEDENCE) {
                return parser.negation(floor);
            }
            let operand = parser.operand()?;
            // Most expressions are a lone value in a list.
            if parser.at(",") || parser.at(")") {
                return Ok(operand);
            }
            parser.operators(operand, floor, Level::Collate)
        })
    }

    pub(super) fn boxed_from(&mut self, floor: Level) -> Result<Box<Expr>> {
        self.expr_from(floor).map(Box::new)
    }

    pub(super) fn has_mode(&self, mode: SqlMode) -> bool {
        self.dialect.sql_mode.contains(mode)
    }

    fn negation(&mut self, floor: Level) -> Result<Expr> {
        if floor > Level::Not {
            return Err(self.unexpected());
        }
        self.advance();
        let negation = Expr::Not(self.boxed_from(Level::Not)?);
        self.operators(negation, floor, Level::And)
    }

    /// Applies to `left` the operators that follow it, while they lie from `floor` to `ceiling`.
    fn operators(&mut self, mut left: Expr, floor: Level, mut ceiling: Level) -> Result<Expr> {
        while let Some((infix, level)) = self.infix() {
            if level < floor || level > ceiling {
                break;
            }
            ceiling = match (infix, level) {
                (_, Level::Truth) => Level::And,
                (_, Level::Predicate) => Level::Comparison,
                // An interval ends at its unit, so any arithmetic may follow it.
                (Infix::Binary(..), _) => Level::BitXor,
                _ => level,
            };
            if !matches!((infix, &left), (Infix::Or, Expr::Or(_)) | (Infix::And, Expr::And(_))) {
                self.deepen()?;
            }
            left = self.apply(infix, left)?;
        }
        Ok(left)
    }

    fn infix(&self) -> Option<(Infix, Level)> {
        use BinaryOperator as Op;
        let compare = |operator| (Infix::Compare(operator), Level::Comparison);
        let product = |operator| (Infix::Binary(operator, Level::BitXor), Level::Product);
        Some(match self.token.spelling {
            "||" if self.has_mode(SqlMode::PIPES_AS_CONCAT) => (Infix::Concat, Level::Concat),
            "OR" | "||" => (Infix::Or, Level::Or),
            "XOR" => (Infix::Xor, Level::Xor),
            "AND" | "&&" => (Infix::And, Level::And),
            "IS" => (Infix::Is, self.level_of_is()),
            "=" => compare(Comparison::Equal),
            "<=>" => compare(Comparison::NullSafeEqual),
            "<>" | "!=" => compare(Comparison::NotEqual),
            "<" => compare(Comparison::Less),
            "<=" => compare(Comparison::LessOrEqual),
            ">" => compare(Comparison::Greater),
            ">=" => compare(Comparison::GreaterOrEqual),
            "NOT" | "IN" | "BETWEEN" | "LIKE" | "REGEXP" | "RLIKE" | "SOUNDS" | "MEMBER" => {
                (Infix::Predicate, Level::Predicate)
            }
            "|" => (Infix::Binary(Op::BitOr, Level::BitAnd), Level::BitOr),
            "&" => (Infix::Binary(Op::BitAnd, Level::Shift), Level::BitAnd),
            "<<" => (Infix::Binary(Op::ShiftLeft, Level::Sum), Level::Shift),
            ">>" => (Infix::Binary(Op::ShiftRight, Level::Sum), Level::Shift),
            "+" => (Infix::Binary(Op::Add, Level::Product), Level::Sum),
            "-" => (Infix::Binary(Op::Subtract, Level::Product), Level::Sum),
            "*" => product(Op::Multiply),
            "/" => product(Op::Divide),
            "DIV" => product(Op::IntegerDivide),
            "%" | "MOD" => product(Op::Modulo),
            "^" => (Infix::Binary(Op::BitXor, Level::Concat), Level::BitXor),
            "COLLATE" => (Infix::Collate, Level::Collate),
            _ => return None,
        })
    }

    /// IS NULL is a comparison, while IS TRUE, FALSE and UNKNOWN bind more loosely.
    fn level_of_is(&self) -> Level {
        let mut lexer = self.lexer;
        let word = std::iter::repeat_with(|| lexer.next_token().spelling);
        let is_null = word.take(2).find(|&word| word != "NOT") == Some("NULL");
        if is_null { Level::Comparison } else { Level::Truth }
    }

    fn apply(&mut self, infix: Infix, left: Expr) -> Result<Expr> {
        if !matches!(infix, Infix::Predicate) {
            self.advance();
        }
        match infix {
            Infix::Or => {
                let mut terms = if let Expr::Or(terms) = left { terms } else { vec![left] };
                terms.push(self.expr_from(Level::Xor)?);
                Ok(Expr::Or(terms))
            }
            Infix::And => {
                let mut terms = if let Expr::And(terms) = left { terms } else { vec![left] };
                terms.push(self.expr_from(Level::Not)?);
                Ok(Expr::And(terms))
            }
            Infix::Xor => Ok(Expr::Xor(Box::new(left), self.boxed_from(Level::And)?)),
            Infix::Is => self.is_test(Box::new(left)),
            Infix::Compare(operator) => self.comparison(operator, Box::new(left)),
            Infix::Predicate => self.predicate(Box::new(left)),
            Infix::Binary(operator, floor) => self.arithmetic(operator, Box::new(left), floor),
            Infix::Concat => Ok(Expr::call("concat", vec![left, self.expr_from(Level::Collate)?])),
            Infix::Collate => {
                Ok(Expr::Collate { operand: Box::new(left), collation: self.collation()? })
            }
        }
    }

    fn is_test(&mut self, operand: Box<Expr>) -> Result<Expr> {
        let negated = self.eat("NOT");
        if self.eat_any(&["NULL", "UNKNOWN"]) {
            return Ok(Expr::IsNull { operand, negated });
        }
        let truth = self.choice(&[("TRUE", true), ("FALSE", false)])?;
        Ok(Expr::IsTruth { operand, truth, negated })
    }

    fn comparison(&mut self, operator: Comparison, left: Box<Expr>) -> Result<Expr> {
        let all = self.at("ALL");
        let quantified = all || self.at_pair("ANY", "(") || self.at_pair("SOME", "(");
        if !quantified || operator == Comparison::NullSafeEqual {
            return Ok(Expr::Compare { operator, left, right: self.boxed_from(Level::Predicate)? });
        }
        self.advance();
        let (operand, query) = (left, self.subquery()?);
        Ok(match (operator, all) {
            (Comparison::Equal, false) | (Comparison::NotEqual, true) => {
                Expr::InSubquery { operand, query, negated: all }
            }
            _ => Expr::Quantified { operator, operand, all, query },
        })
    }

    fn predicate(&mut self, operand: Box<Expr>) -> Result<Expr> {
        if self.eat("MEMBER") {
            self.eat("OF");
            let array = self.in_parentheses(|parser| parser.boxed_from(Level::Concat))?;
            return Ok(Expr::MemberOf { operand, array });
        }
        if self.eat_phrase("SOUNDS LIKE")? {
            self.deepen()?;
            let sound = |text| Box::new(Expr::call("soundex", vec![text]));
            let right = sound(self.nested(|parser| parser.expr_from(Level::BitOr))?);
            return Ok(Expr::Compare { operator: Comparison::Equal, left: sound(*operand), right });
        }
        let negated = self.eat("NOT");
        if self.eat("IN") {
            self.membership(operand, negated)
        } else if self.eat("BETWEEN") {
            let low = self.boxed_from(Level::BitOr)?;
            self.expect("AND")?;
            Ok(Expr::Between { operand, low, high: self.boxed_from(Level::Predicate)?, negated })
        } else if self.eat("LIKE") {
            let pattern = self.boxed_from(Level::Concat)?;
            let escape = self.after("ESCAPE", |parser| parser.boxed_from(Level::Concat))?;
            Ok(Expr::Like { operand, pattern, escape, negated })
        } else {
            self.expect_any(&["REGEXP", "RLIKE"])?;
            let test = Expr::call("regexp_like", vec![*operand, self.expr_from(Level::BitOr)?]);
            Ok(if negated { Expr::Not(Box::new(test)) } else { test })
        }
    }

    /// What follows IN.
    fn membership(&mut self, operand: Box<Expr>, negated: bool) -> Result<Expr> {
        Ok(match <[Expr; 1]>::try_from(self.parenthesized_values()?) {
            Ok([Expr::Subquery(query)]) => Expr::InSubquery { operand, query, negated },
            Ok(single) => Expr::InList { operand, list: single.into(), negated },
            Err(list) => Expr::InList { operand, list: list.into(), negated },
        })
    }

    fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: Box<Expr>,
        floor: Level,
    ) -> Result<Expr> {
        let subtract = operator == BinaryOperator::Subtract;
        let right = if (subtract || operator == BinaryOperator::Add) && self.eat("INTERVAL") {
            match self.interval()? {
                Interval::Amount(amount, unit) => {
                    return Ok(Expr::AddInterval { operand: left, amount, unit, subtract });
                }
                Interval::Function(call) => self.operators(call, floor, Level::Collate)?,
            }
        } else {
            self.expr_from(floor)?
        };
        Ok(Expr::Binary { operator, left, right: Box::new(right) })
    }

    /// What follows INTERVAL. Only a comma tells `INTERVAL(n, ..)` from `INTERVAL (n) DAY`.
    fn interval(&mut self) -> Result<Interval> {
        self.nested(|parser| {
            let amount = if parser.at("(") {
                match parser.parenthesized()? {
                    Expr::Row(row) => return Ok(Interval::Function(Expr::call("interval", row))),
                    first => parser.operators(first, Level::Or, Level::Collate)?,
                }
            } else {
                parser.expr()?
            };
            Ok(Interval::Amount(Box::new(amount), parser.interval_unit()?))
        })
    }

    pub(super) fn interval_unit(&mut self) -> Result<IntervalUnit> {
        let word = self.word();
        let name = match word.split_at_checked("SQL_TSI_".len()) {
            Some((prefix, name)) if prefix.eq_ignore_ascii_case(b"SQL_TSI_") => name,
            _ => word,
        };
        let unit = IntervalUnit::from_name(name).ok_or_else(|| self.unexpected())?;
        self.advance();
        Ok(unit)
    }

    /// What follows INTERVAL at the start of an operand.
    pub(super) fn leading_interval(&mut self) -> Result<Expr> {
        match self.interval()? {
            Interval::Function(call) => Ok(call),
            Interval::Amount(amount, unit) => {
                self.expect("+")?;
                let operand = self.boxed_from(Level::Not)?;
                Ok(Expr::AddInterval { operand, amount, unit, subtract: false })
            }
        }
    }
}
