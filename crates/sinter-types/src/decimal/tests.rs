use bigdecimal::{BigDecimal, RoundingMode};
use proptest::prelude::*;

use super::{Decimal, Rounding};
use crate::strategies::{decimal, seeded};

fn reference(decimal: &Decimal) -> BigDecimal {
    decimal.to_string().parse().unwrap()
}

#[test]
fn results_carry_the_digits_that_mysql_carries() {
    let nines = "9".repeat(65);
    let cases = [
        ("1", '/', "3", Some("0.333333333")),
        ("-2.0", '/', "3", Some("-0.666666666")),
        ("1.0", '/', "3.0", Some("0.333333333333333333")),
        ("1", '/', "0.0", None),
        ("1.50", '*', "-2.0", Some("-3.000")),
        ("-7.5", '%', "2", Some("-1.5")),
        ("1", '%', "0", None),
        (&nines, '*', &nines, None),
    ];
    for (left, operator, right, expected) in cases {
        let apply = match operator {
            '/' => Decimal::checked_div,
            '*' => Decimal::checked_mul,
            _ => Decimal::checked_rem,
        };
        let result = apply(&Decimal::parse(left).unwrap(), &Decimal::parse(right).unwrap());
        assert_eq!(result.map(|result| result.to_string()).as_deref(), expected);
    }
}

#[test]
fn parsing_keeps_the_written_scale_and_refuses_the_rest() {
    for (text, shown) in [("-0.00", "0.00"), (".5", "0.5"), ("007.", "7"), ("1.5e3", "1500")] {
        assert_eq!(Decimal::parse(text).unwrap().to_string(), shown);
    }
    for text in ["", ".", "1e", "1 ", "1e81", "1e99999999999999999999"] {
        assert_eq!(Decimal::parse(text), None, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn arithmetic_agrees_with_arbitrary_precision(left in decimal(), right in decimal()) {
        let (exact_left, exact_right) = (reference(&left), reference(&right));
        // The result is the exact one, cut off at its own scale.
        let agrees = |result: Decimal, exact: BigDecimal| {
            reference(&result) == exact.with_scale_round(result.scale().into(), RoundingMode::Down)
        };
        prop_assert_eq!(left.compare(&right), exact_left.cmp(&exact_right));
        prop_assert_eq!(reference(&left.checked_add(&right).unwrap()), &exact_left + &exact_right);
        prop_assert_eq!(reference(&left.checked_sub(&right).unwrap()), &exact_left - &exact_right);
        prop_assert!(agrees(left.checked_mul(&right).unwrap(), &exact_left * &exact_right));
        if !right.is_zero() {
            prop_assert!(agrees(left.checked_div(&right).unwrap(), &exact_left / &exact_right));
            let remainder = left.checked_rem(&right).unwrap();
            prop_assert_eq!(reference(&remainder), exact_left % exact_right);
        }
    }

    #[test]
    fn rounding_agrees_with_arbitrary_precision(number in decimal(), places in -40..40_i32) {
        for (rounding, mode) in [
            (Rounding::HalfAwayFromZero, RoundingMode::HalfUp),
            (Rounding::TowardZero, RoundingMode::Down),
            (Rounding::Floor, RoundingMode::Floor),
            (Rounding::Ceiling, RoundingMode::Ceiling),
        ] {
            let expected = reference(&number).with_scale_round(places.into(), mode);
            prop_assert_eq!(reference(&number.round(places, rounding)), expected);
        }
    }

    #[test]
    fn text_and_doubles_read_back(number in decimal()) {
        let (text, double) = (number.to_string(), number.to_f64());
        prop_assert_eq!(Decimal::parse(&text), Some(number));
        prop_assert_eq!(text.parse(), Ok(double));
        prop_assert_eq!(Decimal::from_f64(double).unwrap().to_f64(), double);
    }
}
