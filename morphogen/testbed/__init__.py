"""What users do with any robot: score it, verify it, export it."""
