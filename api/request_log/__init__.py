"""Each account's requests: what an entry holds (`entries`), where it is kept (`storage`), and how
it gets there without holding up its request (`recorder`).
"""
