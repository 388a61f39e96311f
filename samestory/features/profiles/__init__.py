"""An article's profile: all that is compared and stored of it, in one run of 32-bit words."""
