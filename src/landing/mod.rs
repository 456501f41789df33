//! From a hook payload to what would land where.
