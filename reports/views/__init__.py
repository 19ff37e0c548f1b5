"""What each part of the report shows, and in which words. The templates only lay it out."""
