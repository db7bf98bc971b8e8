"""Times for transcribed words and phones, from models trained on the corpus itself."""
