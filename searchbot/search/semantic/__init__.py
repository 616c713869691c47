"""Search by meaning: the model, the vectors of a page's passages, and how they rank and find pages."""
