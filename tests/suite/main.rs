//! Every integration test, in one binary so that Bevy is linked once.
