//! A pass that learns what each field holds, and how its numbers and dates are spelled.

use std::collections::HashMap;

use crate::cell::Cell;
use crate::failure::{Result, shown};
use crate::pass::{Extent, Job, Piece};
use crate::profile::{Kinds, Profile};
use crate::spelling::Candidates;
use crate::{DateOrder, DecimalMark, Options};

/// More fields than this are not told apart.
const MAX_FIELDS: usize = 100_000;

/// How the numbers and dates of a field are read.
#[derive(Clone, Copy)]
pub struct Conventions {
    pub marks: Candidates,
    pub orders: Candidates,
}

#[derive(Default)]
pub struct Survey {
    /// In the order in which they turned up.
    pub profiles: Vec<Profile>,
    places: HashMap<String, usize>,
    /// The origin of the first row that no table would take, and the reason.
    pub first_flaw: Option<(u64, String)>,
    /// What the fields that hold only numbers, or only dates, agree on.
    shared: Option<Conventions>,
}

impl Survey {
    pub fn take(job: &Job) -> Result<Self> {
        let mut whole = Self::default();
        let survey = |piece: &Piece| {
            let (mut own, mut places) = (Self::default(), Vec::new());
            let rows = piece.for_each(&mut |record| {
                let origin = piece.origin(&record);
                if let Some((reason, _)) = record.flaw {
                    own.first_flaw.get_or_insert((origin, reason));
                    return Ok(());
                }
                places.resize(record.names.len(), None);
                for (place, cell) in &record.cells {
                    let name = &record.names[*place];
                    if let (Cell::Unfit(text, reason), None) = (cell, &own.first_flaw) {
                        let reason = format!("column '{}': {} {reason}", shown(name), shown(text));
                        own.first_flaw = Some((origin, reason));
                    }
                    let place = *places[*place].get_or_insert_with(|| own.place_of(name));
                    own.profiles[place].add(cell, origin);
                }
                Ok(())
            })?;
            Ok((own, rows))
        };
        job.pass("Surveying", Extent::Whole, survey, |part| {
            whole.add(part);
            Ok(true)
        })?;
        let agreed = |kinds: Kinds, own: fn(&Profile) -> Candidates| {
            let pure = whole
                .profiles
                .iter()
                .filter(|it| (kinds | Kinds::BLANK | Kinds::QUOTED).contains(it.kinds));
            pure.map(own).fold(Candidates::ALL, Candidates::and)
        };
        let marks = agreed(Kinds::EXACT | Kinds::DOUBLE, |it| it.marks);
        let orders = agreed(Kinds::DATE | Kinds::DATE_TIME, |it| it.orders);
        Ok(Self { shared: Some(Conventions { marks, orders }), ..whole })
    }

    pub fn profile(&self, name: &str) -> Option<&Profile> {
        self.places.get(&name.trim().to_lowercase()).map(|&place| &self.profiles[place])
    }

    /// A field's own values count most, then those of the other fields, and then custom.
    pub fn conventions(&self, name: &str, options: &Options) -> Conventions {
        let (mut marks, mut orders) = (Candidates::ALL, Candidates::ALL);
        if let Some((own, shared)) = self.profile(name).zip(self.shared) {
            let point = Candidates::only(DecimalMark::Point as usize);
            marks = if own.doubts_points {
                own.marks.preferring(shared.marks)
            } else {
                own.marks.preferring(point)
            };
            let day_first = Candidates::only(DateOrder::Dmy as usize);
            orders = if own.has_dotted_dates {
                own.orders.preferring(day_first)
            } else {
                own.orders.preferring(shared.orders)
            };
        }
        Conventions { marks, orders }.overruled_by(options)
    }

    fn place_of(&mut self, name: &str) -> usize {
        *self.places.entry(name.trim().to_lowercase()).or_insert_with(|| {
            self.profiles.push(Profile::new(name));
            self.profiles.len() - 1
        })
    }

    fn add(&mut self, part: Self) {
        self.first_flaw = self.first_flaw.take().or(part.first_flaw);
        for profile in part.profiles {
            if self.profiles.len() < MAX_FIELDS || self.profile(&profile.name).is_some() {
                let place = self.place_of(&profile.name);
                self.profiles[place].join(profile);
            }
        }
    }
}

impl Conventions {
    /// For a field that has not been surveyed.
    pub fn presumed(options: &Options) -> Self {
        Self { marks: Candidates::ALL, orders: Candidates::ALL }.overruled_by(options)
    }

    fn overruled_by(self, options: &Options) -> Self {
        Self {
            marks: options.decimal_mark.map_or(self.marks, |it| Candidates::given(it as usize)),
            orders: options.date_order.map_or(self.orders, |it| Candidates::given(it as usize)),
        }
    }
}
