"""Physics engines. No other layer imports one."""
