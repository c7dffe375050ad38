use jiff::Timestamp;

use super::*;

fn calendar(opens: &[&str], duration: &str, zone: &str, except: &[&str]) -> Calendar {
    fn all<T: Argument>(texts: &[&str]) -> Vec<T> {
        Vec::parse(&texts.iter().copied().collect()).unwrap()
    }
    Calendar {
        openings: (!opens.is_empty())
            .then(|| (all(opens), Duration::parse(&duration.into()).unwrap())),
        zone: TimeZone::parse(&zone.into()).unwrap(),
        except: all(except),
    }
}

/// Each row is a time and when it is next open, in UTC and without seconds. "" means at once.
#[track_caller]
fn assert_opens(calendar: &Calendar, rows: &[(&str, &str)]) {
    let time = |text: &str| format!("{text}:00Z").parse::<Timestamp>().unwrap();
    for (now, next) in rows {
        let expected = time(if next.is_empty() { now } else { next });
        assert_eq!(calendar.next_open(time(now)).unwrap().timestamp(), expected, "at {now}");
    }
}

#[test]
fn a_window_over_midnight_is_open_from_its_start_until_just_before_its_end() {
    assert_opens(
        &calendar(&["0 22 * * sat"], "4h", "UTC", &[]),
        &[
            ("2026-12-19T21:59", "2026-12-19T22:00"),
            ("2026-12-19T22:00", ""),
            ("2026-12-20T01:59", ""),
            ("2026-12-20T02:00", "2026-12-26T22:00"),
        ],
    );
}

#[test]
fn an_excepted_day_cuts_a_window_at_local_midnight() {
    let except = ["2026-12-20", "2026-12-24/2027-01-02", "2026-12-25"];
    assert_opens(
        &calendar(&["0 22 * * SAT"], "4h", "Europe/Berlin", &except),
        &[
            ("2026-12-19T22:59", ""),
            ("2026-12-19T23:00", "2027-01-02T23:00"),
            ("2027-01-03T00:30", ""),
        ],
    );
    assert_opens(
        &calendar(&[], "", "Asia/Tokyo", &except),
        &[("2026-12-23T14:59", ""), ("2026-12-23T15:00", "2027-01-02T15:00")],
    );
}

#[test]
fn a_time_in_the_skipped_hour_opens_when_the_clocks_have_jumped() {
    for opens in ["30 2 * * *", "30 2,14 * * *"] {
        assert_opens(
            &calendar(&[opens], "1h", "Europe/Berlin", &[]),
            &[
                ("2026-03-29T00:59", "2026-03-29T01:00"),
                ("2026-03-29T01:00", ""),
                ("2026-03-29T01:59", ""),
            ],
        );
    }
    assert_opens(
        &calendar(&["0 1 * * *"], "2h", "Europe/Berlin", &[]),
        &[("2026-03-29T01:59", ""), ("2026-03-29T02:00", "2026-03-29T23:00")],
    );
}

#[test]
fn a_time_in_the_repeated_hour_opens_once_and_a_wildcard_twice() {
    assert_opens(
        &calendar(&["30 2 * * *"], "20m", "Europe/Berlin", &[]),
        &[
            ("2026-10-25T00:35", ""),
            ("2026-10-25T00:50", "2026-10-26T01:30"),
            ("2026-10-25T01:25", "2026-10-26T01:30"),
            ("2026-10-25T01:35", "2026-10-26T01:30"),
        ],
    );
    assert_opens(
        &calendar(&["30 * * * *"], "20m", "Europe/Berlin", &[]),
        &[("2026-10-25T00:50", "2026-10-25T01:30"), ("2026-10-25T01:35", "")],
    );
}

#[test]
fn month_ends_follow_the_calendar() {
    assert_opens(
        &calendar(&["0 23 L * *"], "2h", "UTC", &[]),
        &[
            ("2027-02-01T01:00", "2027-02-28T23:00"),
            ("2028-02-28T23:30", "2028-02-29T23:00"),
            ("2028-03-01T00:30", ""),
        ],
    );
    assert_opens(
        &calendar(&["0 0 31 * *", "0 0 * Jun Fri#L", "0 0 * may sat#2"], "1h", "UTC", &[]),
        &[
            ("2026-04-01T00:00", "2026-05-09T00:00"),
            ("2026-05-10T00:00", "2026-05-31T00:00"),
            ("2026-06-01T00:00", "2026-06-26T00:00"),
        ],
    );
}

#[test]
fn mistakes_are_refused() {
    for opens in [
        "",
        "0 0 22 * * SAT",
        "0 22 * *",
        "@daily",
        "0 24 * * *",
        "0 0 30 2 *",
        "0 0 * * SAMSTAG",
        "*/0 * * * *",
    ] {
        assert!(Cron::parse(&opens.into()).is_err(), "{opens}");
    }
    for zone in ["CEST", "+02:00", "Berlin", "", "Etc/Unknown"] {
        assert!(TimeZone::parse(&zone.into()).is_err(), "{zone}");
    }
    for days in [
        "24.12.2026",
        "24-12-26",
        "2026-02-30",
        "20261224",
        "2026-12-24T00:00",
        "2027-01-02/2026-12-24",
        "2026-12-24/",
    ] {
        assert!(RangeInclusive::<Date>::parse(&days.into()).is_err(), "{days}");
    }
}
