"""What the live, AWS, abuse and breadth suites share. It needs only the standard library."""
