"""Give pages the vectors that search by meaning needs, once they can be found by their words."""
