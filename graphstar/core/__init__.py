"""The similarity join and the star cover: arrays in, arrays out, no I/O."""
