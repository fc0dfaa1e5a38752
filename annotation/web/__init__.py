"""What all pages and API routes share, whatever their stage."""
