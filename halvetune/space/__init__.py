"""The values that parameters can take, and candidates drawn from them."""
