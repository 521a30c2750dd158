"""Tasks, trials and the episode."""
