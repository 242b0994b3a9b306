//! Most of a run's work is of one kind. Spread evenly, too little of it would meet in a race.

use super::schema::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    UniqueValues,
    ForeignKeys,
    MovingValues,
    IndexBuilds,
    NewPrimaryKey,
    Transfers,
    Alterations,
}

impl Theme {
    pub fn of_seed(seed: u64) -> Self {
        use Theme::*;
        let all = [
            UniqueValues,
            ForeignKeys,
            MovingValues,
            IndexBuilds,
            NewPrimaryKey,
            Transfers,
            Alterations,
        ];
        all[seed as usize % all.len()]
    }

    /// Where most of the changes are.
    pub fn kind(self) -> Kind {
        match self {
            Self::UniqueValues | Self::MovingValues | Self::IndexBuilds => Kind::Parents,
            Self::ForeignKeys => Kind::Children,
            Self::NewPrimaryKey => Kind::Seats,
            Self::Transfers => Kind::Accounts,
            Self::Alterations => Kind::Orders,
        }
    }
}
