"""The run's SQLite file. All SQL stands here."""
