pub use sideroom_test_support::component::*;
