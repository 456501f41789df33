//! A review's result, in every format.
