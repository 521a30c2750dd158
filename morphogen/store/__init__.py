"""What users keep: robot files and the run database."""
