"""What the pages of the wall model share."""
