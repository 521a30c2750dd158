"""What genes do and where they came from: mutants, knock-outs, ancestry and the fates of copies."""
