//! Integration tests, as one binary so that they link once.
