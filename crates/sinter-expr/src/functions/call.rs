//! A function at work: its [`Signature`] while it is bound, and its [`Call`] while it runs.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use sinter_types::errors::internal;
use sinter_types::{
    Collation, Context, DataType, DateTime, Decimal, Error, Json, Result, Time, Value,
};
use smallvec::SmallVec;

use super::definition::{Function, Implementation, Repertoire, Returns, Takes, Volatility};
use super::temporal;
use crate::coercibility::{Coercibility, Derivation};
use crate::conversion::quoted;
use crate::eval::Frame;
use crate::typing::{DATETIME, Numeric, TIME, string_type};
use crate::{Expr, ExprKind, Host, Settings, arithmetic, cast, errors, property};

/// A function with its converted arguments.
#[derive(Clone, Debug)]
pub struct FunctionCall {
    function: &'static Function,
    pub(crate) arguments: Vec<Expr>,
    collation: Collation,
    /// Work done once at binding, such as a compiled pattern. It follows from the arguments.
    prepared: Option<Arc<dyn Any + Send + Sync>>,
}

impl PartialEq for FunctionCall {
    fn eq(&self, other: &Self) -> bool {
        self.function == other.function && self.arguments == other.arguments
    }
}

impl FunctionCall {
    /// In lower case.
    pub fn name(&self) -> &'static str {
        self.function.name
    }

    pub(crate) fn is_of(&self, function: &Function) -> bool {
        self.function == function
    }

    pub(crate) fn volatility(&self) -> Volatility {
        self.function.volatility
    }

    pub(crate) fn repertoire(&self) -> Repertoire {
        self.function.repertoire
    }

    pub(crate) fn eval<'a>(&'a self, data_type: &DataType, frame: &Frame<'a, '_>) -> Result<Value> {
        let (Implementation::Computed { body, .. } | Implementation::Operator(body)) =
            self.function.implementation
        else {
            return Err(internal("a rewritten function was called"));
        };
        let mut values = SmallVec::<[_; 4]>::with_capacity(self.arguments.len());
        for argument in &self.arguments {
            let value = frame.eval(argument)?;
            if value.is_null() && !self.function.sees_nulls {
                return Ok(Value::Null);
            }
            values.push(value);
        }
        let (context, host) = (frame.env.context, frame.env.host);
        body(&Call {
            data_type,
            collation: self.collation,
            context,
            host,
            values: &values,
            site: self,
        })
    }
}

impl Function {
    pub(crate) fn bind(&'static self, arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
        match self.implementation {
            _ if arguments.first().is_some_and(Expr::is_property)
                && self.takes().next() == Some(Takes::Number) =>
            {
                property::bind_for_each_number(arguments, settings, |it| self.bind(it, settings))
            }
            Implementation::Computed { returns, .. } => self.typed(returns, arguments, settings),
            Implementation::Rewritten(rewrite) => rewrite(arguments, settings),
            Implementation::Operator(_) => Err(internal("an operator was called by name")),
        }
    }

    /// The call of an operator, over operands that are converted already.
    pub(crate) fn applied_to(&'static self, arguments: Vec<Expr>, data_type: DataType) -> Expr {
        let nullable = self.is_nullable(&arguments);
        let collation = data_type.collation();
        let call = FunctionCall { function: self, arguments, collation, prepared: None };
        Expr::new(ExprKind::Call(call), data_type, nullable)
    }

    fn is_nullable(&self, arguments: &[Expr]) -> bool {
        self.nullable || !self.sees_nulls && arguments.iter().any(|argument| argument.nullable)
    }

    fn typed(
        &'static self,
        returns: Returns,
        arguments: Vec<Expr>,
        settings: &Settings,
    ) -> Result<Expr> {
        let Derivation { collation, coercibility } = self.derivation(&arguments, settings)?;
        let mut signature = Signature {
            name: self.name,
            nullable: false,
            precisions: arguments.iter().map(Expr::time_precision).collect(),
            arguments: (arguments.into_iter().zip(self.takes()))
                .map(|(argument, takes)| coerce(argument, takes, collation, settings))
                .collect(),
            settings: *settings,
            collation,
            coercibility,
            prepared: None,
        };
        signature.nullable = self.is_nullable(&signature.arguments);
        let data_type = returns(&mut signature)?;
        let Signature { arguments, collation, coercibility, nullable, prepared, .. } = signature;
        let call = FunctionCall { function: self, arguments, collation, prepared };
        Ok(Expr::new(ExprKind::Call(call), data_type, nullable).with_coercibility(coercibility))
    }

    /// What the `Collated` arguments agree on, or else the connection's collation.
    fn derivation(&self, arguments: &[Expr], settings: &Settings) -> Result<Derivation> {
        let collated: Vec<_> = (arguments.iter().zip(self.takes()))
            .filter_map(|(argument, takes)| (takes == Takes::Collated).then_some(argument))
            .collect();
        let collation = settings.collation;
        match collated.as_slice() {
            [] => Ok(Derivation { collation, coercibility: Coercibility::Coercible }),
            _ if self.compares => Derivation::for_comparison(&collated, self.name, collation),
            _ => Derivation::for_result(&collated, self.name, collation),
        }
    }
}

impl Expr {
    /// Gives the call of an operator what [`Call::prepared`] returns.
    pub(crate) fn prepared_with(mut self, prepared: impl Any + Send + Sync) -> Self {
        if let ExprKind::Call(call) = &mut self.kind {
            call.prepared = Some(Arc::new(prepared));
        }
        self
    }
}

fn coerce(argument: Expr, takes: Takes, collation: Collation, settings: &Settings) -> Expr {
    match takes {
        Takes::Any => argument,
        Takes::Int => argument.into_numeric(Numeric::Int),
        Takes::Decimal => argument.into_numeric(Numeric::Decimal),
        Takes::Double => argument.into_numeric(Numeric::Double),
        Takes::Number if argument.data_type.is_numeric() => argument,
        Takes::Number => argument.into_numeric(Numeric::Double),
        Takes::String => argument.into_own_string(settings.collation),
        Takes::Collated => argument.into_string(collation),
        Takes::Text => argument.into_string(Collation::default()),
        Takes::Bytes => argument.into_bytes(settings.collation),
        Takes::DateTime => argument.converted_to(&DATETIME),
        Takes::PartialDate => temporal::into_partial_date(argument),
        Takes::RealDate => temporal::into_real_date(argument),
        Takes::Time => argument.converted_to(&TIME),
        Takes::JsonValue => cast::into_json_value(argument),
    }
}

/// What a function's `returns` sees. It may change the public fields.
pub(crate) struct Signature<'a> {
    pub name: &'static str,
    /// Converted as the function's `takes` say.
    pub arguments: Vec<Expr>,
    /// The decimals of a second that each argument had before it was converted.
    pub precisions: SmallVec<[u8; 8]>,
    pub settings: Settings<'a>,
    /// What the `Collated` arguments agree on, or else the connection's collation.
    pub collation: Collation,
    pub coercibility: Coercibility,
    pub nullable: bool,
    prepared: Option<Arc<dyn Any + Send + Sync>>,
}

impl Signature<'_> {
    pub fn argument(&self, position: usize) -> Result<&Expr> {
        self.arguments.get(position).ok_or_else(|| errors::wrong_argument_count(self.name))
    }

    /// Converts an argument whose treatment depends on its type.
    pub fn convert(&mut self, position: usize, takes: Takes) {
        if let Some(argument) = self.arguments.get_mut(position) {
            let written = std::mem::replace(argument, Expr::null());
            *argument = coerce(written, takes, self.collation, &self.settings);
        }
    }

    /// The value of an argument that is a literal.
    pub fn literal(&self, position: usize) -> Option<&Value> {
        self.arguments.get(position)?.as_literal()
    }

    /// The most characters that an argument has.
    pub fn length(&self, position: usize) -> u64 {
        self.arguments.get(position).map_or(0, Expr::text_length)
    }

    /// A string result in the call's collation.
    pub fn string(&self, characters: u64) -> Result<DataType> {
        Ok(string_type(characters, self.collation))
    }

    /// Keeps work that was done on literal arguments, for [`Call::prepared`].
    pub fn prepare(&mut self, prepared: impl Any + Send + Sync) {
        self.prepared = Some(Arc::new(prepared));
    }
}

/// What a function's body sees.
pub(crate) struct Call<'a> {
    /// The type of the result.
    pub data_type: &'a DataType,
    pub collation: Collation,
    pub context: &'a Context,
    pub host: &'a dyn Host,
    pub values: &'a [Cow<'a, Value>],
    site: &'a FunctionCall,
}

/// Declares the accessors for arguments, each for the values that one of [`Takes`] yields.
macro_rules! accessors {
    ($($name:ident -> $result:ty { $($pattern:pat => $value:expr),+ })*) => {$(
        pub fn $name(&self, position: usize) -> Result<$result> {
            match self.value(position) {
                $($pattern => Ok($value),)+
                _ => Err(internal(format_args!("an argument of {} is unconverted", self.name()))),
            }
        }
    )*};
}

impl<'a> Call<'a> {
    pub fn name(&self) -> &'static str {
        self.site.name()
    }

    /// NULL for an argument that was left out.
    pub fn value(&self, position: usize) -> &'a Value {
        self.values.get(position).map_or(&Value::Null, |value| value)
    }

    pub fn argument_type(&self, position: usize) -> &'a DataType {
        self.site.arguments.get(position).map_or(&DataType::Null, |argument| &argument.data_type)
    }

    accessors! {
        int -> i128 { Value::Int(integer) => *integer }
        decimal -> &'a Decimal { Value::Decimal(decimal) => decimal }
        double -> f64 { Value::Double(double) => *double }
        text -> &'a str { Value::Text(text) => text }
        bytes -> &'a [u8] { Value::Bytes(bytes) => bytes, Value::Text(text) => text.as_bytes() }
        datetime -> DateTime { Value::DateTime(moment) => *moment }
        time -> Time { Value::Time(time) => *time }
        json -> &'a Json { Value::Json(json) => json }
    }

    /// An integer argument that may be left out.
    pub fn int_or(&self, position: usize, default: i128) -> i128 {
        self.value(position).as_int().unwrap_or(default)
    }

    pub fn prepared<T: Any>(&self) -> Option<&'a T> {
        self.site.prepared.as_ref()?.downcast_ref()
    }

    /// Whether a result of this size is allowed. If not, it complains, and the result is NULL.
    pub fn allows_bytes(&self, bytes: usize) -> Result<bool> {
        let limit = self.context.max_allowed_packet;
        if bytes > limit {
            self.context.complain(errors::result_too_long(self.name(), limit))?;
            return Ok(false);
        }
        sinter_types::heap::admit(bytes).map(|()| true)
    }

    /// NULL with a warning, or an error in a strict statement.
    pub fn reject(&self, condition: Error) -> Result<Value> {
        self.context.complain(condition).map(|()| Value::Null)
    }

    /// The error for a result that its type cannot hold.
    pub fn overflow(&self) -> Error {
        let arguments: Vec<_> = self.values.iter().map(|value| quoted(value)).collect();
        arithmetic::overflow(self.data_type, format!("{}({})", self.name(), arguments.join(",")))
    }
}
