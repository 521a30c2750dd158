"""NEAT for any genome whose genes carry historical markings."""
