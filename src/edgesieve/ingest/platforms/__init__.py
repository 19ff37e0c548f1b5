"""One small reader for each trading platform's export."""
