"""Bodies and controllers, with no knowledge of genomes or engines."""
