//! The patsel command as a library, for any set of targets.
