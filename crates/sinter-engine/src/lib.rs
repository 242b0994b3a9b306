//! Sessions, the planner, the executor and the row-write path.
