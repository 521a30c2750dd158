"""Bodies, senses, brains and the robot file, with no knowledge of engines or encodings."""
