//! What only a cluster does. These tests need storage servers.

mod writes;
