"""The guard: it keeps a faulty site or a bad rule from taking pages or their text out of the index.

`screening` sets harmful answers aside as they arrive. When nothing is left to fetch, `review` sorts them into
`groups`, has `evidence` judge each group, and lets the others in. `deletions` applies the same `limits` to the pages
that rules remove.
"""
