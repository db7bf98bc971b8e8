"""The steps by which `read_corpus` turns a user's folder or file into a corpus."""
