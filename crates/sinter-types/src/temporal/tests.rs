use super::DateTime;

#[test]
fn day_numbers_match_to_days() {
    for ((year, month, day), number, weekday) in [
        ((0, 1, 1), 1, 6),
        ((0, 3, 1), 60, 2),
        ((1970, 1, 1), 719_528, 3),
        ((2024, 2, 29), 739_310, 3),
        ((9999, 12, 31), 3_652_424, 4),
    ] {
        let date = DateTime::from_date(year, month, day).unwrap();
        assert_eq!((date.day_number(), date.weekday()), (number, weekday), "{date}");
    }
}

#[test]
fn day_numbers_round_trip_within_the_calendar() {
    for number in (366..=3_652_424).step_by(97) {
        assert_eq!(DateTime::from_day_number(number).unwrap().day_number(), number);
    }
    for number in [i64::MIN, 0, 365, 3_652_425, i64::MAX] {
        assert_eq!(DateTime::from_day_number(number), None);
    }
}

#[test]
fn adding_months_stops_at_the_end_of_a_short_month() {
    let start = DateTime::from_date(2024, 1, 31).unwrap();
    assert_eq!(start.add_months(1), DateTime::from_date(2024, 2, 29));
    assert_eq!(start.add_months(-11), DateTime::from_date(2023, 2, 28));
    assert_eq!(start.add_months(8000 * 12), None);
    assert_eq!(start.add_months(i64::MAX), None);
}
