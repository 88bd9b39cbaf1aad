"""What the lake lacks, given the archive and the inbox. Work is done when its result is in the lake."""
