"""Every task as a Gymnasium environment."""
