"""Making a robot of a URDF or MJCF model."""
