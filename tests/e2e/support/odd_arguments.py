"""Arguments that must reach a container's command exactly as they were given."""

ARGUMENTS = ["", "two  words", "*", "$HOME", "$(id)", "it's", '"', "--help", "--", "[a,b]", "no", "a\nb", "é😀"]
