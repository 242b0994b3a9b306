//! Typed expressions: binding, evaluation and the function registry.
