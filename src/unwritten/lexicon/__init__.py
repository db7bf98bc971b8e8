"""From word tokens to a lexicon: types, their glosses, and ids that last."""
