"""Pages that open offline: the report and the 3D player."""
