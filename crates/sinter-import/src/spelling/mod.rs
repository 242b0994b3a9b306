//! Numbers and dates as people write them.
//!
//! A text is read under each *convention*: each decimal mark, or each order of day, month and year.
//! If those that are still in question agree, that is its value. Otherwise it is ambiguous.

pub mod date;
pub mod number;

/// What a text means under each convention, in the order of their enum.
pub struct Readings<T, const N: usize>(pub [Option<T>; N]);

/// A set of conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidates {
    bits: u8,
    /// The user has named it, so no other will do.
    is_given: bool,
}

pub enum Choice<T> {
    Clear(T),
    Ambiguous,
    Unreadable,
}

impl Candidates {
    pub const ALL: Self = Self { bits: u8::MAX, is_given: false };

    pub fn only(convention: usize) -> Self {
        Self { bits: 1 << convention, is_given: false }
    }

    pub fn given(convention: usize) -> Self {
        Self { is_given: true, ..Self::only(convention) }
    }

    pub fn has(self, convention: usize) -> bool {
        self.bits >> convention & 1 == 1
    }

    pub fn and(self, other: Self) -> Self {
        Self { bits: self.bits & other.bits, ..self }
    }

    /// The same, unless none would be left.
    pub fn preferring(self, other: Self) -> Self {
        if self.bits & other.bits == 0 { self } else { self.and(other) }
    }
}

impl<T: PartialEq, const N: usize> Readings<T, N> {
    /// `None` if there is none.
    pub fn candidates(&self) -> Option<Candidates> {
        let bits = self.0.iter().rev().fold(0, |bits, it| bits << 1 | u8::from(it.is_some()));
        (bits != 0).then_some(Candidates { bits, is_given: false })
    }

    /// A text that no candidate can read speaks for itself.
    pub fn choose(self, candidates: Candidates) -> Choice<T> {
        let Some(own) = self.candidates() else { return Choice::Unreadable };
        let left =
            if candidates.is_given { own.and(candidates) } else { own.preferring(candidates) };
        let mut readings =
            self.0.into_iter().enumerate().filter_map(|(at, it)| it.filter(|_| left.has(at)));
        match readings.next() {
            None => Choice::Unreadable,
            Some(first) if readings.all(|other| other == first) => Choice::Clear(first),
            Some(_) => Choice::Ambiguous,
        }
    }

    pub fn differ(&self) -> bool {
        let mut readings = self.0.iter().flatten();
        readings.next().is_some_and(|first| readings.any(|other| other != first))
    }
}
