"""What the live, AWS and abuse suites share. It needs only the standard library."""
