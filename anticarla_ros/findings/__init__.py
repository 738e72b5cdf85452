"""From failed tests to findings."""
