"""The physics engines. No other package imports one."""
