//! BM25. The engine supplies the statistics, so that a row ranks the same through every sink and in a scan.

use super::{Pattern, Words};

#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    pub field: usize,
    /// Each with its rarity, times the weight that the query gives it. Shares add up in this order.
    pub weights: Vec<(Pattern, f64)>,
    pub average_length: f64,
}

impl Ranking {
    /// How soon repeats of a term stop counting.
    pub const K1: f64 = 1.2;
    /// How much a text's length counts against it.
    pub const B: f64 = 0.75;
    /// A match is true as a condition, even if its terms count against it.
    pub const LOWEST_SCORE: f32 = 1e-9;

    /// Of a term that `having` of the table's `rows` have.
    pub fn rarity(having: u64, rows: u64) -> f64 {
        ((rows.saturating_sub(having) as f64 + 0.5) / (having as f64 + 0.5)).ln_1p()
    }

    pub fn share(&self, weight: f64, frequency: u32, length: u64) -> f64 {
        let damping = Self::K1 * (1.0 - Self::B + Self::B * length as f64 / self.average_length);
        let frequency = f64::from(frequency);
        weight * frequency * (Self::K1 + 1.0) / (frequency + damping)
    }

    pub fn score_of_sum(shares: f64) -> f32 {
        (shares as f32).max(Self::LOWEST_SCORE)
    }

    pub fn score(&self, words: &Words) -> f32 {
        let share = |(pattern, weight): &(Pattern, f64)| {
            self.share(*weight, words.frequency(pattern), words.length())
        };
        Self::score_of_sum(self.weights.iter().map(share).sum())
    }
}
