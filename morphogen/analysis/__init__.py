"""What users do with robots: score them, mutate them, export them."""
