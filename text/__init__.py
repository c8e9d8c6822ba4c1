"""Persian as it is written: folding, tokens and sentences, numbers and calendars."""
