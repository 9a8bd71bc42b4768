"""Times every route, page and command, on small and on ten times larger state."""
