"""A first settings file and roster for a folder of exports."""
