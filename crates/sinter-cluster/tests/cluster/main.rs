//! The cluster below SQL.
#![cfg(test)]

mod conformance;
mod fates;
mod protocol;
mod servers;
mod simulation;
